//! Ctrl-C. It ends the program and leaves no temporary file, unless the work at hand has asked for time to stop.

use std::{
    process,
    sync::{
        OnceLock,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use anyhow::Result;
use scumble_pictures::files;

/// `timeout` and some terminals send one signal twice, so a second that comes this soon is taken for the first.
const REPEAT: Duration = Duration::from_millis(300);

/// What a shell reports for a program that Ctrl-C has ended.
const INTERRUPTED: i32 = 130;

/// Set by the first Ctrl-C, once [`catch`] has been called.
pub static STOP: AtomicBool = AtomicBool::new(false);

/// What the work at hand does once it is told to stop.
static STOPPING: OnceLock<&'static str> = OnceLock::new();

/// Handles Ctrl-C, and requests to end, for the whole program.
pub fn install() -> Result<()> {
    let mut first_signal: Option<Instant> = None;
    let handler = move || match (STOPPING.get(), first_signal) {
        (None, _) => {
            files::abandon();
            signals::end_by_interrupt();
            process::exit(INTERRUPTED);
        }
        (Some(doing), None) => {
            first_signal = Some(Instant::now());
            STOP.store(true, Ordering::Relaxed);
            note!("\n{doing}; press Ctrl-C again to quit at once");
        }
        (Some(_), Some(time)) if time.elapsed() < REPEAT => {}
        (Some(_), Some(_)) => {
            files::abandon();
            process::exit(1);
        }
    };
    Ok(signals::respecting_nohup(|| ctrlc::set_handler(handler))?)
}

/// From now on the first Ctrl-C sets [`STOP`] and says `doing`, and a second ends the program.
pub fn catch(doing: &'static str) {
    STOPPING.get_or_init(|| doing);
}

pub fn is_caught() -> bool {
    STOP.load(Ordering::Relaxed)
}

#[cfg(unix)]
#[allow(unsafe_code)]
mod signals {
    /// `ctrlc` takes over the hang-up signal even where `nohup` has said to ignore it.
    pub fn respecting_nohup<T>(set_handler: impl FnOnce() -> T) -> T {
        // SAFETY: ignoring a signal runs no code.
        let ignore_hang_up = || unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) };
        let was_ignored = ignore_hang_up() == libc::SIG_IGN;
        let outcome = set_handler();
        if was_ignored {
            ignore_hang_up();
        }
        outcome
    }

    /// A shell goes on with its script after a program that exits, and stops after one that the signal has ended.
    pub fn end_by_interrupt() {
        // SAFETY: the default action runs no code of ours.
        unsafe {
            libc::signal(libc::SIGINT, libc::SIG_DFL);
            libc::raise(libc::SIGINT);
        }
    }
}

#[cfg(not(unix))]
mod signals {
    pub fn respecting_nohup<T>(set_handler: impl FnOnce() -> T) -> T {
        set_handler()
    }

    pub fn end_by_interrupt() {}
}
