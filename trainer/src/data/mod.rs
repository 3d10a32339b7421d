//! From folders of pictures to what is trained on and what is held back.

mod alignment;
mod held;
mod pool;

use std::{path::Path, sync::Arc};

use rayon::prelude::*;
use scumble_cpu::Kernel;
use scumble_model::{
    Rect,
    pictures::{self, DepthEncoding, PairFiles},
    score,
};

pub(crate) use self::{
    held::{Held, Probe, middle},
    pool::{Pool, Texel},
};
use crate::{Job, TrainError, settings::Recipe};

/// With fewer pairs than this, a whole one can't be spared, and a side of each is held back.
const ENOUGH_PAIRS: usize = 8;
/// One picture, or one column, in so many is held back.
const HELD_SHARE: usize = 12;
/// What is scored while training: the middles of so many pictures, with so many pixels in all.
const PROBES: usize = 8;
const PROBE_PIXELS: usize = 1 << 19;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Train,
    Score,
    /// Trained on but for its right side.
    Split,
}

/// Pairs on disk, each with its role.
pub(crate) struct Listing {
    pairs: Vec<(PairFiles, Role)>,
    /// Set if the pairs have depth, and it is to be used.
    pub depth: Option<DepthEncoding>,
    has_validation: bool,
}

pub(crate) struct Dataset {
    pub pool: Arc<Pool>,
    pub trained_pairs: usize,
    pub changes_alpha: bool,
    pub depth_range: Option<[f32; 2]>,
    pub held: Vec<Held>,
    pub probes: Vec<Probe>,
    /// What `held` is, in words.
    pub measured_on: String,
}

/// What one pair adds to a dataset.
struct Share {
    pool: Pool,
    depth_range: Option<[f32; 2]>,
    held: Option<Held>,
    is_seen: bool,
    probe: Option<Probe>,
    shift: Option<[i32; 2]>,
}

impl Listing {
    pub fn new(job: &Job, warn: &mut dyn FnMut(String)) -> Result<Self, TrainError> {
        let mut find = |input: &Path, target: &Path| {
            let pairing = pictures::pair(input, target)?;
            pairing.alone.iter().for_each(|path| warn(format!("{} has no partner, so it is left out", path.display())));
            Ok::<_, TrainError>(pairing.pairs)
        };
        let training = find(&job.input, &job.target)?;
        let validation = job.validation.as_ref().map(|[input, target]| find(input, target)).transpose()?;
        let (count, has_validation) = (training.len(), validation.is_some());
        let every = count / count.div_ceil(HELD_SHARE);
        let role = |index: usize| match () {
            _ if has_validation => Role::Train,
            _ if count < ENOUGH_PAIRS => Role::Split,
            _ if index % every == every / 2 => Role::Score,
            _ => Role::Train,
        };
        let depth = job.settings.depth.filter(|_| training.iter().any(|pair| pair.input.depth.is_some()));
        let mut pairs: Vec<_> = training.into_iter().enumerate().map(|(index, pair)| (pair, role(index))).collect();
        pairs.extend(validation.into_iter().flatten().map(|pair| (pair, Role::Score)));
        let example = |has: bool| pairs.iter().map(|(pair, _)| &pair.input).find(|file| file.depth.is_some() == has);
        match (depth, example(true), example(false)) {
            (Some(_), Some(with), Some(without)) => {
                Err(TrainError::MixedDepth(with.path.clone(), without.path.clone()))
            }
            _ => Ok(Self { pairs, depth, has_validation }),
        }
    }

    /// How the pairs are read, in the words of the command line.
    pub fn reading(&self) -> String {
        let flag = |name, value: Option<f32>| value.map_or(String::new(), |value| format!(" --{name} {value}"));
        let depth = match self.depth {
            None => "no depth (--no-depth)".into(),
            Some(DepthEncoding::Reversed) => "--depth-kind reversed".into(),
            Some(DepthEncoding::Linear { near, far }) => {
                format!("--depth-kind linear{}{}", flag("near", near), flag("far", far))
            }
            Some(DepthEncoding::Standard { near_over_far }) => {
                format!("--depth-kind standard (near/far {near_over_far})")
            }
            Some(other) => format!("{other:?}"),
        };
        format!("{depth} and {}--val-input", if self.has_validation { "" } else { "no " })
    }

    /// Reads every pair once, so that any fault shows before training.
    pub fn load(
        &self,
        recipe: &Recipe,
        pool_bytes: usize,
        warn: &mut dyn FnMut(String),
    ) -> Result<Dataset, TrainError> {
        let trained_pairs = self.pairs.iter().filter(|(_, role)| *role != Role::Score).count();
        let scored: Vec<_> = (0..self.pairs.len()).filter(|&index| self.pairs[index].1 != Role::Train).collect();
        let probed: Vec<_> = scored.iter().copied().step_by(scored.len().div_ceil(PROBES)).collect();
        let (pool_share, probe_share) = (pool_bytes / size_of::<Texel>() / trained_pairs, PROBE_PIXELS / probed.len());
        let read = |index| self.read(index, recipe, pool_share, probed.contains(&index).then_some(probe_share));
        // Collecting every result makes the first fault the one that is reported.
        let shares: Vec<_> = (0..self.pairs.len()).into_par_iter().map(read).collect();
        let mut shares: Vec<Share> = shares.into_iter().collect::<Result<_, _>>()?;
        for (share, (pair, _)) in shares.iter().zip(&self.pairs) {
            if let Some([right, down]) = share.shift {
                let (target, input) = (pair.target.display(), pair.input.path.display());
                warn(format!(
                    "{target} seems shifted by ({right}, {down}) pixels from {input}; align them, or the look will be blurry"
                ));
            }
        }
        let pool = Pool::join(shares.iter_mut().map(|share| std::mem::take(&mut share.pool)).collect());
        let pictures = if scored.len() == 1 { "1 picture".into() } else { format!("{} pictures", scored.len()) };
        let measured_on = match () {
            _ if self.has_validation => format!("{pictures} given for validation"),
            _ if shares.iter().any(|share| share.is_seen) => {
                format!("{pictures} too small to hold any back: a training score")
            }
            _ if self.pairs.len() < ENOUGH_PAIRS => format!("a held-back region of {pictures}"),
            _ => format!("{pictures} held back"),
        };
        let ranges = shares.iter().filter_map(|share| share.depth_range);
        Ok(Dataset {
            changes_alpha: pool.changes_alpha(),
            pool: Arc::new(pool),
            trained_pairs,
            depth_range: ranges.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]),
            held: shares.iter_mut().filter_map(|share| share.held.take()).collect(),
            probes: shares.into_iter().filter_map(|share| share.probe).collect(),
            measured_on,
        })
    }

    fn read(
        &self,
        index: usize,
        recipe: &Recipe,
        pool_share: usize,
        probe_share: Option<usize>,
    ) -> Result<Share, TrainError> {
        let (files, role) = &self.pairs[index];
        let frames = files.read(self.depth)?;
        let whole = Rect { x: 0, y: 0, width: frames[0].width, height: frames[0].height };
        let side = (whole.width / HELD_SHARE).max(16);
        let is_seen = *role == Role::Split && whole.width < 4 * side.max(recipe.network.radius());
        let (trained, scored) = match role {
            Role::Train => (Some(whole), None),
            Role::Score => (None, Some(whole)),
            Role::Split if is_seen => (Some(whole), Some(whole)),
            Role::Split => {
                let x = whole.width - side;
                (Some(Rect { width: x, ..whole }), Some(Rect { x, width: side, ..whole }))
            }
        };
        let cell = (2 * recipe.patch).max(256);
        let parts = trained.map(|part| pool::choose_parts(part, pool_share, cell, index as u64)).unwrap_or_default();
        let probe = scored.zip(probe_share).map(|(part, pixels)| {
            let height = part.height.min((pixels / part.width).max(pixels.isqrt()));
            Probe::new(files, &frames, middle(part, [pixels / height, height]), recipe.network.radius())
        });
        Ok(Share {
            pool: Pool::cut(&frames, &parts, recipe.network.depth()),
            depth_range: pictures::depth_range(frames[0].depth.as_deref()),
            held: scored.map(|part| Held { files: files.clone(), depth: self.depth, part }),
            is_seen,
            probe,
            shift: alignment::shift(&frames),
        })
    }
}

impl Dataset {
    /// The mean PSNR of a network on the probes. Where alpha is learned, it counts as a fourth channel.
    pub fn score(&self, kernel: &Kernel) -> f64 {
        let psnr = |probe: &Probe| {
            let result = probe.result(kernel);
            let error = |psnr: f64| 10_f64.powf(-psnr / 10.0);
            let colour = score::psnr(&result, &probe.target);
            match self.changes_alpha {
                true => {
                    -10.0 * (0.75 * error(colour) + 0.25 * error(score::alpha_psnr(&result, &probe.target))).log10()
                }
                false => colour,
            }
        };
        self.probes.iter().map(psnr).sum::<f64>() / self.probes.len() as f64
    }
}
