//! Other people's compilers accept every target, and an adapter draws what the interpreter does.

use std::{process::Command, sync::LazyLock};

use rayon::prelude::*;
use scumble_graph::{Compiled, Graph, Interpreter, Options, Purpose, Target, Texture, testing};
use scumble_model::Frame;
use scumble_runtime::offscreen::Preview;
use scumble_shaders::Shader;

use crate::{
    compile, draw_in_turn,
    support::{Folder, GPU, assert_tint_accepts, glslang},
};

/// Powers of two make UV exact, so that rounding does not decide a whole column that lies on a hard edge.
const SIZE: [usize; 2] = [64, 32];

/// A target's vertex stage for meshes and for the screen. Most graphs change only their comments, so they serve for those.
struct VertexStages {
    mesh: wgpu::ShaderModule,
    screen: wgpu::ShaderModule,
}

static HLSL_VERTEX_STAGES: LazyLock<VertexStages> = LazyLock::new(|| VertexStages::new(Target::Hlsl));
static GLSL_VERTEX_STAGES: LazyLock<VertexStages> = LazyLock::new(|| VertexStages::new(Target::Glsl));

impl VertexStages {
    fn new(target: Target) -> Self {
        let stage = |purpose| stage(&compile(&Graph::new("", purpose), target).vertex, target, "vert");
        Self { mesh: stage(Purpose::Unlit), screen: stage(Purpose::Screen) }
    }
}

fn stage(source: &str, target: Target, kind: &str) -> wgpu::ShaderModule {
    // The sun's buffer goes to the binding that it has in the other languages.
    glslang(&source.replace("register(b3)", "register(b20)"), target == Target::Hlsl, kind)
}

/// WGSL goes through naga, and the others through glslang.
fn draw(compiled: &Compiled, target: Target, size: [usize; 2], pictures: &[&Frame]) -> Frame {
    if target == Target::Wgsl {
        let shader = Shader::compose("graph", &compiled.pixel).unwrap();
        shader.validate().unwrap_or_else(|error| panic!("{error}\n{}", compiled.pixel));
        return draw_in_turn(|| Preview::new(&GPU, compiled), size, testing::TIME, pictures);
    }
    let is_hlsl = target == Target::Hlsl;
    let stages = if is_hlsl { &HLSL_VERTEX_STAGES } else { &GLSL_VERTEX_STAGES };
    let own = compiled.needs.vertex_color.then(|| stage(&compiled.vertex, target, "vert"));
    let vertex = own.as_ref().unwrap_or(if compiled.is_screen { &stages.screen } else { &stages.mesh });
    let pixel = stage(&compiled.pixel, target, "frag");
    let make = || Preview::from_stages(&GPU, compiled, [(vertex, "main"), (&pixel, "main")], is_hlsl);
    draw_in_turn(make, size, testing::TIME, pictures)
}

/// Whether a pixel differs by more than 1/255.
fn differs(a: &Frame, b: &Frame, index: usize) -> bool {
    a.pixels.eight(index).into_iter().zip(b.pixels.eight(index)).any(|(a, b)| a.abs_diff(b) > 1)
}

/// As far off as an adapter's filtering may be.
fn one_level_off(picture: &Frame) -> Frame {
    Frame::from_fn(picture.width, picture.height, |x, y| {
        let error = if (x / 2 + y) % 2 == 0 { 1 } else { -1 };
        picture.pixels.eight(y * picture.width + x).map(|channel| channel.saturating_add_signed(error))
    })
}

/// The interpreter's picture, and a line for each target that draws another in more than a share of its pixels.
fn compare_targets(graph: &Graph, options: &Options, allowed_share: f32) -> (Frame, String) {
    let interpreter = Interpreter::new(graph, options).unwrap();
    let pictures = testing::pictures(interpreter.textures(), SIZE);
    let slots = interpreter.textures().iter().zip(&pictures);
    let inexact: Vec<_> = slots
        .map(|(slot, picture)| if let Texture::File(_) = slot { one_level_off(picture) } else { picture.clone() })
        .collect();
    let pictures: Vec<_> = pictures.iter().collect();
    let expected = interpreter.draw(SIZE, testing::TIME, &pictures);
    // Where the graph magnifies a texture's last bit, no two adapters agree.
    let magnified = interpreter.draw(SIZE, testing::TIME, &inexact.iter().collect::<Vec<_>>());
    let steady: Vec<_> = (0..expected.area()).filter(|&index| !differs(&magnified, &expected, index)).collect();

    let mut faults = String::new();
    for target in [Target::Wgsl, Target::Hlsl, Target::Glsl] {
        let compiled = graph.compile(target, options).unwrap();
        let drawn = draw(&compiled, target, SIZE, &pictures);
        let share =
            steady.iter().filter(|&&index| differs(&drawn, &expected, index)).count() as f32 / drawn.area() as f32;
        if share > allowed_share {
            faults += &format!("{target:?} differs in {:.1}% of {graph:?}\n", 100.0 * share);
        }
    }
    (expected, faults)
}

/// Checks every target of each graph, and gives the interpreter's pictures.
pub fn agree(cases: &[(Graph, Options)]) -> Vec<Frame> {
    agree_within(cases, 0.01)
}

fn agree_within(cases: &[(Graph, Options)], allowed_share: f32) -> Vec<Frame> {
    let (pictures, faults): (Vec<Frame>, String) =
        cases.par_iter().map(|(graph, options)| compare_targets(graph, options, allowed_share)).unzip();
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
    // A few of them put a hard edge where rounding decides, such as the whole part of a unit vector's length.
    let lively = agree_within(&cases, 0.03).into_iter().filter(is_lively).count();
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

#[test]
fn tiling_noises_and_clipping_agree() {
    let noises = "noise(uv, 3, 1) + valuenoise(uv, 9, 1) + perlinnoise(uv, 4, 1) + fractalnoise(uv, 2, 0.5, 1)";
    let colour = format!("vec3(({noises}) / 4, voronoi(uv, 4, 9, 1), 0)");
    let cases = [
        testing::of_expressions(Purpose::Unlit, &[("Color", &colour)]),
        testing::of_expressions(Purpose::Surface, &[("Alpha", "uv.x"), ("Clip", "uv.y")]),
    ];
    let pictures = agree(&cases.map(|graph| (graph, Options::default())));
    assert_eq!([0, SIZE[0] - 1].map(|x| pictures[1].pixels.eight(SIZE[0] * SIZE[1] / 2 + x)[3]), [0, 255]);
}

#[test]
fn the_vertex_stage_reads_colours_and_moves_vertices_in_every_language() {
    // The preview's triangle moves half way to the right, and takes its UVs along.
    let offset = "vec3(VertexColor.r * SunShadow + ddx(uv.x) + 0 * noise(uv) + a.a - 1, 0, 0)";
    let mut graph =
        testing::of_expressions(Purpose::Unlit, &[("Offset", offset), ("Color", "vec3(uv, VertexColor.g)")]);
    let texture = graph.add("TextureSample", "").unwrap();
    graph.connect(texture, "", 1, "A").unwrap();
    let white = Frame::from_fn(1, 1, |_, _| [255; 4]);
    for target in [Target::Wgsl, Target::Hlsl, Target::Glsl] {
        let compiled = compile(&graph, target);
        if target == Target::Wgsl {
            assert_tint_accepts(std::slice::from_ref(&compiled.pixel));
        }
        let drawn = draw(&compiled, target, [4, 1], &[&white]);
        assert_eq!([1, 2, 3].map(|x| drawn.pixels.eight(x)[0]), [0, 32, 96], "{target:?}");
        assert_eq!(drawn.pixels.eight(3)[2], 255, "{target:?}");
    }
}

#[test]
fn only_a_graph_that_uses_a_new_input_has_a_binding_or_a_live_value_for_it() {
    let mut options = Options::default();
    options.live = true;
    let stored = Graph::load(format!("{}/tests/formats/v1/graph.json", crate::support::ROOT)).unwrap();
    let screen = testing::of_expressions(Purpose::Screen, &[("Color", "WorldPosition + WorldNormal")]);
    for graph in [stored, Graph::new("", Purpose::Surface), screen] {
        let compiled = graph.compile(Target::Wgsl, &options).unwrap();
        assert!(["(18)", "(19)", "(20)", "@location(3)"].iter().all(|binding| !compiled.pixel.contains(binding)));
        assert!(compiled.parameters.iter().all(|it| !["Clip", "Offset", "Tile"].contains(&it.name.as_str())));
    }
    assert_eq!(Graph::new("", Purpose::Surface).compile(Target::Wgsl, &options).unwrap().parameters.len(), 5);
}

#[test]
fn every_live_uniform_of_a_godot_shader_is_read() {
    let mut options = Options::default();
    options.live = true;
    let mut count = 0;
    for graph in crate::examples() {
        let text = graph.compile(Target::Godot, &options).unwrap().pixel;
        let words = Vec::from_iter(text.split(|it: char| !it.is_alphanumeric() && it != '_'));
        for declaration in words.windows(3).filter(|it| it[0] == "uniform" && it[2].starts_with("node")) {
            let name = declaration[2];
            assert!(words.iter().filter(|word| **word == name).count() > 1, "{name} in {text}");
            count += 1;
        }
    }
    assert!(count > 20, "only {count} live values");
}
