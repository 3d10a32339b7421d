//! The target as groups of scattered pixels, and how far a drawing is from it.

mod texture;
mod unscored;

use fastrand::Rng;
use scumble_model::Frame;

use self::texture::Statistics;
pub(crate) use self::unscored::Unscored;
use crate::{
    Loss,
    machine::{Block, LANES, Lanes, Machine, within},
};

/// With the pixel loss. It is every pixel of a 128×128 picture.
const GROUPS: usize = 64;

/// The error that rounding to eight bits leaves.
pub(crate) const ROUNDING: f32 = 1.0 / (12.0 * 255.0 * 255.0);

/// The weight of all groups' statistics together, against each group's own. Together they have little noise, and alone
/// they show a graph that is unlike the target in one place and makes up for it in another.
pub(crate) const POOLED: f32 = 9.0;

/// The least that is drawn to estimate an error.
pub(crate) struct Group {
    pub blocks: Vec<Block>,
    /// With the pixel loss: the one block's red, green, blue and alpha.
    pub wanted: [Lanes; 4],
}

/// How many groups to look at.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) enum Detail {
    Coarse,
    Medium,
    Fine,
    Full,
}

pub(crate) struct Target {
    /// Every run of them is a fair sample.
    pub groups: Vec<Group>,
    /// Three, or four if alpha is matched too.
    pub channels: usize,
    /// The most cells across the picture that a noise is first tried with.
    pub finest: f32,
    /// The error of its mean colour, by the pixel loss.
    pub variance: f32,
    /// Whether one number will do for a colour.
    pub is_grey: bool,
    pub unscored: Unscored,
    statistics: Option<Statistics>,
}

fn centre(at: usize, side: usize) -> f32 {
    (at as f32 + 0.5) / side as f32
}

impl Target {
    pub fn new(picture: &Frame, loss: Loss, has_alpha: bool) -> Self {
        let mut rng = Rng::with_seed(0);
        // One pixel from each of so many equal runs, which is every pixel of a small picture.
        let (area, count) = (picture.area(), GROUPS * LANES);
        let one_of = |run: usize| (run * area + if area > count { rng.usize(..area) } else { 0 }) / count;
        let mut pixels: Vec<_> = (0..count).map(one_of).collect();
        rng.shuffle(&mut pixels);
        let group = |pixels: &[usize]| {
            let lanes = |value: &dyn Fn(usize) -> f32| Lanes(std::array::from_fn(|lane| value(pixels[lane])));
            let [width, height] = picture.size();
            Group {
                blocks: vec![[lanes(&|at| centre(at % width, width)), lanes(&|at| centre(at / width, height))]],
                wanted: std::array::from_fn(|channel| lanes(&|at| picture.pixels.unit(at)[channel])),
            }
        };
        let mut groups: Vec<_> = pixels.chunks(LANES).map(group).collect();
        let variance = groups[0].wanted[..3].iter().map(|lanes| lanes.spread().powi(2)).sum::<f32>() / 3.0;
        let is_grey = groups.iter().all(|group| group.wanted[1..3].iter().all(|lanes| lanes.0 == group.wanted[0].0));
        let statistics = (loss == Loss::Texture).then(|| Statistics::new(picture, &mut groups, &mut rng));
        let finest = statistics.as_ref().map_or(32.0, |statistics| statistics.finest);
        Self {
            groups,
            channels: 3 + usize::from(has_alpha && loss == Loss::Pixel),
            finest,
            variance,
            is_grey,
            unscored: Unscored::default(),
            statistics,
        }
    }

    /// Moves some groups to the squares round the picture's, so that a texture must go on as it is there. Otherwise
    /// a graph would pass for a mix of fine and coarse detail by being fine on one side and coarse on the other.
    pub fn extend(&mut self) {
        let squares = [[1, 0], [-1, 1], [0, -1], [1, 1], [-1, -1], [0, 1]];
        for ((_, group), square) in self.groups.iter_mut().enumerate().filter(|(index, _)| index % 2 > 0).zip(squares) {
            for (lanes, by) in group.blocks.iter_mut().flat_map(|block| block.iter_mut().zip(square)) {
                lanes.add(&Lanes([by as f32; LANES]));
            }
        }
    }

    pub fn is_texture(&self) -> bool {
        self.statistics.is_some()
    }

    pub fn sample(&self, detail: Detail, rng: &mut Rng) -> &[Group] {
        let counts = if self.is_texture() { [1, 1, 4, usize::MAX] } else { [2, 4, 12, usize::MAX] };
        let count = counts[detail as usize].min(self.groups.len());
        &self.groups[rng.usize(..=self.groups.len() - count)..][..count]
    }

    /// How many blocks of residuals a group has. With the pixel loss, each channel is one.
    pub fn parts(&self) -> usize {
        if self.is_texture() { 1 } else { self.channels }
    }

    /// Room for a group's drawing: a channel's blocks, and then the next channel's.
    pub fn sheet(&self) -> Vec<Lanes> {
        bytemuck::zeroed_vec(self.channels * self.groups[0].blocks.len())
    }

    /// Copies one block of one channel into a sheet, as a picture would hold it.
    pub fn keep(&self, drawn: &Lanes, sheet: &mut [Lanes], channel: usize, block: usize) {
        let kept = &mut sheet[channel * self.groups[0].blocks.len() + block];
        wide!(each!(kept, |lane| within(drawn[lane], 0.0, 1.0)));
    }

    /// What a drawing has too much of. Colour counts as far as the target is opaque.
    pub fn residual(&self, group: &Group, sheet: &[Lanes], part: usize, result: &mut Lanes) {
        if let Some(statistics) = &self.statistics {
            return statistics.residual(sheet, result);
        }
        let (drawn, wanted, alpha) = (&sheet[part], &group.wanted[part], &group.wanted[3]);
        match part {
            3 => wide!(each!(result, |lane| drawn[lane] - wanted[lane])),
            _ => wide!(each!(result, |lane| (drawn[lane] - wanted[lane]) * alpha[lane])),
        }
    }

    /// The mean squared residual of a machine whose roots are the channels.
    pub fn error(&self, machine: &mut Machine, groups: &[Group]) -> f32 {
        let (mut sheet, mut residual, mut pooled, mut sum) = (self.sheet(), Lanes::ZERO, Lanes::ZERO, 0.0);
        for group in groups {
            for (index, block) in group.blocks.iter().enumerate() {
                machine.draw(block);
                for (channel, &root) in machine.program.roots.iter().enumerate() {
                    self.keep(machine.get(root), &mut sheet, channel, index);
                }
            }
            for part in 0..self.parts() {
                self.residual(group, &sheet, part, &mut residual);
                sum += residual.energy();
            }
            if self.is_texture() {
                pooled.add(&residual);
            }
        }
        let sum = if self.is_texture() {
            (sum + POOLED * pooled.energy() / groups.len() as f32) / (1.0 + POOLED)
        } else {
            sum
        };
        sum / (groups.len() * self.parts() * LANES) as f32
    }
}

/// An error in decibels, up to what eight bits can tell.
pub(crate) fn decibels(error: f32) -> f32 {
    -10.0 * error.max(ROUNDING).log10()
}
