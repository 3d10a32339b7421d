//! Graphs with faults, and graphs with awkward text.

use scumble_graph::{Graph, Options, Purpose, Target, testing};
use serde_json::json;

use crate::{
    ours,
    support::{assert_says, assert_tint_accepts},
    targets::agree,
};

fn faults(bytes: &[u8]) -> Vec<String> {
    Graph::from_bytes(bytes).unwrap_err().0.iter().map(ToString::to_string).collect()
}

#[test]
fn every_fault_is_named_at_once_with_its_node_and_socket() {
    let wire = |socket: &str, from: u32| json!({ "socket": socket, "from": from });
    let found = faults(&ours(json!([
        { "id": 1, "kind": "Sin", "inputs": [wire("V", 2)] },
        { "id": 2, "kind": "Add", "inputs": [wire("A", 4), wire("B", 3)] },
        { "id": 3, "kind": "Cos", "inputs": [wire("V", 1)] },
        { "id": 4, "kind": "Abs", "inputs": [wire("V", 4)] },
        { "id": 5, "kind": "Teapot" },
        { "id": 5, "kind": "Time" },
        { "id": 6, "kind": "Lerp", "inputs": [wire("A", 99), wire("Q", 1), wire("T", 1), wire("T", 2), wire("B", 5)] },
        { "id": 7, "kind": "Abs", "inputs": [{ "socket": "V", "from": 1, "output": "W" }] },
    ])));
    let expected = [
        "node 5: there is no kind of node called \"Teapot\"",
        "node 5: two nodes have this id",
        "node 6, socket A: it is wired to node 99",
        "node 6, socket Q: a Lerp has no such input; it has A, B, T",
        "node 6, socket T: two wires go into it, from nodes 1 and 2",
        "node 1, socket W: a Sin has no such output",
        "node 4, socket V: it is wired to its own node",
        "node 1, socket V: there is a cycle through the nodes 1, 2, 3;",
        "the graph has no output node",
    ];
    assert_eq!(found.len(), expected.len(), "{found:#?}");
    assert_says(&found.join("\n"), &expected);
    assert_says(
        &faults(&ours(json!([{ "id": 1, "kind": "UnlitOutput" }, { "id": 2, "kind": "SurfaceOutput" }])))[0],
        &["node 2", "node 1"],
    );
}

#[test]
fn a_damaged_file_is_an_error_that_names_the_cause() {
    let graph = testing::random(1);
    let (json, binary) = (graph.to_json(), graph.to_binary());
    let cases = [
        (json[..json.len() / 2].into(), "cut short"),
        (json.replace("\"version\": 1", "\"version\": 9, \"new\": 1"), "version 9"),
        (json.replace("\"version\": 1,", ""), "no format version"),
        (json.replace("\"socket\"", "\"sockets\""), "unknown field `sockets`"),
        (" \n".into(), "empty"),
        ("hello".into(), "not a graph"),
    ];
    cases.iter().for_each(|(text, cause): &(String, _)| assert_says(&faults(text.as_bytes())[0], &[cause]));
    assert!((1..binary.len()).all(|length| faults(&binary[..length])[0].contains("cut short")));
    assert_eq!(Graph::from_bytes(format!("\u{feff}{}", json.replace('\n', "\r\n")).as_bytes()).unwrap(), graph);
}

#[test]
fn a_chain_of_ten_thousand_nodes_compiles_and_a_ring_of_them_is_found() {
    let chain = testing::chain(10_000);
    let text = Graph::from_bytes(chain.as_bytes()).unwrap().compile(Target::Wgsl, &Options::default()).unwrap().pixel;
    assert!(text.contains("let _node9998_out0") && text.lines().all(|line| line.len() < 200));
    assert_tint_accepts(&[text]);
    let ring = chain.replace(r#""UVCoords""#, r#""Sin","inputs":[{"socket":"V","from":9998}]"#);
    assert_says(&faults(ring.as_bytes())[0], &["cycle", " 5000,"]);
}

#[test]
fn subgraphs_cannot_recur_or_multiply_past_the_limit() {
    let level = |index: usize, calls: usize| {
        let nodes =
            (1..=calls).map(|id| json!({ "id": id, "kind": "Subgraph", "text": index.saturating_sub(1).to_string() }));
        json!({ "name": index.to_string(), "nodes": nodes.chain([json!({ "kind": "SubgraphOutput" })]).collect::<Vec<_>>() })
    };
    let file = |subgraphs: Vec<_>| {
        json!({ "version": 1, "nodes": [{ "kind": "UnlitOutput" }], "subgraphs": subgraphs }).to_string()
    };
    let nested = |count, calls| {
        faults(file((0..count).map(|index| level(index, calls * index.min(1))).collect()).as_bytes()).join("\n")
    };
    assert_says(
        &faults(file(vec![level(0, 1)]).as_bytes())[0],
        &["in the subgraph \"0\", node 1: there is no subgraph"],
    );
    assert_says(&nested(15, 30), &["at most 250000 nodes"]);
    assert_says(&nested(30, 1), &["16 deep"]);
}

#[test]
fn any_name_gives_distinct_identifiers_and_stays_text() {
    let nasty = "*/ \"'</script>\n#error\r\u{2028}\\";
    let mut graph = Graph::new(nasty, Purpose::Unlit);
    let mut total = graph.add("TextureSample", nasty).unwrap();
    for name in ["float", "fn", "my colour", "my-colour", "my_colour", "__gl_", "色", "Time", nasty] {
        let [parameter, sum] = [("Parameter", name), ("Lerp", "")].map(|(kind, text)| graph.add(kind, text).unwrap());
        graph.set_value(parameter, "Value", &[f64::from(parameter) / 20.0]).unwrap();
        graph.connect(parameter, "", sum, "A").unwrap();
        graph.connect(std::mem::replace(&mut total, sum), "", sum, "B").unwrap();
    }
    graph.connect(total, "", 0, "Color").unwrap();
    let compiled = graph.compile(Target::Hlsl, &Options::default()).unwrap();
    assert!(compiled.parameters.len() == 9 && !compiled.pixel.contains("</script") && !compiled.pixel.contains("*/"));
    assert_eq!(Graph::from_bytes(graph.to_json().as_bytes()).unwrap(), graph);
    agree(&[(graph, Options::default())]);
}
