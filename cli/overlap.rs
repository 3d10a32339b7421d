//! Reading, working and writing at the same time.

use std::{sync::mpsc, thread};

use anyhow::Result;

/// Takes `items` on one thread, changes each on this one, and hands them to `write` on a third. At most three are held
/// at once. The first error stops all.
pub fn overlap<A: Send, B: Send>(
    mut items: impl Iterator<Item = A> + Send,
    mut work: impl FnMut(A) -> Result<B>,
    write: impl FnMut(B) -> Result<()> + Send,
) -> Result<()> {
    thread::scope(|scope| {
        let ((read, to_work), (worked, to_write)) = (mpsc::sync_channel(0), mpsc::sync_channel(0));
        scope.spawn(move || items.try_for_each(|item| read.send(item)).is_ok());
        let writer = scope.spawn(move || to_write.into_iter().try_for_each(write));
        for item in to_work {
            if worked.send(work(item)?).is_err() {
                break;
            }
        }
        drop(worked);
        writer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
