//! Which parts of a pair are trained on, and which is scored.

use scumble_pictures::Rect;

use super::{
    Visibility,
    listing::{HELD_SHARE, Role},
};

/// The narrowest strip that is worth scoring.
const LEAST_COLUMNS: usize = 16;

#[derive(Debug, PartialEq)]
pub(super) struct Parts {
    pub trained: Vec<Rect>,
    pub scored: Option<Rect>,
}

impl Parts {
    /// `radius` is the network's near radius.
    pub fn new(whole: Rect, visibility: &Visibility, role: Role, radius: usize) -> Self {
        match role {
            Role::Train => Self { trained: vec![whole], scored: None },
            Role::Score => Self { trained: Vec::new(), scored: Some(whole) },
            Role::Split => match held_strip(whole, visibility) {
                Some(strip) if whole.width >= 4 * radius => Self::around(strip, whole),
                _ => Self { trained: vec![whole], scored: Some(whole) },
            },
        }
    }

    fn around(strip: Rect, whole: Rect) -> Self {
        let strip_end = strip.x + strip.width;
        let left = Rect { width: strip.x, ..whole };
        let right = Rect { x: strip_end, width: whole.width - strip_end, ..whole };
        Self { trained: [left, right].into_iter().filter(|part| part.width > 0).collect(), scored: Some(strip) }
    }

    /// Whether what is scored is also trained on.
    pub fn is_seen(&self) -> bool {
        self.scored.is_some_and(|scored| self.trained.contains(&scored))
    }
}

/// The columns that hold the rightmost twelfth of what is visible. `None` if even the narrowest strip would take more
/// than a quarter of it.
fn held_strip(whole: Rect, visibility: &Visibility) -> Option<Rect> {
    let columns = visibility.by_column();
    let visible: usize = columns.iter().sum();
    let end = columns.iter().rposition(|&count| count > 0)? + 1;
    let mut start = end.checked_sub(LEAST_COLUMNS)?;
    let mut held: usize = columns[start..end].iter().sum();
    while start > 0 && HELD_SHARE * (held + columns[start - 1]) <= visible {
        start -= 1;
        held += columns[start];
    }
    (4 * held <= visible).then_some(Rect { x: start, width: end - start, ..whole })
}

#[cfg(test)]
mod tests {
    use std::ops::Range;

    use scumble_pictures::Frame;

    use super::*;

    const WHOLE: Rect = Rect { x: 0, y: 0, width: 500, height: 10 };

    fn columns(range: Range<usize>) -> Rect {
        Rect { x: range.start, width: range.len(), ..WHOLE }
    }

    fn split(painted: Range<usize>) -> Parts {
        let input = Frame::from_fn(WHOLE.width, WHOLE.height, |_, _| [255; 4]);
        let target = Frame::from_fn(WHOLE.width, WHOLE.height, |x, _| [u8::from(painted.contains(&x)); 4]);
        Parts::new(WHOLE, &Visibility::of(&input, &target), Role::Split, 4)
    }

    #[test]
    fn a_twelfth_of_what_is_visible_is_held_back() {
        assert_eq!(split(0..500), Parts { trained: vec![columns(0..459)], scored: Some(columns(459..500)) });
        let around = vec![columns(0..320), columns(340..500)];
        assert_eq!(split(100..340), Parts { trained: around, scored: Some(columns(320..340)) });
        assert!(split(100..163).is_seen() && !split(100..164).is_seen());
    }
}
