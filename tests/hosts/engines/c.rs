//! The header in a C program on OpenGL.

use scumble_model::Style;
use scumble_shaders::Effect;

use super::{KINDS, Shot, check_shots, workplace};
use crate::{
    support::{Folder, assert_tint_accepts},
    tool,
};

fn compile(folder: &Folder, look: &str, with: &str) {
    folder.run(&format!("bake {look} --to c --out look {with}"));
    folder.write("demo.c", include_str!("demo.c"));
    tool(
        folder,
        "cc -std=c99 -pedantic -Wno-overlength-strings -Wall -Wextra -Werror -Ilook demo.c -o demo -lEGL -lOpenGL",
    );
}

#[test]
fn a_c_program_runs_every_kind_of_look_on_opengl() {
    let folder = workplace();
    let mut shots = Vec::from(KINDS.map(|look| Shot::of(look, "")));
    shots.extend(["bloom", "starry", "guided"].map(|look| Shot::steered(look, "--with scale,marks,mask")));
    for (index, shot) in shots.iter().enumerate() {
        compile(&folder, shot.look, shot.setting);
        let Shot { size: [width, height], controls: it, .. } = shot;
        let [right, down] = it.marks_offset;
        let controls = format!("{} {} {} {} {right} {down}", it.strength, it.depth_scale, it.marks_seed, it.scale);
        tool(&folder, &format!("./demo {index} {width} {height} {controls}"));
    }
    check_shots(&folder, &shots);
}

#[test]
fn the_unpacked_wgsl_is_the_looks_and_the_packed_one_is_smaller_after_brotli() {
    let folder = workplace();
    for look in ["ink", "starry"] {
        compile(&folder, look, "");
        tool(&folder, "./demo");
        let mut style: serde_json::Value = serde_json::from_str(&Style::builtin(look).unwrap().to_json()).unwrap();
        for matrix in style[if look == "ink" { "layers" } else { "matrices" }].as_array_mut().unwrap() {
            matrix["levels"] = 255.into();
        }
        assert_eq!(folder.text("unpacked.wgsl"), Effect::new(&Style::from_json(&style.to_string()).unwrap()).wgsl);
        assert_tint_accepts(&[folder.text("unpacked.wgsl")]);

        tool(&folder, "brotli -f -q 11 packed-wgsl packed-glsl");
        let [wgsl, glsl] = ["packed-wgsl.br", "packed-glsl.br"].map(|name| folder.bytes(name).len() as u64);
        let plain = folder.json(&format!("info {look}"))["brotli_bytes"].as_u64().unwrap();
        println!("{look} after brotli: {plain} as effect.wgsl, {wgsl} packed, and {glsl} as packed GLSL");
        assert!(wgsl < plain);
    }
}
