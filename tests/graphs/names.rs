//! No name of a node, a socket or a property is passed over in silence.

use scumble_graph::Graph;
use serde_json::json;

use crate::{
    ours,
    support::{Folder, assert_says},
};

#[test]
fn an_unknown_output_lists_the_real_ones_on_the_output_node_too() {
    let folder = Folder::new();
    folder.write("a.json", ours(json!([{ "id": 1, "kind": "Voronoi" }, { "kind": "UnlitOutput" }])));
    for command in ["preview a.json --device cpu --size 2x2 --out out.png", "compile a.json --out out"] {
        folder.fails(&format!("graph {command} --node 0:Nonsense"), &["node 0, socket Nonsense", "it has Out"]);
        folder.fails(&format!("graph {command} --node 1:Nonsense"), &["it has Out, Cell, Edge, Color"]);
        folder.run(&format!("graph {command} --node 0:Out"));
    }
}

#[test]
fn each_output_of_a_subgraph_can_be_previewed() {
    let folder = Folder::new();
    let inputs = json!([{ "socket": "A", "value": [0.2] }, { "socket": "B", "value": [0.4] }]);
    folder.write("a.json", ours(json!([{ "kind": "SubgraphOutput", "inputs": inputs }])));
    for (node, grey) in [("0", 51), ("0:B", 102)] {
        folder.run(&format!("graph preview a.json --device cpu --size 1x1 --node {node} --out out.png"));
        assert_eq!(folder.picture("out.png").pixels.eight(0), [grey, grey, grey, 255]);
    }
}

#[test]
fn an_output_with_no_node_is_an_error() {
    let file = ours(json!([{ "kind": "UnlitOutput", "inputs": [{ "socket": "Color", "output": "Edge" }] }]));
    assert_says(&Graph::from_bytes(&file).unwrap_err().to_string(), &["socket Color", "\"Edge\"", "add \"from\""]);
}

#[test]
fn what_a_sparkengine_node_has_no_place_for_gets_a_warning() {
    let folder = Folder::new();
    let inputs = json!([{}, {}, { "defaultValue": [0, 0, 0, 0] }, { "defaultValue": 2 }]);
    let noise = json!({ "id": 1, "type": "Noise", "properties": { "scael": "4", "scale": "3" }, "inputs": inputs });
    let material = json!({ "nodes": [noise, { "id": 2, "type": "UnlitOutput" }], "unlitOutputNodeID": 2 });
    folder.write("a.json", material.to_string());
    let stderr = folder.run("graph convert a.json --out b.json").stderr;
    assert_says(
        &stderr,
        &["node 1: its property \"scael\" is ignored; a Noise reads UV, Scale", "its input 3 is ignored"],
    );
    assert_eq!(stderr.lines().count(), 2, "{stderr}");
}
