//! The stated limits: what is past one is refused before memory is taken, and what is within it is drawn.

use std::{fmt::Write, fs::File, process::Command, thread};

use scumble_model::Frame;
use scumble_runtime::scene::Scene;
use serde_json::{Value, json};

use crate::{
    STAGE, WALL, colour, depth, draw, flat_graph,
    quad::{FLOAT, Quad, UNSIGNED_BYTE},
    support::{Folder, assert_says},
};

/// What a run of the program said, and the most memory that it held.
struct Run {
    stderr: String,
    peak_mib: u64,
}

#[track_caller]
fn render(folder: &Folder, scene: &str, exit_code: i32) -> Run {
    let mut command = Command::new("time");
    command.args(["--quiet", "--format=%M", "--output=peak", env!("CARGO_BIN_EXE_scumble")]);
    command.args(["render", scene, "--size=64x64", "--out=out.png"]).current_dir(folder.path(""));
    let stderr = folder.exits(exit_code, &mut command).stderr;
    Run { stderr, peak_mib: folder.text("peak").trim().parse::<u64>().unwrap() / 1024 }
}

#[track_caller]
fn assert_refused(folder: &Folder, scene: &str, words: &[&str]) {
    let run = render(folder, scene, 1);
    assert_says(&run.stderr, words);
    assert!(run.peak_mib < 250, "{} MiB for {}", run.peak_mib, run.stderr);
}

/// A scene without shadows of so many objects, each with the keys that `keys` gives for its index.
fn crowd(count: usize, keys: impl Fn(usize) -> String) -> String {
    let mut text = String::from("version = 1\nsun.shadows = false\n");
    for index in 0..count {
        writeln!(text, "[[object]]\nposition = [{}, 0, {}]\n{}", index % 100, index / 100, keys(index)).unwrap();
    }
    text
}

/// How much more memory a crowd takes than its first object alone, in MiB.
fn cost_of_crowd(folder: &Folder, count: usize, keys: impl Fn(usize) -> String) -> u64 {
    folder.write("one.toml", crowd(1, &keys));
    folder.write("crowd.toml", crowd(count, &keys));
    let alone = render(folder, "one.toml", 0).peak_mib;
    render(folder, "crowd.toml", 0).peak_mib.saturating_sub(alone)
}

#[test]
fn spheres_of_any_size_and_tiling_share_a_mesh() {
    // A mesh for each would take 145 MiB on the device alone. A wide floor is framed, so that they are quick to fill.
    let keys = |index| match index {
        0 => "shape = 'box'\nsize = [1e6, 1, 1e6]".into(),
        _ => format!("shape = 'sphere'\nsize = [0.5, 0.{index:03}1, 0.5]\ntiles = {index}"),
    };
    let cost = cost_of_crowd(&Folder::new(), 1001, keys);
    assert!(cost < 70, "{cost} MiB");
}

#[test]
fn millions_of_triangles_are_all_drawn_and_are_not_all_queued_at_once() {
    let folder = Folder::new();
    let row = |count: usize| {
        let repeat = format!("repeat = {{ count = {count}, step = [0.005, 0, 0] }}");
        format!("{STAGE}[[object]]\nshape = 'sphere'\nsize = 0.5\nposition = [-1.25, 0, 0]\n{repeat}")
    };
    folder.write("one.toml", row(1));
    folder.write("many.toml", row(500));
    let alone = render(&folder, "one.toml", 0).peak_mib;
    let cost = render(&folder, "many.toml", 0).peak_mib.saturating_sub(alone);
    assert!(cost < 200, "{cost} MiB");

    let frame = folder.picture("out.png");
    for x in [-1.25, 0.0, 1.25] {
        assert!(colour(&frame, x, 0.0)[0] > 100, "at {x}");
    }
    assert_eq!(colour(&frame, 0.0, 1.0), [0; 3]);
}

#[test]
fn the_most_objects_are_drawn_with_a_material_each_and_share_their_files() {
    let folder = Folder::new();
    folder.save("parts/big.png", &Frame::from_fn(512, 512, |_, _| [255; 4]));
    folder.write("parts/flat.json", flat_graph("UnlitOutput", [1.0; 3]));
    let mut quad = Quad::new();
    quad.material()["pbrMetallicRoughness"] = json!({"baseColorTexture": quad.texture("parts/big.png", json!({}))});
    quad.save(&folder);
    for index in 0..100 {
        std::fs::create_dir(folder.path(&index.to_string())).unwrap();
    }
    let keys = |index: usize| {
        let detour = format!("{}/../{}/..", index % 100, index / 100);
        match index % 3 {
            0 => format!("model = '{detour}/quad.gltf'"),
            1 => format!("shape = 'box'\nmaterial = {{ texture = '{detour}/parts/big.png', colour = 0.{index} }}"),
            _ => format!("shape = 'box'\nmaterial = {{ graph = 'parts/flat.json', parameters.tint = 0.{index} }}"),
        }
    };
    let cost = cost_of_crowd(&folder, 10_000, keys);
    assert!(cost < 400, "{cost} MiB");

    folder.write("crowd.toml", crowd(10_001, keys));
    assert_refused(&folder, "crowd.toml", &["at most 10000 objects"]);
}

#[test]
fn shapes_that_share_a_mesh_keep_their_own_size_tiles_and_material() {
    let folder = Folder::new();
    folder.save("two.png", &Frame::from_fn(64, 1, |x, _| if x < 32 { [255, 0, 0, 255] } else { [0, 255, 0, 255] }));
    let strip = |y: f32, tiles: f32| {
        format!("{}position = [0, {y}, 0]\ntiles = {tiles}\nmaterial = 'two'\n", WALL.replace('3', "[2, 0.5]"))
    };
    let ball = |x: f32, size: &str| format!("[[object]]\nshape = 'sphere'\nposition = [{x}, -1, 0]\nsize = {size}\n");
    let objects = [strip(1.5, 0.5), strip(0.5, 1.0), ball(-1.0, "[1.6, 0.4, 0.4]"), ball(1.0, "[0.4, 1.6, 0.4]")];
    let frame = draw(&folder, &format!("material.two.texture = 'two.png'\n{}", objects.concat()));

    let is_red = |x, y| colour(&frame, x, y)[0] > colour(&frame, x, y)[1];
    assert_eq!([is_red(-0.25, 1.5), is_red(0.25, 1.5)], [true, false]);
    assert_eq!([is_red(-0.25, 0.5), is_red(0.25, 0.5)], [false, true]);
    assert!(depth(&frame, -0.4, -1.0) > 0.0 && depth(&frame, 1.0, -0.4) > 0.0);
    assert_eq!([depth(&frame, -1.0, -0.4), depth(&frame, 0.4, -1.0)], [0.0; 2]);
}

#[test]
fn a_scenes_counts_are_checked_before_anything_is_made() {
    let folder = Folder::new();
    let mut quad = Quad::new();
    quad.json["nodes"] = json!(vec![json!({"mesh": 0}); 500]);
    quad.save(&folder);
    let repeated = |count: usize| format!("{STAGE}[[object]]\nmodel = 'quad.gltf'\nrepeat.count = {count}");
    folder.write("scene.toml", repeated(2000));
    Scene::load(folder.path("scene.toml")).unwrap();

    // Every point is a crease, which has two rings of vertices.
    let zigzag: String = (0..1023).map(|point| format!("[{}, {point}],", 1 + point % 2 * 9)).collect();
    let lathes = crowd(160, |index| format!("shape = 'lathe'\nprofile = [{zigzag} [{index}, 1024]]"));
    let materials: String = (0..=10_000).map(|index| format!("[material.m{index}]\n")).collect();
    for (text, words) in [
        (repeated(2001), &["scene.toml:5", "at most 1000000 copies"][..]),
        (repeated(1_000_000), &["scene.toml:5", "at most 1000000 copies"]),
        (lathes, &["at most 20000000 vertices"]),
        (format!("{STAGE}{materials}"), &["at most 10000 named materials"]),
        (format!("{STAGE}{}", "[[light]]\nposition = [0, 0, 0]\n".repeat(17)), &["at most 16 lights"]),
        (format!("{STAGE}{}", "[[post]]\nstyle = 'ink'\n".repeat(33)), &["at most 32 post passes"]),
        (format!("{STAGE}{}scale = 1e9", WALL.replace('3', "1e9")), &["scene.toml:5", "further than 1e15"]),
        (format!("{STAGE}{WALL}position = [1e38, 0, 0]"), &["line 9", "1e9"]),
        (format!("{STAGE}{WALL}spin = inf"), &["line 9", "1e9"]),
        (format!("{STAGE}deep = {}", "[".repeat(100_000)), &["scene.toml", "line 5"]),
        (format!("{STAGE}{}a = 1", "a.".repeat(100_000)), &["scene.toml"]),
    ] {
        folder.write("scene.toml", text);
        assert_refused(&folder, "scene.toml", words);
    }
}

fn zeros(kind: &str, count: u64) -> Value {
    json!({"componentType": FLOAT, "type": kind, "count": count})
}

/// The start of a BMP file, which is enough to give its size.
fn bmp_header(side: u32) -> Vec<u8> {
    let fields: [u32; 13] = [0, 0, 54, 40, side, side, (24 << 16) | 1, 0, 0, 0, 0, 0, 0];
    [&b"BM"[..], bytemuck::bytes_of(&fields)].concat()
}

#[test]
fn a_models_counts_are_checked_before_anything_is_read() {
    let folder = Folder::new();
    let refused = |words: &str, edit: &dyn Fn(&mut Quad)| {
        let mut quad = Quad::new();
        edit(&mut quad);
        quad.save(&folder);
        assert_refused(&folder, "quad.gltf", &["quad.gltf", words]);
    };
    let nodes = |count: usize| json!(vec![json!({"mesh": 0}); count]);

    refused("5000000 vertices", &|quad| quad.json["accessors"][0] = zeros("VEC3", u64::MAX));
    refused("5000000 vertices", &|quad| {
        quad.json["accessors"][0] = zeros("VEC3", 4_000_000);
        quad.json["nodes"] = nodes(2);
    });
    refused("10000000 triangles", &|quad| {
        quad.primitive()["indices"] = json!(quad.push("accessors", zeros("SCALAR", 9_000_000)));
        quad.json["nodes"] = nodes(1000);
    });
    refused("1000000 primitives", &|quad| {
        quad.json["meshes"][0]["primitives"] = json!(vec![json!({"mode": 0, "attributes": {"POSITION": 0}}); 2000]);
        quad.json["nodes"] = nodes(2000);
    });
    refused("not as long as its positions", &|quad| {
        quad.primitive()["attributes"]["NORMAL"] = json!(quad.push("accessors", zeros("VEC3", 1 << 40)));
    });
    refused("accessor 0 does not fit", &|quad| {
        let indices = json!({"bufferView": 0, "componentType": UNSIGNED_BYTE});
        quad.json["accessors"][0]["sparse"] =
            json!({"count": u64::MAX, "indices": indices, "values": {"bufferView": 0}});
    });
    refused("16 sets of four joints", &|quad| {
        quad.json["skins"] =
            json!([{"joints": [0], "inverseBindMatrices": quad.push("accessors", zeros("MAT4", 1 << 40))}]);
        quad.json["nodes"][0]["skin"] = json!(0);
        for set in 0..17 {
            quad.primitive()["attributes"][format!("JOINTS_{set}")] = json!(0);
        }
    });
    refused("1024 MiB each", &|quad| quad.json["bufferViews"][0]["byteOffset"] = json!(u64::MAX));
    refused("4096 MiB together", &|quad| {
        quad.json["buffers"] = json!(vec![json!({"uri": "quad.bin", "byteLength": 1 << 30}); 5]);
    });
    refused("2147483648 pixels", &|quad| {
        for index in 0..9 {
            folder.write(&format!("{index}.bmp"), bmp_header(16_384));
            let material = json!({"emissiveTexture": quad.texture(&format!("{index}.bmp"), json!({}))});
            let primitive = json!({"material": quad.push("materials", material), "attributes": {"POSITION": 0}});
            quad.json["meshes"][0]["primitives"].as_array_mut().unwrap().push(primitive);
        }
    });

    refused("further than 1e15", &|quad| quad.json["nodes"][0]["scale"] = json!([1e38, 1e38, 1e38]));
    refused("not a finite number", &|quad| quad.json["nodes"][0]["translation"] = json!([1e300, 0, 0]));
    refused("not a finite number", &|quad| quad.attribute("POSITION", "VEC3", FLOAT, &[[f32::NAN; 3]; 4]));
    refused("cycle", &|quad| quad.json["nodes"] = json!([{"mesh": 0}, {"children": [2]}, {"children": [1]}]));
    refused("recursion limit", &|quad| quad.json["extras"] = (0..200).fold(json!(0), |inner, _| json!([inner])));
}

#[test]
fn nodes_nest_to_any_depth() {
    let folder = Folder::new();
    let mut quad = Quad::new();
    for child in 0..50_000 {
        quad.push("nodes", json!({"children": [child]}));
    }
    quad.save(&folder);
    assert!(depth(&draw(&folder, "[[object]]\nmodel = 'quad.gltf'"), 0.0, 0.0) > 0.0);
}

#[test]
fn files_and_devices_past_their_sizes_are_refused() {
    let folder = Folder::new();
    for (name, limit_mib) in [("large.toml", 16), ("large.wgsl", 16), ("large.glb", 1024)] {
        File::create(folder.path(name)).unwrap().set_len((limit_mib << 20) + 1).unwrap();
        assert_refused(&folder, name, &[name, &format!("at most {limit_mib} MiB")]);
    }
    for (name, limit_mib) in [("endless.toml", 16), ("endless.wgsl", 16), ("endless.glb", 128)] {
        folder.link(name, "/dev/zero");
        assert_refused(&folder, name, &[name, &format!("at most {limit_mib} MiB")]);
    }

    let mut quad = Quad::new();
    quad.material()["emissiveTexture"] = quad.texture("endless.glb", json!({}));
    quad.save(&folder);
    assert_says(&render(&folder, "quad.gltf", 0).stderr, &["a texture is left out", "endless.glb", "128 MiB"]);
    quad.json["buffers"][0] = json!({"uri": "endless.glb", "byteLength": 1 << 30});
    quad.save(&folder);
    assert_refused(&folder, "quad.gltf", &["endless.glb", "128 MiB"]);
}

#[test]
fn a_pipe_is_read_up_to_its_limit_and_is_never_cut_short_in_silence() {
    let folder = Folder::new();
    let pipe = folder.path("pipe.toml");
    folder.exits(0, Command::new("mkfifo").arg(&pipe));
    let load = |length: usize| {
        let mut text = format!("{STAGE}#").into_bytes();
        text.resize(length, b' ');
        thread::scope(|scope| {
            scope.spawn(|| std::fs::write(&pipe, text).unwrap());
            Scene::load(&pipe)
        })
    };
    load(16 << 20).unwrap();
    assert_says(&load((16 << 20) + 1).unwrap_err().to_string(), &["at most 16 MiB"]);
}

#[test]
fn absurd_counts_and_times_of_frames_are_refused() {
    let folder = Folder::new();
    for line in ["render --frames 1000001 --out frames", "pairs --count 1000001 --out frames"] {
        assert_says(&folder.exits(2, &mut folder.command(line)).stderr, &["1 to 1000000"]);
    }
    folder.fails("render --frames 9 --fps 1e-38 --out frames", &["--fps"]);
    assert!(!folder.path("frames").exists());
}
