//! Our files of each version, and other editors' files.

use scumble_graph::{Graph, Options, Target, Texture};
use serde_json::{Value, json};

use crate::{
    pixel,
    support::{Folder, ROOT, assert_says},
};

fn read(json: &Value) -> Result<Graph, String> {
    Graph::from_bytes(json.to_string().as_bytes()).map_err(|problems| problems.to_string())
}

#[test]
fn version_1_files_open_whole() {
    let [json, binary] =
        ["json", "pb"].map(|form| Graph::load(format!("{ROOT}/tests/formats/v1/graph.{form}")).unwrap());
    assert_eq!(json, binary);
    assert_eq!(
        (json.subgraphs().collect::<Vec<_>>(), json.node(3).unwrap().position()),
        (vec!["halved"], [-260.5, 40.0])
    );
    assert_eq!(pixel(&json), [0.125, 0.25, 0.375, 0.5]);
}

fn brick_wall() -> Value {
    json!({
        "materialName": "BrickWall",
        "nodes": [
            { "id": 1, "type": "TextureSample", "properties": { "texture": "textures\\brick.dds" } },
            { "id": 3, "type": 1, "inputs": [{ "defaultValue": [0.8, 0, 0, 0] }] },
            { "id": 2, "type": "SurfaceOutput" },
        ],
        "connections": [
            { "fromNodeID": 1, "fromSocketIndex": 0, "toNodeID": 2, "toSocketIndex": 0 },
            { "fromNodeID": 3, "fromSocketIndex": 0, "toNodeID": 2, "toSocketIndex": 2 },
        ],
        "surfaceOutputNodeID": 2,
    })
}

#[test]
fn a_sparkengine_material_draws_with_its_dds_texture() {
    let compiled = read(&brick_wall()).unwrap().compile(Target::Hlsl, &Options::default()).unwrap();
    assert_eq!(compiled.textures, [Texture::File("textures/brick.dds".into())]);
    assert_says(&compiled.pixel, &["register(t0)", "register(s0)", "float4 _node1_out0", "float3(0.8, 0.0, 1.0)"]);

    let folder = Folder::new();
    folder.write("wall/wall.json", brick_wall().to_string());
    folder.fails("graph preview wall/wall.json --out wall.png", &["textures/brick.dds"]);
    // One DXT1 block of pure red.
    let mut words = [0_u32; 34];
    for (index, word) in [(0, *b"DDS "), (21, *b"DXT1")] {
        words[index] = u32::from_le_bytes(word);
    }
    for (index, word) in [(1, 124), (2, 0x1007), (3, 4), (4, 4), (19, 32), (20, 4), (27, 0x1000), (32, 0xf800)] {
        words[index] = word;
    }
    folder.write("wall/textures/brick.dds", words.map(u32::to_le_bytes).as_flattened());
    folder.run("graph preview wall/wall.json --out wall.png --size 9x9");
    let [red, green, ..] = folder.picture("wall.png").pixels.eight(40);
    assert!(red > 150 && green < 60, "{red}, {green}");
}

#[test]
fn sparkengine_faults_are_named_and_a_decimal_comma_is_never_zero() {
    let changed = |pointer: &str, key: &str, value: Value| {
        let mut json = brick_wall();
        json.pointer_mut(pointer).unwrap()[key] = value;
        read(&json)
    };
    let cases = [
        (changed("", "unlitOutputNodeID", json!(1)), "both outputs are set"),
        (changed("", "surfaceOutputNodeID", json!(0)), "names no output"),
        (changed("", "surfaceOutputNodeID", json!(3)), "node 3: surfaceOutputNodeID names it"),
        (changed("/nodes/1", "type", json!(77)), "node 3: there is no kind of node called \"77\""),
        (changed("/connections/0", "toSocketIndex", json!(6)), "node 2, socket 6"),
        (changed("/connections/0", "toNodeID", json!(8)), "node 8"),
        (changed("/nodes/1", "properties", json!({ "value": "0,5" })), "node 3, socket value: the property is \"0,5\""),
        (changed("/nodes/1", "properties", json!({ "value": "0, 5" })), "more numbers than the socket takes"),
        (changed("/nodes/0", "properties", json!({ "texturePath": "a.dds" })), "\"texturePath\" is not read"),
        (changed("/nodes/1", "inputs", json!([{ "default_value": 1 }])), "as \"defaultValue\""),
        (changed("", "Connections", json!([])), "as \"connections\""),
    ];
    cases.into_iter().for_each(|(result, words)| assert_says(&result.unwrap_err(), &[words]));
    for (text, numbers) in [(" 0.5f", &[0.5][..]), ("1,0,0", &[1.0, 0.0, 0.0]), ("(0.5, 0)", &[0.5, 0.0])] {
        let graph = changed("/nodes/1", "properties", json!({ "Value": text })).unwrap();
        assert_eq!(graph.node(3).unwrap().value("Value"), Some(numbers));
    }
}

/// Node 1 feeds the output, and the others feed its ports in order.
fn enigma(kinds: &[Value]) -> Value {
    let node = |(id, mut kind): (usize, Value)| {
        kind["id"] = id.into();
        kind
    };
    let wire =
        |id: usize| json!({ "fromNodeId": id, "toNodeId": usize::from(id > 1), "toPortIndex": id.saturating_sub(2) });
    let nodes: Vec<_> =
        [json!({ "output": {} })].into_iter().chain(kinds.iter().cloned()).enumerate().map(node).collect();
    json!({ "nodes": nodes, "connections": (1..=kinds.len()).map(wire).collect::<Vec<_>>() })
}

#[test]
fn enigma_nodes_keep_their_meaning() {
    let (float, uv) =
        (|value: f32| json!({ "floatConstant": { "value": value } }), json!({ "input": { "type": "INPUT_TYPE_UV" } }));
    let three = json!({ "vec3Constant": { "x": 1, "y": 2, "z": 3 } });
    let cases = [
        (vec![json!({ "floatOp": { "op": "OP_SUB" } }), three.clone(), uv.clone()], [0.5; 3]),
        (vec![json!({ "floatOp": { "op": "OP_MUL" } }), float(3.0)], [0.0; 3]),
        (vec![json!({ "vector_op": { "type": 2, "op": 1 } }), three.clone(), uv.clone()], [1.5, 2.5, 3.0]),
        (vec![json!({ "intOp": { "op": "OP_DIV" } }), float(7.9), float(2.0)], [3.0; 3]),
        (vec![json!({ "switchNode": { "type": "OP_TYPE_VECTOR_2D" } }), float(0.1), three.clone()], [1.0, 2.0, 0.0]),
        (
            vec![json!({ "compare": { "type": 4, "func": 3, "cond": 2 } }), three.clone(), float(1.5), float(9.0)],
            [1.0; 3],
        ),
        (vec![json!({ "ifNode": {} }), float(1.0), float(2.0), float(0.1), uv.clone(), uv, three], [1.0, 2.0, 3.0]),
        (vec![json!({ "vector2dCompose": {} }), json!({ "input": { "type": "INPUT_TYPE_TIME" } })], [2.0, 0.0, 0.0]),
    ];
    for (kinds, [r, g, b]) in cases {
        let graph = read(&enigma(&kinds)).unwrap();
        assert_eq!(pixel(&graph), [r, g, b, 1.0], "{}", kinds[0]);
        assert_eq!(Graph::from_bytes(&graph.to_binary()).unwrap(), graph);
    }
    assert_says(
        &read(&enigma(&[json!({ "floatOp": {} })])).unwrap_err(),
        &["node 1: its kind or its operation is not set"],
    );
    let noise = enigma(&[json!({ "perlinNoise": {} }), float(1.0), float(2.0)]);
    assert_says(&read(&noise).unwrap_err(), &["node 1, socket 1", "no such input"]);
}

#[test]
fn bit_nodes_follow_an_unsigned_wire() {
    let input = |socket: &str, from: u32| json!([{ "socket": socket, "from": from }, { "socket": "B", "value": [28] }]);
    let nodes = json!([
        { "id": 1, "kind": "ConstantUint", "inputs": [{ "socket": "Value", "value": [u32::MAX] }] },
        { "id": 2, "kind": "BitwiseRightShift", "inputs": input("A", 1) },
        { "id": 3, "kind": "UnlitOutput", "inputs": [input("Color", 2)[0]] },
    ]);
    assert_eq!(pixel(&read(&json!({ "version": 1, "nodes": nodes })).unwrap())[0], 15.0);
}

#[test]
fn every_enigma_kind_and_operation_is_read_from_binary() {
    // For the kinds numbered from 4: the field that chooses an operation or a type, and how many choices it has.
    let mut choices = [(1, 0); 38];
    let operations = [
        (4, 1, 2),
        (14, 1, 10),
        (15, 1, 12),
        (16, 1, 12),
        (17, 2, 12),
        (18, 1, 32),
        (19, 1, 4),
        (20, 1, 2),
        (21, 2, 33),
    ];
    for (kind, field, count) in operations.into_iter().chain([
        (27, 1, 7),
        (28, 1, 7),
        (29, 1, 7),
        (31, 1, 7),
        (39, 1, 7),
        (40, 1, 2),
        (41, 2, 6),
    ]) {
        choices[kind - 4] = (field, count);
    }
    for (kind, (field, count)) in (4_u16..).zip(choices).filter(|(kind, _)| *kind != 5) {
        for choice in count.min(1)..=count {
            let tag = kind << 3 | 2;
            let tag = if tag < 128 { vec![tag as u8] } else { vec![tag as u8 | 128, (tag >> 7) as u8] };
            let node = [&[8, 1][..], &tag, &if count == 0 { vec![0] } else { vec![2, field << 3, choice] }].concat();
            // The output, that node, and a wire between them.
            let bytes = [&[18, 2, 42, 0, 18, node.len() as u8][..], &node, &[26, 2, 16, 1]].concat();
            let graph =
                Graph::from_bytes(&bytes).unwrap_or_else(|problems| panic!("kind {kind}, choice {choice}: {problems}"));
            assert!(graph.output().source("Color").is_some() && pixel(&graph).iter().all(|value| value.is_finite()));
        }
    }
}
