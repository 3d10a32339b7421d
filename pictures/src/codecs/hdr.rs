//! Light above 1. A frame can't hold it, so the picture is tone-mapped, and what each pixel was divided by is kept beside it.

use super::colour_space::ColourSpace;
use crate::{Frame, Pixels, Sample, colour};

/// The largest 16-bit float.
const BRIGHTEST: f32 = 65_504.0;

/// Up to here, tone mapping changes nothing. The shaders' `cnn_gain` is the twin of [`gain`].
const KNEE: f32 = 0.5;

/// Less light than this above 1 comes of rounding.
const LEAST_EXCESS: f32 = 0.01;

/// What a pixel whose brightest channel has this much light is divided by. That keeps its hue.
fn gain(peak: f32) -> f32 {
    let peak = peak.max(KNEE);
    peak * peak / (peak - KNEE * KNEE)
}

fn brightest([red, green, blue]: [f32; 3]) -> f32 {
    red.max(green).max(blue)
}

/// What a float picture has above 1, as it is read.
#[derive(Default)]
pub(super) struct Excess {
    /// If it is kept: for each pixel so far, what its light was divided by so that it is at most 1.
    divisors: Option<Vec<f32>>,
    pub is_cut_off: bool,
}

impl Excess {
    pub fn kept() -> Self {
        Self { divisors: Some(Vec::new()), is_cut_off: false }
    }

    /// Takes the next pixel, of which this share shows. Its values are encoded, unless a profile is still to be applied.
    pub fn take(&mut self, values: [f32; 3], shown: f32, stated: &ColourSpace) -> [f32; 3] {
        if !values.iter().any(|&value| value > 1.0) {
            self.divisors.iter_mut().for_each(|divisors| divisors.push(1.0));
            return values;
        }
        // Floats that come with a profile are light.
        let is_light = matches!(stated, ColourSpace::Profile(_));
        let light = values.map(|value| if is_light { value } else { colour::linear(value) });
        let light = light.map(|value| if value > 0.0 { value.min(BRIGHTEST) } else { 0.0 });
        let peak = brightest(light);
        let Some(divisors) = &mut self.divisors else {
            self.is_cut_off |= (peak - 1.0) * shown > LEAST_EXCESS;
            return values;
        };
        divisors.push(peak);
        light.map(|value| if is_light { value / peak } else { colour::encoded(value / peak) })
    }

    /// Makes a frame, which was read with this, what a look should see.
    pub fn tone_map(self, frame: &mut Frame) -> Gains {
        let mut gains = self.divisors.unwrap_or_default();
        gains.resize(frame.area(), 1.0);
        let mapped = gains.iter_mut().enumerate().map(|(index, divisor)| {
            let [red, green, blue, alpha] = frame.pixels.unit(index);
            let light = [red, green, blue].map(|value| colour::linear(value) * *divisor);
            *divisor = gain(brightest(light));
            let [red, green, blue] = light.map(|value| colour::encoded(value / *divisor));
            [red, green, blue, alpha].map(u16::from_unit)
        });
        frame.pixels = Pixels::Sixteen(mapped.collect());
        Gains(gains)
    }
}

/// For each pixel of a tone-mapped frame, what takes its light back.
#[derive(Clone, Debug, PartialEq)]
pub struct Gains(Vec<f32>);

impl Gains {
    /// A pixel's linear light, and its alpha.
    pub(super) fn light(&self, frame: &Frame, index: usize) -> [f32; 4] {
        let [red, green, blue, alpha] = frame.pixels.unit(index);
        let [red, green, blue] = [red, green, blue].map(|value| colour::linear(value) * self.0[index]);
        [red, green, blue, alpha]
    }

    /// The frame taken back for a format that ends at 1, and whether any of its light is lost by that.
    pub(super) fn cut_off(&self, frame: &Frame) -> (Frame, bool) {
        let mut is_lost = false;
        let pixels = frame.pixels.alike((0..frame.area()).map(|index| {
            let [red, green, blue, alpha] = self.light(frame, index);
            is_lost |= (brightest([red, green, blue]) - 1.0) * alpha > LEAST_EXCESS;
            [colour::encoded(red), colour::encoded(green), colour::encoded(blue), alpha]
        }));
        (frame.with_pixels(pixels), is_lost)
    }
}
