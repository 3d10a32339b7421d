//! Baked looks in their real hosts, and video through ffmpeg. `scripts/test` installs Chromium, ffmpeg and glslang.

mod browser;
mod hlsl;
mod mpv;
#[path = "../support.rs"]
mod support;
mod video;

use std::process::Command;

use scumble_model::{DepthCurve, Frame, Network, Style, testing};
use support::{Folder, assert_within};

/// A folder with `in.png`, its depth, and styles. Gives the styles' names.
///
/// They are `classic` as trained and with random weights, networks with every feature, and the built-in looks, which
/// are of the default budget.
fn cases(with_depth: bool) -> (Folder, Vec<String>) {
    let folder = Folder::new();
    // A real frame on the left, and noise on the right.
    let (drawn, noisy) = (
        scumble_model::pictures::read(format!("{}/data/pairs/before/val/000.png", support::ROOT).as_ref()).unwrap(),
        testing::frame(151, 67, 3),
    );
    let frame = Frame::from_fn(151, 67, |x, y| {
        let [r, g, b, _] =
            if x < 110 { drawn.pixels.eight((y + 70) * drawn.width + x + 90) } else { noisy.pixels.eight(y * 151 + x) };
        [r, g, b, 255]
    });
    folder.save("in.png", &Frame { depth: noisy.depth, ..frame });
    folder.link("trained", "examples/baked/look");
    let depth = with_depth.then_some(DepthCurve::Log);
    folder.style("classic", Network::classic().with_depth(depth));
    folder.style(
        "every",
        "8:position:leaky,12:3x3:d3:gate,8:3x3:input:silu,4:position".parse::<Network>().unwrap().with_depth(depth),
    );
    let builtin = Style::builtin_names().filter(|&name| with_depth || !Style::builtin(name).unwrap().uses_depth());
    (folder, ["trained", "classic", "every"].into_iter().chain(builtin).map(String::from).collect())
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

/// The colour and depth of `in.png`.
fn input(folder: &Folder) -> (Vec<[u8; 4]>, Vec<f32>) {
    let [colour, depth] = ["in.png", "in.depth.png"].map(|name| folder.picture(name));
    (0..colour.area()).map(|index| (colour.pixels.eight(index), depth.pixels.unit(index)[0])).unzip()
}
