//! The working memory of one workgroup.

use std::collections::BTreeMap;

use scumble_model::plan::{Level, Plan};

use super::layout::Layout;
use crate::{Loss, data::Pool, fused::texture, patches::context_margin};

/// The most pixels, across and down, whose loss a workgroup works out at a time.
const TILE: [usize; 2] = [32, 16];

pub(super) struct Scratch {
    /// The most pixels of a tile.
    pub tile: [usize; 2],
    pub levels: BTreeMap<Level, LevelPlanes>,
    /// The vectors of all planes.
    pub plane_vectors: usize,
    /// The threads that share the sum for one block of weights.
    pub slices: usize,
    /// The texture loss's projections of one kind.
    pub projections: usize,
    /// All of it.
    pub vectors: usize,
}

/// Where a level's planes lie, in vectors.
pub(super) struct LevelPlanes {
    pub start: usize,
    /// The size of each.
    pub plane: usize,
}

impl Scratch {
    pub fn new(plan: &Plan, patch: usize, pool: &Pool, loss: Loss) -> Self {
        let has_levels = plan.halvings() > 0;
        // The texture loss compares windows from all over a patch, and each tile would work out its own context.
        let tile = if loss != Loss::Pixel || has_levels { [patch; 2] } else { TILE };
        let largest = pool.largest_sides();
        let with_halo = tile.map(|side| (side + 2 * plan.near_radius()).min(patch).min(largest[0]));
        let context = largest.map(|side| side.min(patch + 2 * context_margin(plan)));

        let mut levels = BTreeMap::new();
        let mut plane_vectors = 0;
        for (level, count) in Layout::new(plan).planes {
            let [width, height] = if level == Level::Full { with_halo } else { level.size(context) };
            levels.insert(level, LevelPlanes { start: plane_vectors, plane: width * height });
            plane_vectors += count * width * height;
        }
        // A stem has few weights and a great many pixels, and so have the paint loss's crops.
        let slices = match loss {
            Loss::Paint => 128,
            Loss::Pixel | Loss::Texture if has_levels => 64,
            Loss::Pixel | Loss::Texture => 8,
        };
        let projections = scales(loss).iter().map(|scale| scale.groups * texture::WINDOWS).max().unwrap_or(0);
        let vectors = plane_vectors + plan.weight_count() / 4 * slices + 3 * projections;
        Self { tile, levels, plane_vectors, slices, projections, vectors }
    }
}

/// The scales at which a loss compares textures.
pub(super) fn scales(loss: Loss) -> &'static [texture::Scale] {
    match loss {
        Loss::Pixel | Loss::Paint => &[],
        Loss::Texture => &texture::SCALES,
    }
}
