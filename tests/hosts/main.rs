//! Baked looks in their real hosts, and video through ffmpeg. `scripts/test` installs Chromium, ffmpeg and glslang.

mod browser;
mod engines;
mod hlsl;
mod mpv;
#[path = "../support.rs"]
mod support;
mod video;
#[path = "../xvfb.rs"]
mod xvfb;

use std::process::Command;

use scumble_model::{Controls, DepthCurve, Frame, Network, Style, pictures, plan::Source, reference, testing};
use scumble_shaders::{Target, bake};
use support::{Folder, assert_within};

/// A folder with `in.png`, its depth and guide, and styles. Gives the styles' names. Without depth, none reads a guide.
///
/// They are `classic` as trained and with random weights, networks with every feature, and the built-in looks, which
/// are of the default budget.
fn cases(with_depth: bool) -> (Folder, Vec<String>) {
    let folder = Folder::new();
    // A real frame on the left, and noise on the right.
    let drawn = pictures::read(format!("{}/data/pairs/before/val/000.png", support::ROOT).as_ref()).unwrap();
    let noisy = testing::frame(151, 67, 3);
    let frame = Frame::from_fn(151, 67, |x, y| {
        let [r, g, b, _] =
            if x < 110 { drawn.pixels.eight((y + 70) * drawn.width + x + 90) } else { noisy.pixels.eight(y * 151 + x) };
        [r, g, b, 255]
    });
    folder.save("in.png", &Frame { depth: noisy.depth, ..frame });
    folder.save("in.guide.png", &testing::guide(&folder.picture("in.png")));
    folder.link("trained", "examples/baked/look");
    let depth = with_depth.then_some(DepthCurve::Log);
    folder.style("classic", Network::classic().with_depth(depth));
    let sources = Source::OPTIONAL.map(Source::name).join(":");
    let every: Network = format!("8:{sources}:leaky,12:3x3:d3:gate,8:3x3:input:silu,4:{sources}").parse().unwrap();
    folder.style("every", every.with_depth(depth).with_guide(if with_depth { 4 } else { 0 }).unwrap());
    let levels: Network =
        "8,4:down:input,4:down:3x3:input,4:down,4:up:3x3,8:up,8:up:3x3,4:context:waves".parse().unwrap();
    folder.style("levels", levels.with_depth(depth));
    folder.style("cells", testing::cell_network(2));
    let builtin = Style::builtin_names().filter(|&name| with_depth || !Style::builtin(name).unwrap().uses_depth());
    (folder, ["trained", "classic", "every", "levels", "cells"].into_iter().chain(builtin).map(String::from).collect())
}

/// What hosts are given to try every option that keeps colour encoded: `--with`, `cnn_view`, and the same for `apply`.
const STEERED_WITH: &str = "scale,marks,mask,fade";
const STEERED_VIEW: [f32; 4] = [2.5, 0.0, -21.3, 5.0];
const STEERED_FLAGS: &str = "--scale 2.5 --marks-offset -21.3,5 --mask in.mask.png --fade-from grade";
const STEERED_STYLES: [&str; 5] = ["classic", "every", "levels", "cells", "hatch"];

/// Writes `in.mask.png`, and gives that mask and the picture that the flags fade from.
fn steering_pictures(folder: &Folder) -> [Frame; 2] {
    let mask = Frame::from_fn(151, 67, |x, y| [(50 + x + y / 2) as u8; 4]);
    folder.save("in.mask.png", &support::map(&mask, |[grey, ..]| [grey, grey, grey, 255]));
    folder.run("apply grade in.png --scale 2.5 --path cpu --out under.png");
    [mask, folder.picture("under.png")]
}

/// Bakes a plan with branches and shared weights into the folder `out`, and gives what it should make of `in.png`.
fn bake_branching(folder: &Folder, target: Target, out: &str) -> Frame {
    let style = testing::style(testing::branching_network(3), 3);
    for file in bake(&style, target).unwrap() {
        folder.write(&format!("{out}/{}", file.name), file.text);
    }
    let frame = input(folder);
    frame.with_pixels(reference::apply(&style, &frame, Controls::default()))
}

/// Checks a host's picture against `scumble apply --path cpu` with these flags.
#[track_caller]
fn assert_matches(folder: &Folder, style: &str, flags: &str, result: &Frame) {
    folder.run(&format!("apply {style} in.png --path cpu --out expected.png {flags}"));
    assert_close(style, result, &folder.picture("expected.png"));
}

#[track_caller]
fn assert_close(style: &str, result: &Frame, expected: &Frame) {
    println!("{style}: {}/255", testing::largest_difference(&result.pixels, &expected.pixels));
    assert_within(2.0, &result.pixels, &expected.pixels, style);
}

/// Runs another program in the folder, and gives its stdout.
#[track_caller]
fn tool(folder: &Folder, line: &str) -> String {
    let mut words = line.split_whitespace();
    folder.exits(0, Command::new(words.next().unwrap()).args(words).current_dir(folder.path(""))).stdout
}

/// `in.png` with its depth.
fn input(folder: &Folder) -> Frame {
    let grey = folder.picture("in.depth.png");
    let depth = (0..grey.area()).map(|index| grey.pixels.unit(index)[0]).collect();
    Frame { depth: Some(depth), ..folder.picture("in.png") }
}

/// `in.guide.png`, as it is stored.
fn guide(folder: &Folder) -> Frame {
    scumble_pictures::codecs::read_guide(&folder.path("in.guide.png"), &Default::default(), &mut Vec::new()).unwrap()
}

/// A frame's colour as the bytes of an `rgba8` texture.
fn colour_bytes(frame: &Frame) -> Vec<u8> {
    (0..frame.area()).flat_map(|index| frame.pixels.eight(index)).collect()
}

/// A frame's depth as the bytes of an `r32f` texture.
fn depth_bytes(frame: &Frame) -> Vec<u8> {
    bytemuck::cast_slice(frame.depth.as_deref().unwrap()).to_vec()
}
