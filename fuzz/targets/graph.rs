//! Any bytes are read as a graph or refused. A graph that is read saves without loss, compiles and draws.

#![no_main]

use scumble_graph::{Graph, Interpreter, Options, Target};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let graph = match Graph::from_bytes(bytes) {
        Ok(graph) => graph,
        Err(problems) => {
            // Writing the message must not panic either.
            std::hint::black_box(problems.to_string());
            return;
        }
    };
    assert_eq!(Graph::from_bytes(&graph.to_binary()).as_ref(), Ok(&graph));
    assert_eq!(Graph::from_bytes(graph.to_json().as_bytes()).as_ref(), Ok(&graph));
    if let Ok(interpreter) = Interpreter::new(&graph, &Options::default()) {
        assert!(interpreter.values([1, 1], 1.0, &[])[0].iter().all(|value| value.is_finite()));
        graph.compile(Target::Wgsl, &Options::default()).expect("the interpreter took it");
    }
});
