//! Ctrl-C, for work that has something to save or to clear away.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    time::{Duration, Instant},
};

use anyhow::Result;

pub static STOP: AtomicBool = AtomicBool::new(false);

/// From now on the first Ctrl-C sets [`STOP`] and says `doing`, and a second ends the program.
pub fn catch(doing: &'static str) -> Result<()> {
    let mut first = None;
    // `timeout` and some terminals send one signal twice.
    Ok(ctrlc::set_handler(move || match STOP.swap(true, Ordering::Relaxed) {
        false => {
            first = Some(Instant::now());
            note!("\n{doing}; press Ctrl-C again to quit at once");
        }
        true if first.is_some_and(|first| first.elapsed() < Duration::from_millis(300)) => {}
        true => std::process::exit(1),
    })?)
}

pub fn is_caught() -> bool {
    STOP.load(Ordering::Relaxed)
}
