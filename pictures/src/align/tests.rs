//! Tests on scenes of discs and boxes, which can be drawn at any alignment without resampling.

use super::*;
use crate::{Pixels, Rect, score};

const SIZE: [usize; 2] = [160, 120];

struct Shape {
    centre: [f64; 2],
    radius: f64,
    is_round: bool,
    colour: [f64; 3],
}

/// A seeded scene, as it looks in a picture of this size that lies so.
fn scene(seed: u64, [width, height]: [usize; 2], alignment: Alignment) -> Frame {
    let mut random = fastrand::Rng::with_seed(seed);
    let shapes: Vec<Shape> = (0..90)
        .map(|_| Shape {
            centre: SIZE.map(|length| (random.f64() * 1.4 - 0.2) * length as f64),
            radius: 3.0 + 12.0 * random.f64(),
            is_round: random.bool(),
            colour: [(); 3].map(|()| 255.0 * random.f64()),
        })
        .collect();
    Frame::from_fn(width, height, |x, y| {
        let point = [alignment.to_before(0, x as f64 + 0.5), alignment.to_before(1, y as f64 + 0.5)];
        let mut colour = [128.0; 3];
        for shape in &shapes {
            let [dx, dy] = [0, 1].map(|axis| (point[axis] - shape.centre[axis]).abs());
            let distance = if shape.is_round { (dx * dx + dy * dy).sqrt() } else { dx.max(dy) };
            let cover = (0.5 + (shape.radius - distance) / 2.0).clamp(0.0, 1.0);
            colour = [0, 1, 2].map(|channel| colour[channel] + cover * (shape.colour[channel] - colour[channel]));
        }
        let [red, green, blue] = colour.map(|value| value.round() as u8);
        [red, green, blue, 255]
    })
}

fn before() -> Frame {
    scene(1, SIZE, Alignment::IDENTITY)
}

fn moved(shift: [f64; 2]) -> Alignment {
    Alignment { shift, ..Alignment::IDENTITY }
}

/// A pixel, or the nearest one inside the picture.
fn pixel(frame: &Frame, x: usize, y: usize, [dx, dy]: [isize; 2]) -> [u8; 4] {
    let x = x.saturating_add_signed(dx).min(frame.width - 1);
    let y = y.saturating_add_signed(dy).min(frame.height - 1);
    frame.pixels.eight(y * frame.width + x)
}

/// A look that inverts the tones, swaps the channels and adds grain.
fn restyled(frame: &Frame) -> Frame {
    let mut random = fastrand::Rng::with_seed(2);
    Frame::from_fn(frame.width, frame.height, |x, y| {
        let [red, green, blue, alpha] = pixel(frame, x, y, [0, 0]);
        let [red, green, blue] = [green, blue, red].map(|value| 200 - value / 2 + random.u8(..8));
        [red, green, blue, alpha]
    })
}

fn blurred(frame: &Frame) -> Frame {
    Frame::from_fn(frame.width, frame.height, |x, y| {
        let square = || (0..25).map(|index| pixel(frame, x, y, [index % 5 - 2, index / 5 - 2]));
        [0, 1, 2, 3].map(|channel| (square().map(|pixel| u32::from(pixel[channel])).sum::<u32>() / 25) as u8)
    })
}

/// A look that keeps only a line on the darker side of each edge.
fn inked(frame: &Frame) -> Frame {
    let soft = blurred(frame);
    Frame::from_fn(frame.width, frame.height, |x, y| {
        let darkness = pixel(&soft, x, y, [0, 0])[1].saturating_sub(pixel(frame, x, y, [0, 0])[1]);
        let grey = 255 - darkness.saturating_mul(12);
        [grey, grey, grey, 255]
    })
}

#[test]
fn an_aligned_pair_gives_the_identity_whatever_the_look() {
    for look in [Frame::clone, restyled, blurred, inked] {
        assert_eq!(find(&before(), &look(&before())), Ok(Alignment::IDENTITY));
    }
}

#[test]
fn shifts_crops_and_padding_by_whole_pixels_are_exact() {
    for (size, shift) in
        [(SIZE, [1.0, 0.0]), (SIZE, [-15.0, 11.0]), ([110, 95], [-38.0, -4.0]), ([200, 150], [7.0, 25.0])]
    {
        assert_eq!(find(&before(), &restyled(&scene(1, size, moved(shift)))), Ok(moved(shift)));
    }
}

#[test]
fn a_pure_resize_gives_the_exact_ratio() {
    for size in [[40, 30], [192, 128], [128, 128], [640, 480]] {
        let resize = Alignment::resize(SIZE, size);
        assert_eq!(find(&before(), &restyled(&scene(1, size, resize))), Ok(resize));
    }
}

#[test]
fn any_other_alignment_is_found_to_a_tenth_of_a_pixel() {
    for (size, truth) in [
        (SIZE, moved([3.25, -1.5])),
        (SIZE, Alignment { scale: [1.03, 1.03], shift: [-4.4, 2.3] }),
        ([256, 192], Alignment { scale: [2.1, 1.97], shift: [-61.7, -12.2] }),
        ([160, 128], Alignment { scale: [0.8, 0.83], shift: [22.6, 9.1] }),
    ] {
        let found = find(&before(), &restyled(&scene(1, size, truth))).unwrap();
        assert!(truth.distance(found, SIZE) < 0.1, "{found}, not {truth}");
    }
}

#[test]
fn hidden_pixels_do_not_count() {
    // The larger part is hidden, and holds the before where it was.
    let unmoved = before();
    let shifted = scene(1, SIZE, moved([6.0, -3.0]));
    let after = Frame::from_fn(SIZE[0], SIZE[1], |x, y| {
        let [red, green, blue, _] = pixel(&unmoved, x, y, [0, 0]);
        if x < 100 { [red, green, blue, 0] } else { pixel(&shifted, x, y, [0, 0]) }
    });
    assert_eq!(find(&unmoved, &after), Ok(moved([6.0, -3.0])));
}

#[test]
fn what_cannot_be_matched_is_an_error_unless_the_sizes_are_equal() {
    let flat = |width, height| Frame::from_fn(width, height, |_, _| [90, 120, 30, 255]);
    let unrelated = |size| scene(7, size, Alignment::IDENTITY);
    assert_eq!(find(&before(), &unrelated([150, 130])), Err(AlignError::Unrelated));
    assert_eq!(find(&flat(90, 70), &before()), Err(AlignError::FeaturelessBefore));
    assert_eq!(find(&before(), &Frame::from_fn(90, 70, |_, _| [0; 4])), Err(AlignError::FeaturelessAfter));
    assert_eq!(find(&before(), &flat(1, 1)), Err(AlignError::TooSmall { size: [1, 1] }));
    assert_eq!(find(&flat(9000, 20), &before()), Err(AlignError::TooSmall { size: [9000, 20] }));
    assert_eq!(find(&before(), &flat(16, 16)), Err(AlignError::SizesFarApart { before: SIZE, after: [16, 16] }));

    assert_eq!(find(&before(), &unrelated(SIZE)), Ok(Alignment::IDENTITY));
    assert_eq!(find(&before(), &flat(SIZE[0], SIZE[1])), Ok(Alignment::IDENTITY));
    assert_eq!(find(&flat(1, 1), &flat(1, 1)), Ok(Alignment::IDENTITY));
}

#[test]
fn undoing_whole_pixels_copies_them_and_crops_the_depth() {
    let before = Frame { depth: Some((0..SIZE[0] * SIZE[1]).map(|index| index as f32).collect()), ..before() };
    let alignment = moved([-10.0, 4.0]);
    let after = scene(1, [140, 110], alignment);
    assert_eq!(alignment.shared_part(SIZE, after.size()), Rect { x: 10, y: 0, width: 140, height: 106 });
    let [before, after] = alignment.undo(&before, &after);
    assert_eq!(before.pixels, after.pixels);
    assert_eq!(before.depth.unwrap()[140], 170.0);
}

#[test]
fn undoing_a_resize_and_a_shift_restores_the_picture() {
    let alignment = Alignment { scale: [1.7, 1.5], shift: [-20.3, 6.6] };
    let [before, after] = alignment.undo(&before(), &scene(1, [240, 180], alignment));
    assert_eq!(after.size(), [141, 116]);
    assert!(after.is_opaque());
    assert!(score::psnr(&before, &after) > 42.0);
}

#[test]
fn shrinking_averages_fine_stripes_and_keeps_sixteen_bits() {
    let stripes =
        (0..90 * 90).map(|index| if index % 2 == 0 { [1000, 1000, 1000, 65_535] } else { [3000, 3000, 3000, 65_535] });
    let after = Frame { width: 90, height: 90, pixels: Pixels::Sixteen(stripes.collect()), depth: None };
    let before = Frame::from_fn(30, 30, |_, _| [0; 4]);
    let [_, after] = Alignment::resize([30, 30], [90, 90]).undo(&before, &after);
    let Pixels::Sixteen(pixels) = after.pixels else { panic!("the bit depth changed") };
    assert!(pixels[15 * 30 + 15][0].abs_diff(2000) < 10);
}

#[test]
fn hidden_colour_does_not_bleed() {
    let frame = Frame::from_fn(20, 4, |x, _| if x < 10 { [200, 0, 0, 255] } else { [0, 255, 0, 0] });
    let [_, after] = moved([0.5, 0.0]).undo(&frame, &frame);
    let [red, green, blue, alpha] = after.pixels.eight(9);
    assert_eq!([red, green, blue], [200, 0, 0]);
    assert!((127..=128).contains(&alpha));
}

#[test]
fn a_notice_names_only_what_changed() {
    let both = Alignment { scale: [1.024, 1.0], shift: [3.25, -1.5] };
    assert_eq!(both.to_string(), "moved by (3.25, -1.50) pixels and resized by 1.024 × 1.000");
    assert_eq!(moved([2.0, 0.0]).to_string(), "moved by (2.00, 0.00) pixels");
    assert_eq!(Alignment::resize([10, 10], [20, 5]).to_string(), "resized by 2.000 × 0.500");
    assert_eq!(Alignment::IDENTITY.to_string(), "neither moved nor resized");
}
