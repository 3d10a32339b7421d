//! Room for a driver to compile a user's shader.

use std::{panic, thread};

/// lavapipe recurses along each chain of values that depend on each other, at up to 200 bytes a link. This holds a
/// chain of a million, and is only address space until it is used.
const STACK_BYTES: usize = 256 << 20;

/// Runs `compile` on a thread with a large stack, and waits for it. wgpu's error scopes belong to a thread, so they go
/// inside.
pub(crate) fn on_large_stack<T: Send>(compile: impl Fn() -> T + Sync) -> T {
    thread::scope(|scope| match thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, &compile) {
        Ok(thread) => thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload)),
        // A limit on memory must not stop the many shaders that need no such stack.
        Err(_) => compile(),
    })
}
