//! A first picture from the CPU's interpreter, to show for the tenth of a second that a driver takes to compile.

use std::{
    thread,
    time::{Duration, Instant},
};

use scumble_graph::Interpreter;
use scumble_model::{Frame, Pixels};

const TIME_ALLOWED: Duration = Duration::from_millis(30);
/// The interpreter's speed is measured on a picture of this size.
const TRIAL_SIZE: [usize; 2] = [32, 16];
const MAX_THREADS: usize = 16;

/// As large as there is time for on all cores but the compiler's, up to `full_size`.
pub(super) fn sketch(interpreter: &Interpreter, full_size: [usize; 2], time: f32, textures: &[&Frame]) -> Frame {
    let began = Instant::now();
    let spare_cores = thread::available_parallelism().map_or(1, |cores| cores.get() - 1);
    let threads = spare_cores.clamp(1, MAX_THREADS);
    interpreter.draw(TRIAL_SIZE, time, textures);
    let trials_in_time = TIME_ALLOWED.div_duration_f32(began.elapsed());

    let affordable_area = trials_in_time * (threads * area(TRIAL_SIZE)) as f32;
    let scale = (affordable_area / area(full_size) as f32).sqrt().min(1.0);
    let size = full_size.map(|side| (side as f32 * scale).ceil() as usize);
    draw_in_bands(interpreter, size, time, textures, threads)
}

fn area([width, height]: [usize; 2]) -> usize {
    width * height
}

fn draw_in_bands(interpreter: &Interpreter, size: [usize; 2], time: f32, textures: &[&Frame], threads: usize) -> Frame {
    let [width, height] = size;
    // Slopes are taken across pairs of rows, which a band must not part.
    let band_height = height.div_ceil(threads).next_multiple_of(2);
    let mut pixels = vec![[0; 4]; width * height];
    thread::scope(|scope| {
        for (index, band) in pixels.chunks_mut(band_height * width).enumerate() {
            scope.spawn(move || interpreter.draw_band(size, index * band_height, time, textures, band));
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
        let size = [37, 21];
        for seed in 0..20 {
            let interpreter = Interpreter::new(&random(seed), &Options::default()).unwrap();
            let threads = 1 + seed as usize;
            assert_eq!(draw_in_bands(&interpreter, size, 1.0, &[], threads), interpreter.draw(size, 1.0, &[]));
        }
    }
}
