//! Other people's compilers accept every target, and an adapter draws what the interpreter does.

use std::process::Command;

use rayon::prelude::*;
use scumble_graph::{Compiled, Graph, Interpreter, Options, Purpose, Target, testing};
use scumble_model::Frame;
use scumble_runtime::offscreen::Preview;
use scumble_shaders::Shader;

use crate::support::{Folder, GPU, assert_tint_accepts, glslang};

/// Powers of two make UV exact, so that rounding does not decide a whole column that lies on a hard edge.
const SIZE: [usize; 2] = [64, 32];

fn module(text: &str, target: Target, stage: &str) -> wgpu::ShaderModule {
    glslang(text, target == Target::Hlsl, stage)
}

/// The share of pixels that differ by more than 1/255.
fn differing(a: &Frame, b: &Frame) -> f32 {
    let differs =
        |&index: &usize| a.pixels.eight(index).into_iter().zip(b.pixels.eight(index)).any(|(a, b)| a.abs_diff(b) > 1);
    (0..a.area()).filter(differs).count() as f32 / a.area() as f32
}

/// Checks every target of each graph, and gives the interpreter's pictures.
pub fn agree(cases: &[(Graph, Options)]) -> Vec<Frame> {
    let compile = |(graph, options): &(Graph, Options), target| graph.compile(target, options).unwrap();
    // There is one vertex stage for meshes and one for the screen, since a graph changes only its comment.
    let vertices = [Target::Hlsl, Target::Glsl].map(|target| {
        [Purpose::Unlit, Purpose::Screen]
            .map(|it| module(&compile(&(Graph::new("", it), Options::default()), target).vertex, target, "vert"))
    });
    let check = |case: &(Graph, Options)| {
        let interpreter = Interpreter::new(&case.0, &case.1).unwrap();
        let pictures = testing::pictures(interpreter.textures(), SIZE);
        let pictures: Vec<_> = pictures.iter().collect();
        let (expected, mut faults) = (interpreter.draw(SIZE, testing::TIME, &pictures), String::new());
        for target in [Target::Wgsl, Target::Hlsl, Target::Glsl] {
            let compiled: Compiled = compile(case, target);
            let preview = if target == Target::Wgsl {
                Shader::compose("graph", &compiled.pixel)
                    .unwrap()
                    .validate()
                    .unwrap_or_else(|error| panic!("{error}\n{}", compiled.pixel));
                Preview::new(&GPU, &compiled)
            } else {
                let vertex = &vertices[usize::from(target == Target::Glsl)][usize::from(compiled.is_screen)];
                let pixel = module(&compiled.pixel, target, "frag");
                Preview::from_stages(&GPU, &compiled, [(vertex, "main"), (&pixel, "main")], target == Target::Hlsl)
            };
            let share = differing(&preview.draw(SIZE, testing::TIME, &pictures).unwrap(), &expected);
            if share > 0.01 {
                faults += &format!("{target:?} differs in {:.1}% of {:?}\n", 100.0 * share, case.0);
            }
        }
        (expected, faults)
    };
    let (pictures, faults): (Vec<_>, String) = cases.par_iter().map(check).unzip();
    assert!(faults.is_empty(), "{faults}");
    assert_tint_accepts(&cases.iter().map(|case| compile(case, Target::Wgsl).pixel).collect::<Vec<_>>());
    pictures
}

#[test]
fn every_node_agrees_at_every_type() {
    agree(
        &testing::every_node().map(|(kind, ty)| (testing::showing(kind, ty), Options::default())).collect::<Vec<_>>(),
    );
}

#[test]
fn five_hundred_random_graphs_agree_and_draw_something() {
    let case = |seed| {
        let mut options = Options::default();
        options.live = seed % 4 == 0;
        (testing::random(seed), options)
    };
    let is_lively = |picture: &&Frame| {
        let reds: Vec<_> = (0..picture.area()).map(|index| picture.pixels.eight(index)[0]).collect();
        let inside = reds.iter().filter(|red| (1..255).contains(*red)).count();
        reds.iter().max().unwrap() - reds.iter().min().unwrap() > 25 && inside > reds.len() / 2
    };
    let lively = agree(&(0..500).map(case).collect::<Vec<_>>()).iter().filter(is_lively).count();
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
        let compiled = graph.compile(Target::Glsl, &Options::default()).unwrap();
        folder.write("a.vert", compiled.vertex);
        folder.write("a.frag", compiled.pixel);
        folder.exits(0, Command::new("glslangValidator").args(["-l", "a.vert", "a.frag"]).current_dir(folder.path("")));
    }
}
