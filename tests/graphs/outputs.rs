//! No command writes over a graph, a picture that it names, or a picture that was given with it.

use serde_json::json;

use crate::{
    ours,
    support::{Folder, opaque},
};

#[test]
fn a_texture_is_an_input_even_unwired_in_a_subgraph() {
    let folder = Folder::new();
    let sample = json!({ "id": 1, "kind": "TextureSample", "text": "a.front.png" });
    let subgraphs = json!([{ "name": "spare", "nodes": [sample, { "kind": "SubgraphOutput" }] }]);
    let graph = json!({ "version": 1, "nodes": [{ "kind": "UnlitOutput" }], "subgraphs": subgraphs });
    folder.write("in/start.json", graph.to_string());
    folder.save("in/a.front.png", &opaque([4, 4], 0));
    folder.save("target.png", &opaque([4, 4], 1));
    for link in ["link.json", "in/pixel.hlsl", "in/3.json"] {
        folder.link(link, folder.path("in/a.front.png"));
    }
    let texture = folder.bytes("in/a.front.png");

    let evolve = "evolve --target target.png --start in/start.json --evaluations 10";
    for line in [
        "graph preview in/start.json --out new/../in/a.front.png",
        "graph convert in/start.json --out link.json",
        "graph compile in/start.json --to hlsl --out in",
        &format!("{evolve} --out in/a.json"),
        &format!("{evolve} --out b.json --front in"),
        &format!("{evolve} --out new/../in/start.json"),
    ] {
        folder.fails(line, &["is an input", "--out"]);
    }
    assert_eq!(folder.bytes("in/a.front.png"), texture);
    for unwritten in ["new", "in/vertex.hlsl", "in/a.json", "b.json"] {
        assert!(!folder.path(unwritten).exists(), "{unwritten}");
    }
}

#[test]
fn a_previews_picture_and_its_depth_are_inputs() {
    let folder = Folder::new();
    folder.write("a.json", ours(json!([{ "kind": "ScreenOutput" }])));
    folder.save("shot.png", &scumble_model::testing::frame(4, 4, 0));
    for out in ["shot.png", "shot.depth.png"] {
        folder.fails(&format!("graph preview a.json --input shot.png --out {out}"), &[out, "is an input"]);
    }
}
