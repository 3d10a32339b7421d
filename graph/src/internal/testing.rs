//! Graphs for tests and benchmarks.

use fastrand::Rng;
use scumble_model::{Frame, testing};

use crate::{Graph, Interpreter, NodeId, NodeKind, Options, Problem, Purpose, Texture, Type, language::TextRole};

/// The time that these graphs are looked at.
pub const TIME: f32 = 0.7;

/// A picture for each slot. Files are smooth, since a GPU filters with only eight bits between pixels.
pub fn pictures(textures: &[Texture], [width, height]: [usize; 2]) -> Vec<Frame> {
    let wave = |step: usize| (128.0 + 100.0 * (step as f32 * std::f32::consts::TAU / 32.0).sin()) as u8;
    let picture = |texture: &Texture| match texture {
        Texture::File(_) => Frame::from_fn(32, 32, |x, y| [wave(x), wave(y), wave(x + y), wave(x + 9)]),
        Texture::SceneColor | Texture::SceneDepth => testing::frame(width, height, 1),
    };
    textures.iter().map(picture).collect()
}

/// Every kind but the outputs, notes and subgraphs' own, at each type that it can be told to work at.
pub fn every_node() -> impl Iterator<Item = (NodeKind, Option<Type>)> {
    let kinds =
        NodeKind::all().filter(|kind| !kind.0.wirable_outputs().is_empty() && !kind.name().starts_with("Subgraph"));
    kinds.flat_map(|kind| {
        let is_generic = kind.0.is_generic();
        kind.0.types.iter().map(move |&ty| (kind, is_generic.then_some(ty)))
    })
}

fn sample_text(kind: NodeKind) -> &'static str {
    match kind.0.text_role {
        Some(TextRole::TexturePath) => "a.png",
        Some(TextRole::ParameterName) => "my colour",
        Some(TextRole::Expression) => "t = a * 3 - b.yx; t.x > c ? fract(t) : vec2(noise(uv, 3), d % 0.3)",
        Some(TextRole::Ramp) => "-0.5 #102030; 0.2 #f80; 0.2 0.1 0.9 0.4; 1.5 #ffffff80",
        Some(TextRole::Curve) => "smooth; -1 0.5; 0.3 -0.2; 0.5 0.8; 1 1",
        Some(TextRole::SubgraphName | TextRole::InputName | TextRole::Note) | None => "",
    }
}

/// A graph that shows all of one node's outputs, with inputs that differ from pixel to pixel and run past 0
/// and 1 on both sides.
pub fn showing(kind: NodeKind, ty: Option<Type>) -> Graph {
    try_showing(kind, ty).expect("these edits are sound")
}

fn try_showing(kind: NodeKind, ty: Option<Type>) -> Result<Graph, Problem> {
    /// Mixes four outputs into one colour in 0..1.
    const SUMMARY: &str = "x = a + 0.3 * b - 0.7 * c + 0.2 * d; x = x.xyz + 0.3 * x.w; 0.5 + 0.5 * x / (1 + abs(x))";

    let purpose = if kind.0.reads_scene { Purpose::Screen } else { Purpose::Unlit };
    let mut graph = Graph::new(kind.name(), purpose);
    let node = graph.add(kind.name(), sample_text(kind))?;
    graph.set_type(node, ty)?;
    let amplitude = if ty.is_some_and(|ty| !ty.is_float()) { 9.0 } else { 1.7 };
    for (index, socket) in kind.0.inputs.iter().enumerate() {
        if socket.is_constant {
            graph.set_value(node, &socket.name, if socket.name == "Tile" { &[] } else { &[2.25, -0.5, 0.125] })?;
            continue;
        }
        let phase = format!("vec4(3, 1, 4, 2) * uv.x + vec4(1, 5, 2, 3) * uv.y * {index}.5 + {index}");
        let mut source = graph.add("Custom", &format!("{amplitude} * sin({phase}) + 0.3"))?;
        if graph.get(node)?.takes_condition(index) {
            let comparison = graph.add("Greater", "")?;
            graph.connect(source, "", comparison, "A")?;
            graph.set_type(comparison, Some(Type::Float))?;
            source = comparison;
        }
        graph.connect(source, "", node, &socket.name)?;
    }
    let summary = graph.add("Custom", SUMMARY)?;
    for (output, input) in kind.0.outputs.iter().zip(["A", "B", "C", "D"]) {
        graph.connect(node, &output.name, summary, input)?;
    }
    graph.connect(summary, "", graph.output, "Color")?;
    Ok(graph)
}

/// A graph with a Custom node of each expression, wired to that input of the output node.
pub fn of_expressions(purpose: Purpose, inputs: &[(&str, &str)]) -> Graph {
    let mut graph = Graph::new("expressions", purpose);
    for (input, expression) in inputs {
        let node = graph.add("Custom", expression).expect("the expression is sound");
        graph.connect(node, "", graph.output, input).expect("the output has this input");
    }
    graph
}

/// A seeded graph of any purpose, of 3 to 14 nodes of any kinds, that draws something.
pub fn random(seed: u64) -> Graph {
    RandomGraph::grow(seed).expect("these edits are sound")
}

/// One output of one node, with the least and the most that its first component is on the quad.
#[derive(Clone, Copy)]
struct Signal {
    node: NodeId,
    output: &'static str,
    least: f32,
    most: f32,
}

struct RandomGraph {
    rng: Rng,
    graph: Graph,
    /// One for each node so far.
    signals: Vec<Signal>,
    /// The latest that varies over the quad. Each new node reads it, and in the end it is what is shown.
    main: Signal,
}

impl RandomGraph {
    fn grow(seed: u64) -> Result<Graph, Problem> {
        let kinds: Vec<_> = every_node().collect();
        let mut rng = Rng::with_seed(seed);
        let purpose = [Purpose::Unlit, Purpose::Unlit, Purpose::Surface, Purpose::Screen][rng.usize(..4)];
        let node_count = rng.usize(3..15);
        let mut graph = Graph::new(format!("random {seed}"), purpose);
        let uv = Signal { node: graph.add("UVCoords", "")?, output: "Out", least: 0.0, most: 1.0 };
        let mut growing = Self { rng, graph, signals: vec![uv], main: uv };
        while growing.signals.len() < node_count {
            let (kind, ty) = kinds[growing.rng.usize(..kinds.len())];
            growing.try_node(kind, ty)?;
        }
        growing.finish()
    }

    /// Adds a node, unless it doesn't belong in this graph or gives large numbers.
    fn try_node(&mut self, kind: NodeKind, ty: Option<Type>) -> Result<(), Problem> {
        let Ok(node) = self.graph.add(kind.name(), sample_text(kind)) else { return Ok(()) };
        // Most nodes of floats are left to follow their wires.
        let forced_type = ty.filter(|ty| !ty.is_float() || self.rng.u8(..4) == 0);
        self.graph.set_type(node, forced_type)?;
        self.feed_inputs(node, kind)?;

        let output = &kind.0.outputs[self.rng.usize(..kind.0.outputs.len())].name;
        let Some(signal) = measure(&self.graph, node, output) else { return self.graph.remove(node) };
        self.signals.push(signal);
        let takes_wires = kind.0.inputs.iter().any(|socket| !socket.is_constant);
        if takes_wires && signal.most - signal.least > 0.2 {
            self.main = signal;
        }
        Ok(())
    }

    /// Wires the main signal to one input, and any signal to half of the others. The rest get values.
    fn feed_inputs(&mut self, node: NodeId, kind: NodeKind) -> Result<(), Problem> {
        let main_input = self.rng.usize(..kind.0.inputs.len().max(1));
        for (index, socket) in kind.0.inputs.iter().enumerate() {
            let is_main = index == main_input;
            let source = if is_main { self.main } else { self.signals[self.rng.usize(..self.signals.len())] };
            let wants_wire = is_main || !self.rng.bool();
            if wants_wire && self.graph.connect(source.node, source.output, node, &socket.name).is_ok() {
                continue;
            }
            let width = self.rng.usize(1..=4);
            let numbers: Vec<f64> = (0..width).map(|_| 4.0 * self.rng.f64() - 1.0).collect();
            self.graph.set_value(node, &socket.name, &numbers)?;
        }
        Ok(())
    }

    /// Brings the main signal into 0.1..0.9 as the output's colour, and wires a third of the output's other inputs.
    fn finish(self) -> Result<Graph, Problem> {
        let Self { mut rng, mut graph, signals, main } = self;
        let remap = graph.add("Remap", "")?;
        graph.connect(main.node, main.output, remap, "V")?;
        for (socket, value) in [("InMin", main.least), ("InMax", main.most), ("OutMin", 0.1), ("OutMax", 0.9)] {
            graph.set_value(remap, socket, &[value.into()])?;
        }
        let sockets: Vec<String> = graph.output().inputs().map(String::from).collect();
        graph.connect(remap, "", graph.output, &sockets[0])?;
        for socket in sockets[1..].iter().filter(|socket| !["Emissive", "Offset"].contains(&socket.as_str())) {
            let source = signals[rng.usize(..signals.len())];
            if rng.u8(..3) == 0 {
                graph.connect(source.node, source.output, graph.output, socket)?;
            }
        }
        Ok(graph)
    }
}

/// It is `None` unless the output is small enough on the quad for rounding to stay small.
fn measure(graph: &Graph, node: NodeId, output: &'static str) -> Option<Signal> {
    const SIZE: [usize; 2] = [16, 16];
    let options = Options { node: Some((node, output.into())), ..Options::default() };
    let interpreter = Interpreter::new(graph, &options).ok()?;
    let pictures = pictures(interpreter.textures(), SIZE);
    let values = interpreter.values(SIZE, TIME, &pictures.iter().collect::<Vec<_>>());
    let is_small = values.as_flattened().iter().all(|value| value.abs() < 8.0);
    let least = values.iter().map(|value| value[0]).fold(f32::MAX, f32::min);
    let most = values.iter().map(|value| value[0]).fold(f32::MIN, f32::max);
    is_small.then_some(Signal { node, output, least, most })
}

/// The JSON of a chain of so many nodes in all, which no folding shortens.
pub fn chain(nodes: usize) -> String {
    let lines: Vec<String> = (0..nodes).map(|id| chain_node(id, nodes)).collect();
    format!(r#"{{"version":1,"nodes":[{}]}}"#, lines.join(",\n"))
}

fn chain_node(id: usize, nodes: usize) -> String {
    if id == 0 {
        return r#"{"id":0,"kind":"UVCoords"}"#.into();
    }
    let node =
        |kind: &str, inputs: &[String]| format!(r#"{{"id":{id},"kind":"{kind}","inputs":[{}]}}"#, inputs.join(","));
    let wire = |socket: &str, from: usize| format!(r#"{{"socket":"{socket}","from":{from}}}"#);
    let value = |socket: &str, number: f32| format!(r#"{{"socket":"{socket}","value":[{number}]}}"#);
    let previous = id - 1;
    if id + 1 == nodes {
        return node("UnlitOutput", &[wire("Color", previous)]);
    }
    match id % 4 {
        1 => node("Multiply", &[wire("A", previous), value("B", 1.25)]),
        2 => node("Sin", &[wire("V", previous)]),
        3 => node("Add", &[wire("A", previous), wire("B", id - 3)]),
        _ => node("Lerp", &[wire("A", previous), value("B", 0.1)]),
    }
}
