//! The user shader in mpv, and in ffmpeg's libplacebo filter.

use scumble_model::Style;

use crate::{
    assert_close, cases,
    support::{Folder, assert_within, map},
    tool,
};

#[test]
fn libplacebo_runs_the_user_shader() {
    let (folder, styles) = cases(false);
    let plain = styles.into_iter().map(|style| (style, "", ""));
    // The picture is 67 pixels high.
    let scaled = ["classic", "levels", "cells"].map(|name| {
        let mut style = Style::load(folder.path(name)).unwrap();
        style.notes.learned_height = Some(25);
        folder.write(&format!("{name}.json"), style.to_json());
        (format!("{name}.json"), "--with scale", "--scale auto")
    });
    for (style, with, flags) in plain.chain(scaled) {
        folder.run(&format!("bake {style} --to mpv --out look.glsl {with}"));
        let filter = "format=rgba,hwupload,libplacebo=custom_shader_path=look.glsl:dithering=-1,hwdownload,format=rgba";
        tool(
            &folder,
            &format!(
                "ffmpeg -y -init_hw_device vulkan=vk -filter_hw_device vk -i in.png -vf {filter} -update 1 out.png"
            ),
        );
        folder.run(&format!("apply {style} in.png --path cpu --out expected.png {flags}"));
        let expected = map(&folder.picture("expected.png"), |[r, g, b, _]| [r, g, b, 255]);
        let is_painted = Style::builtin(&style).is_some_and(|it| it.network().makes_marks());
        assert_within(if is_painted { 3.0 } else { 2.0 }, &folder.picture("out.png").pixels, &expected.pixels, &style);
    }
}

/// Takes a screenshot of the window with each style and framebuffer format, into `STYLE-FORMAT.png`.
const SCREENSHOTS: &str = r#"
local function shoot_all()
    for style in mp.get_opt("styles"):gmatch("[^+]+") do
        mp.set_property_native("glsl-shaders", { style .. ".glsl" })
        for format in mp.get_opt("formats"):gmatch("[^+]+") do
            mp.set_property("fbo-format", format)
            mp.commandv("screenshot-to-file", style .. "-" .. format .. ".png", "window")
        end
    end
    mp.command("quit")
end
mp.register_event("playback-restart", shoot_all)
"#;

#[test]
fn mpv_gives_the_look_in_float_and_in_unsigned_framebuffers() {
    let (folder, _) = cases(false);
    let styles = ["ink", "paint", "every", "levels"];
    let formats = ["rgba16f", "rgba16"];
    for style in styles {
        folder.run(&format!("bake {style} --to mpv --out {style}.glsl"));
    }
    folder.write("shoot.lua", SCREENSHOTS);
    let window = "--no-config --vo=gpu --gpu-context=x11egl --gpu-sw=yes --ao=null --pause --osc=no --osd-level=0";
    let exact = "--no-border --dither-depth=no --screenshot-high-bit-depth=no";
    let script = format!("--script=shoot.lua --script-opts=styles={},formats={}", styles.join("+"), formats.join("+"));
    tool(&folder, &format!("xvfb-run -a mpv {window} {exact} {script} in.png"));

    for style in styles {
        folder.run(&format!("apply {style} in.png --path cpu --out expected.png"));
        let expected = map(&folder.picture("expected.png"), |[r, g, b, _]| [r, g, b, 255]);
        for format in formats {
            let name = format!("{style}-{format}.png");
            assert_close(&name, &folder.picture(&name), &expected);
        }
    }
}

#[test]
fn a_look_with_no_texture_to_spare_says_that_it_needs_floats() {
    let folder = Folder::new();
    for (width, needs_floats) in [(56, false), (60, true)] {
        folder.style("look", format!("{width},4:3x3").parse().unwrap());
        let stderr = folder.run("bake look --to mpv --out look.glsl").stderr;
        let shader = folder.text("look.glsl");
        assert_eq!([&stderr, &shader].map(|text| text.contains("a float --fbo-format")), [needs_floats; 2]);
        assert_eq!(shader.split("//!DESC").map(|pass| pass.matches("//!BIND").count()).max(), Some(16));
    }
    folder.style("look", "64,4:3x3".parse().unwrap());
    folder.fails("bake look --to mpv --out look.glsl", &["17 textures"]);
}

#[test]
fn a_style_that_needs_depth_is_refused_and_check_follows_every_target() {
    let folder = Folder::new();
    folder.fails("bake depth --to mpv --out look.glsl", &["learned from depth", "--no-depth"]);
    for target in ["mpv", "html", "glsl", "hlsl"] {
        let bake = |style| format!("bake {style} --to {target} --out {target}");
        folder.fails(&(bake("ink") + " --check"), &["stale or missing"]);
        folder.run(&bake("ink"));
        folder.run(&(bake("ink") + " --check"));
        folder.fails(&(bake("identity") + " --check"), &["stale or missing"]);
        folder.run(&bake("identity"));
        folder.run(&(bake("identity") + " --check"));
    }
    assert!(folder.path("glsl/pass_0.es.frag").exists() && !folder.path("glsl/pass_1.es.frag").exists());
    folder.style("look", scumble_model::Network::classic());
    folder.fails("bake look --to mpv --out look/style.json", &["is an input"]);
}
