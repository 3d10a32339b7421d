//! The target as batches of scattered pixels, and how far a drawing is from it.

mod drawing;
mod stars;
mod texture;
mod unscored;
mod visible;

use fastrand::Rng;
use scumble_model::Frame;

pub(crate) use self::{drawing::Drawing, unscored::Unscored, visible::is_visible};
use self::{texture::TextureLoss, visible::Visible};
use crate::{
    Loss,
    interpreter::{Block, Evaluator, LANES, Lanes},
};

/// With the pixel loss. They hold every pixel of a 128×128 picture.
const BATCHES: usize = 64;
const ALPHA: usize = 3;

/// The mean squared error that rounding to eight bits leaves.
pub(crate) const ROUNDING_ERROR: f32 = 1.0 / (12.0 * 255.0 * 255.0);

/// The weight of all batches' statistics together, against each batch's own. Together they have little noise, and alone
/// they show a graph that is unlike the target in one place and makes up for it in another.
pub(crate) const POOLED_WEIGHT: f32 = 9.0;

/// An error in decibels, up to what eight bits can tell.
pub(crate) fn decibels(error: f32) -> f32 {
    -10.0 * error.max(ROUNDING_ERROR).log10()
}

/// The least that is drawn to estimate an error.
pub(crate) struct Batch {
    /// One with the pixel loss. With the texture loss, one for each point of a star.
    pub blocks: Vec<Block>,
    /// The red, green, blue and alpha of the pixel loss's block. With the texture loss they are only example colours.
    pub wanted: [Lanes; 4],
}

/// How many batches to look at.
#[derive(Clone, Copy, Debug)]
pub(crate) enum SampleSize {
    Small,
    Medium,
    Large,
    All,
}

pub(crate) struct Target {
    /// Every run of them is a fair sample.
    pub batches: Vec<Batch>,
    /// Three, or four if alpha is matched too.
    pub channels: usize,
    /// The most cells across the picture that a noise is first tried with.
    pub finest_scale: f32,
    /// The error of its mean colour, by the pixel loss.
    pub variance: f32,
    /// Whether one number will do for a colour.
    pub is_grey: bool,
    pub unscored: Unscored,
    texture: Option<TextureLoss>,
    /// What colours' residuals are multiplied by, so that their mean square is that of the visible pixels alone.
    colour_gain: f32,
}

/// A column and a row.
type Pixel = [usize; 2];

/// The centres of some of a picture's pixels.
fn block_of(picture: &Frame, pixels: &[Pixel]) -> Block {
    Block {
        u: Lanes::from_fn(|lane| (pixels[lane][0] as f32 + 0.5) / picture.width as f32),
        v: Lanes::from_fn(|lane| (pixels[lane][1] as f32 + 0.5) / picture.height as f32),
    }
}

/// One channel of those pixels.
fn channel_of(picture: &Frame, pixels: &[Pixel], channel: usize) -> Lanes {
    Lanes::from_fn(|lane| {
        let [x, y] = pixels[lane];
        picture.pixels.unit(y * picture.width + x)[channel]
    })
}

/// One number from each of so many equal runs of `0..area`, which is every number of a small area, in a random order.
fn stratified(area: usize, count: usize, rng: &mut Rng) -> Vec<usize> {
    let mut numbers = Vec::with_capacity(count);
    for run in 0..count {
        let jitter = if area > count { rng.usize(..area) } else { 0 };
        numbers.push((run * area + jitter) / count);
    }
    rng.shuffle(&mut numbers);
    numbers
}

fn pixel_at(picture: &Frame, index: usize) -> Pixel {
    [index % picture.width, index / picture.width]
}

impl Batch {
    /// A hidden pixel wants the picture's mean colour, which draws no guess or fit towards anything.
    fn new(picture: &Frame, pixels: &[Pixel], visible: &Visible) -> Self {
        let mut wanted: [Lanes; 4] = std::array::from_fn(|channel| channel_of(picture, pixels, channel));
        for lane in 0..LANES {
            if wanted[ALPHA][lane] == 0.0 {
                for (channel, mean) in wanted.iter_mut().zip(visible.mean_colour) {
                    channel[lane] = mean;
                }
            }
        }
        Self { blocks: vec![block_of(picture, pixels)], wanted }
    }

    pub fn wanted_rgb(&self) -> &[Lanes] {
        &self.wanted[..ALPHA]
    }

    fn is_grey(&self) -> bool {
        let [red, green, blue, _] = &self.wanted;
        green.0 == red.0 && blue.0 == red.0
    }
}

impl Target {
    /// The picture has a visible pixel. Hidden ones are sampled only if alpha is matched.
    pub fn new(picture: &Frame, loss: Loss, has_alpha: bool) -> Self {
        let mut rng = Rng::with_seed(0);
        let visible = Visible::of(picture);
        let matches_alpha = has_alpha && loss == Loss::Pixel;
        let indices = if matches_alpha {
            stratified(picture.area(), BATCHES * LANES, &mut rng)
        } else {
            stratified(visible.count(), BATCHES * LANES, &mut rng).into_iter().map(|rank| visible.index(rank)).collect()
        };
        let visible_samples = indices.iter().filter(|&&index| is_visible(picture, index)).count();
        let pixels: Vec<Pixel> = indices.into_iter().map(|index| pixel_at(picture, index)).collect();
        let mut batches: Vec<_> = pixels.chunks(LANES).map(|pixels| Batch::new(picture, pixels, &visible)).collect();
        let variances = batches[0].wanted_rgb().iter().map(|channel| channel.standard_deviation().powi(2));
        let variance = variances.sum::<f32>() / 3.0;
        let is_grey = batches.iter().all(Batch::is_grey);
        let texture = match loss {
            Loss::Pixel => None,
            Loss::Texture => Some(TextureLoss::new(picture, &visible, &mut batches, &mut rng)),
        };
        Self {
            batches,
            channels: if matches_alpha { 4 } else { 3 },
            finest_scale: texture.as_ref().map_or(32.0, |texture| texture.finest_scale),
            variance,
            is_grey,
            unscored: Unscored::default(),
            texture,
            colour_gain: (pixels.len() as f32 / visible_samples.max(1) as f32).sqrt(),
        }
    }

    /// Moves every other batch to a square beside the picture's, so that a texture must go on as it is there. Otherwise
    /// a graph would pass for a mix of fine and coarse detail by being fine on one side and coarse on the other.
    pub fn spread_beyond_picture(&mut self) {
        let offsets = [[1.0, 0.0], [-1.0, 1.0], [0.0, -1.0], [1.0, 1.0], [-1.0, -1.0], [0.0, 1.0]];
        for (batch, [across, down]) in self.batches.iter_mut().skip(1).step_by(2).zip(offsets) {
            for block in &mut batch.blocks {
                block.u.add(&Lanes([across; LANES]));
                block.v.add(&Lanes([down; LANES]));
            }
        }
    }

    pub fn is_texture(&self) -> bool {
        self.texture.is_some()
    }

    /// How many of the output node's first inputs are matched: the colour, and perhaps the alpha.
    pub fn scored_inputs(&self) -> usize {
        if self.channels > ALPHA { 2 } else { 1 }
    }

    pub fn sample(&self, size: SampleSize, rng: &mut Rng) -> &[Batch] {
        // A batch of the texture loss has up to 49 times the pixels.
        let count = match (size, self.is_texture()) {
            (SampleSize::Small, false) => 2,
            (SampleSize::Medium, false) => 4,
            (SampleSize::Large, false) => 12,
            (SampleSize::Small | SampleSize::Medium, true) => 1,
            (SampleSize::Large, true) => 4,
            (SampleSize::All, _) => self.batches.len(),
        };
        let first = rng.usize(..=self.batches.len() - count);
        &self.batches[first..first + count]
    }

    /// Room for any one of the batches.
    pub fn blank_drawing(&self) -> Drawing {
        Drawing::blank(self.channels, self.batches[0].blocks.len())
    }

    /// How many blocks of residuals a batch has: one for each channel, or one of statistics.
    pub fn residual_parts(&self) -> usize {
        if self.is_texture() { 1 } else { self.channels }
    }

    /// What a drawing has too much of. Colour counts as far as the target is opaque.
    pub fn residual(&self, batch: &Batch, drawing: &Drawing, part: usize, result: &mut Lanes) {
        if let Some(texture) = &self.texture {
            texture.residual(drawing, result);
            return;
        }
        let drawn = drawing.get(part, 0);
        let wanted = &batch.wanted[part];
        if part == ALPHA {
            vectorised!(set_lanes!(result, |lane| drawn[lane] - wanted[lane]));
        } else {
            let alpha = &batch.wanted[ALPHA];
            let gain = self.colour_gain;
            vectorised!(set_lanes!(result, |lane| (drawn[lane] - wanted[lane]) * alpha[lane] * gain));
        }
    }

    /// The mean squared residual of an evaluator whose outputs are the channels.
    pub fn error(&self, evaluator: &mut Evaluator, batches: &[Batch]) -> f32 {
        let mut drawing = self.blank_drawing();
        let mut residual = Lanes::ZERO;
        let mut pooled = Lanes::ZERO;
        let mut sum = 0.0;
        for batch in batches {
            for (index, block) in batch.blocks.iter().enumerate() {
                evaluator.draw(block);
                drawing.store_outputs(index, evaluator);
            }
            for part in 0..self.residual_parts() {
                self.residual(batch, &drawing, part, &mut residual);
                sum += residual.sum_of_squares();
            }
            if self.is_texture() {
                pooled.add(&residual);
            }
        }
        if self.is_texture() {
            sum = (sum + POOLED_WEIGHT * pooled.sum_of_squares() / batches.len() as f32) / (1.0 + POOLED_WEIGHT);
        }
        sum / (batches.len() * self.residual_parts() * LANES) as f32
    }
}
