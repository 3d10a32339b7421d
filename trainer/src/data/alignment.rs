//! Noticing that a target is its input moved by a few pixels.

use scumble_model::Frame;

const REACH: usize = 8;
const SIDE: usize = 176;

/// How far right and down the target's edges lie from the input's, if they clearly match better when moved.
pub(super) fn shift([input, target]: &[Frame; 2]) -> Option<[i32; 2]> {
    let size = input.size().map(|side| side.min(SIDE));
    if size.iter().any(|&side| side < 4 * REACH) {
        return None;
    }
    let [before, after] = [input, target].map(|frame| edges(frame, size));
    let likeness = |[dx, dy]: [i32; 2]| {
        let length = size[0] - 2 * REACH;
        let mut sums = [0.0_f32; 3];
        for start in (REACH..size[1] - REACH).map(|y| y * size[0] + REACH) {
            let moved = start.wrapping_add_signed(dy as isize * size[0] as isize + dx as isize);
            for (a, b) in before[start..][..length].iter().zip(&after[moved..]) {
                sums = [sums[0] + a * b, sums[1] + a * a, sums[2] + b * b];
            }
        }
        sums[0] / (sums[1] * sums[2]).sqrt().max(1e-9)
    };
    let offsets = || -(REACH as i32)..=REACH as i32;
    let shifts = offsets().flat_map(|dy| offsets().map(move |dx| [dx, dy]));
    let (most, best) = shifts.map(|shift| (likeness(shift), shift)).max_by(|a, b| a.0.total_cmp(&b.0))?;
    // A look that draws lines beside edges is more alike to either side of them, but equally so.
    let rival = likeness([0, 0]).max(likeness(best.map(|offset| -offset)));
    (most > 0.3 && most > rival + 0.1).then_some(best)
}

/// The strength of edges in the middle of a picture, less its mean. Unlike colour, it survives most looks.
fn edges(frame: &Frame, [width, height]: [usize; 2]) -> Vec<f32> {
    let (left, top) = ((frame.width - width) / 2, (frame.height - height) / 2);
    let at = |x: usize, y: usize| frame.pixels.unit(y.min(frame.height - 1) * frame.width + x.min(frame.width - 1));
    let gap = |a: [f32; 4], b: [f32; 4]| (0..3).map(|c| (a[c] - b[c]).abs()).sum::<f32>();
    let strength = |index: usize| {
        let (x, y) = (left + index % width, top + index / width);
        (gap(at(x + 1, y), at(x.saturating_sub(1), y)) + gap(at(x, y + 1), at(x, y.saturating_sub(1)))).sqrt()
    };
    let strengths: Vec<f32> = (0..width * height).map(strength).collect();
    let mean = strengths.iter().sum::<f32>() / strengths.len() as f32;
    strengths.into_iter().map(|strength| strength - mean).collect()
}
