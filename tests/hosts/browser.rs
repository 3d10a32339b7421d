//! The page in Chromium's WebGPU, and the GLSL in its WebGL 2.

use scumble_model::{Frame, score};
use scumble_shaders::Target;
use serde_json::json;

use crate::{
    STEERED_FLAGS, STEERED_STYLES, STEERED_VIEW, STEERED_WITH, assert_close, assert_matches, bake_branching, cases,
    colour_bytes, depth_bytes, guide, input, steering_pictures,
    support::{Folder, assert_says, assert_within},
    tool,
};

pub fn node(folder: &Folder, line: &str) -> String {
    if !folder.path("browser").exists() {
        folder.link("browser", "tests/browser");
    }
    tool(folder, &format!("node browser/{line}"))
}

#[test]
fn the_page_runs_the_shipped_shader_on_dropped_pictures() {
    let (folder, _) = cases(true);
    folder.write("in.html", "no picture");
    folder.write("other.depth.png", "not its depth");
    let styles = ["classic", "every", "levels", "ink", "depth"];
    let mut steps = String::from("page.mjs");
    for style in styles {
        folder.run(&format!("bake {style} --to html --out {style}.html"));
        folder.run(&format!("bake {style} --out wgsl"));
        assert!(folder.text(&format!("{style}.html")).contains(&folder.text("wgsl/effect.wgsl")));
        steps += &format!(" open={style}.html drop=in.png,other.depth.png,in.depth.png,in.guide.png save={style}.png");
    }
    let said = node(
        &folder,
        &format!("{steps} set=strength,0.5 set=scale,-1 save=weak.png drop=in.png drop=in.depth.png,in.html"),
    );
    assert_says(&said, &["in.png, 151×67", "\nThis look reads depth", "can't read in.html"]);
    for style in styles {
        assert_matches(&folder, style, "", &folder.picture(&format!("{style}.png")));
    }
    assert_matches(&folder, "depth", "--strength 0.5 --depth-scale 0.5", &folder.picture("weak.png"));
}

#[test]
fn the_page_takes_a_scale_and_a_mask() {
    let (folder, _) = cases(false);
    steering_pictures(&folder);
    let baking = folder.run("bake trained --to html --with scale,mask,hdr --out look.html");
    assert_says(&baking.stderr, &["can't supply what --with hdr needs"]);
    node(&folder, "page.mjs open=look.html drop=in.mask.png,in.png set=size,2.5 save=out.png");
    assert_matches(&folder, "trained", "--scale 2.5 --mask in.mask.png", &folder.picture("out.png"));
}

#[test]
fn the_page_shows_the_scene_a_slider_and_video_and_says_when_it_lacks_webgpu() {
    let (folder, _) = cases(false);
    folder.run("bake trained --to html --out look.html");
    tool(
        &folder,
        "ffmpeg -v error -f lavfi -i color=0xc06030:s=64x48:d=1 -f lavfi -i color=0x3060c0:s=64x48:d=1 -filter_complex concat clip.webm",
    );
    let steps = "open=look.html save=scene.png drop=in.png set=split,1 shot=left.png set=split,0 shot=right.png";
    let said = node(
        &folder,
        &format!("page.mjs {steps} drop=clip.webm set=strength,0 moving save=video.png no-webgpu open=look.html"),
    );
    assert_says(&said, &["Drag to compare", "clip.webm, 64×48", "needs WebGPU"]);
    let scene = folder.picture("scene.png");
    assert!(score::ssim(&scene, &Frame::from_fn(scene.width, scene.height, |_, _| [200; 4])) < 0.8);
    // The slider's handle covers the edges.
    folder.run("apply trained in.png --path cpu --out after.png");
    let middle = |name| folder.picture(name).crop(scumble_model::Rect { x: 20, y: 0, width: 110, height: 60 }).pixels;
    assert_within(2.0, &middle("left.png"), &middle("in.png"), "the left of the slider");
    assert_within(2.0, &middle("right.png"), &middle("after.png"), "the right of the slider");
    let [r, _, b, _] = folder.picture("video.png").pixels.eight(0);
    assert!(r.min(b).abs_diff(0x30) < 20 && r.max(b).abs_diff(0xc0) < 20, "the video shows {r}, {b}");
}

/// Rows of four bytes a pixel, in the other order.
pub fn upside_down(bytes: &[u8], width: usize) -> Vec<u8> {
    bytes.rchunks(4 * width).collect::<Vec<_>>().concat()
}

/// Compiles each OpenGL pass of a baked folder with its vertex shader.
fn validate_for_opengl(folder: &Folder, baked: &str) {
    let manifest: serde_json::Value = serde_json::from_str(&folder.text(&format!("{baked}/manifest.json"))).unwrap();
    for pass in manifest["passes"].as_array().unwrap() {
        let file = format!("{baked}/{}", pass["files"]["opengl"].as_str().unwrap());
        assert!(folder.text(&file).starts_with("#version 330 core"));
        tool(folder, &format!("glslangValidator -l {baked}/vertex.vert {file}"));
    }
}

#[test]
fn the_glsl_runs_in_webgl_2_either_way_up_and_is_valid_for_opengl() {
    let (folder, styles) = cases(true);
    let frame = input(&folder);
    let [width, height] = frame.size();
    let [mask, under] = steering_pictures(&folder).each_ref().map(colour_bytes);
    for (name, bytes) in [
        ("colour", colour_bytes(&frame)),
        ("depth", depth_bytes(&frame)),
        ("guide", colour_bytes(&guide(&folder))),
        ("mask", mask),
        ("under", under),
    ] {
        folder.write(&format!("flipped-{name}"), upside_down(&bytes, width));
        folder.write(&format!("upright-{name}"), bytes);
    }
    let upright_job = |baked: &str| {
        validate_for_opengl(&folder, baked);
        json!({
            "folder": baked,
            "size": [width, height],
            "controls": [1, 1, 0, 0],
            "colour": "upright-colour",
            "depth": "upright-depth",
            "guide": "upright-guide",
        })
    };
    let mut jobs = Vec::new();
    for style in &styles {
        folder.run(&format!("bake {style} --to glsl --out {style}-glsl"));
        jobs.push(upright_job(&format!("{style}-glsl")));
    }
    let branching = bake_branching(&folder, Target::Glsl, "branching");
    jobs.push(upright_job("branching"));
    let flipped = ["every", "levels"];
    for style in flipped {
        folder.run(&format!("bake {style} --to glsl --out {style}-flipped"));
        jobs.push(json!({
            "folder": format!("{style}-flipped"),
            "size": [width, height],
            "controls": [0.5, 0.5, 1, 0],
            "colour": "flipped-colour",
            "depth": "flipped-depth",
            "guide": "flipped-guide",
        }));
    }
    for style in STEERED_STYLES {
        folder.run(&format!("bake {style} --to glsl --with {STEERED_WITH},mrt --out {style}-steered"));
        validate_for_opengl(&folder, &format!("{style}-steered"));
        jobs.push(json!({
            "folder": format!("{style}-steered"),
            "size": [width, height],
            "controls": [1, 1, 1, 0],
            "view": STEERED_VIEW,
            "colour": "flipped-colour",
            "depth": "flipped-depth",
            "guide": "flipped-guide",
            "mask": "flipped-mask",
            "under": "flipped-under",
        }));
    }
    folder.run("bake ink --to glsl --with hdr,fade --out hdr");
    validate_for_opengl(&folder, "hdr");
    folder.write("jobs.json", json!(jobs).to_string());
    node(&folder, "webgl.mjs jobs.json");

    let picture = |bytes: Vec<u8>| Frame::from_fn(width, height, |x, y| bytes.as_chunks().0[y * width + x]);
    for style in &styles {
        assert_matches(&folder, style, "", &picture(folder.bytes(&format!("{style}-glsl/result.raw"))));
    }
    assert_close("branching", &picture(folder.bytes("branching/result.raw")), &branching);
    for style in flipped {
        let turned_back = picture(upside_down(&folder.bytes(&format!("{style}-flipped/result.raw")), width));
        assert_matches(&folder, style, "--strength 0.5 --depth-scale 0.5", &turned_back);
    }
    for style in STEERED_STYLES {
        let turned_back = picture(upside_down(&folder.bytes(&format!("{style}-steered/result.raw")), width));
        assert_matches(&folder, style, STEERED_FLAGS, &turned_back);
    }
}
