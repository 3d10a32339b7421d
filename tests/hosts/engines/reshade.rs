//! The effect in vkBasalt, which holds ReShade's compiler, on the cube that vkcube draws.
//!
//! vkBasalt's own depth is unreliable, so a picture stands in for it, with 24 bits in its three channels.

use std::{process::Command, thread, time::Duration};

use scumble_model::{Frame, Rect};

use super::{Gaps, KINDS, MASK_SIZE, Shot, mask, style, workplace};
use crate::{support::Folder, xvfb::Window};

/// near/z of a wall that faces the camera, over a floor. The camera sees 60° from top to bottom.
fn depth_and_normals([width, height]: [usize; 2]) -> (Vec<f32>, Frame) {
    let is_wall = |x: usize, y: usize| (40..90).contains(&x) && (20..70).contains(&y);
    let floor = |y: usize| (0.2 * (y as f32 + 0.5 - height as f32 / 2.0) / height as f32).max(0.0);
    let depth = (0..width * height).map(|at| if is_wall(at % width, at / width) { 0.08 } else { floor(at / width) });
    let normal = |x, y| match (is_wall(x, y), floor(y) > 0.0) {
        (true, _) => [128, 128, 255, 255],
        (false, true) => [128, 255, 128, 255],
        (false, false) => [0, 0, 0, 255],
    };
    (depth.collect(), Frame::from_fn(width, height, normal))
}

/// Bakes a shot's look, and sets it up as a user would, but for its depth.
fn install(folder: &Folder, shot: &Shot, depth: &[f32]) {
    let [width, height] = shot.size;
    let is_standard = shot.setting.contains("standard");
    let packed = Frame::from_fn(width, height, |x, y| {
        let near_over_z = f64::from(depth[if is_standard { height - 1 - y } else { y } * width + x]);
        let stored = if is_standard { 1.0 - near_over_z } else { near_over_z };
        let [_, high, middle, low] = ((stored * 16_777_215.0).round() as u32).to_be_bytes();
        [high, middle, low, 255]
    });
    folder.save("z.png", &packed);
    let mask = mask();
    let stretched = |at: usize, axis: usize| (2 * at + 1) * MASK_SIZE[axis] / (2 * shot.size[axis]);
    folder.save(
        "grey.png",
        &Frame::from_fn(width, height, |x, y| mask.pixels.eight(stretched(y, 1) * MASK_SIZE[0] + stretched(x, 0))),
    );

    let mut definitions = String::new();
    if shot.has_mask {
        definitions += "#define SCUMBLE_MASK \"grey.png\"\n";
    }
    if is_standard {
        definitions += "#define RESHADE_DEPTH_INPUT_IS_REVERSED 0\n#define RESHADE_DEPTH_INPUT_IS_UPSIDE_DOWN 1\n";
    }
    folder.run(&format!("bake {} --to reshade --out .", shot.look));
    let effect = folder
        .text("Scumble.fx")
        .replace(": DEPTH;", "< source = \"z.png\"; > { Width = BUFFER_WIDTH; Height = BUFFER_HEIGHT; };")
        .replace("texel.x *", "dot(floor(255.0 * texel.xyz + 0.5), float3(65536.0, 256.0, 1.0)) / 16777215.0 *");
    folder.write("Scumble.fx", definitions + &effect);
    let it = shot.controls;
    let sliders = format!(
        "ScumbleStrength = {}\nScumbleScale = {}\nScumbleDepthScale = {}\nScumbleMarksSeed = {}\n",
        it.strength, it.scale, it.depth_scale, it.marks_seed
    );
    let setup = "effects = scumble\nscumble = Scumble.fx\nreshadeIncludePath = .\nreshadeTexturePath = .\n";
    folder.write("vkBasalt.conf", format!("{setup}enableOnLaunch = False\n{sliders}"));
}

/// The cube, held still, without the effect and with it. On a busy machine about one cube in a hundred does not stop.
fn shoot(folder: &Folder, size: [usize; 2]) -> [Frame; 2] {
    (0..4).find_map(|_| shoot_if_still(folder, size)).expect("the cube never stops")
}

fn shoot_if_still(folder: &Folder, [width, height]: [usize; 2]) -> Option<[Frame; 2]> {
    let mut command = Command::new("vkcube");
    command.args(["--width", &width.to_string(), "--height", &height.to_string()]).current_dir(folder.path(""));
    command.env("ENABLE_VKBASALT", "1").env("VKBASALT_CONFIG_FILE", "vkBasalt.conf").env("VKBASALT_LOG_LEVEL", "warn");
    let window = Window::of(folder, command, "^$");
    let shown = || window.screen().crop(Rect { x: 0, y: 0, width, height });
    // While paused, it draws a frame for each key that is let go.
    let next_frame = || {
        window.xdotool("key a");
        thread::sleep(Duration::from_millis(800));
        shown()
    };
    let blank = Frame::from_fn(width, height, |_, _| [0, 0, 0, 255]);
    window.wait("it draws", |_| shown() != blank);
    // Each press slows the cube by a twentieth. The effect is off until then, or a slow frame could pass for a still cube.
    window.xdotool("key --repeat 20 Left");
    // Rounding leaves a millionth of a degree a frame, which over thousands of frames can move a texel. Space pauses.
    window.xdotool("key space");
    let before = next_frame();
    if next_frame() != before {
        return None;
    }
    // Home switches the effect.
    window.xdotool("keydown Home");
    let mut after = next_frame();
    window.wait("the picture settles", |_| std::mem::replace(&mut after, next_frame()) == after && after != before);
    assert!(!window.log().contains("err"), "{}", window.log());
    Some([before, after])
}

#[test]
fn vkbasalt_runs_every_kind_of_look() {
    let folder = workplace();
    let mut shots = Vec::from(KINDS.map(|look| Shot::of(look, "reversed")));
    shots.extend(["depth", "starry"].map(|look| Shot::steered(look, "standard, upside down")));
    let mut gaps = Gaps::default();
    for mut shot in shots {
        shot.controls.marks_offset = [0.0; 2];
        let (depth, normals) = depth_and_normals(shot.size);
        install(&folder, &shot, &depth);
        let [before, after] = shoot(&folder, shot.size);
        gaps.note_look(
            &style(&folder, shot.look),
            &shot,
            &Frame { depth: Some(depth), ..before },
            Some(&normals),
            &after,
        );
    }
    gaps.assert_none();
}
