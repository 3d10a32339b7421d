//! What becomes of the frame's detail that is finer than a learned pixel.
//!
//! Left as it is, it would put coloured fringes on a grey look, and have the wrong sign in an inverting one. So the
//! linear part of a look's change to colour is applied to the frame's own pixels, and only the rest is spread from the grid.

use scumble_pictures::Sample;

use crate::{Controls, Frame, Guided, Style, reference};

/// The side of the flat pictures on which the linear part is measured, and the levels that each channel takes in them.
const SIDE: usize = 8;
const LEVELS: [f32; 2] = [0.2, 0.8];

/// Its numbers are multiples of one over this, so that they are the same on any machine.
const STEPS: f32 = 32.0;

/// For a look that reads depth, but doesn't record what it learned from.
const USUAL_DEPTH: f32 = 0.3;

/// For the change to red, to green and to blue, its slope along each of the three.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Detail(pub [[f32; 3]; 3]);

impl Detail {
    /// Measures it on the corners of a cube of colours.
    pub fn of(style: &Style) -> Self {
        let weights = style.weights();
        let depth = style.notes.depth_range.map_or(USUAL_DEPTH, |[far, near]| (far * near).sqrt());
        let mut slopes = [[0.0; 3]; 3];
        for corner in 0..8 {
            let is_high = [0, 1, 2].map(|channel| corner >> channel & 1);
            let colour = is_high.map(|is_high| LEVELS[is_high]);
            let change = mean_change(style, &weights, colour, depth);
            for (row, change) in slopes.iter_mut().zip(change) {
                for (slope, is_high) in row.iter_mut().zip(is_high) {
                    // Each is the mean over four edges of the cube.
                    *slope += [-change, change][is_high] / (4.0 * (LEVELS[1] - LEVELS[0]));
                }
            }
        }
        // Adding 0 makes a plain zero of a negative one.
        Self(slopes.map(|row| row.map(|slope| (slope * STEPS).round() / STEPS + 0.0)))
    }

    /// The linear part of the change to a colour.
    #[inline]
    pub(super) fn change(&self, colour: [f32; 4]) -> [f32; 4] {
        let along = |[red, green, blue]: [f32; 3]| {
            red * (colour[0] - 0.5) + green * (colour[1] - 0.5) + blue * (colour[2] - 0.5)
        };
        [along(self.0[0]), along(self.0[1]), along(self.0[2]), 0.0]
    }
}

fn mean_change(style: &Style, weights: &[f32], [red, green, blue]: [f32; 3], depth: f32) -> [f32; 3] {
    let flat = Frame::from_fn(SIDE, SIDE, |_, _| [red, green, blue, 1.0].map(u8::from_unit));
    let flat = Frame { depth: Some(vec![depth; flat.area()]), ..flat };
    let guided = Guided { frame: &flat, guide: Some(&Frame::from_fn(SIDE, SIDE, |_, _| [128; 4])) };
    let changes = reference::changes(style.network().plan(), weights, guided, flat.whole(), Controls::default());
    let mean = |channel: usize| {
        let before = [red, green, blue][channel];
        changes.iter().map(|change| change[channel].clamp(-before, 1.0 - before)).sum::<f32>() / flat.area() as f32
    };
    [0, 1, 2].map(mean)
}
