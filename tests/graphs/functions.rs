//! `graph compile --function`, called from shaders that a user might write.

use std::process::Command;

use rayon::prelude::*;
use scumble_graph::{Graph, Interpreter, Options, Purpose, Target, testing};
use scumble_runtime::offscreen::Preview;

use crate::{
    compile, draw_in_turn,
    support::{Folder, GPU, assert_says, assert_tint_accepts, assert_within, glslang},
};

fn function(graph: &Graph, target: Target) -> String {
    graph.compile_function(target, &Options::default()).unwrap().pixel
}

/// What Unity's shader library has defined by the time that it includes a Custom Function's file.
const UNITY: &str =
    "#define UNITY_TEXTURE_INCLUDED\nstruct UnityTexture2D { Texture2D tex; SamplerState samplerstate; };\n";

#[test]
fn every_function_compiles_in_each_language_and_beside_another() {
    let nodes = testing::every_node().filter(|(_, ty)| ty.is_none()).map(|(kind, ty)| testing::showing(kind, ty));
    let mut graphs: Vec<Graph> = crate::examples().into_iter().chain(nodes).collect();
    graphs.push(testing::of_expressions(Purpose::Surface, &[("Offset", "WorldNormal * noise(uv)"), ("Clip", "0.5")]));
    for name in ["", "9 lives", "gl", "*/ 名前\n#error"] {
        graphs.push(Graph::new(name, Purpose::Unlit));
    }
    assert_tint_accepts(&Vec::from_iter(graphs.iter().map(|graph| function(graph, Target::Wgsl))));

    graphs.par_chunks(8).for_each(|graphs| {
        let [hlsl, glsl] =
            [Target::Hlsl, Target::Glsl].map(|it| String::from_iter(graphs.iter().map(|graph| function(graph, it))));
        for start in ["", UNITY] {
            glslang(&format!("{start}{hlsl}{hlsl}\nfloat4 main() : SV_TARGET {{ return 0; }}"), true, "frag");
        }
        let folder = Folder::new();
        for version in ["330", "300 es\nprecision highp float;"] {
            folder.write("a.frag", format!("#version {version}\n{glsl}void main() {{}}"));
            folder.exits(0, Command::new("glslangValidator").arg("a.frag").current_dir(folder.path("")));
        }
    });
}

#[test]
fn a_function_gives_linear_channels_and_has_no_lights_or_bindings() {
    let mut graph = testing::of_expressions(Purpose::Surface, &[("Albedo", "a * uv.x"), ("Roughness", "noise(uv, 3)")]);
    graph.name = "wet stone".into();
    let tint = graph.add("Parameter", "tint").unwrap();
    graph.set_value(tint, "Value", &[1.0, 0.5, 0.0]).unwrap();
    graph.connect(tint, "", 1, "A").unwrap();
    let linear =
        "c = vec2(0.9, 0.6) * uv.x; vec3(c.x < 0.04 ? c / 12.92 : pow((c + 0.055) / 1.055, 2.4), noise(uv, 3))";
    let shown = testing::of_expressions(Purpose::Unlit, &[("Color", linear)]);
    let expected = Interpreter::new(&shown, &Options::default()).unwrap().draw([32, 16], 0.0, &[]);

    let outputs = "T3 albedo, normal, emissive; float roughness, metalness, ao, alpha;";
    let arguments = "T3(0.9, 0.6, 0.3), albedo, normal, roughness, metalness, ao, emissive, alpha";
    for target in [Target::Wgsl, Target::Hlsl, Target::Glsl] {
        let text = function(&graph, target);
        assert!(["sg_light", "binding", "register", "main("].iter().all(|word| !text.contains(word)), "{text}");

        // The host is an empty graph's shader, with its last statement replaced.
        let mut host = compile(&Graph::new("", Purpose::Unlit), target);
        let start = host.pixel.rfind("\n\n").unwrap();
        let opening_end = start + host.pixel[start..].find("{\n").unwrap();
        let body = match target {
            Target::Wgsl => "let it = wet_stone_material(input.uv, input.normal, vec3(0.9, 0.6, 0.3));
                return vec4(it.albedo.rg, it.roughness, it.alpha);"
                .into(),
            Target::Hlsl => format!(
                "{outputs} WetStone_float(input.uv, input.normal, {arguments}); return float4(albedo.rg, roughness, alpha);"
            )
            .replace("T3", "float3"),
            _ => format!("{outputs} wet_stone_material(uv, normal_in, {arguments}); color = vec4(albedo.rg, roughness, alpha);")
                .replace("T3", "vec3")
                .replace("normal_in", "vec3(0, 0, 1)"),
        };
        host.pixel = format!("{}\n{text}{}{{ {body} }}", &host.pixel[..start], &host.pixel[start..opening_end]);
        let is_hlsl = target == Target::Hlsl;
        let make = || {
            if target == Target::Wgsl {
                Preview::new(&GPU, &host)
            } else {
                let [vertex, pixel] = [glslang(&host.vertex, is_hlsl, "vert"), glslang(&host.pixel, is_hlsl, "frag")];
                Preview::from_stages(&GPU, &host, [(&vertex, "main"), (&pixel, "main")], is_hlsl)
            }
        };
        assert_within(1.0, &draw_in_turn(make, [32, 16], 0.0, &[]).pixels, &expected.pixels, &format!("{target:?}"));
    }
}

#[test]
fn the_command_writes_one_file_and_says_what_it_reads() {
    let folder = Folder::new();
    folder.link("cel.json", "data/graphs/cel.json");
    for (target, file) in [
        ("hlsl", "function.hlsl"),
        ("glsl", "function.glsl"),
        ("wgsl", "function.wgsl"),
        ("godot", "function.gdshaderinc"),
    ] {
        let said = folder.run(&format!("graph compile cel.json --to {target} --function --out {target}")).stdout;
        assert_says(&said, &[file, "also reads: sun", "parameter 0: colour"]);
        assert_says(&folder.text(&format!("{target}/{file}")), &["in_to_sun", "in_shadow", "p0_colour"]);
    }
}

#[test]
fn a_graph_without_a_name_takes_its_files() {
    let folder = Folder::new();
    folder.write("wet rock.json", Graph::new("", Purpose::Unlit).to_json());
    folder.exits(0, folder.command("graph compile --function --to hlsl --out out").arg("wet rock.json"));
    assert_says(&folder.text("out/function.hlsl"), &["void WetRock_float("]);
}
