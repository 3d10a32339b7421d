//! Graphs for tests and benchmarks. Not part of the promised API.

use fastrand::Rng;
use scumble_model::{Frame, testing};

use crate::{Graph, Interpreter, NodeId, NodeKind, Options, Purpose, Texture, Type, language::Rule};

/// The time that these graphs are looked at.
pub const TIME: f32 = 0.7;

/// A picture for each slot. Files are smooth, since a card filters with only eight bits between pixels.
pub fn pictures(textures: &[Texture], [width, height]: [usize; 2]) -> Vec<Frame> {
    let wave = |step: usize| (128.0 + 100.0 * (step as f32 * std::f32::consts::TAU / 32.0).sin()) as u8;
    let picture = |texture: &Texture| match texture {
        Texture::File(_) => Frame::from_fn(32, 32, |x, y| [wave(x), wave(y), wave(x + y), wave(x + 9)]),
        _ => testing::frame(width, height, 1),
    };
    textures.iter().map(picture).collect()
}

/// Every kind but the outputs and subgraphs' own, at each type that it can be told to work at.
pub fn every_node() -> impl Iterator<Item = (NodeKind, Option<Type>)> {
    NodeKind::all().filter(|kind| !kind.0.is_output && !kind.name().starts_with("Subgraph")).flat_map(|kind| {
        let is_generic = kind.0.inputs.iter().any(|input| input.rule == Rule::Shared);
        kind.0.types.iter().map(move |&ty| (kind, is_generic.then_some(ty)))
    })
}

fn text(kind: NodeKind) -> &'static str {
    match kind.name() {
        "TextureSample" => "a.png",
        "Parameter" => "my colour",
        "Custom" => "t = a * 3 - b.yx; t.x > c ? fract(t) : vec2(noise(uv, 3), d % 0.3)",
        _ => "",
    }
}

/// A graph that shows all of one node's outputs, with inputs that differ from pixel to pixel and run past 0
/// and 1 on both sides.
pub fn showing(kind: NodeKind, ty: Option<Type>) -> Graph {
    let mut graph = Graph::new(kind.name(), if kind.0.reads_scene { Purpose::Screen } else { Purpose::Unlit });
    let mut make = || {
        let node = graph.add(kind.name(), text(kind))?;
        graph.set_type(node, ty)?;
        for (index, socket) in kind.0.inputs.iter().enumerate() {
            if socket.is_constant {
                graph.set_value(node, &socket.name, &[2.25, -0.5, 0.125])?;
                continue;
            }
            let size = if ty.is_some_and(|ty| !ty.is_float()) { 9.0 } else { 1.7 };
            let waves =
                format!("{size} * sin(vec4(3, 1, 4, 2) * uv.x + vec4(1, 5, 2, 3) * uv.y * {index}.5 + {index}) + 0.3");
            let mut source = graph.add("Custom", &waves)?;
            if graph.connect(source, "", node, &socket.name).is_err() {
                let floats = std::mem::replace(&mut source, graph.add("Greater", "")?);
                graph.connect(floats, "", source, "A")?;
                graph.set_type(source, Some(Type::Float))?;
                graph.connect(source, "", node, &socket.name)?;
            }
        }
        let shown = graph.add(
            "Custom",
            "x = a + 0.3 * b - 0.7 * c + 0.2 * d; x = x.xyz + 0.3 * x.w; 0.5 + 0.5 * x / (1 + abs(x))",
        )?;
        for (output, input) in kind.0.outputs.iter().zip(["A", "B", "C", "D"]) {
            graph.connect(node, &output.name, shown, input)?;
        }
        graph.connect(shown, "", 0, "Color")
    };
    make().expect("these edits are sound");
    graph
}

/// The least and the most that an output's first component is on the quad, if it is small enough there for rounding to
/// stay small.
fn range(graph: &Graph, node: NodeId, output: &str) -> Option<[f32; 2]> {
    let interpreter =
        Interpreter::new(graph, &Options { node: Some((node, output.into())), ..Default::default() }).ok()?;
    let pictures = pictures(interpreter.textures(), [16, 16]);
    let values = interpreter.values([16, 16], TIME, &pictures.iter().collect::<Vec<_>>());
    let range =
        values.iter().fold([f32::MAX, f32::MIN], |[least, most], value| [least.min(value[0]), most.max(value[0])]);
    values.as_flattened().iter().all(|value| value.abs() < 8.0).then_some(range)
}

/// A seeded graph of any purpose, of 3 to 14 nodes of any kinds, that draws something.
pub fn random(seed: u64) -> Graph {
    let (mut rng, kinds) = (Rng::with_seed(seed), every_node().collect::<Vec<_>>());
    let purpose = [Purpose::Unlit, Purpose::Unlit, Purpose::Surface, Purpose::Screen][rng.usize(..4)];
    let mut graph = Graph::new(format!("random {seed}"), purpose);
    let mut outputs = vec![(graph.add("UVCoords", "").expect("it is a node"), "Out")];
    let (mut last, count) = ((outputs[0], [0.0, 1.0]), rng.usize(3..15));
    while outputs.len() < count {
        let (kind, ty) = kinds[rng.usize(..kinds.len())];
        let Ok(node) = graph.add(kind.name(), text(kind)) else { continue };
        graph.set_type(node, ty.filter(|ty| !ty.is_float() || rng.u8(..4) == 0)).expect("it has no wires yet");
        let main = rng.usize(..kind.0.inputs.len().max(1));
        for (index, socket) in kind.0.inputs.iter().enumerate() {
            let (from, output) = if index == main { last.0 } else { outputs[rng.usize(..outputs.len())] };
            if (index != main && rng.bool()) || graph.connect(from, output, node, &socket.name).is_err() {
                let numbers: Vec<_> = (0..rng.usize(1..=4)).map(|_| 4.0 * rng.f64() - 1.0).collect();
                graph.set_value(node, &socket.name, &numbers).expect("they are small");
            }
        }
        let output = (node, kind.0.outputs[rng.usize(..kind.0.outputs.len())].name.as_str());
        match range(&graph, node, output.1) {
            Some([least, most]) => {
                outputs.push(output);
                if most - least > 0.2 && kind.0.inputs.iter().any(|socket| !socket.is_constant) {
                    last = (output, [least, most]);
                }
            }
            None => graph.remove(node).expect("it is not the output"),
        }
    }
    let (((from, output), [least, most]), sockets) = (last, graph.output().kind.inputs.clone());
    let mut finish = || {
        let remap = graph.add("Remap", "")?;
        graph.connect(from, output, remap, "V")?;
        for (socket, value) in [("InMin", least), ("InMax", most), ("OutMin", 0.1), ("OutMax", 0.9)] {
            graph.set_value(remap, socket, &[value.into()])?;
        }
        for socket in sockets.iter().skip(1).filter(|socket| socket.name != "Emissive") {
            if let Some((from, output)) = rng.choice(&outputs).filter(|_| rng.u8(..3) == 0) {
                graph.connect(*from, output, 0, &socket.name)?;
            }
        }
        graph.connect(remap, "", 0, &sockets[0].name)
    };
    finish().expect("these edits are sound");
    graph
}

/// The JSON of a chain of so many nodes in all, which no folding shortens.
pub fn chain(nodes: usize) -> String {
    let node = |id: usize| {
        let (kind, socket, more) = match id % 4 {
            _ if id == 0 => return r#"{"id":0,"kind":"UVCoords"}"#.into(),
            _ if id + 1 == nodes => ("UnlitOutput", "Color", String::new()),
            1 => ("Multiply", "A", r#",{"socket":"B","value":[1.25]}"#.into()),
            2 => ("Sin", "V", String::new()),
            3 => ("Add", "A", format!(r#",{{"socket":"B","from":{}}}"#, id - 3)),
            _ => ("Lerp", "A", r#",{"socket":"B","value":[0.1]}"#.into()),
        };
        format!(r#"{{"id":{id},"kind":"{kind}","inputs":[{{"socket":"{socket}","from":{}}}{more}]}}"#, id - 1)
    };
    format!(r#"{{"version":1,"nodes":[{}]}}"#, (0..nodes).map(node).collect::<Vec<_>>().join(",\n"))
}
