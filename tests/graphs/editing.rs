//! Edits, and what compiling makes of them.

use fastrand::Rng;
use rayon::prelude::*;
use scumble_graph::{Graph, NodeKind, Options, Problem, Purpose, Target, Type, testing};

use crate::{compile, pixel, support::assert_says};

fn wgsl(graph: &Graph) -> String {
    compile(graph, Target::Wgsl).pixel
}

#[test]
fn an_edit_that_would_break_the_graph_is_refused_and_says_why() {
    let mut graph = Graph::new("", Purpose::Unlit);
    let sin = graph.add("Sin", "").unwrap();
    let cos = graph.add("Cos", "").unwrap();
    let switch = graph.add("Switch", "").unwrap();
    let constant = graph.add("ConstantFloat", "").unwrap();
    let bits = graph.add("Add", "").unwrap();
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
    for (result, words) in refusals {
        assert_says(&result.unwrap_err().to_string(), &[words]);
    }
    assert_eq!(graph, before);
}

/// Many such edits are refused.
fn random_edit(graph: &mut Graph, kinds: &[NodeKind], rng: &mut Rng) -> Result<(), Problem> {
    let source = rng.choice(graph.nodes()).unwrap().clone();
    let target = rng.choice(graph.nodes()).unwrap().clone();
    let output = rng.choice(source.outputs()).unwrap_or("");
    let input = rng.choice(target.inputs()).unwrap_or("");
    match rng.u8(..8) {
        0 => graph.add(rng.choice(kinds).unwrap().name(), ["", "", "a"][rng.usize(..3)]).map(drop),
        1 => graph.remove(source.id()),
        2 => graph.disconnect(target.id(), input),
        3 => graph.set_type(source.id(), rng.choice([Type::Vec2, Type::Bool, Type::Uint]).filter(|_| rng.bool())),
        4 => graph.set_position(source.id(), [rng.f64(), -1e3 * rng.f64()]),
        _ => graph.connect(source.id(), output, target.id(), input),
    }
}

#[test]
fn after_any_edits_a_graph_saves_opens_and_compiles() {
    let kinds: Vec<_> = NodeKind::all().collect();
    let mut rng = Rng::with_seed(4);
    for seed in 0..40 {
        let mut graph = testing::random(seed);
        for _ in 0..60 {
            let before = graph.clone();
            if random_edit(&mut graph, &kinds, &mut rng).is_err() {
                assert_eq!(graph, before);
            }
            assert_eq!(Graph::from_bytes(&graph.to_binary()).unwrap(), graph);
            wgsl(&graph);
        }
        assert_eq!(Graph::from_bytes(graph.to_json().as_bytes()).unwrap(), graph);
    }
}

#[test]
fn constants_fold_twins_are_shared_and_dead_nodes_go() {
    let mut graph = Graph::new("", Purpose::Unlit);
    let uv = graph.add("UVCoords", "").unwrap();
    let left = graph.add("Sin", "").unwrap();
    let right = graph.add("Sin", "").unwrap();
    let product = graph.add("Multiply", "").unwrap();
    let sum = graph.add("Add", "").unwrap();
    let root = graph.add("Sqrt", "").unwrap();
    let _dead = graph.add("Voronoi", "").unwrap();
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
    for (from, to, input) in wires {
        graph.connect(from, "", to, input).unwrap();
    }
    let text = wgsl(&graph);
    assert_says(
        &text,
        &["let _node4_out0 = _node2_out0 * _node2_out0;", "let _node5_out0 = _node4_out0 + vec2f(2.5);"],
    );
    assert_eq!(text.matches("sin(").count(), 1, "{text}");
    assert!(!text.contains("sqrt"), "{text}");
    assert!(!text.contains("hash"), "{text}");
}

#[test]
fn live_values_change_without_changing_the_shader() {
    let mut graph = Graph::new("", Purpose::Unlit);
    let mut options = Options::default();
    options.live = true;
    graph.set_value(0, "Alpha", &[0.0]).unwrap();
    let first = graph.compile(Target::Hlsl, &options).unwrap();
    graph.set_value(0, "Alpha", &[0.25]).unwrap();
    let second = graph.compile(Target::Hlsl, &options).unwrap();
    assert_eq!(first.pixel, second.pixel);
    let alpha = &second.parameters[1];
    assert_eq!(alpha.node, Some(0));
    assert_eq!(alpha.name, "Alpha");
    assert_eq!(alpha.value[0], 0.25);
}

#[test]
fn a_subgraph_is_written_out_for_each_use() {
    let mut part = Graph::new("scaled", Purpose::Subgraph);
    let x = part.add("SubgraphInput", "x").unwrap();
    let by = part.add("SubgraphInput", "by").unwrap();
    let product = part.add("Multiply", "").unwrap();
    part.set_value(by, "Value", &[0.5]).unwrap();
    part.connect(x, "", product, "A").unwrap();
    part.connect(by, "", product, "B").unwrap();
    part.connect(product, "", 0, "B").unwrap();

    let mut graph = Graph::new("", Purpose::Unlit);
    graph.add_subgraph(part).unwrap();
    let first = graph.add("Subgraph", "scaled").unwrap();
    let second = graph.add("Subgraph", "scaled").unwrap();
    graph.set_value(first, "x", &[1.0, 2.0, 3.0]).unwrap();
    graph.set_value(second, "by", &[0.25]).unwrap();
    graph.connect(first, "B", second, "x").unwrap();
    graph.connect(second, "B", 0, "Color").unwrap();
    let mut reread = Graph::from_bytes(graph.to_json().as_bytes()).unwrap();
    assert_eq!(reread, graph);
    assert_eq!(pixel(&reread), [0.125, 0.25, 0.375, 1.0]);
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
            Graph::from_bytes(file.as_bytes())
        };
        assert_says(&read(&format!("{constant},{constant}")).unwrap_err().to_string(), &["two nodes have this id"]);
        let mut graph = read(&constant).unwrap();
        let before = wgsl(&graph);
        let added = graph.add("Sin", "").unwrap();
        graph.remove(5).unwrap();
        assert_eq!(graph.node(id).unwrap().kind(), "ConstantFloat");
        assert_eq!(graph.node(added).unwrap().kind(), "Sin");
        assert_eq!(graph.node(5), None);
        assert_says(&before, &["0.25"]);
        assert_eq!(wgsl(&graph), before);
    }
}
