//! Any bytes are read as a graph or refused. A graph that is read saves without loss, compiles and draws.

use scumble_graph::{Graph, Interpreter, Options};

use super::{Target, accepted, project_files};

pub const TARGET: Target = Target { name: "graph", is_text: true, seeds, run };

fn seeds() -> Vec<Vec<u8>> {
    [project_files("data/graphs", ".json"), project_files("tests/formats", "graph")].concat()
}

fn run(bytes: &[u8]) {
    let Some(graph) = accepted(Graph::from_bytes(bytes)) else { return };
    assert_eq!(Graph::from_bytes(&graph.to_binary()).as_ref(), Ok(&graph));
    assert_eq!(Graph::from_bytes(graph.to_json().as_bytes()).as_ref(), Ok(&graph));

    let Some(interpreter) = accepted(Interpreter::new(&graph, &Options::default())) else { return };
    assert!(interpreter.values([1, 1], 1.0, &[])[0].iter().all(|value| value.is_finite()));
    graph.compile(scumble_graph::Target::Wgsl, &Options::default()).expect("the interpreter took it");
}
