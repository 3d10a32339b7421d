//! From folders of pictures to what is trained on and what is held back.

mod alignment;
mod held;
mod listing;
mod pool;

use std::sync::Arc;

use rayon::prelude::*;
use scumble_pictures::{Rect, codecs::PictureError, depth::depth_range};

use self::listing::{HELD_SHARE, ListedPair, Role};
pub(crate) use self::{
    held::{Held, Probe, middle},
    listing::Listing,
    pool::{Pool, Texel, Window},
};
use crate::recipe::Recipe;

/// What is scored while training: the middles of so many pictures, with so many pixels in all.
const PROBES: usize = 8;
const PROBE_PIXELS: usize = 1 << 19;

pub(crate) struct Dataset {
    pub pool: Arc<Pool>,
    pub trained_pairs: usize,
    pub changes_alpha: bool,
    pub depth_range: Option<[f32; 2]>,
    /// Everything that is scored at the end.
    pub held: Vec<Held>,
    /// The part of it that is scored while training.
    pub probes: Vec<Probe>,
    /// What `held` is, in words.
    pub measured_on: String,
}

/// Reads a listing's pairs, each with its share of the memory.
struct Loader<'a> {
    listing: &'a Listing,
    recipe: &'a Recipe,
    /// The most pixels that a pair may add to the pool.
    pool_share: usize,
    /// The indices of the pairs that give a probe.
    probed: Vec<usize>,
}

/// What one pair adds to a dataset.
struct LoadedPair {
    pool: Pool,
    depth_range: Option<[f32; 2]>,
    held: Option<Held>,
    probe: Option<Probe>,
    /// Whether it is too small to split, and is scored on what is trained on.
    is_seen: bool,
    /// How far the target seems to have moved from the input.
    shift: Option<[i32; 2]>,
}

/// The parts of a picture that are trained on and scored.
struct Parts {
    trained: Option<Rect>,
    scored: Option<Rect>,
}

impl Dataset {
    /// Reads every pair once, so that any fault shows before training.
    pub fn load(
        listing: &Listing,
        recipe: &Recipe,
        pool_bytes: usize,
        warn: &mut dyn FnMut(String),
    ) -> Result<Self, PictureError> {
        let pairs = &listing.pairs;
        let trained_pairs = pairs.iter().filter(|pair| pair.role != Role::Score).count();
        let scored: Vec<usize> = (0..pairs.len()).filter(|&index| pairs[index].role != Role::Train).collect();
        let loader = Loader {
            listing,
            recipe,
            pool_share: pool_bytes / size_of::<Texel>() / trained_pairs,
            probed: scored.iter().copied().step_by(scored.len().div_ceil(PROBES)).collect(),
        };
        // Collecting every result makes the first fault the one that is reported.
        let results: Vec<_> = (0..pairs.len()).into_par_iter().map(|index| loader.read(index)).collect();
        let loaded: Vec<LoadedPair> = results.into_iter().collect::<Result<_, _>>()?;

        let measured_on = describe_held(listing, &loaded);
        let depth_range = loaded.iter().filter_map(|pair| pair.depth_range).reduce(range_holding_both);
        let mut pools = Vec::new();
        let mut held = Vec::new();
        let mut probes = Vec::new();
        for (pair, listed) in loaded.into_iter().zip(pairs) {
            if let Some(shift) = pair.shift {
                warn(shift_warning(listed, shift));
            }
            pools.push(pair.pool);
            held.extend(pair.held);
            probes.extend(pair.probe);
        }
        let pool = Pool::join(pools);
        let changes_alpha = pool.changes_alpha();
        Ok(Self { pool: Arc::new(pool), trained_pairs, changes_alpha, depth_range, held, probes, measured_on })
    }
}

impl Loader<'_> {
    fn read(&self, index: usize) -> Result<LoadedPair, PictureError> {
        let ListedPair { files, role } = &self.listing.pairs[index];
        let [input, target] = files.read(self.listing.depth)?;
        let radius = self.recipe.network.radius();
        let Parts { trained, scored } = divide(input.size(), *role, radius);

        let cell_side = (2 * self.recipe.patch).max(256);
        let windows = match trained {
            Some(part) => pool::choose_parts(part, self.pool_share, cell_side, index as u64),
            None => Vec::new(),
        };
        let probed = scored.filter(|_| self.probed.contains(&index)).map(|part| self.probed_part(part));
        Ok(LoadedPair {
            pool: Pool::cut(&input, &target, &windows),
            depth_range: depth_range(input.depth.as_deref()),
            held: scored.map(|part| Held { files: files.clone(), depth: self.listing.depth, part }),
            probe: probed.map(|part| Probe::new(files, &input, &target, part, radius)),
            is_seen: trained == scored,
            shift: alignment::shift(&input, &target),
        })
    }

    /// The middle of what is scored: a square, unless that is too narrow or too low to hold one.
    fn probed_part(&self, scored: Rect) -> Rect {
        let pixels = PROBE_PIXELS / self.probed.len();
        let height = scored.height.min((pixels / scored.width).max(pixels.isqrt()));
        middle(scored, [pixels / height, height])
    }
}

fn divide([width, height]: [usize; 2], role: Role, radius: usize) -> Parts {
    let whole = Rect { x: 0, y: 0, width, height };
    let held_width = (width / HELD_SHARE).max(16);
    let is_too_small_to_split = width < 4 * held_width.max(radius);
    match role {
        Role::Train => Parts { trained: Some(whole), scored: None },
        Role::Score => Parts { trained: None, scored: Some(whole) },
        Role::Split if is_too_small_to_split => Parts { trained: Some(whole), scored: Some(whole) },
        Role::Split => {
            let left = Rect { width: width - held_width, ..whole };
            let right = Rect { x: left.width, width: held_width, ..whole };
            Parts { trained: Some(left), scored: Some(right) }
        }
    }
}

fn range_holding_both(a: [f32; 2], b: [f32; 2]) -> [f32; 2] {
    [a[0].min(b[0]), a[1].max(b[1])]
}

fn describe_held(listing: &Listing, loaded: &[LoadedPair]) -> String {
    let count = loaded.iter().filter(|pair| pair.held.is_some()).count();
    let pictures = if count == 1 { "1 picture".into() } else { format!("{count} pictures") };
    if listing.has_validation {
        format!("{pictures} given for validation")
    } else if loaded.iter().any(|pair| pair.is_seen) {
        format!("{pictures} too small to hold any back: a training score")
    } else if listing.pairs.iter().any(|pair| pair.role == Role::Split) {
        format!("a held-back region of {pictures}")
    } else {
        format!("{pictures} held back")
    }
}

fn shift_warning(pair: &ListedPair, [right, down]: [i32; 2]) -> String {
    let target = pair.files.target.display();
    let input = pair.files.input.path.display();
    format!("{target} seems shifted by ({right}, {down}) pixels from {input}; align them, or the look will be blurry")
}
