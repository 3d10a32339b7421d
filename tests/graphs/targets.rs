//! Other people's compilers accept every target, and an adapter draws what the interpreter does.

use std::{process::Command, sync::LazyLock};

use rayon::prelude::*;
use scumble_graph::{Compiled, Graph, Interpreter, Options, Purpose, Target, testing};
use scumble_model::Frame;
use scumble_runtime::offscreen::Preview;
use scumble_shaders::Shader;

use crate::{
    compile,
    support::{Folder, GPU, assert_tint_accepts, glslang},
};

/// Powers of two make UV exact, so that rounding does not decide a whole column that lies on a hard edge.
const SIZE: [usize; 2] = [64, 32];

/// A target's vertex stage for meshes and for the screen. A graph changes only their comments, so they serve for all.
struct VertexStages {
    mesh: wgpu::ShaderModule,
    screen: wgpu::ShaderModule,
}

static HLSL_VERTEX_STAGES: LazyLock<VertexStages> = LazyLock::new(|| VertexStages::new(Target::Hlsl));
static GLSL_VERTEX_STAGES: LazyLock<VertexStages> = LazyLock::new(|| VertexStages::new(Target::Glsl));

impl VertexStages {
    fn new(target: Target) -> Self {
        let stage = |purpose| {
            let compiled = compile(&Graph::new("", purpose), target);
            glslang(&compiled.vertex, target == Target::Hlsl, "vert")
        };
        Self { mesh: stage(Purpose::Unlit), screen: stage(Purpose::Screen) }
    }
}

/// WGSL goes through naga, and the others through glslang.
fn pipeline(compiled: &Compiled, target: Target) -> Preview {
    if target == Target::Wgsl {
        let shader = Shader::compose("graph", &compiled.pixel).unwrap();
        shader.validate().unwrap_or_else(|error| panic!("{error}\n{}", compiled.pixel));
        return Preview::new(&GPU, compiled);
    }
    let is_hlsl = target == Target::Hlsl;
    let stages = if is_hlsl { &HLSL_VERTEX_STAGES } else { &GLSL_VERTEX_STAGES };
    let vertex = if compiled.is_screen { &stages.screen } else { &stages.mesh };
    let pixel = glslang(&compiled.pixel, is_hlsl, "frag");
    Preview::from_stages(&GPU, compiled, [(vertex, "main"), (&pixel, "main")], is_hlsl)
}

/// The share of pixels that differ by more than 1/255.
fn differing_share(a: &Frame, b: &Frame) -> f32 {
    let differs = |&index: &usize| {
        let mut channels = a.pixels.eight(index).into_iter().zip(b.pixels.eight(index));
        channels.any(|(a, b)| a.abs_diff(b) > 1)
    };
    (0..a.area()).filter(differs).count() as f32 / a.area() as f32
}

/// The interpreter's picture, and a line for each target that draws another.
fn compare_targets(graph: &Graph, options: &Options) -> (Frame, String) {
    let interpreter = Interpreter::new(graph, options).unwrap();
    let pictures = testing::pictures(interpreter.textures(), SIZE);
    let pictures: Vec<_> = pictures.iter().collect();
    let expected = interpreter.draw(SIZE, testing::TIME, &pictures);
    let mut faults = String::new();
    for target in [Target::Wgsl, Target::Hlsl, Target::Glsl] {
        let compiled = graph.compile(target, options).unwrap();
        let drawn = pipeline(&compiled, target).draw(SIZE, testing::TIME, &pictures).unwrap();
        let share = differing_share(&drawn, &expected);
        if share > 0.01 {
            faults += &format!("{target:?} differs in {:.1}% of {graph:?}\n", 100.0 * share);
        }
    }
    (expected, faults)
}

/// Checks every target of each graph, and gives the interpreter's pictures.
pub fn agree(cases: &[(Graph, Options)]) -> Vec<Frame> {
    let (pictures, faults): (Vec<Frame>, String) =
        cases.par_iter().map(|(graph, options)| compare_targets(graph, options)).unzip();
    assert!(faults.is_empty(), "{faults}");
    let wgsl: Vec<String> =
        cases.iter().map(|(graph, options)| graph.compile(Target::Wgsl, options).unwrap().pixel).collect();
    assert_tint_accepts(&wgsl);
    pictures
}

#[test]
fn every_node_agrees_at_every_type() {
    let cases: Vec<_> =
        testing::every_node().map(|(kind, ty)| (testing::showing(kind, ty), Options::default())).collect();
    agree(&cases);
}

/// Whether its red is neither flat nor mostly saturated.
fn is_lively(picture: &Frame) -> bool {
    let reds: Vec<u8> = (0..picture.area()).map(|index| picture.pixels.eight(index)[0]).collect();
    let spread = reds.iter().max().unwrap() - reds.iter().min().unwrap();
    let unsaturated = reds.iter().filter(|red| (1..255).contains(*red)).count();
    spread > 25 && unsaturated > reds.len() / 2
}

#[test]
fn five_hundred_random_graphs_agree_and_draw_something() {
    let mut cases = Vec::new();
    for seed in 0..500 {
        let mut options = Options::default();
        options.live = seed % 4 == 0;
        cases.push((testing::random(seed), options));
    }
    let lively = agree(&cases).into_iter().filter(is_lively).count();
    assert!(lively >= 450, "only {lively} are neither flat nor saturated");
}

#[test]
fn the_examples_agree_on_a_sphere() {
    let mut options = Options::default();
    options.sphere = Some(SIZE[0] as f32 / SIZE[1] as f32);
    let cases: Vec<_> = crate::examples().into_iter().map(|graph| (graph, options.clone())).collect();
    assert!(agree(&cases).len() >= 8);
}

#[test]
fn glsl_is_valid_for_opengl_too() {
    let folder = Folder::new();
    for graph in crate::examples().into_iter().chain((0..30).map(testing::random)) {
        let compiled = compile(&graph, Target::Glsl);
        folder.write("a.vert", compiled.vertex);
        folder.write("a.frag", compiled.pixel);
        folder.exits(0, Command::new("glslangValidator").args(["-l", "a.vert", "a.frag"]).current_dir(folder.path("")));
    }
}
