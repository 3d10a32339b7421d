//! Edits, and what compiling makes of them.

use fastrand::Rng;
use rayon::prelude::*;
use scumble_graph::{Draft, Graph, NodeKind, Options, Purpose, Target, Type, testing};

use crate::{pixel, support::assert_says};

fn wgsl(graph: &Graph) -> String {
    graph.compile(Target::Wgsl, &Options::default()).unwrap().pixel
}

#[test]
fn an_edit_that_would_break_the_graph_is_refused_and_says_why() {
    let mut graph = Graph::new("", Purpose::Unlit);
    let [sin, cos, switch, constant, bits] =
        ["Sin", "Cos", "Switch", "ConstantFloat", "Add"].map(|kind| graph.add(kind, "").unwrap());
    graph.connect(sin, "", cos, "V").unwrap();
    graph.set_type(bits, Some(Type::Int)).unwrap();
    graph.connect(bits, "", switch, "Condition").unwrap();
    let before = graph.clone();
    let refusals = [
        (graph.connect(cos, "", sin, "V"), "cycle"),
        (graph.connect(sin, "", sin, "V"), "itself"),
        (graph.connect(sin, "", switch, "Condition"), "takes a condition"),
        (graph.connect(sin, "", constant, "Value"), "takes no wire"),
        (graph.connect(0, "", sin, "V"), "no such output"),
        (graph.connect(sin, "", 99, "V"), "no such node"),
        (graph.set_type(bits, None), "takes a condition"),
        (graph.set_type(sin, Some(Type::Int)), "float, vec2"),
        (graph.set_value(sin, "V", &[f64::NAN]), "32-bit"),
        (graph.set_value(sin, "V", &[0.0; 5]), "one to four"),
        (graph.remove(0), "can't be removed"),
        (graph.add("SurfaceOutput", "").map(drop), "can't be added"),
        (graph.add("SceneColor", "").map(drop), "screen graph"),
        (graph.add("Custom", "SceneDepth()").map(drop), "screen graph"),
        (graph.add("Custom", "a * 0,5").map(drop), "0.5, not 0,5"),
        (graph.add("Custom", "$pow(a, b)").map(drop), "character 1"),
        (graph.add("Custom", &"(".repeat(9999)).map(drop), "nests"),
    ];
    refusals.into_iter().for_each(|(result, words)| assert_says(&result.unwrap_err().to_string(), &[words]));
    assert_eq!(graph, before);
}

#[test]
fn after_any_edits_a_graph_saves_opens_and_compiles() {
    let (kinds, mut rng): (Vec<_>, _) = (NodeKind::all().collect(), Rng::with_seed(4));
    for seed in 0..40 {
        let mut graph = testing::random(seed);
        for _ in 0..60 {
            let [a, b] = [0; 2].map(|_| rng.choice(graph.nodes()).unwrap().clone());
            let (output, input) = (rng.choice(a.outputs()).unwrap_or(""), rng.choice(b.inputs()).unwrap_or(""));
            _ = match rng.u8(..8) {
                0 => graph.add(rng.choice(&kinds).unwrap().name(), ["", "", "a"][rng.usize(..3)]).map(drop),
                1 => graph.remove(a.id()),
                2 => graph.disconnect(b.id(), input),
                3 => graph.set_type(a.id(), rng.choice([Type::Vec2, Type::Bool, Type::Uint]).filter(|_| rng.bool())),
                4 => graph.set_position(a.id(), [rng.f64(), -1e3 * rng.f64()]),
                _ => graph.connect(a.id(), output, b.id(), input),
            };
            assert_eq!(Graph::from_bytes(&graph.to_binary()).unwrap(), graph);
            wgsl(&graph);
        }
        assert_eq!(Graph::from_bytes(graph.to_json().as_bytes()).unwrap(), graph);
    }
}

#[test]
fn constants_fold_twins_are_shared_and_dead_nodes_go() {
    let mut graph = Graph::new("", Purpose::Unlit);
    let kinds = ["UVCoords", "Sin", "Sin", "Multiply", "Add", "Sqrt", "Voronoi"];
    let [uv, left, right, product, sum, root, _dead] = kinds.map(|kind| graph.add(kind, "").unwrap());
    graph.set_value(root, "V", &[6.25]).unwrap();
    let wires = [
        (uv, left, "V"),
        (uv, right, "V"),
        (left, product, "A"),
        (right, product, "B"),
        (product, sum, "A"),
        (root, sum, "B"),
        (sum, 0, "Color"),
    ];
    wires.into_iter().for_each(|(from, to, input)| graph.connect(from, "", to, input).unwrap());
    let text = wgsl(&graph);
    assert_says(
        &text,
        &["let _node4_out0 = _node2_out0 * _node2_out0;", "let _node5_out0 = _node4_out0 + vec2f(2.5);"],
    );
    assert!(text.matches("sin(").count() == 1 && !text.contains("sqrt") && !text.contains("hash"), "{text}");
}

#[test]
fn live_values_change_without_changing_the_shader() {
    let (mut graph, mut options) = (Graph::new("", Purpose::Unlit), Options::default());
    options.live = true;
    let [first, second] = [0.0, 0.25].map(|value| {
        graph.set_value(0, "Alpha", &[value]).unwrap();
        graph.compile(Target::Hlsl, &options).unwrap()
    });
    assert_eq!(first.pixel, second.pixel);
    let alpha = &second.parameters[1];
    assert_eq!((alpha.node, &alpha.name[..], alpha.value[0]), (Some(0), "Alpha", 0.25));
}

#[test]
fn a_subgraph_is_written_out_for_each_use() {
    let mut part = Graph::new("scaled", Purpose::Subgraph);
    let [x, by] = ["x", "by"].map(|name| part.add("SubgraphInput", name).unwrap());
    let product = part.add("Multiply", "").unwrap();
    part.set_value(by, "Value", &[0.5]).unwrap();
    [(x, product, "A"), (by, product, "B"), (product, 0, "B")]
        .into_iter()
        .for_each(|(from, to, input)| part.connect(from, "", to, input).unwrap());

    let mut graph = Graph::new("", Purpose::Unlit);
    graph.add_subgraph(part).unwrap();
    let [first, second] = [0; 2].map(|_| graph.add("Subgraph", "scaled").unwrap());
    graph.set_value(first, "x", &[1.0, 2.0, 3.0]).unwrap();
    graph.set_value(second, "by", &[0.25]).unwrap();
    graph.connect(first, "B", second, "x").unwrap();
    graph.connect(second, "B", 0, "Color").unwrap();
    let mut reread = Graph::from_bytes(graph.to_json().as_bytes()).unwrap();
    assert_eq!((pixel(&reread), &reread), ([0.125, 0.25, 0.375, 1.0], &graph));
    reread.remove(first).unwrap();
    assert_eq!(pixel(&reread), [0.0, 0.0, 0.0, 1.0]);
}

#[test]
fn compiling_gives_the_same_text_on_any_thread_and_in_any_order_of_nodes() {
    for graph in crate::examples() {
        let mut json: serde_json::Value = serde_json::from_str(&graph.to_json()).unwrap();
        json["nodes"].as_array_mut().unwrap().reverse();
        let reversed = Graph::from_bytes(json.to_string().as_bytes()).unwrap();
        assert!((0..8).into_par_iter().all(|_| wgsl(&reversed) == wgsl(&graph)));
    }
}

#[test]
fn ids_of_any_size_are_found_through_edits_and_may_not_repeat() {
    for id in [1, 21, 22, 23, 1 << 20, u32::MAX] {
        let constant =
            format!(r#"{{"id":{id},"kind":"ConstantFloat","inputs":[{{"socket":"Value","value":[0.25]}}]}}"#);
        let read = |nodes: &str| {
            let output = format!(r#"{{"id":0,"kind":"UnlitOutput","inputs":[{{"socket":"Color","from":{id}}}]}}"#);
            let file = format!(r#"{{"version":1,"nodes":[{{"id":5,"kind":"Time"}},{output},{nodes}]}}"#);
            Draft::read(file.as_bytes()).unwrap().check()
        };
        assert_says(&read(&format!("{constant},{constant}")).unwrap_err().to_string(), &["two nodes have this id"]);
        let mut graph = read(&constant).unwrap();
        let before = wgsl(&graph);
        let added = graph.add("Sin", "").unwrap();
        graph.remove(5).unwrap();
        let kinds = [id, added, 5].map(|id| graph.node(id).map(|node| node.kind()));
        assert_eq!(kinds, [Some("ConstantFloat"), Some("Sin"), None]);
        assert!(before.contains("0.25") && wgsl(&graph) == before);
    }
}
