//! Reading, working and writing at the same time.

use std::{ops::ControlFlow, panic, sync::mpsc, thread};

/// Takes `items` on one thread, changes each on this one, and hands them to `write` on a third, in order. At most three
/// are held at once. All stops at the first error of `work`, or when `write` breaks, which the result tells.
pub fn overlap<A: Send, B: Send, E>(
    items: impl Iterator<Item = A> + Send,
    mut work: impl FnMut(A) -> Result<B, E>,
    mut write: impl FnMut(B) -> ControlFlow<()> + Send,
) -> Result<ControlFlow<()>, E> {
    thread::scope(|scope| {
        // A stage that stops drops its ends of the channels, which stops the stages beside it.
        let (to_worker, from_reader) = mpsc::sync_channel(0);
        let (to_writer, from_worker) = mpsc::sync_channel(0);
        scope.spawn(move || {
            for item in items {
                if to_worker.send(item).is_err() {
                    break;
                }
            }
        });
        let writer = scope.spawn(move || {
            for item in from_worker {
                write(item)?;
            }
            ControlFlow::Continue(())
        });
        for item in from_reader {
            if to_writer.send(work(item)?).is_err() {
                break;
            }
        }
        drop(to_writer);
        Ok(writer.join().unwrap_or_else(|payload| panic::resume_unwind(payload)))
    })
}
