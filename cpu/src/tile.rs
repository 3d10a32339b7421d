//! The working memory for one tile: its sources, each step's value, and their gradients.

use std::ops::Range;

use scumble_model::plan::{Level, Plan, Site};

use crate::{
    Bounds, Jitter, Purpose,
    grid::{Grid, LINE},
    layout::Layout,
};

/// Memory in which a [`Kernel`](crate::Kernel) runs over one tile. Keep one for each thread: it is reused.
#[derive(Debug, Default)]
pub struct Tile {
    /// What shakes the outputs of each convolution but the last.
    pub jitter: Jitter,
    pub(crate) memory: Memory,
    pub(crate) layout: Layout,
    pub(crate) bounds: Bounds,
    /// Running sums for one matrix's gradient, a vector for each weight.
    pub(crate) sums: Memory,
    /// What the layout was made for.
    plan: Option<Plan>,
    purpose: Option<Purpose>,
}

impl Tile {
    /// Prepares for a tile that lies there.
    pub fn begin(&mut self, plan: &Plan, bounds: Bounds, purpose: Purpose) {
        let has_same_sizes =
            [Level::Stem, Level::Full].map(|level| self.bounds.size_at(level) == bounds.size_at(level));
        self.bounds = bounds;
        let has_same_plan = self.plan.as_ref() == Some(plan);
        if has_same_plan && self.purpose == Some(purpose) && has_same_sizes == [true; 2] {
            return;
        }
        if !has_same_plan {
            self.plan = Some(plan.clone());
        }
        self.purpose = Some(purpose);
        self.layout = Layout::new(plan, bounds, purpose);
        if purpose == Purpose::Training {
            // The backward pass relies on gradients being zero outside the tile.
            self.memory.clear();
        }
        self.memory.grow_to(self.layout.floats);
    }

    /// Forgets what it holds. Call it after a pass that overflowed, whose NaNs would linger in the pads.
    pub fn reset(&mut self) {
        self.plan = None;
    }

    /// The rows of the context whose sources are needed. Without levels there are none.
    pub fn context_rows(&self) -> Range<usize> {
        let in_stem = self.layout.sources.iter().filter(|&&(_, value)| self.layout.step(value).level == Level::Stem);
        in_stem.map(|&(_, value)| self.layout.rows(value, self.bounds)).max_by_key(Range::len).unwrap_or_default()
    }

    /// Works out a row of a level's sources, from a site for each pixel. Before the forward pass, do so at
    /// [`Level::Full`] for every row of the tile, and at [`Level::Stem`] for the [context's rows](Tile::context_rows).
    ///
    /// It vectorises if `sites` maps zipped slices with an inlined closure, and the caller is inside
    /// [`vectorise`](crate::vectorise).
    #[inline(always)]
    pub fn fill_sources(&mut self, level: Level, y: usize, sites: impl Iterator<Item = Site> + Clone) {
        for &(source, value) in &self.layout.sources {
            let step = self.layout.step(value);
            if step.level == level {
                source.fill(sites.clone(), self.memory.rows(step.grid, step.outputs[0], y));
            }
        }
    }

    /// Works out the sources of the halved levels, which read no frame. `pixel` gives the picture's column and row for
    /// those of the context, which may lie beyond it.
    #[inline(always)]
    pub fn fill_level_sources(&mut self, seed: u32, pixel: impl Fn(usize, usize) -> [u32; 2]) {
        for &(source, value) in &self.layout.sources {
            let step = self.layout.step(value);
            let halvings = step.level.halvings();
            if halvings == 0 {
                continue;
            }
            for y in self.layout.rows(value, self.bounds) {
                for &first_plane in &step.outputs {
                    let sites = (0..step.grid.width).map(
                        #[inline(always)]
                        |x| Site { pixel: pixel(x << halvings, y << halvings), seed, ..Site::default() },
                    );
                    source.fill(sites, self.memory.rows(step.grid, first_plane, y));
                }
            }
        }
    }

    /// A row of the plan's four outputs, after the forward pass. To go on to the backward pass, overwrite the
    /// [valid part](crate::Edges::valid) with the loss's gradient.
    #[inline(always)]
    pub fn output(&mut self, y: usize) -> [&mut [f32]; 4] {
        let output = self.layout.output();
        self.memory.rows(output.grid, output.outputs[0], y)
    }
}

/// Floats that start on a cache line.
#[derive(Debug, Default)]
pub(crate) struct Memory {
    lines: Vec<CacheLine>,
}

#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
struct CacheLine([f32; LINE]);

impl Memory {
    pub fn clear(&mut self) {
        self.lines.clear();
    }

    /// Adds zeros until there are at least so many floats.
    pub fn grow_to(&mut self, floats: usize) {
        let lines = floats.div_ceil(LINE).max(self.lines.len());
        self.lines.resize(lines, CacheLine::default());
    }

    #[inline(always)]
    pub fn floats(&mut self) -> &mut [f32] {
        bytemuck::cast_slice_mut(&mut self.lines)
    }

    /// The four planes from an offset on.
    #[inline(always)]
    pub fn planes(&mut self, grid: Grid, first_plane: usize) -> [&mut [f32]; 4] {
        let (first, rest) = self.floats()[first_plane..][..4 * grid.plane].split_at_mut(grid.plane);
        let (second, rest) = rest.split_at_mut(grid.plane);
        let (third, fourth) = rest.split_at_mut(grid.plane);
        [first, second, third, fourth]
    }

    /// One row of each of them.
    #[inline(always)]
    fn rows(&mut self, grid: Grid, first_plane: usize, y: usize) -> [&mut [f32]; 4] {
        let [first, second, third, fourth] = self.planes(grid, first_plane);
        [&mut first[grid.row(y)], &mut second[grid.row(y)], &mut third[grid.row(y)], &mut fourth[grid.row(y)]]
    }
}
