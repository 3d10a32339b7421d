//! What training makes of transparency.

use scumble_model::{Frame, Style};

use crate::support::{Folder, assert_says, map, opaque, tint};

const TRAIN: &str = "train --input a.png --target b.png --preset classic --batch 4 --patch 24 --out look";
const PAINTED: &str = "painted only in part";
const LEARNED: &str = "alpha is learned";

/// A frame with the alpha that a function of column and row gives it.
fn with_alpha(frame: &Frame, alpha: impl Fn(usize, usize) -> u8) -> Frame {
    Frame::from_fn(frame.width, frame.height, |x, y| {
        let [r, g, b, _] = frame.pixels.eight(y * frame.width + x);
        [r, g, b, alpha(x, y)]
    })
}

/// The alpha of a round dab, which fades out over the `soft` pixels around its `radius`.
fn dab(centre: [f32; 2], radius: f32, soft: f32) -> impl Fn(usize, usize) -> u8 {
    move |x, y| {
        let distance = (x as f32 - centre[0]).hypot(y as f32 - centre[1]);
        (255.0 * (1.0 - (distance - radius) / soft)) as u8
    }
}

/// As if it were painted on a layer of clear black.
fn premultiplied(frame: &Frame) -> Frame {
    map(frame, |[r, g, b, a]| {
        let [r, g, b] = [r, g, b].map(|value| (u16::from(value) * u16::from(a) / 255) as u8);
        [r, g, b, a]
    })
}

/// The PSNR of a style against `tint` on a whole opaque picture.
fn tint_psnr(folder: &Folder, picture: &Frame) -> f64 {
    folder.save("whole.png", picture);
    folder.save("tinted.png", &tint(picture));
    folder.json("eval look --input whole.png --target tinted.png")["psnr"].as_f64().unwrap()
}

fn style(folder: &Folder) -> Style {
    Style::load(folder.path("look")).unwrap()
}

#[test]
fn a_keyframe_painted_on_a_twentieth_teaches_its_look_and_no_holes() {
    let folder = Folder::new();
    let before = opaque([400, 300], 0);
    folder.save("a.png", &before);
    folder.save("b.png", &premultiplied(&with_alpha(&tint(&before), dab([90.0, 200.0], 40.0, 8.0))));
    for flags in ["--loss pixel", "--loss texture"] {
        let output = folder.run(&format!("{TRAIN} --steps 400 --device cpu {flags}"));
        assert_says(&output.stderr, &[PAINTED, "--alpha learn"]);
        assert_says(&output.stdout, &["held-back region"]);
        assert!(!style(&folder).changes_alpha());
        let reported = style(&folder).notes.scores.unwrap().psnr;
        let measured = tint_psnr(&folder, &before);
        assert!(reported > 33.0 && measured > 33.0, "{flags}: {reported} dB held back, and {measured} dB in all");
    }
}

#[test]
fn a_targets_colour_where_either_picture_is_hidden_changes_nothing() {
    let folder = Folder::new();
    let before = opaque([96, 64], 0);
    let cut_out = |first: usize| move |x: usize, _| if (first..first + 50).contains(&x) { 255 } else { 0 };
    folder.save("a.png", &with_alpha(&before, cut_out(20)));
    let after = tint(&before);
    for flags in ["--alpha keep", "--alpha learn", "--alpha keep --loss texture"] {
        let [on_black, on_white] = [0, 255].map(|hidden| {
            let is_shown = |x: usize| (30..70).contains(&x);
            let colour = |x, y| if is_shown(x) { after.pixels.eight(y * 96 + x) } else { [hidden; 4] };
            folder.save("b.png", &with_alpha(&Frame::from_fn(96, 64, colour), cut_out(30)));
            folder.run(&format!("{TRAIN} --steps 60 --device cpu {flags}"));
            (folder.text("look/effect.wgsl"), style(&folder).notes.scores.unwrap().psnr)
        });
        assert!(on_black == on_white, "{flags}");
    }
}

#[test]
fn a_cut_out_teaches_its_grade() {
    let folder = Folder::new();
    let before = opaque([96, 64], 0);
    let shape = dab([40.0, 32.0], 28.0, 1.0);
    folder.save("a.png", &with_alpha(&before, &shape));
    let whitened =
        map(&with_alpha(&tint(&before), &shape), |pixel| if pixel[3] == 0 { [255, 255, 255, 0] } else { pixel });
    folder.save("b.png", &whitened);
    let stderr = folder.run(&format!("{TRAIN} --steps 400 --device cpu")).stderr;
    assert!(!stderr.contains("alpha") && !stderr.contains("warning"), "{stderr}");
    let psnr = tint_psnr(&folder, &before);
    assert!(psnr > 33.0, "{psnr} dB");
}

#[test]
fn the_pictures_decide_whether_holes_belong_to_the_look() {
    let folder = Folder::new();
    folder.link("scene", "data/pairs/before-with-depth/val");
    let scene = folder.picture("scene/000.png");
    let depth = folder.picture("scene/000.depth.png");
    let pixel = |x: usize, y: usize| scene.pixels.eight(y * scene.width + x);
    let solid = |is_solid: bool| if is_solid { 255 } else { 0 };
    let disc = dab([100.0, 70.0], 40.0, 2.0);

    let green_screen = Frame::from_fn(scene.width, scene.height, |x, y| {
        if disc(x, y) > 127 { pixel(x, y) } else { [20 + (x % 9) as u8, 200 + (y % 17) as u8, 40, 255] }
    });
    let sky = with_alpha(&scene, |x, y| solid(depth.pixels.unit(y * scene.width + x)[0] > 0.0));
    let brightness = with_alpha(&scene, |x, y| pixel(x, y)[1].saturating_sub(110).saturating_mul(4));
    let edges = with_alpha(&scene, |x, y| solid(pixel(x, y)[1].abs_diff(pixel(x.saturating_sub(1), y)[1]) > 20));
    let brushed_ink = with_alpha(&map(&scene, |_| [10, 10, 30, 255]), |x, y| solid((x + y) % 50 < 20));
    let ghost = with_alpha(&scene, |_, _| 128);
    let sky_painted = with_alpha(&tint(&scene), |_, y| solid(y < scene.height / 3));
    let strokes = with_alpha(&tint(&scene), |x, y| solid((x + y) % 50 < 20));
    let airbrushed = with_alpha(&tint(&scene), dab([100.0, 70.0], 5.0, 60.0));
    let cases = [
        ("chroma key", &green_screen, with_alpha(&green_screen, &disc), LEARNED),
        ("sky by depth", &scene, sky, LEARNED),
        ("brightness", &scene, brightness, LEARNED),
        ("edges", &scene, edges, LEARNED),
        ("brushed ink", &scene, brushed_ink, LEARNED),
        ("ghost", &scene, ghost, LEARNED),
        ("sky painted", &scene, sky_painted, PAINTED),
        ("strokes", &scene, strokes, PAINTED),
        ("airbrushed", &scene, airbrushed, PAINTED),
    ];
    folder.link("a.depth.png", "data/pairs/before-with-depth/val/000.depth.png");
    for (name, input, target, words) in cases {
        folder.save("a.png", input);
        folder.save("b.png", &target);
        let stderr = folder.run(&format!("{TRAIN} --steps 5 --device cpu")).stderr;
        assert!(stderr.contains(words) && !stderr.contains("warning"), "{name}: {stderr}");
        assert_eq!(style(&folder).changes_alpha(), words == LEARNED, "{name}");
    }
}

#[test]
fn the_flag_overrides_the_pictures_and_a_resumed_run_keeps_it() {
    let folder = Folder::new();
    let before = opaque([96, 64], 0);
    folder.save("a.png", &before);
    let painted = with_alpha(&tint(&before), |x, _| if x < 50 { 255 } else { 0 });
    let keyed = map(&before, |[r, g, b, _]| [r, g, b, if g > 128 { 255 } else { 0 }]);
    for (target, flag, changes_alpha) in [(painted, "learn", true), (keyed, "keep", false)] {
        folder.save("b.png", &target);
        folder.run(&format!("{TRAIN} --steps 20 --device cpu"));
        assert_eq!(style(&folder).changes_alpha(), !changes_alpha);
        for flags in [format!("--steps 20 --alpha {flag}").as_str(), "--steps 40 --resume"] {
            folder.run(&format!("{TRAIN} --device cpu {flags}"));
            assert_eq!(style(&folder).changes_alpha(), changes_alpha, "{flag}: {flags}");
        }
    }
}

#[test]
fn a_pair_with_nothing_visible_is_left_out_or_refused() {
    let folder = Folder::new();
    folder.pairs(9, [40, 40], tint);
    // This is the pair that would have been held back.
    folder.save("before/4.png", &with_alpha(&opaque([40, 40], 4), |x, _| if x < 20 { 255 } else { 0 }));
    folder.save("after/4.png", &Frame::from_fn(40, 40, |x, _| [9_u8, 9, 9, if x < 20 { 0 } else { 255 }]));
    let train = "train --steps 5 --preset classic --device cpu";
    let output = folder.run(&format!("{train} --input before --target after"));
    assert_says(&output.stderr, &["before/4.png and in after/4.png, so they are left out", "on 7 pairs, on"]);
    assert_says(&output.stdout, &["1 picture held back"]);

    let words = ["no pixel is visible", "after/4.png"];
    folder.fails(&format!("{train} --input before/4.png --target after/4.png"), &words);
    let validation = "--val-input before/4.png --val-target after/4.png";
    folder.fails(&format!("{train} --input before/0.png --target after/0.png {validation}"), &words);
}
