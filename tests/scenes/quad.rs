//! A glTF square that fills the stage's frame, for tests to add to.

use bytemuck::{Pod, cast_slice};
use scumble_model::Frame;
use scumble_runtime::scene::{Renderer, Scene};
use serde_json::{Value, json};

use crate::{
    STAGE,
    support::{Folder, GPU},
};

/// glTF's codes for a component's type.
pub const UNSIGNED_BYTE: u32 = 5121;
pub const UNSIGNED_SHORT: u32 = 5123;
pub const FLOAT: u32 = 5126;

/// A strip, from the bottom left.
pub const CORNERS: [[f32; 3]; 4] = [[-2.0, -2.0, 0.0], [2.0, -2.0, 0.0], [-2.0, 2.0, 0.0], [2.0, 2.0, 0.0]];

#[derive(Clone)]
pub struct Quad {
    pub json: Value,
    buffer: Vec<u8>,
}

impl Quad {
    /// It is white and unlit.
    pub fn new() -> Self {
        let json = json!({
            "asset": {"version": "2.0"},
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"mode": 5, "material": 0, "attributes": {}}]}],
            "materials": [{"extensions": {"KHR_materials_unlit": {}}}],
            "buffers": [{"uri": "quad.bin"}],
            "accessors": [], "bufferViews": [], "images": [], "samplers": [], "textures": [],
        });
        let mut quad = Self { json, buffer: Vec::new() };
        quad.attribute("POSITION", "VEC3", FLOAT, &CORNERS);
        quad
    }

    /// Adds to one of the model's lists, and gives the index.
    pub fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    pub fn view<T: Pod>(&mut self, values: &[T]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.buffer.len(), "byteLength": size_of_val(values)});
        self.buffer.extend_from_slice(cast_slice(values));
        self.json["buffers"][0]["byteLength"] = json!(self.buffer.len());
        self.push("bufferViews", view)
    }

    /// Integers are normalised. Each value may be longer than its type, and is then padded.
    pub fn attribute<T: Pod>(&mut self, name: &str, kind: &str, component: u32, values: &[T; 4]) {
        let view = self.view(values);
        self.json["bufferViews"][view]["byteStride"] = json!(size_of::<T>());
        let accessor = json!({
            "bufferView": view, "componentType": component, "count": 4, "type": kind, "normalized": component != FLOAT,
        });
        self.primitive()["attributes"][name] = json!(self.push("accessors", accessor));
    }

    /// Gives a set of UVs whose u runs from `left` to `right`, and whose v runs down over as much.
    pub fn uvs(&mut self, set: u32, left: f32, right: f32) {
        let uvs = [[left, right], [right, right], [left, left], [right, left]];
        self.attribute(&format!("TEXCOORD_{set}"), "VEC2", FLOAT, &uvs);
    }

    /// Adds a texture with an image and a sampler of its own, and gives a material's reference to it.
    pub fn texture(&mut self, file: &str, sampler: Value) -> Value {
        let source = self.push("images", json!({"uri": file}));
        let sampler = self.push("samplers", sampler);
        json!({"index": self.push("textures", json!({"source": source, "sampler": sampler}))})
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn material(&mut self) -> &mut Value {
        &mut self.json["materials"][0]
    }

    /// As `quad.gltf`.
    pub fn save(&self, folder: &Folder) {
        std::fs::write(folder.path("quad.bin"), &self.buffer).unwrap();
        std::fs::write(folder.path("quad.gltf"), self.json.to_string()).unwrap();
    }
}

/// Draws models on the stage under a grey sky, keeping its shaders from one to the next.
pub struct Viewer {
    pub folder: Folder,
    renderer: Option<Renderer>,
}

impl Viewer {
    pub fn new() -> Self {
        let folder = Folder::new();
        let stage = STAGE.replace("top = 0, horizon = 0, ground = 0", "top = 0.5, horizon = 0.5, ground = 0.5");
        let stage = stage.replace("strength = 0.5", "strength = 0.3, shadows = false");
        let stage = stage.replace("direction = [0, 0, 1]", "direction = [1, 0, 1]");
        folder.write("scene.toml", format!("{stage}object = [{{ model = 'quad.gltf' }}]"));
        Self { folder, renderer: None }
    }

    pub fn draw(&mut self, quad: &Quad) -> Frame {
        quad.save(&self.folder);
        let scene = Scene::load(self.folder.path("scene.toml")).unwrap();
        assert_eq!(scene.warnings(), [""; 0]);
        let renderer = self.renderer.get_or_insert_with(|| Renderer::new(&GPU, &scene).unwrap());
        renderer.set_scene(&scene).unwrap();
        renderer.draw([64, 64], 0.0, scene.view(0.0)).unwrap();
        renderer.picture().unwrap()
    }
}
