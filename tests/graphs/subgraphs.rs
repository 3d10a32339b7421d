//! Making subgraphs of nodes, editing them, and changing what a graph is for.

use scumble_graph::{Graph, Interpreter, NodeId, Options, Purpose, testing};

use crate::{
    pixel,
    support::{ROOT, assert_says},
};

fn values(graph: &Graph) -> Vec<[f32; 4]> {
    Interpreter::new(graph, &Options::default()).unwrap().values([8, 8], testing::TIME, &[])
}

#[test]
fn any_nodes_become_a_subgraph_that_draws_the_same_or_nothing_changes() {
    let mut rng = fastrand::Rng::with_seed(0);
    let mut grouped = 0;
    for original in (0..300).map(testing::random) {
        let mut graph = original.clone();
        for name in ["first", "second"] {
            let before = graph.clone();
            let ids: Vec<NodeId> = graph.nodes().iter().map(|node| node.id()).filter(|_| rng.bool()).collect();
            match graph.group(&ids, name) {
                Ok(_) => grouped += 1,
                Err(_) => assert_eq!(graph, before),
            }
        }
        assert_eq!(values(&graph), values(&original), "{graph:?}");
        assert_eq!(Graph::from_bytes(graph.to_json().as_bytes()).unwrap(), graph);

        // A copy of its nodes takes along the subgraphs that they need.
        let mut copy = Graph::new("", graph.purpose());
        let ids: Vec<NodeId> = graph.nodes().iter().map(|node| node.id()).filter(|&id| id != 0).collect();
        copy.paste(&graph, &ids).unwrap();
        Graph::from_bytes(copy.to_json().as_bytes()).unwrap();
    }
    assert!(grouped > 150, "{grouped}");
}

#[test]
fn an_edit_of_a_subgraph_reaches_its_users_which_follow_its_names() {
    let mut graph = testing::of_expressions(Purpose::Unlit, &[("Color", "a + 0.25")]);
    let source = graph.add("Custom", "0.125").unwrap();
    graph.connect(source, "", 1, "A").unwrap();
    let inner_call = graph.group(&[1], "inner").unwrap();
    graph.group(&[inner_call], "outer").unwrap();

    let mut outer = graph.open_subgraph("outer").unwrap();
    let mut inner = outer.open_subgraph("inner").unwrap();
    let find = |graph: &Graph, kind| graph.nodes().iter().find(|node| node.kind() == kind).unwrap().id();
    inner.set_text(find(&inner, "Custom"), "a + 0.5").unwrap();
    inner.set_text(find(&inner, "SubgraphInput"), "base").unwrap();
    inner.name = "lift".into();
    outer.replace_subgraph("inner", &inner).unwrap();
    graph.replace_subgraph("outer", &outer).unwrap();
    assert_eq!(pixel(&graph)[0], 0.625);
    assert_eq!(Vec::from_iter(graph.subgraphs()), ["lift", "outer"]);

    let before = graph.clone();
    inner.name = "outer".into();
    assert_says(&graph.replace_subgraph("lift", &inner).unwrap_err().message, &["two subgraphs"]);
    assert_eq!(graph, before);

    inner.name = "lift".into();
    inner.remove(find(&inner, "SubgraphInput")).unwrap();
    graph.replace_subgraph("lift", &inner).unwrap();
    assert_eq!(pixel(&graph)[0], 0.5);
}

#[test]
fn another_kind_of_output_keeps_the_wires_that_it_has_sockets_for() {
    let mut graph = testing::of_expressions(Purpose::Surface, &[("Albedo", "0.25"), ("Alpha", "0.5"), ("AO", "0")]);
    graph.set_purpose(Purpose::Screen).unwrap();
    assert_eq!(pixel(&graph), [0.25, 0.25, 0.25, 0.5]);
    let depth = graph.add("SceneDepth", "").unwrap();
    assert_eq!(graph.set_purpose(Purpose::Unlit).unwrap_err().node, Some(depth));
    assert_eq!(graph.purpose(), Purpose::Screen);
}

#[test]
fn labels_need_version_2_and_a_stored_one_opens_whole() {
    let [json, binary] = ["json", "pb"].map(|it| Graph::load(format!("{ROOT}/tests/formats/v2/graph.{it}")).unwrap());
    assert_eq!(json, binary);
    assert_eq!(json.to_json(), std::fs::read_to_string(format!("{ROOT}/tests/formats/v2/graph.json")).unwrap());
    assert_eq!(json.node(1).unwrap().label(), "Bands");
    assert_eq!(pixel(&json), [1.0, 0.0, 0.0, 1.0]);

    let mut unlabelled = json;
    unlabelled.set_label(1, "").unwrap();
    assert!(unlabelled.to_json().contains("\"version\": 1"));
}
