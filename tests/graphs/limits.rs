//! Files that are too large, and numbers that are absurd.

use std::process::Command;

use scumble_graph::Graph;
use serde_json::{Value, json};

use crate::{
    ours,
    support::{Folder, assert_says},
};

/// Runs the program with so many seconds of the processor, and 1 GiB of data.
fn limited(folder: &Folder, seconds: u32, line: &str) -> Command {
    let script = format!("ulimit -t {seconds}; ulimit -d 1048576; exec \"$0\" {line}");
    let mut command = Command::new("bash");
    command.args(["-c", &script, env!("CARGO_BIN_EXE_scumble")]).current_dir(folder.path(""));
    command
}

#[test]
fn too_many_bytes_or_nodes_are_refused_before_they_take_memory() {
    let folder = Folder::new();
    // An empty node of ours, and of ENIGMA's.
    folder.write("ours.pb", [b"\x62\x00".repeat(12_000_000), b"\x78\x01".into()].concat());
    folder.write("enigma.pb", b"\x12\x00".repeat(300_000));
    folder.write("ours.json", format!(r#"{{"version":1,"nodes":[{}{{}}]}}"#, r#"{"id":1},"#.repeat(2_000_000)));
    folder.write("cut.pb", [b"\x62\x00".repeat(12_000_000), b"\x62".into()].concat());
    folder.write("cut.json", format!(r#"{{"version":1,"nodes":[{}"#, r#"{"id":1},"#.repeat(2_000_000)));
    let too_many = "at most 250000 nodes";
    for (file, cause) in [
        ("/dev/zero", "64 MiB"),
        ("ours.pb", too_many),
        ("enigma.pb", too_many),
        ("ours.json", too_many),
        ("cut.pb", too_many),
        ("cut.json", "cut short"),
    ] {
        let output = folder.exits(1, &mut limited(&folder, 60, &format!("graph compile {file} --out out")));
        assert_says(&output.stderr, &[file, cause]);
    }
}

#[test]
fn a_subgraph_with_the_most_inputs_can_read_one_twice() {
    let file = |names: Vec<usize>| {
        let input = |(id, name): (u32, usize)| json!({ "id": id, "kind": "SubgraphInput", "text": format!("x{name}") });
        let mut nodes: Vec<Value> = (1..).zip(names).map(input).collect();
        nodes.push(json!({ "kind": "SubgraphOutput" }));
        let subgraphs = json!([{ "name": "wide", "nodes": nodes }]);
        json!({ "version": 1, "nodes": [{ "kind": "UnlitOutput" }], "subgraphs": subgraphs }).to_string()
    };
    Graph::from_bytes(file((0..64).chain([0]).collect()).as_bytes()).unwrap();
    assert_says(&Graph::from_bytes(file((0..65).collect()).as_bytes()).unwrap_err().to_string(), &["64 inputs"]);
}

#[test]
fn absurd_numbers_are_errors_that_name_their_place() {
    let cases = [
        (r#""id": 4294967296"#, "line 1 has a number"),
        (r#""id": -1"#, "line 1 has a number"),
        (r#""x": 1e999"#, "out of range"),
        (r#""x": "NaN""#, "position is not finite"),
        (r#""inputs": [{"socket": "Alpha", "value": [1e39]}]"#, "socket Alpha: 1e39 does not fit"),
        (r#""inputs": [{"socket": "Alpha", "value": [1, 2, 3, 4, 5]}]"#, "one to four numbers"),
        (r#""inputs": [{"socket": "Alpha", "from": 4294967295}]"#, "node 4294967295, which does not exist"),
    ];
    for (field, cause) in cases {
        let file = format!(r#"{{"version": 1, "nodes": [{{"kind": "UnlitOutput", {field}}}]}}"#);
        assert_says(&Graph::from_bytes(file.as_bytes()).unwrap_err().to_string(), &[cause]);
    }
    let nested =
        format!(r#"{{"version": 1, {}"nodes": []{}}}"#, r#""subgraphs": [{"#.repeat(50_000), "}]".repeat(50_000));
    assert_says(&Graph::from_bytes(nested.as_bytes()).unwrap_err().to_string(), &["recursion limit"]);
}

#[test]
fn a_graph_that_a_driver_would_take_minutes_to_compile_is_interpreted() {
    let folder = Folder::new();
    let wired = |id: u32, kind: &str, socket: &str| json!({ "id": id, "kind": kind, "inputs": [{ "socket": socket, "from": id - 1 }] });
    let mut nodes = vec![json!({ "kind": "UVCoords" }), wired(201, "UnlitOutput", "Color")];
    nodes.extend((1..=200).map(|id| wired(id, "Voronoi", "UV")));
    folder.write("a.json", ours(nodes.into()));
    folder.run("graph preview a.json --size 8x8 --device cpu --out cpu.png");
    // Compiling it takes several times these limits, and interpreting it a hundredth of them.
    folder.exits(0, &mut limited(&folder, 20, "graph preview a.json --size 8x8 --out auto.png"));
    assert_eq!(folder.picture("auto.png"), folder.picture("cpu.png"));
}
