//! Text that remembers which file and line each of its lines came from.

use std::{fmt, sync::Arc};

/// A line of a file, counted from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Origin {
    pub file: Arc<str>,
    pub line: usize,
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// Lines that follow each other in their file too.
#[derive(Clone, Debug)]
struct Run {
    first: Origin,
    count: usize,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Lines {
    pub text: String,
    runs: Vec<Run>,
}

impl Lines {
    pub fn push(&mut self, line: &str, origin: Origin) {
        self.text.push_str(line);
        self.text.push('\n');
        match self.runs.last_mut() {
            Some(run) if run.first.line + run.count == origin.line && run.first.file == origin.file => run.count += 1,
            _ => self.runs.push(Run { first: origin, count: 1 }),
        }
    }

    pub fn append(&mut self, other: Self) {
        self.text.push_str(&other.text);
        self.runs.extend(other.runs);
    }

    /// That of the line with this byte. The end of the text belongs to the last line.
    pub fn origin_at(&self, offset: usize) -> Option<Origin> {
        let before = &self.text.as_bytes()[..offset.min(self.text.len().checked_sub(1)?)];
        let mut lines_before = before.iter().filter(|&&byte| byte == b'\n').count();
        for Run { first, count } in &self.runs {
            if lines_before < *count {
                return Some(Origin { file: first.file.clone(), line: first.line + lines_before });
            }
            lines_before -= count;
        }
        None
    }
}
