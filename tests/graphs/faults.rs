//! Graphs with faults, and graphs with awkward text.

use scumble_graph::{Graph, Options, Purpose, Target, testing};
use serde_json::{Value, json};

use crate::{
    compile, ours,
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

    let two_outputs = ours(json!([{ "id": 1, "kind": "UnlitOutput" }, { "id": 2, "kind": "SurfaceOutput" }]));
    assert_says(&faults(&two_outputs)[0], &["node 2", "node 1"]);
}

#[test]
fn a_damaged_file_is_an_error_that_names_the_cause() {
    let graph = testing::random(1);
    let json = graph.to_json();
    let binary = graph.to_binary();
    let cases = [
        (json[..json.len() / 2].to_string(), "cut short"),
        (json.replace("\"version\": 1", "\"version\": 9, \"new\": 1"), "version 9"),
        (json.replace("\"version\": 1,", ""), "no format version"),
        (json.replace("\"socket\"", "\"sockets\""), "unknown field `sockets`"),
        (" \n".into(), "empty"),
        ("hello".into(), "not a graph"),
    ];
    for (text, cause) in cases {
        assert_says(&faults(text.as_bytes())[0], &[cause]);
    }
    for length in 1..binary.len() {
        assert_says(&faults(&binary[..length])[0], &["cut short"]);
    }
    let from_windows = format!("\u{feff}{}", json.replace('\n', "\r\n"));
    assert_eq!(Graph::from_bytes(from_windows.as_bytes()).unwrap(), graph);
}

#[test]
fn a_chain_of_ten_thousand_nodes_compiles_and_a_ring_of_them_is_found() {
    let chain = testing::chain(10_000);
    let graph = Graph::from_bytes(chain.as_bytes()).unwrap();
    let text = compile(&graph, Target::Wgsl).pixel;
    assert!(text.contains("let _node9998_out0"));
    assert!(text.lines().all(|line| line.len() < 200));
    assert_tint_accepts(&[text]);
    let ring = chain.replace(r#""UVCoords""#, r#""Sin","inputs":[{"socket":"V","from":9998}]"#);
    assert_says(&faults(ring.as_bytes())[0], &["cycle", " 5000,"]);
}

/// A subgraph whose name is a number, and which uses the one called `callee` so many times.
fn subgraph(name: usize, callee: usize, uses: usize) -> Value {
    let mut nodes: Vec<Value> =
        (1..=uses).map(|id| json!({ "id": id, "kind": "Subgraph", "text": callee.to_string() })).collect();
    nodes.push(json!({ "kind": "SubgraphOutput" }));
    json!({ "name": name.to_string(), "nodes": nodes })
}

/// So many subgraphs, of which each but the first uses the one before it.
fn tower(levels: usize, uses: usize) -> Vec<Value> {
    let mut subgraphs = vec![subgraph(0, 0, 0)];
    subgraphs.extend((1..levels).map(|level| subgraph(level, level - 1, uses)));
    subgraphs
}

#[test]
fn subgraphs_cannot_recur_or_multiply_past_the_limit() {
    let faults_with = |subgraphs: Vec<Value>| {
        let file = json!({ "version": 1, "nodes": [{ "kind": "UnlitOutput" }], "subgraphs": subgraphs });
        faults(file.to_string().as_bytes())
    };
    let recursive = vec![subgraph(0, 0, 1)];
    assert_says(&faults_with(recursive)[0], &["in the subgraph \"0\", node 1: there is no subgraph"]);
    assert_says(&faults_with(tower(15, 30)).join("\n"), &["at most 250000 nodes"]);
    assert_says(&faults_with(tower(30, 1)).join("\n"), &["16 deep"]);
}

#[test]
fn a_bad_expression_says_what_is_wrong_and_where() {
    let cases = [
        ("a +", "it ends where a value should be"),
        ("(a", "it ends where ')' should be"),
        ("a b", "character 3 is \"b\" where an operator or the end should be"),
        ("a.xq", "character 3 is \"xq\" where up to four of x, y, z and w should be"),
        ("min(a b)", "character 7 is \"b\" where ',' or ')' should be"),
        ("sin(0,5)", "sin takes up to 1 arguments, not 2"),
        ("teapot(a)", "there is no variable or function called teapot"),
        (&"a+".repeat(9000), "at most 16384 bytes"),
    ];
    for (text, cause) in cases {
        let problem = Graph::new("", Purpose::Unlit).add("Custom", text).unwrap_err();
        assert_says(&problem.message, &[cause]);
    }
}

#[test]
fn any_name_gives_distinct_identifiers_and_stays_text() {
    let nasty = "*/ \"'</script>\n#error\r\u{2028}\\";
    let mut graph = Graph::new(nasty, Purpose::Unlit);
    let mut total = graph.add("TextureSample", nasty).unwrap();
    for name in ["float", "fn", "my colour", "my-colour", "my_colour", "__gl_", "色", "Time", nasty] {
        let parameter = graph.add("Parameter", name).unwrap();
        let sum = graph.add("Lerp", "").unwrap();
        graph.set_value(parameter, "Value", &[f64::from(parameter) / 20.0]).unwrap();
        graph.connect(parameter, "", sum, "A").unwrap();
        graph.connect(total, "", sum, "B").unwrap();
        total = sum;
    }
    graph.connect(total, "", 0, "Color").unwrap();
    let compiled = compile(&graph, Target::Hlsl);
    assert_eq!(compiled.parameters.len(), 9);
    assert!(!compiled.pixel.contains("</script"));
    assert!(!compiled.pixel.contains("*/"));
    assert_eq!(Graph::from_bytes(graph.to_json().as_bytes()).unwrap(), graph);
    agree(&[(graph, Options::default())]);
}
