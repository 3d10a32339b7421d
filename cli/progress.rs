//! A bar with an estimate on a terminal, and a few plain lines otherwise.

use std::{fmt::Display, time::Duration};

use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};

/// Without a terminal, a line is written for each of so many parts of the work.
const LINES: usize = 5;

/// Work that is over this soon gets no lines.
const QUIET: Duration = Duration::from_millis(300);

pub struct Progress {
    bar: ProgressBar,
    unit: &'static str,
    /// The part that the last line was for.
    shown: Option<usize>,
    calls: usize,
}

fn count(unit: &str, done: impl Display, total: impl Display) -> String {
    if unit == "%" { format!("{done}%") } else { format!("{unit} {done}/{total}") }
}

impl Progress {
    /// `unit` is what is counted, such as "step", or "%" for hundredths.
    pub fn new(unit: &'static str) -> Self {
        let template = format!("{{bar:30}} {}  {{msg}}{{eta}} left", count(unit, "{pos}", "{len}"));
        let style = ProgressStyle::with_template(&template).expect("the template is well formed");
        Self {
            bar: ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear),
            unit,
            shown: None,
            calls: 0,
        }
    }

    pub fn set(&mut self, done: usize, total: usize, detail: &str) {
        if total < 2 {
            return;
        }
        let detail = if detail.is_empty() { String::new() } else { format!("{detail}, ") };
        self.bar.update(|state| {
            state.set_len(total as u64);
            state.set_pos(done as u64);
        });
        // The first piece of work also waits for shaders to compile, so it says nothing about speed.
        if self.calls == 1 {
            self.bar.reset_eta();
        }
        self.calls += 1;
        let part = done * LINES / total;
        match self.shown.replace(part) {
            // Work that was done before, as on resuming, says nothing about speed.
            None => self.bar.reset_eta(),
            Some(shown) if shown < part && part < LINES && self.bar.is_hidden() && self.bar.elapsed() > QUIET => {
                note!("{}: {detail}{} left", count(self.unit, done, total), HumanDuration(self.bar.eta()));
            }
            Some(_) => {}
        }
        self.bar.set_message(detail);
    }

    /// Writes a line above the bar.
    pub fn note(&self, line: &str) {
        self.bar.suspend(|| note!("{line}"));
    }
}
