//! A scene's TOML, a model and the model's buffer, split at a marker, are loaded or refused. Nothing is drawn.

use std::{fs, sync::Once};

use scumble_model::Frame;
use scumble_pictures::codecs;
use scumble_runtime::scene::Loader;

use super::{Target, accepted, in_repository, project_files};
use crate::SCRATCH;

pub const TARGET: Target = Target { name: "scene", is_text: true, seeds, run };

const MARKER: &[u8] = b"\n@@@\n";
/// The files that an input's parts become. A model is told from its first bytes, so this one may be JSON too.
const PARTS: [&str; 3] = ["scene.toml", "model.glb", "buffer.bin"];

const SCENE_OF_SHAPES: &str = include_str!("../seeds/shapes.toml");
const SCENE_OF_MODEL: &str = "version = 1\n[[object]]\nmodel = 'model.glb'\n";
const MODEL: &str = include_str!("../seeds/model.gltf");
const MARCH: &str = "fn scene(origin: vec3f, direction: vec3f, time: f32) -> SceneSample { return SceneSample(); }";

fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = project_files("tests/formats", ".toml");
    seeds.push(SCENE_OF_SHAPES.into());
    seeds.push([SCENE_OF_MODEL.as_bytes(), MODEL.as_bytes(), &buffer()].join(MARKER));
    seeds.push([SCENE_OF_MODEL.as_bytes(), &glb()].join(MARKER));
    for seed in &seeds {
        write_files(seed);
        Loader::default().scene(Some(&SCRATCH.join(PARTS[0]))).expect("a seed is a good scene");
    }
    seeds
}

/// The 160 bytes that the model's accessors read.
fn buffer() -> Vec<u8> {
    let positions: [f32; 12] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 1.0, 0.0];
    let inverse_bind: [f32; 16] = std::array::from_fn(|index| if index % 5 == 0 { 1.0 } else { 0.0 });
    let uvs: [u8; 8] = [0, 255, 255, 255, 0, 0, 255, 0];
    let joints = [0; 16];
    let weights = [255, 0, 0, 0].repeat(4);
    let indices = [0, 1, 2, 2, 1, 3, 0, 0];
    [bytemuck::cast_slice(&positions), bytemuck::cast_slice(&inverse_bind), &uvs[..], &joints, &weights, &indices]
        .concat()
}

/// The model with its buffer inside it.
fn glb() -> Vec<u8> {
    const VERSION: u32 = 2;
    const HEADER_BYTES: usize = 12;
    let length = |bytes: usize| (bytes as u32).to_le_bytes();

    let mut json = MODEL.replace("\"uri\": \"buffer.bin\", ", "").into_bytes();
    json.resize(json.len().next_multiple_of(4), b' ');
    let buffer = buffer();
    let chunks = [&length(json.len())[..], b"JSON", &json, &length(buffer.len()), b"BIN\0", &buffer].concat();
    [&b"glTF"[..], &VERSION.to_le_bytes(), &length(HEADER_BYTES + chunks.len()), &chunks].concat()
}

fn run(bytes: &[u8]) {
    write_files(bytes);
    let mut loader = Loader::default();
    if let Some(scene) = accepted(loader.scene(Some(&SCRATCH.join(PARTS[0])))) {
        for time in [0.0, 1.5, 1e6] {
            std::hint::black_box(scene.view(time));
        }
    }
    for file in loader.files() {
        assert!(file.starts_with(&*SCRATCH), "{} is outside the folder", file.display());
    }
}

fn write_files(input: &[u8]) {
    static FIXED_FILES: Once = Once::new();
    FIXED_FILES.call_once(write_fixed_files);

    let input = without_folders(input);
    let mut rest = input.as_slice();
    for name in PARTS {
        let end = rest.windows(MARKER.len()).position(|window| window == MARKER).unwrap_or(rest.len());
        fs::write(SCRATCH.join(name), &rest[..end]).unwrap();
        rest = rest.get(end + MARKER.len()..).unwrap_or_default();
    }
}

/// The other files that the seeds name.
fn write_fixed_files() {
    for name in ["graph.json", "style.json"] {
        fs::copy(in_repository("tests/formats/v1").join(name), SCRATCH.join(name)).unwrap();
    }
    fs::copy(in_repository("data/graphs/halftone.json"), SCRATCH.join("screen.json")).unwrap();
    let texture = Frame::from_fn(2, 2, |x, y| [200 * x as u8, 200 * y as u8, 0, 255]);
    fs::write(SCRATCH.join("before.png"), codecs::png_bytes(&texture)).unwrap();
    fs::write(SCRATCH.join("march.wgsl"), MARCH).unwrap();
}

/// Replaces whatever could name another folder: a slash, `..`, and the signs that start an escape in TOML, JSON or a
/// URI. This holds for every part, since a scene may name any of them as a graph, a shader or a model.
fn without_folders(input: &[u8]) -> Vec<u8> {
    let replace = |index: usize| match input[index..] {
        [b'/' | b'\\' | b'%', ..] | [b'.', b'.', ..] => b'_',
        _ => input[index],
    };
    (0..input.len()).map(replace).collect()
}
