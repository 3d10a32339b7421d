//! A first picture from the CPU's interpreter, to show for the tenth of a second that a driver takes to compile.

use std::{
    thread,
    time::{Duration, Instant},
};

use scumble_graph::Interpreter;
use scumble_model::Frame;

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
    interpreter.draw_in_bands(size, time, textures, threads)
}

fn area([width, height]: [usize; 2]) -> usize {
    width * height
}
