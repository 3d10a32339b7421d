//! How much a sequence of pictures flickers.

use crate::Frame;

/// The RMS, in 255ths, of the second difference of brightness from frame to frame. What changes steadily adds nothing.
#[derive(Clone, Debug, Default)]
pub struct Flicker {
    /// The brightness of the frame before the last, and of the last.
    earlier: [Vec<f32>; 2],
    sum_of_squares: f64,
    count: usize,
}

impl Flicker {
    /// Takes the next frame, which has the size of the others.
    pub fn add(&mut self, frame: &Frame) {
        let brightness = Vec::from_iter((0..frame.area()).map(|index| {
            let [red, green, blue, _] = frame.pixels.eight(index).map(f32::from);
            0.299 * red + 0.587 * green + 0.114 * blue
        }));
        let [first, second] = std::mem::take(&mut self.earlier);
        for ((first, second), third) in first.iter().zip(&second).zip(&brightness) {
            self.sum_of_squares += f64::from(first - 2.0 * second + third).powi(2);
        }
        self.count += first.len();
        self.earlier = [second, brightness];
    }

    /// `None` before the third frame.
    pub fn value(&self) -> Option<f64> {
        (self.count > 0).then(|| (self.sum_of_squares / self.count as f64).sqrt())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn flicker(greys: &[u8]) -> Option<f64> {
        let mut flicker = Flicker::default();
        for &grey in greys {
            flicker.add(&Frame::from_fn(3, 2, |_, _| [grey, grey, grey, 255]));
        }
        flicker.value().map(|value| (1000.0 * value).round() / 1000.0)
    }

    #[test]
    fn a_fade_does_not_flicker_and_a_blink_does() {
        assert_eq!(flicker(&[10, 20]), None);
        assert_eq!(flicker(&[10, 20, 30, 40]), Some(0.0));
        assert_eq!(flicker(&[10, 15, 10, 15]), Some(10.0));
    }
}
