//! Choosing between an adapter and the interpreter, for one drawing of a graph.

use std::thread;

use scumble_graph::{Compiled, Interpreter};
use scumble_runtime::offscreen::Gpu;

/// The longest shader that is sent to an adapter unasked. Drivers take far longer than the interpreter on longer ones.
const MAX_SHADER_BYTES: usize = 64 << 10;

/// Roughly, for one operation at one pixel on one core.
const INTERPRETER_SECONDS: f64 = 1e-9;

/// The interpreter draws on them all.
pub fn cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

/// Whether the adapter would compile and draw a graph before the interpreter has drawn it.
pub fn adapter_is_quicker(
    gpu: &Gpu,
    compiled: &Compiled,
    interpreter: &Interpreter,
    [width, height]: [usize; 2],
) -> bool {
    if compiled.pixel.len() > MAX_SHADER_BYTES {
        return false;
    }
    let operations = interpreter.operations() as f64;
    let interpreting = INTERPRETER_SECONDS * operations * (width * height) as f64 / cores() as f64;
    !gpu.is_software() || software_compile_seconds(operations) < interpreting
}

/// A rough fit to lavapipe, which compiles on one core and then draws in next to no time.
fn software_compile_seconds(operations: f64) -> f64 {
    0.1 + 4e-4 * operations + 4e-8 * operations * operations
}
