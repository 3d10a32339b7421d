//! Looks in the engines, each against the reference on the frame that the engine drew.
//!
//! Each engine's program draws the same scene: a floor, a ball, and a cube whose face is 3.5 in front of a camera with its
//! near plane at 0.1. It takes shots by `shots.json`, and for shot N writes these, with rows from the top:
//!
//! | file | holds |
//! | --- | --- |
//! | `N.plain` | the frame without the look, in RGBA |
//! | `N.before` | the same with a strength of 0 |
//! | `N.after` | the same with the shot's controls |
//! | `N.depth`, `N.guide` | what the look read, in 32-bit floats and in RGBA |

mod c;
mod godot;
mod materials;
mod reshade;
mod three;

use scumble_model::{Controls, DepthCurve, Extras, Frame, Network, Style, reference, testing};
use serde_json::{Value, json};

use crate::{
    colour_bytes,
    support::{Folder, assert_says, map},
};

/// Near, with depth, wide, with waves, painted, and guided.
const KINDS: [&str; 6] = ["ink", "depth", "bloom", "hatch", "starry", "guided"];

const MASK_SIZE: [usize; 2] = [16, 8];

#[derive(Clone)]
struct Shot {
    look: &'static str,
    size: [usize; 2],
    controls: Controls,
    has_mask: bool,
    /// Words for how the engine is set up, which its program knows.
    setting: &'static str,
}

impl Shot {
    fn of(look: &'static str, setting: &'static str) -> Self {
        Self { look, size: [151, 97], controls: Controls::default(), has_mask: false, setting }
    }

    /// At a size where no pixel's centre lies on the edge of one of the mask's.
    fn masked(look: &'static str, setting: &'static str) -> Self {
        Self { size: [160, 112], has_mask: true, ..Self::of(look, setting) }
    }

    /// The same, with every control in use.
    fn steered(look: &'static str, setting: &'static str) -> Self {
        let mut controls = crate::support::moved(2.5);
        controls.depth_scale = 4.0;
        controls.marks_seed = 7;
        Self { controls, ..Self::masked(look, setting) }
    }

    fn json(&self) -> Value {
        let Controls { strength, depth_scale, marks_seed, marks_offset, scale, .. } = self.controls;
        json!({
            "look": self.look,
            "size": self.size,
            "strength": strength,
            "depthScale": depth_scale,
            "marksSeed": marks_seed,
            "marksOffset": marks_offset,
            "scale": scale,
            "hasMask": self.has_mask,
            "setting": Vec::from_iter(self.setting.split_whitespace()),
        })
    }
}

/// A folder with the style `guided`, and the mask as RGBA in `mask`.
fn workplace() -> Folder {
    let folder = Folder::new();
    let network: Network = "8:3x3:position,4:input".parse().unwrap();
    folder.style("guided", network.with_depth(Some(DepthCurve::Log)).with_guide(3).unwrap());
    folder.write("mask", colour_bytes(&mask()));
    folder
}

fn mask() -> Frame {
    Frame::from_fn(MASK_SIZE[0], MASK_SIZE[1], |x, y| {
        [0, 0, 0, 255].map(|least| least.max((100 + 5 * x + 10 * y) as u8))
    })
}

fn write_shots(folder: &Folder, shots: &[Shot]) {
    folder.write("shots.json", Value::from_iter(shots.iter().map(Shot::json)).to_string());
}

fn style(folder: &Folder, look: &str) -> Style {
    Style::builtin(look).unwrap_or_else(|| Style::load(folder.path(look)).unwrap())
}

/// Collects how far pictures are off, so that a failure shows them all.
#[derive(Default)]
struct Gaps(Vec<String>);

impl Gaps {
    fn note(&mut self, what: &str, a: &Frame, b: &Frame, bound: f32) {
        let gap = testing::largest_difference(&a.pixels, &b.pixels);
        println!("{what}: {gap}/255");
        self.0.extend((gap > bound).then(|| format!("{what} is off by {gap}/255")));
    }

    /// Notes how far a shot's result is from the reference's.
    fn note_look(&mut self, style: &Style, shot: &Shot, before: &Frame, guide: Option<&Frame>, after: &Frame) {
        let mask = mask();
        let mut extras = Extras::default();
        extras.guide = guide;
        extras.mask = shot.has_mask.then_some(&mask);
        let expected = before.with_pixels(reference::apply_with(style, before, shot.controls, extras));
        // A screen has no alpha.
        let [expected, after] = &[&expected, after].map(|frame| map(frame, |[r, g, b, _]| [r, g, b, 255]));
        assert!(testing::largest_difference(&expected.pixels, &before.pixels) > 8.0, "{} changes nothing", shot.look);
        self.note(&format!("{} at {} in '{}'", shot.look, shot.controls.scale, shot.setting), after, expected, 2.0);
    }

    #[track_caller]
    fn assert_none(self) {
        assert!(self.0.is_empty(), "{}", self.0.join("\n"));
    }
}

fn picture(bytes: &[u8], [width, height]: [usize; 2]) -> Frame {
    assert_eq!(bytes.len(), 4 * width * height);
    Frame::from_fn(width, height, |x, y| bytes.as_chunks().0[y * width + x])
}

/// Checks all that an engine's program has written.
fn check_shots(folder: &Folder, shots: &[Shot]) {
    let mut gaps = Gaps::default();
    for (index, shot) in shots.iter().enumerate() {
        let style = style(folder, shot.look);
        let bytes = |part: &str| folder.bytes(&format!("{index}.{part}"));
        let [plain, mut before, after] = ["plain", "before", "after"].map(|part| picture(&bytes(part), shot.size));
        let what = format!("{} in '{}'", shot.look, shot.setting);
        assert!(plain.pixels.eight(0) != plain.pixels.eight(plain.area() - 1), "{what} shows no scene");
        gaps.note(&format!("a strength of 0 for {what}"), &before, &plain, 1.0);

        // The pixels of the sky, the cube's face and the floor.
        let [width, height] = shot.size;
        let places = [0, height / 2 * width + width / 2, height * width - 5];
        if style.uses_depth() {
            let depth: Vec<f32> = bytemuck::pod_collect_to_vec(&bytes("depth"));
            let [sky, cube, _] = places.map(|place| depth[place]);
            assert!(sky == 0.0 && (cube * 3.5 / 0.1 - 1.0).abs() < 0.005, "{what} reads depths of {sky} and {cube}");
            before.depth = Some(depth);
        }
        let guide = style.uses_guide().then(|| picture(&bytes("guide"), shot.size));
        for (place, normal) in places.into_iter().zip([[0, 0, 0], [128, 128, 255], [128, 255, 128]]) {
            let Some(found) = guide.as_ref().map(|guide| guide.pixels.eight(place)) else { break };
            assert!(found.iter().zip(normal).all(|(a, b)| a.abs_diff(b) <= 2), "{what} reads {found:?} for {normal:?}");
        }
        gaps.note_look(&style, shot, &before, guide.as_ref(), &after);
    }
    gaps.assert_none();
}

#[test]
fn a_package_replaces_only_its_own_files_and_says_what_its_engine_lacks() {
    let folder = workplace();
    for target in ["godot", "three", "bevy", "reshade", "c"] {
        folder.write(&format!("{target}/README.md"), "# My game");
        folder.fails(&format!("bake ink --to {target} --out {target}"), &["README.md was not written by Scumble"]);
        assert_eq!(std::fs::read_dir(folder.path(target)).unwrap().count(), 1);

        let bake = |style| format!("bake {style} --to {target} --out {target}/look");
        assert_eq!(folder.run(&bake("starry")).stderr, "");
        folder.fails(&(bake("ink") + " --check"), &["stale or missing"]);
        folder.run(&bake("ink"));
        folder.run(&(bake("ink") + " --check"));
    }
    assert!(folder.path("godot/look/pass_0.gdshader").exists() && !folder.path("godot/look/pass_20.gdshader").exists());
    assert_eq!(Style::load(folder.path("bevy/look/look.scumble")).unwrap(), Style::builtin("ink").unwrap());
    assert_says(&folder.run("bake depth --to godot --out out/godot").stderr, &["only to the compositor effect"]);
    assert_says(&folder.run("bake guided --to reshade --out out/reshade").stderr, &["normals from its depth"]);
}
