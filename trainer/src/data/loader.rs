//! Reading each pair of a listing, and keeping only what training needs of it.

use rayon::prelude::*;
use scumble_pictures::{
    Rect,
    codecs::{PictureError, Warning},
    depth::depth_range,
};

use super::{
    Held, Listing, Pool, Probe, Texel, Visibility,
    alpha::{Evidence, changes_alpha, hide_soft_edges},
    fingerprint,
    listing::{ListedPair, Role},
    matching::Survey,
    painting,
    parts::Parts,
    pool::{self, GuideTexel},
};
use crate::{Alpha, patches::context_margin, recipe::Recipe};

/// What is scored while training: pieces of so many pictures, with so many pixels in all.
const PROBES: usize = 8;
const PROBE_PIXELS: usize = 1 << 19;

/// Reads a listing's pairs, each with its share of the memory.
pub(super) struct Loader<'a> {
    listing: &'a Listing,
    recipe: &'a Recipe,
    alpha: Alpha,
    /// The most pixels that a pair may add to the pool.
    pool_share: usize,
    /// The indices of the pairs that give a probe.
    probed: Vec<usize>,
}

/// What one pair adds to a dataset.
pub(super) struct LoadedPair {
    pub warnings: Vec<Warning>,
    pub checksum: u32,
    pub height: usize,
    /// Whether it has no pixel that is visible both before and after.
    pub is_blank: bool,
    /// Set if it is trained on, and its target's alpha differs from its input's.
    pub alpha_evidence: Option<Evidence>,
    pub survey: Survey,
    pub pool: Pool,
    pub depth_range: Option<[f32; 2]>,
    pub held: Option<Held>,
    pub probe: Option<Probe>,
    /// Whether it is too small to split, and is scored on what is trained on.
    pub is_seen: bool,
}

impl<'a> Loader<'a> {
    pub fn new(listing: &'a Listing, recipe: &'a Recipe, alpha: Alpha, pool_bytes: usize) -> Self {
        let pairs = &listing.pairs;
        let scored: Vec<usize> = (0..pairs.len()).filter(|&index| pairs[index].role != Role::Train).collect();
        let pixel_bytes = size_of::<Texel>() + if listing.has_guide() { size_of::<GuideTexel>() } else { 0 };
        Self {
            listing,
            recipe,
            alpha,
            pool_share: pool_bytes / pixel_bytes / listing.trained_pairs(),
            probed: scored.iter().copied().step_by(scored.len().div_ceil(PROBES).max(1)).collect(),
        }
    }

    pub fn read_all(&self) -> Result<Vec<LoadedPair>, PictureError> {
        // Collecting every result makes the first fault the one that is reported.
        let results: Vec<_> = (0..self.listing.pairs.len()).into_par_iter().map(|index| self.read(index)).collect();
        results.into_iter().collect()
    }

    fn read(&self, index: usize) -> Result<LoadedPair, PictureError> {
        let listed = &self.listing.pairs[index];
        let ListedPair { files, role } = listed;
        let network = &self.recipe.network;
        let mut warnings = Vec::new();
        let mut pair = if self.listing.is_painting {
            painting::read(files, &self.listing.options, self.recipe.marks.size, &mut warnings)?
        } else {
            files.read_with(&self.listing.options, &mut warnings)?
        };
        let checksum = fingerprint::checksum(&pair, self.listing.is_for_validation(listed));
        let alpha_evidence = (*role != Role::Score && changes_alpha(&pair))
            .then(|| Evidence::new(&pair, self.listing.pairs.len(), network.reads_position()));
        if self.alpha == Alpha::Keep {
            hide_soft_edges(&mut pair);
        }

        let whole = Rect { x: 0, y: 0, width: pair.input.width, height: pair.input.height };
        let visibility = Visibility::of(&pair.input, &pair.target);
        let parts = Parts::new(whole, &visibility, *role, network.plan().near_radius());
        let probed = parts.scored.filter(|_| self.probed.contains(&index));
        let probed = probed.map(|part| visibility.focus(part, self.probe_size(part)));
        let windows = self.windows(&parts, &visibility, index);
        Ok(LoadedPair {
            warnings,
            checksum,
            height: pair.height,
            is_blank: visibility.count(whole) == 0,
            alpha_evidence,
            survey: Survey::new(&pair, &visibility),
            pool: Pool::cut(&pair.input, &pair.target, &windows).with_guide(pair.guide.as_ref()),
            depth_range: depth_range(pair.input.depth.as_deref()),
            held: parts.scored.map(|part| Held {
                files: files.clone(),
                options: self.listing.options.clone(),
                alpha: self.alpha,
                part,
            }),
            probe: probed.map(|part| Probe::new(files, &pair, part, network.plan().halo())),
            is_seen: parts.is_seen(),
        })
    }

    /// What the pool keeps of the parts that are trained on. Where nothing is visible there is only alpha to learn.
    fn windows(&self, parts: &Parts, visibility: &Visibility, index: usize) -> Vec<Rect> {
        let is_useful = |part: Rect| self.alpha == Alpha::Learn || visibility.count(part) > 0;
        let cell_side = (2 * self.recipe.patch + 6 * context_margin(self.recipe.network.plan())).max(256);
        let useful: Vec<Rect> = parts.trained.iter().copied().filter(|&part| is_useful(part)).collect();
        let mut windows = Vec::new();
        for &part in &useful {
            windows.extend(pool::choose_parts(
                part,
                self.pool_share / useful.len(),
                cell_side,
                index as u64,
                is_useful,
            ));
        }
        windows
    }

    /// The size of a probe within what is scored: a square, unless that is too narrow or too low to hold one.
    fn probe_size(&self, scored: Rect) -> [usize; 2] {
        let pixels = PROBE_PIXELS / self.probed.len();
        let height = scored.height.min((pixels / scored.width).max(pixels.isqrt()));
        [pixels / height, height]
    }
}
