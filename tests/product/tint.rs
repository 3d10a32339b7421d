//! Every shader that Scumble makes passes Tint, which is stricter than naga and is what Chrome runs. Those of graphs
//! are given to it in `tests/graphs/targets.rs`.

use std::collections::BTreeSet;

use scumble_graph::{Graph, Options, Purpose};
use scumble_model::{DepthCurve, Network, Style, plan::Precision, testing};
use scumble_runtime::scene::{Loader, Renderer, Scene};
use scumble_shaders::{
    BakeOptions, Shader, Target, bake, bake_html, bake_with, snippet_names,
    wgpu::{self as runtime, DepthTexture, DrawLimits, Encodings, Method, StorageFormat, StripLimits},
};

use crate::support::{Folder, GPU, ROOT, assert_tint_accepts, run_tint, steered_styles};

const BROWSER: StripLimits = StripLimits { lanes: 256, memory_bytes: 16 << 10, precision: Precision::Full };

/// The built-in looks, and networks with every feature. Random weights change alpha too.
fn styles() -> Vec<Style> {
    let every: Network = "8:position:noise:leaky,12:3x3:d3:gate,8:3x3:input:silu,4:position:noise".parse().unwrap();
    let networks = [
        Network::classic(),
        Network::wide(),
        every.clone(),
        every.with_depth(Some(DepthCurve::Log)),
        testing::branching_network(0),
        testing::branching_network(1),
        testing::wide_network(1),
        testing::wide_network(2),
        testing::cell_network(2),
        "4:input,4:down:input,4:up:3x3".parse::<Network>().unwrap().with_guide(4).unwrap(),
    ];
    let builtin = Style::builtin_names().map(|name| Style::builtin(name).unwrap());
    builtin.chain(networks.map(|network| testing::style(network, 1))).collect()
}

#[track_caller]
fn assert_all_accepted(shaders: BTreeSet<String>) {
    assert_tint_accepts(&Vec::from_iter(shaders));
}

#[test]
fn everything_baked_passes_naga_and_tint() {
    let library: String =
        snippet_names().filter(|&name| name != "blit").map(|name| format!("#include <{name}>\n")).collect();
    let mut shaders = BTreeSet::new();
    for style in styles() {
        for file in bake(&style, Target::Wgsl).unwrap() {
            let beside = if file.name == "cnn_weights_generated.wgsl" { &library[..] } else { "" };
            let shader = Shader::compose(&file.name, &format!("{beside}{}", file.text)).unwrap();
            shader.validate().unwrap();
            shaders.insert(shader.into_text());
        }
        let page = bake_html(&style);
        let scripts: Vec<&str> = page.split("type=\"text/wgsl\">").skip(1).collect();
        assert_eq!(scripts.len(), 3);
        shaders.extend(scripts.iter().map(|script| script.split_once("</script>").unwrap().0.to_owned()));
    }
    assert_all_accepted(shaders);
}

/// Depth's conventions, sRGB and a tile's place are overrides, so they change no text.
#[test]
fn every_shader_of_the_runtime_passes_tint() {
    use StorageFormat::{Bgra8Unorm, Rgba8Unorm, Rgba32Float};

    let desktop = StripLimits { lanes: 256, memory_bytes: 48 << 10, precision: Precision::HalfFrom(0) };
    let phone = StripLimits { lanes: 128, memory_bytes: 16 << 10, precision: Precision::HalfFrom(2) };
    let variants = [
        (BROWSER, Rgba8Unorm, DepthTexture::Plain),
        (desktop, Bgra8Unorm, DepthTexture::Multisampled),
        (phone, Rgba32Float, DepthTexture::Plain),
    ];
    let fragment = Method::Fragment(DrawLimits { targets: 4, bytes: 32 });
    let mut shaders = BTreeSet::from([runtime::blit()]);
    for style in styles() {
        for (limits, result, depth) in variants {
            for method in [Method::Fused(result, limits), Method::PingPong(result), fragment] {
                shaders.extend(runtime::shaders(&style, method, depth).into_iter().map(|shader| shader.wgsl));
            }
        }
    }
    assert_all_accepted(shaders);
}

#[test]
fn every_option_passes_naga_and_tint_alone_and_with_the_others() {
    let result = StorageFormat::Rgba16Float;
    let limits = StripLimits { precision: Precision::HalfFrom(0), ..BROWSER };
    let mut shaders = BTreeSet::new();
    for mut style in steered_styles().into_iter().chain(Style::builtin("identity")) {
        style.notes.half_precision = true;
        for bits in [1, 2, 4, 8, 16, 32, 64, 127] {
            let mut options = BakeOptions::default();
            let BakeOptions { scale, marks, mask, fade, linear, hdr, f16, .. } = &mut options;
            for (bit, option) in [scale, marks, mask, fade, linear, hdr, f16].into_iter().enumerate() {
                *option = bits >> bit & 1 == 1;
            }
            shaders.extend(bake_with(&style, Target::Wgsl, options).unwrap().into_iter().skip(1).map(|file| file.text));
            for method in [Method::Fused(result, limits), Method::PingPong(result)] {
                let passes =
                    runtime::shaders_with(&style, method, DepthTexture::Multisampled, options, Encodings::default());
                shaders.extend(passes.into_iter().map(|shader| shader.wgsl));
            }
        }
    }
    for shader in &shaders {
        Shader::compose("shader.wgsl", shader).unwrap().validate().unwrap();
    }
    assert_all_accepted(shaders);
}

/// Tint limits the depth of expressions and of blocks. One has the longest sums, and the other the most windows.
#[test]
fn the_widest_and_the_deepest_network_pass_tint() {
    let mut shaders = BTreeSet::new();
    for layers in ["64,4:3x3:input:position:noise".into(), ["4:3x3"; 32].join(",")] {
        let style = testing::style(layers.parse().unwrap(), 1);
        let fused = Method::Fused(StorageFormat::Rgba8Unorm, BROWSER);
        shaders.extend(runtime::shaders(&style, fused, DepthTexture::Plain).into_iter().map(|shader| shader.wgsl));
        for file in bake(&style, Target::Wgsl).unwrap() {
            shaders.insert(Shader::compose(&file.name, &file.text).unwrap().into_text());
        }
    }
    assert_all_accepted(shaders);
}

/// One triangle, drawn with an opaque, a masked and a blended material.
const MODEL: &str = r#"{
    "asset": {"version": "2.0"},
    "scenes": [{"nodes": [0]}],
    "nodes": [{"mesh": 0}],
    "meshes": [{"primitives": [
        {"attributes": {"POSITION": 0}, "material": 0},
        {"attributes": {"POSITION": 0}, "material": 1},
        {"attributes": {"POSITION": 0}, "material": 2}
    ]}],
    "materials": [{}, {"alphaMode": "MASK"}, {"alphaMode": "BLEND", "extensions": {"KHR_materials_unlit": {}}}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0]}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}],
    "buffers": [{"uri": "triangle.bin", "byteLength": 36}]
}"#;

#[test]
fn every_shader_of_a_scene_passes_tint() {
    let folder = Folder::new();
    folder.write("model.gltf", MODEL);
    folder.write("triangle.bin", bytemuck::bytes_of(&[0.0_f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0]));
    let mut scenes = vec![Scene::builtin(), Scene::load(folder.path("model.gltf")).unwrap()];
    scenes[0].keep_normals();
    for name in ["brick", "hologram", "outline", "cel"] {
        let path = format!("{ROOT}/data/graphs/{name}.json");
        let graph = Graph::load(&path).unwrap();
        scenes.push(Loader::default().dress(&Scene::showroom(), &graph, path.as_ref(), &Options::default()).unwrap());
    }
    let mut textured = Graph::new("", Purpose::Surface);
    let mut colour = textured.add("TextureSample", "").unwrap();
    for (kind, input) in [("NormalMap", "Color"), ("Bump", "Height")] {
        let node = textured.add(kind, "").unwrap();
        textured.connect(colour, "", node, input).unwrap();
        colour = node;
    }
    textured.connect(colour, "", 0, "Normal").unwrap();
    scenes
        .push(Loader::default().dress(&Scene::showroom(), &textured, "a.json".as_ref(), &Options::default()).unwrap());

    let source = |name: &str| std::fs::read_to_string(format!("{ROOT}/runtime/src/{name}.wgsl")).unwrap();
    let depth = |nearest: &str| {
        ["view", nearest, "depth"].map(|name| source(&format!("scene/draw/wgsl/{name}"))).concat() + "const MOST = 1.0;"
    };
    let mut shaders = BTreeSet::from([
        source("offscreen/copy"),
        source("scene/draw/wgsl/activations"),
        depth("depth_samples"),
        depth("depth_redrawn"),
    ]);
    let mut renderer = Renderer::new(&GPU, &scenes[0]).unwrap();
    for scene in &scenes {
        renderer.set_scene(scene).unwrap();
    }
    shaders.extend(renderer.shaders().map(String::from));
    assert!(shaders.len() >= 12, "there are only {}", shaders.len());
    assert_all_accepted(shaders);
}

#[test]
fn tint_rejects_a_barrier_that_not_every_invocation_reaches() {
    let wgsl = "@compute @workgroup_size(8) fn main(@builtin(local_invocation_index) i: u32) { if i > 2 { workgroupBarrier(); } }";
    let (accepted, said) = run_tint(&[wgsl.into()]);
    assert!(!accepted && said.contains("uniform control flow"), "{said}");
}
