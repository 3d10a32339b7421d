//! Shader graphs, from their files to their pixels.

mod commands;
mod editing;
mod expressions;
mod faults;
mod forms;
mod functions;
mod limits;
mod maps;
mod names;
mod outputs;
mod stops;
mod subgraphs;
#[path = "../support.rs"]
mod support;
mod targets;
mod values;

use std::sync::{Mutex, PoisonError};

use scumble_graph::{Compiled, Graph, Interpreter, Options, Target};
use scumble_model::Frame;
use scumble_runtime::offscreen::Preview;
use serde_json::{Value, json};

/// Our form, from its nodes.
fn ours(nodes: Value) -> Vec<u8> {
    json!({ "version": 1, "nodes": nodes }).to_string().into()
}

/// The one pixel of a 1×1 picture, whose UV is (0.5, 0.5).
fn pixel(graph: &Graph) -> [f32; 4] {
    Interpreter::new(graph, &Options::default()).unwrap().values([1, 1], 2.0, &[])[0]
}

fn compile(graph: &Graph, target: Target) -> Compiled {
    graph.compile(target, &Options::default()).unwrap()
}

/// Makes a pipeline, draws with it and drops it, while no other test does. lavapipe takes no lock to make a shader before
/// Mesa 23.2, and these tests make thousands from several threads.
fn draw_in_turn(make: impl FnOnce() -> Preview, size: [usize; 2], time: f32, pictures: &[&Frame]) -> Frame {
    static TURN: Mutex<()> = Mutex::new(());
    // One test's failure is no reason for the next to fail.
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    let preview = make();
    preview.draw(size, time, pictures).unwrap()
}

/// The graphs of `data/graphs/`, in the order of their names.
fn examples() -> Vec<Graph> {
    let entries = std::fs::read_dir(format!("{}/data/graphs", support::ROOT)).unwrap();
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths.iter().map(|path| Graph::load(path).unwrap()).collect()
}
