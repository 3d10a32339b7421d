//! Our files of each version, and other editors' files.

use scumble_graph::{Graph, Problems, Target, Texture};
use serde_json::{Value, json};

use crate::{
    compile, pixel,
    support::{Folder, ROOT, assert_says},
};

fn read(json: &Value) -> Result<Graph, Problems> {
    Graph::from_bytes(json.to_string().as_bytes())
}

#[track_caller]
fn assert_refused(result: Result<Graph, Problems>, words: &[&str]) {
    assert_says(&result.unwrap_err().to_string(), words);
}

#[test]
fn version_1_files_open_whole() {
    let json = Graph::load(format!("{ROOT}/tests/formats/v1/graph.json")).unwrap();
    let binary = Graph::load(format!("{ROOT}/tests/formats/v1/graph.pb")).unwrap();
    assert_eq!(json, binary);
    assert_eq!(json.subgraphs().collect::<Vec<_>>(), ["halved"]);
    assert_eq!(json.node(3).unwrap().position(), [-260.5, 40.0]);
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

/// A DDS file of one DXT1 block of pure red.
fn red_dds() -> Vec<u8> {
    let mut words = [0_u32; 34];
    words[0] = u32::from_le_bytes(*b"DDS ");
    words[1] = 124; // The header's size.
    words[2] = 0x1007; // Which of its fields are set.
    words[3] = 4; // The height.
    words[4] = 4; // The width.
    words[19] = 32; // The pixel format's size.
    words[20] = 4; // The format is named by four characters.
    words[21] = u32::from_le_bytes(*b"DXT1");
    words[27] = 0x1000; // It is a texture.
    words[32] = 0xf800; // The block's first colour, which all its pixels have.
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

#[test]
fn a_sparkengine_material_draws_with_its_dds_texture() {
    let compiled = compile(&read(&brick_wall()).unwrap(), Target::Hlsl);
    assert_eq!(compiled.textures, [Texture::File("textures/brick.dds".into())]);
    assert_says(&compiled.pixel, &["register(t0)", "register(s0)", "float4 _node1_out0", "float3(0.8, 0.0, 1.0)"]);

    let folder = Folder::new();
    folder.write("wall/wall.json", brick_wall().to_string());
    folder.fails("graph preview wall/wall.json --out wall.png", &["textures/brick.dds"]);
    folder.write("wall/textures/brick.dds", red_dds());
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
    for (result, words) in cases {
        assert_refused(result, &[words]);
    }
    for (text, numbers) in [(" 0.5f", &[0.5][..]), ("1,0,0", &[1.0, 0.0, 0.0]), ("(0.5, 0)", &[0.5, 0.0])] {
        let graph = changed("/nodes/1", "properties", json!({ "Value": text })).unwrap();
        assert_eq!(graph.node(3).unwrap().value("Value"), Some(numbers));
    }
}

/// Node 1 feeds the output, and the others feed its ports in order.
fn enigma(kinds: &[Value]) -> Value {
    let mut nodes = vec![json!({ "id": 0, "output": {} })];
    let mut connections = Vec::new();
    for (id, kind) in (1..).zip(kinds) {
        let mut node = kind.clone();
        node["id"] = json!(id);
        nodes.push(node);
        connections.push(match id {
            1 => json!({ "fromNodeId": 1, "toNodeId": 0, "toPortIndex": 0 }),
            _ => json!({ "fromNodeId": id, "toNodeId": 1, "toPortIndex": id - 2 }),
        });
    }
    json!({ "nodes": nodes, "connections": connections })
}

#[test]
fn enigma_nodes_keep_their_meaning() {
    let float = |value: f32| json!({ "floatConstant": { "value": value } });
    let uv = json!({ "input": { "type": "INPUT_TYPE_UV" } });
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
    let unset = enigma(&[json!({ "floatOp": {} })]);
    assert_refused(read(&unset), &["node 1: its kind or its operation is not set"]);
    let noise = enigma(&[json!({ "perlinNoise": {} }), float(1.0), float(2.0)]);
    assert_refused(read(&noise), &["node 1, socket 1", "no such input"]);
}

#[test]
fn bit_nodes_follow_an_unsigned_wire() {
    let shift_inputs = json!([{ "socket": "A", "from": 1 }, { "socket": "B", "value": [28] }]);
    let nodes = json!([
        { "id": 1, "kind": "ConstantUint", "inputs": [{ "socket": "Value", "value": [u32::MAX] }] },
        { "id": 2, "kind": "BitwiseRightShift", "inputs": shift_inputs },
        { "id": 3, "kind": "UnlitOutput", "inputs": [{ "socket": "Color", "from": 2 }] },
    ]);
    assert_eq!(pixel(&read(&json!({ "version": 1, "nodes": nodes })).unwrap())[0], 15.0);
}

/// Protobuf's bytes for a field that holds a number below 128.
fn number_field(field: u8, number: u8) -> Vec<u8> {
    vec![field << 3, number]
}

/// The same for a field that holds a short message.
fn message_field(field: u16, message: &[u8]) -> Vec<u8> {
    let tag = (field << 3) | 2;
    let mut bytes = if tag < 128 { vec![tag as u8] } else { vec![tag as u8 | 128, (tag >> 7) as u8] };
    bytes.push(message.len() as u8);
    bytes.extend(message);
    bytes
}

/// The field of ENIGMA's `Node` that makes it the output.
const OUTPUT_KIND: u16 = 5;

/// A binary shader of the output, a node with the id 1, and a wire between them. Numbers are those of `enigma.proto`.
fn binary_shader(kind: u16, settings: &[u8]) -> Vec<u8> {
    let output = message_field(OUTPUT_KIND, &[]);
    let node = [number_field(1, 1), message_field(kind, settings)].concat();
    let connection = number_field(2, 1);
    [message_field(2, &output), message_field(2, &node), message_field(3, &connection)].concat()
}

/// A kind's message, with each operation or type that it can choose.
fn every_setting(kind: u16) -> Vec<Vec<u8>> {
    let choices = |field: u8, count: u8| (1..=count).map(|choice| number_field(field, choice)).collect();
    match kind {
        4 | 20 | 40 => choices(1, 2),
        14 => choices(1, 10),
        15 | 16 => choices(1, 12),
        17 => choices(2, 12),
        18 => choices(1, 32),
        19 => choices(1, 4),
        21 => choices(2, 33),
        27 | 28 | 29 | 31 | 39 => choices(1, 7),
        41 => choices(2, 6),
        _ => vec![Vec::new()],
    }
}

#[test]
fn every_enigma_kind_and_operation_is_read_from_binary() {
    for kind in (4..=41).filter(|&kind| kind != OUTPUT_KIND) {
        for settings in every_setting(kind) {
            let graph = Graph::from_bytes(&binary_shader(kind, &settings))
                .unwrap_or_else(|problems| panic!("kind {kind}, with {settings:?}: {problems}"));
            assert!(graph.output().source("Color").is_some());
            assert!(pixel(&graph).iter().all(|value| value.is_finite()));
        }
    }
}
