//! The rule for alpha: a pixel whose alpha is 0 has no colour of its own.
//!
//! Editors leave anything there: black, white, or what was erased. A look reads each pixel's neighbours, so that would
//! show at the edge of what is visible.

use std::collections::VecDeque;

use crate::{Frame, Pixels, Sample};

impl Pixels {
    /// Whether a pixel's alpha is exactly 0.
    #[inline]
    pub fn is_hidden(&self, index: usize) -> bool {
        match self {
            Self::Eight(pixels) => pixels[index][3] == 0,
            Self::Sixteen(pixels) => pixels[index][3] == 0,
        }
    }
}

impl Frame {
    /// Gives each pixel whose alpha is 0 the colour of the nearest one that is visible, or black if none is. Reading a
    /// picture or a video does this.
    pub fn replace_hidden_colour(&mut self) {
        match &mut self.pixels {
            Pixels::Eight(pixels) => spread_visible_colour(pixels, self.width),
            Pixels::Sixteen(pixels) => spread_visible_colour(pixels, self.width),
        }
    }
}

/// A breadth-first search from the edges of what is visible.
fn spread_visible_colour<T: Sample + PartialEq>(pixels: &mut [[T; 4]], width: usize) {
    let zero = T::default();
    if pixels.iter().all(|pixel| pixel[3] != zero) {
        return;
    }
    let area = pixels.len();
    let mut has_colour: Vec<bool> = pixels.iter().map(|pixel| pixel[3] != zero).collect();
    let is_at_edge = |&index: &usize| has_colour[index] && neighbours(index, width, area).any(|next| !has_colour[next]);
    let mut front: VecDeque<usize> = (0..area).filter(is_at_edge).collect();
    if front.is_empty() {
        pixels.fill([zero; 4]);
    }
    while let Some(index) = front.pop_front() {
        let [red, green, blue, _] = pixels[index];
        for next in neighbours(index, width, area) {
            if !has_colour[next] {
                has_colour[next] = true;
                pixels[next] = [red, green, blue, zero];
                front.push_back(next);
            }
        }
    }
}

/// The pixels to the left, to the right, above and below, as far as the picture has them.
fn neighbours(index: usize, width: usize, area: usize) -> impl Iterator<Item = usize> {
    let column = index % width;
    let left = (column > 0).then(|| index - 1);
    let right = (column + 1 < width).then_some(index + 1);
    let above = index.checked_sub(width);
    let below = (index + width < area).then_some(index + width);
    [left, right, above, below].into_iter().flatten()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hidden_pixels_take_the_nearest_visible_colour() {
        let mut frame = Frame::from_fn(6, 2, |x, y| match (x, y) {
            (0, 0) => [10, 20, 30, 255],
            (5, 0) => [200, 0, 0, 1],
            _ => [x as u8, y as u8, 99, 0],
        });
        frame.replace_hidden_colour();
        let expected = Frame::from_fn(6, 2, |x, y| match (x, y) {
            (0, 0) => [10, 20, 30, 255],
            (5, 0) => [200, 0, 0, 1],
            (..3, _) => [10, 20, 30, 0],
            _ => [200, 0, 0, 0],
        });
        assert_eq!(frame, expected);
    }

    #[test]
    fn with_nothing_visible_all_is_black() {
        let mut frame = Frame::from_fn(3, 2, |_, _| [255, 255, 255, 0]);
        frame.replace_hidden_colour();
        assert_eq!(frame, Frame::from_fn(3, 2, |_, _| [0; 4]));
    }
}
