//! Ctrl-C, for work that has something to save or to clear away.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    time::{Duration, Instant},
};

use anyhow::Result;

/// `timeout` and some terminals send one signal twice, so a second that comes this soon is taken for the first.
const REPEAT: Duration = Duration::from_millis(300);

/// Set by the first Ctrl-C, once [`catch`] has been called.
pub static STOP: AtomicBool = AtomicBool::new(false);

/// From now on the first Ctrl-C sets [`STOP`] and says `doing`, and a second ends the program.
pub fn catch(doing: &'static str) -> Result<()> {
    let mut first_signal: Option<Instant> = None;
    ctrlc::set_handler(move || match first_signal {
        None => {
            first_signal = Some(Instant::now());
            STOP.store(true, Ordering::Relaxed);
            note!("\n{doing}; press Ctrl-C again to quit at once");
        }
        Some(time) if time.elapsed() < REPEAT => {}
        Some(_) => std::process::exit(1),
    })?;
    Ok(())
}

pub fn is_caught() -> bool {
    STOP.load(Ordering::Relaxed)
}
