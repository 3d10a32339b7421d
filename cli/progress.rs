//! A bar with an estimate on a terminal, and a few plain lines otherwise.

use std::{
    fmt::Display,
    time::{Duration, Instant},
};

use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};

/// Without a terminal, a line is written for each of so many parts of the work.
const LINES: usize = 5;

/// Work that is over this soon gets no lines.
const QUIET: Duration = Duration::from_millis(300);

pub struct Progress {
    bar: ProgressBar,
    unit: &'static str,
    /// Which of the [`LINES`] parts the work was in at the last update.
    last_part: usize,
    updates: usize,
    /// When the pace began to count, and how much was done by then.
    start: (Instant, usize),
}

/// Such as `step 3/10` or `30%`.
fn count(unit: &str, done: impl Display, total: impl Display) -> String {
    if unit == "%" { format!("{done}%") } else { format!("{unit} {done}/{total}") }
}

impl Progress {
    /// `unit` is what is counted, such as "step", or "%" for hundredths.
    pub fn new(unit: &'static str) -> Self {
        let template = format!("{{bar:30}} {}  {{msg}}{{eta}} left", count(unit, "{pos}", "{len}"));
        let style = ProgressStyle::with_template(&template).expect("the template is well formed");
        let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
        Self { bar, unit, last_part: 0, updates: 0, start: (Instant::now(), 0) }
    }

    /// Shows how far the work is, with a `detail` such as its score. Work of a single piece shows nothing.
    pub fn set(&mut self, done: usize, total: usize, detail: &str) {
        if total < 2 {
            return;
        }
        self.bar.update(|state| {
            state.set_len(total as u64);
            state.set_pos(done as u64);
        });
        // The first two updates say nothing about speed: one counts work that was done before, as on resuming, and the
        // other has waited for shaders to compile.
        if self.updates < 2 {
            self.bar.reset_eta();
            self.start = (Instant::now(), done);
        }

        let detail = if detail.is_empty() { String::new() } else { format!("{detail}, ") };
        let part = done * LINES / total;
        let begins_a_part = self.updates > 0 && self.last_part < part && part < LINES;
        if begins_a_part && self.bar.is_hidden() && self.bar.elapsed() > QUIET {
            // The bar's own estimate is smoothed over many seconds, and lags far behind work that comes in bursts.
            let (began, done_by_then) = self.start;
            let left = began.elapsed().mul_f64((total - done) as f64 / done.saturating_sub(done_by_then).max(1) as f64);
            note!("{}: {detail}{} left", count(self.unit, done, total), HumanDuration(left));
        }
        self.bar.set_message(detail);
        self.last_part = part;
        self.updates += 1;
    }

    /// Writes a line above the bar.
    pub fn note(&self, line: &str) {
        self.bar.suspend(|| note!("{line}"));
    }
}
