//! Where a pair's colour counts: in the pixels that have an alpha above 0 both before and after.

use scumble_pictures::{Frame, Pixels, Rect};

/// Which pixels of a pair are visible.
pub(crate) struct Visibility {
    pixels: Vec<bool>,
    width: usize,
}

impl Visibility {
    pub fn of(input: &Frame, target: &Frame) -> Self {
        let pixels = (0..input.area()).map(|index| alpha(input, index) > 0 && alpha(target, index) > 0);
        Self { pixels: pixels.collect(), width: input.width }
    }

    /// How many of a part's pixels are visible.
    pub fn count(&self, part: Rect) -> usize {
        self.indices(part).count()
    }

    /// A piece of `part` that is at most this wide and high: its middle, unless that shows little of what is visible.
    pub fn focus(&self, part: Rect, most: [usize; 2]) -> Rect {
        let width = part.width.min(most[0]);
        let height = part.height.min(most[1]);
        let x = part.x + (part.width - width) / 2;
        let y = part.y + (part.height - height) / 2;
        let middle = Rect { x, y, width, height };

        let visible = self.count(part);
        if 4 * self.count(middle) >= visible.min(width * height) {
            return middle;
        }
        let centre = self.indices(part).nth(visible / 2).expect("something is visible");
        let x = (centre % self.width).saturating_sub(width / 2).clamp(part.x, part.x + part.width - width);
        let y = (centre / self.width).saturating_sub(height / 2).clamp(part.y, part.y + part.height - height);
        Rect { x, y, width, height }
    }

    /// How many pixels are visible in each column.
    pub fn by_column(&self) -> Vec<usize> {
        let mut counts = vec![0; self.width];
        for row in self.pixels.chunks(self.width) {
            for (count, &is_visible) in counts.iter_mut().zip(row) {
                *count += usize::from(is_visible);
            }
        }
        counts
    }

    fn indices(&self, part: Rect) -> impl Iterator<Item = usize> {
        part.rows(self.width).flatten().filter(|&index| self.pixels[index])
    }
}

/// A pixel's alpha, in 16 bits.
#[inline]
pub(super) fn alpha(frame: &Frame, index: usize) -> u16 {
    sixteen_bits(frame, index)[3]
}

#[inline]
pub(super) fn sixteen_bits(frame: &Frame, index: usize) -> [u16; 4] {
    match &frame.pixels {
        Pixels::Eight(pixels) => pixels[index].map(|sample| u16::from(sample) * 257),
        Pixels::Sixteen(pixels) => pixels[index],
    }
}

/// Gives a pixel an alpha of 0.
pub(super) fn hide(frame: &mut Frame, index: usize) {
    match &mut frame.pixels {
        Pixels::Eight(pixels) => pixels[index][3] = 0,
        Pixels::Sixteen(pixels) => pixels[index][3] = 0,
    }
}

/// The target to score colour against. Scores leave out what a target hides, so it also hides what the input does.
pub(crate) fn colour_target(input: &Frame, target: &Frame) -> Frame {
    let mut target = target.clone();
    for index in (0..input.area()).filter(|&index| alpha(input, index) == 0) {
        hide(&mut target, index);
    }
    target
}
