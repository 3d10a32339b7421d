//! The user shader in ffmpeg's libplacebo filter.

use crate::{
    assert_close, cases,
    support::{Folder, map},
    tool,
};

#[test]
fn libplacebo_runs_the_user_shader() {
    let (folder, styles) = cases(false);
    for style in styles {
        folder.run(&format!("bake {style} --to mpv --out look.glsl"));
        let filter = "format=rgba,hwupload,libplacebo=custom_shader_path=look.glsl:dithering=-1,hwdownload,format=rgba";
        tool(
            &folder,
            &format!(
                "ffmpeg -y -init_hw_device vulkan=vk -filter_hw_device vk -i in.png -vf {filter} -update 1 out.png"
            ),
        );
        folder.run(&format!("apply {style} in.png --path cpu --out expected.png"));
        let expected = map(&folder.picture("expected.png"), |[r, g, b, _]| [r, g, b, 255]);
        assert_close(&style, &folder.picture("out.png"), &expected);
    }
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
