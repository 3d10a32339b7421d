//! What a scale and an offset do to a look.

use scumble_model::{Controls, Frame, Rect, Style, score, testing};

use crate::support::{Folder, assert_says, assert_within, moved, opaque, shrunk, tint};

fn styled(style: &Style, frame: &Frame, change: impl FnOnce(&mut Controls)) -> Frame {
    let mut controls = Controls::default();
    change(&mut controls);
    let mut result = frame.clone();
    scumble_cpu::apply(style, &mut result, controls);
    result
}

/// Discs on a gradient, as they would be rendered at so many times 96×64.
fn discs(times: usize) -> Frame {
    const SAMPLES: usize = 12;
    let finest = Frame::from_fn(96 * SAMPLES, 64 * SAMPLES, |x, y| {
        let [x, y] = [x, y].map(|at| at as f32 / SAMPLES as f32);
        let is_in_disc = (x % 31.0 - 15.0).hypot(y % 27.0 - 13.0) < 9.3;
        if is_in_disc { [200, 60 + x as u8, 50, 255] } else { [40 + y as u8, 120, 110 + x as u8, 255] }
    });
    shrunk(&finest, SAMPLES / times)
}

#[test]
fn outlines_glows_waves_and_marks_keep_their_size() {
    for name in ["ink", "bloom", "hatch", "starry"] {
        let style = Style::builtin(name).unwrap();
        let truth = styled(&style, &discs(1), |_| {});
        let likeness = |scale: f32, at_learned_size: bool| {
            let large = styled(&style, &discs(3), |it| (it.scale, it.at_learned_size) = (scale, at_learned_size));
            score::psnr(&shrunk(&large, 3), &truth)
        };
        let [unscaled, scaled, cheaper] = [likeness(1.0, false), likeness(3.0, false), likeness(3.0, true)];
        assert!(scaled.min(cheaper) > unscaled + 4.0, "{name} has {unscaled:.1}, {scaled:.1} and {cheaper:.1} dB");
    }
}

#[test]
fn detail_finer_than_a_learned_pixel_stays_and_a_grade_has_no_size() {
    let frame = opaque([61, 47], 1);
    let nearly_identity = testing::style("4:3x3".parse().unwrap(), 1);
    let mut weights = nearly_identity.quantised().to_vec();
    weights[0].weights.fill(0);
    let unchanging = Style::new(nearly_identity.network().clone(), weights).unwrap();
    let grade = testing::style("8,4".parse().unwrap(), 1);
    for scale in [0.5, 1.5, 4.0, 8.0] {
        assert_eq!(styled(&unchanging, &frame, |it| it.scale = scale), frame);
        assert_eq!(styled(&grade, &frame, |it| *it = moved(scale)), styled(&grade, &frame, |it| *it = moved(1.0)));
    }
}

#[test]
fn a_grey_look_gets_no_coloured_fringes() {
    let result = styled(&Style::builtin("pencil").unwrap(), &discs(4), |it| it.scale = 4.0);
    let spread = |[red, green, blue, _]: [u8; 4]| red.max(green).max(blue) - red.min(green).min(blue);
    let unscaled = styled(&Style::builtin("pencil").unwrap(), &discs(4), |_| {});
    let most = |frame: &Frame| (0..frame.area()).map(|index| spread(frame.pixels.eight(index))).max().unwrap();
    assert!(most(&result) <= most(&unscaled) + 10, "{} against {}", most(&result), most(&unscaled));
}

#[test]
fn marks_pan_with_the_picture() {
    let world = opaque([200, 150], 2);
    let view = |x, y| world.crop(Rect { x, y, width: 160, height: 120 });
    let networks = [testing::cell_network(1), "8:3x3:waves,4".parse().unwrap(), "4:3x3:noise".parse().unwrap()];
    for style in networks.map(|network| testing::style(network, 1)) {
        let first = styled(&style, &view(0, 9), |_| {}).crop(Rect { x: 67, y: 40, width: 40, height: 30 });
        let part = Rect { x: 40, y: 49, width: 40, height: 30 };
        let fixed = styled(&style, &view(27, 0), |_| {}).crop(part);
        assert!(testing::largest_difference(&fixed.pixels, &first.pixels) > 10.0);
        let panned = styled(&style, &view(27, 0), |it| it.marks_offset = [-27.0, 9.0]).crop(part);
        assert_within(1.0, &panned.pixels, &first.pixels, &style.network().to_string());
    }
}

#[test]
fn auto_follows_the_height_that_training_records() {
    let folder = Folder::new();
    folder.pairs(2, [40, 24], tint);
    folder.run("train --input before --target after --layers 4:3x3 --steps 20 --device cpu --out look");
    assert_eq!(folder.json("info look")["learned_height"], 24);

    folder.save("in.png", &opaque([30, 60], 1));
    folder.run("apply look in.png --scale auto --out auto.png");
    folder.run("apply look in.png --scale 2.5 --out given.png");
    folder.run("apply look in.png --out plain.png");
    assert!(folder.picture("auto.png") == folder.picture("given.png"));
    assert!(folder.picture("auto.png") != folder.picture("plain.png"));

    folder.save("tall.png", &opaque([4, 240], 1));
    assert_says(&folder.run("apply look tall.png --scale auto --out out.png").stderr, &["10.00", "gets 8"]);
    folder.link("old", "tests/formats/v1");
    folder.fails("apply old in.png --scale auto --out out.png", &["old", "doesn't record the height"]);
    for scale in ["0.4", "8.1", "nan", "large"] {
        let refused = folder.exits(2, &mut folder.command(&format!("apply look in.png --scale {scale} --out out.png")));
        assert_says(&refused.stderr, &["from 0.5 to 8, or auto"]);
    }
}

#[test]
fn flicker_is_measured_on_frames_in_the_order_of_their_numbers() {
    let folder = Folder::new();
    let grey = |level: u8| Frame::from_fn(8, 6, |_, _| [level, level, level, 255]);
    for number in 8..12 {
        folder.save(&format!("fade/shot{number}.png"), &grey(10 * number));
        folder.save(&format!("blink/shot{number}.png"), &grey(100 + 4 * (number % 2)));
    }
    let figures = |line: &str| ["flicker", "input_flicker"].map(|key| folder.json(line)[key].as_f64().unwrap().round());
    assert_eq!(figures("eval identity --sequence fade"), [0.0, 0.0]);
    assert_eq!(figures("eval identity --sequence blink"), [8.0, 8.0]);
    let [flicker, input_flicker] = figures("eval pencil --sequence blink");
    assert!(flicker < input_flicker);

    folder.fails("eval identity --sequence fade/shot8.png", &["three frames", "has 1"]);
    folder.save("fade/shot12.png", &opaque([9, 6], 0));
    folder.fails("eval identity --sequence fade", &["shot8.png is 8x6", "shot12.png is 9x6"]);
}
