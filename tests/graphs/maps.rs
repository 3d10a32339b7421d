//! `graph bake`.

use scumble_graph::{Purpose, testing::of_expressions};
use scumble_model::{Frame, Pixels};
use scumble_pictures::codecs;

use crate::support::{Folder, assert_says};

fn bake(purpose: Purpose, inputs: &[(&str, &str)], flags: &str) -> Folder {
    let folder = Folder::new();
    folder.write("a.json", of_expressions(purpose, inputs).to_json());
    folder.run(&format!("graph bake a.json --out maps {flags}"));
    folder
}

fn map(folder: &Folder, name: &str) -> Frame {
    codecs::read_texture(&folder.path(&format!("maps/{name}.png"))).unwrap()
}

fn names(folder: &Folder) -> Vec<String> {
    let entries = std::fs::read_dir(folder.path("maps")).unwrap();
    let mut names: Vec<String> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn each_channel_is_a_map_of_its_own_in_8_or_16_bits() {
    let inputs =
        [("Albedo", "vec3(uv, 2)"), ("Roughness", "uv.y"), ("Metalness", "0.001"), ("Emissive", "vec3(0, 0.2, 0)")];
    let folder = bake(Purpose::Surface, &inputs, "--size 2x34");
    assert_eq!(names(&folder), ["albedo.png", "emissive.png", "metalness.png", "normal.png", "roughness.png"]);
    let last = |name| map(&folder, name).pixels.eight(2 * 34 - 1);
    assert_eq!(last("albedo"), [191, 251, 255, 255]);
    assert_eq!(last("normal"), [128, 128, 255, 255]);
    assert_eq!(last("roughness"), [251, 251, 251, 255]);
    assert_eq!(last("metalness"), [0, 0, 0, 255]);
    assert_eq!(last("emissive"), [0, 51, 0, 255]);

    let deep = bake(Purpose::Surface, &inputs, "--size 1x1 --bits 16");
    assert_eq!(map(&deep, "metalness").pixels, Pixels::Sixteen(vec![[66, 66, 66, 65535]]));
    assert!(names(&bake(Purpose::Surface, &[("AO", "uv.x")], "--size 1x1")).contains(&"ao.png".into()));

    let clipped = bake(Purpose::Unlit, &[("Color", "0.2"), ("Alpha", "uv.x"), ("Clip", "0.5")], "--size 2x1");
    assert_eq!(names(&clipped), ["colour.png"]);
    assert_eq!(map(&clipped, "colour").pixels, Pixels::Eight(vec![[51, 51, 51, 0], [51, 51, 51, 255]]));
}

#[test]
fn the_normal_map_is_in_tangent_space_with_a_slope_for_each_pixel() {
    // A bowl on the quad, which runs from -1 to 1: its normal is (-x, -y, 1), and y is up.
    let folder =
        bake(Purpose::Surface, &[("Normal", "p = 2 * uv - 1; bump(dot(p, p), 0.5)")], "--size 21x37 --bits 16");
    let normals = map(&folder, "normal");
    for index in 0..normals.area() {
        let x = 2.0 * ((index % 21) as f32 + 0.5) / 21.0 - 1.0;
        let y = 1.0 - 2.0 * ((index / 21) as f32 + 0.5) / 37.0;
        let expected = [-x, -y, 1.0].map(|it| 0.5 + 0.5 * it / (x * x + y * y + 1.0).sqrt());
        let found = normals.pixels.unit(index);
        assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.002), "{found:?} at {x}, {y}");
    }

    // Read back by a NormalMap node, it bakes to itself.
    let mut again = of_expressions(Purpose::Surface, &[("Normal", "normalmap(a)")]);
    let texture = again.add("TextureSample", "maps/normal.png").unwrap();
    again.connect(texture, "", 1, "A").unwrap();
    folder.write("again.json", again.to_json());
    folder.run("graph bake again.json --out again --size 21x37");
    crate::support::assert_within(1.0, &folder.picture("again/normal.png").pixels, &normals.pixels, "baked again");
    folder.fails("graph bake again.json --out maps", &["normal.png", "is an input"]);
}

#[test]
fn a_tiling_noise_repeats_with_each_unit_whatever_its_scale() {
    for noise in [
        "noise(P, 3.4, T)",
        "valuenoise(P, 13, T)",
        "perlinnoise(P, -5, T)",
        "fractalnoise(P, 2.6, 0.5, T)",
        "voronoi(P, 3, 9, T)",
    ] {
        let gap = |tile| {
            let [here, there] = ["uv", "uv + vec2(1, -2)"].map(|place| noise.replace('P', place).replace('T', tile));
            let folder = bake(Purpose::Unlit, &[("Color", &format!("abs({here} - {there})"))], "--size 32x32");
            let gaps = map(&folder, "colour");
            (0..gaps.area()).map(|index| gaps.pixels.eight(index)[0]).max().unwrap()
        };
        assert_eq!(gap("1"), 0, "{noise}");
        assert!(gap("0") > 30, "{noise}");
    }
}

#[test]
fn what_maps_cannot_hold_is_said() {
    let folder = Folder::new();
    folder.write("a.json", of_expressions(Purpose::Surface, &[("Albedo", "fresnel(2) * Sunlight")]).to_json());
    assert_says(&folder.run("graph bake a.json --out maps --size 2x2").stderr, &["the camera or the sun"]);
    folder.write("a.json", of_expressions(Purpose::Screen, &[]).to_json());
    folder.fails("graph bake a.json --out none", &["a.json", "screen graph"]);
    assert!(!folder.path("none").exists());
}

#[test]
fn a_map_that_an_earlier_graph_left_is_named_and_kept() {
    let folder = bake(Purpose::Surface, &[("AO", "uv.x")], "--size 2x2");
    let occlusion = folder.bytes("maps/ao.png");
    assert_eq!(folder.run("graph bake a.json --out maps --size 2x2").stderr, "");

    folder.write("a.json", of_expressions(Purpose::Surface, &[]).to_json());
    let said = folder.run("graph bake a.json --out maps --size 2x2").stderr;
    assert_says(&said, &["ao.png", "no map of this graph"]);
    assert_eq!(said.lines().count(), 1, "{said}");
    assert_eq!(folder.bytes("maps/ao.png"), occlusion);
}
