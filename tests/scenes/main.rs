//! Scenes, models, pairs and the demo's window. They need Vulkan and OpenGL adapters, GNU time, Xvfb and xdotool,
//! which `scripts/test` installs.

mod chain;
mod drawing;
mod faults;
mod graphs;
mod limits;
mod models;
mod normals;
mod opengl;
mod outputs;
mod quad;
mod reloading;
mod styling;
#[path = "../support.rs"]
mod support;
mod textures;
mod training;
mod window;
#[path = "../xvfb.rs"]
mod xvfb;

use scumble_model::{
    Frame,
    pictures::{self, DepthEncoding},
};
use support::Folder;

/// A camera 5 units from the origin, whose 64×64 frame shows -2 to 2 there, under a black sky and a sun behind it.
const STAGE: &str = "version = 1
camera = { position = [0, 0, 5], target = [0, 0, 0], fov = 43.602819 }
sky = { top = 0, horizon = 0, ground = 0 }
sun = { direction = [0, 0, 1], colour = 1, strength = 0.5 }
";

/// The frame of the stage with these lines added, with its depth.
fn draw(folder: &Folder, lines: &str) -> Frame {
    folder.write("scene.toml", format!("{STAGE}{lines}"));
    folder.run("render scene.toml --size 64x64 --out out.png");
    let files = pictures::list(&folder.path("out.png")).unwrap();
    files[0].read(Some(DepthEncoding::Reversed)).unwrap()
}

/// A square 3 units across that faces the camera. More of its keys may follow.
const WALL: &str = "[[object]]\nshape = 'plane'\nsize = 3\nrotation = [90, 0, 0]\n";

/// The pixel that shows a point of the plane z = 0.
fn index(x: f32, y: f32) -> usize {
    let row = (32.0 - 16.0 * y) as usize;
    let column = (32.0 + 16.0 * x) as usize;
    row * 64 + column
}

fn colour(frame: &Frame, x: f32, y: f32) -> [u8; 3] {
    let [r, g, b, _] = frame.pixels.eight(index(x, y));
    [r, g, b]
}

fn depth(frame: &Frame, x: f32, y: f32) -> f32 {
    frame.depth.as_ref().unwrap()[index(x, y)]
}

/// A graph that writes one colour, which is its parameter `tint`.
fn flat_graph(output: &str, colour: [f32; 3]) -> String {
    graph_of_parameter(output, "tint", colour)
}

fn graph_of_parameter(output: &str, name: &str, [r, g, b]: [f32; 3]) -> String {
    format!(
        r#"{{"version": 1, "nodes": [
            {{"id": 1, "kind": "Parameter", "text": "{name}", "inputs": [{{"socket": "Value", "value": [{r}, {g}, {b}]}}]}},
            {{"id": 2, "kind": "{output}", "inputs": [{{"socket": "Color", "from": 1}}]}}]}}"#
    )
}
