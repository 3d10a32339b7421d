//! A first picture from the CPU's interpreter, to show while a driver compiles the shader, which takes a tenth of a second.

use std::{
    thread,
    time::{Duration, Instant},
};

use scumble_graph::Interpreter;
use scumble_model::{Frame, Pixels};

const ALLOWED: Duration = Duration::from_millis(30);
/// The interpreter's speed is tried on so many pixels.
const TRIAL: [usize; 2] = [32, 16];

/// As large as there is time for on all cores but the compiler's, up to `size`.
pub(super) fn sketch(interpreter: &Interpreter, size: [usize; 2], time: f32, textures: &[&Frame]) -> Frame {
    let (began, threads) =
        (Instant::now(), thread::available_parallelism().map_or(1, |cores| cores.get() - 1).clamp(1, 16));
    interpreter.draw(TRIAL, time, textures);
    let area = ALLOWED.div_duration_f32(began.elapsed()) * (threads * TRIAL[0] * TRIAL[1]) as f32;
    let scale = (area / (size[0] * size[1]) as f32).sqrt().min(1.0);
    in_bands(interpreter, size.map(|side| (side as f32 * scale).ceil() as usize), time, textures, threads)
}

fn in_bands(
    interpreter: &Interpreter,
    size @ [width, height]: [usize; 2],
    time: f32,
    textures: &[&Frame],
    threads: usize,
) -> Frame {
    let (mut pixels, rows) = (vec![[0; 4]; width * height], height.div_ceil(threads).next_multiple_of(2));
    thread::scope(|scope| {
        for (index, band) in pixels.chunks_mut(rows * width).enumerate() {
            scope.spawn(move || interpreter.draw_band(size, index * rows, time, textures, band));
        }
    });
    Frame { width, height, pixels: Pixels::Eight(pixels), depth: None }
}

#[cfg(test)]
mod tests {
    use scumble_graph::{Options, testing::random};

    use super::*;

    #[test]
    fn bands_make_the_interpreters_whole_picture() {
        for seed in 0..20 {
            let (interpreter, size) = (Interpreter::new(&random(seed), &Options::default()).unwrap(), [37, 21]);
            assert_eq!(in_bands(&interpreter, size, 1.0, &[], 1 + seed as usize), interpreter.draw(size, 1.0, &[]));
        }
    }
}
