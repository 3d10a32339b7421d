//! Giving out the storage buffer of `effect.wgsl`, in which passes at a level keep what later ones read.

use std::collections::HashMap;

use scumble_model::plan::{Level, Plan};

use crate::schedule::{self, Pass, Slot};

/// Hosts round a frame's sides up to multiples of this. No level of such a frame is larger than as many of a block's.
const BLOCK: usize = 64;

/// Where each slot that is kept starts, in vectors, for a frame of one block. The finest level comes first.
pub(super) struct Regions {
    /// Each slot's region.
    indices: HashMap<Slot, usize>,
    /// Each region's.
    levels: Vec<Level>,
}

impl Regions {
    /// `passes` are those at halved levels.
    pub fn new(plan: &Plan, passes: &[Pass]) -> Self {
        let mut indices: HashMap<Slot, usize> = HashMap::new();
        let mut levels = Vec::new();
        let mut free: HashMap<Level, Vec<usize>> = HashMap::new();
        for pass in passes {
            let free = free.entry(pass.level).or_default();
            let dropped = pass.reads.iter().filter(|slot| !pass.writes.contains(slot));
            let mut ended: Vec<usize> = dropped.map(|slot| indices[slot]).collect();
            // With no window, an invocation has read all that it needs of its own pixel before it writes there.
            if schedule::lag(plan, &pass.steps) == 0 {
                free.append(&mut ended);
            }
            for slot in pass.made() {
                let index = free.pop().unwrap_or_else(|| {
                    levels.push(pass.level);
                    levels.len() - 1
                });
                indices.insert(slot, index);
            }
            free.append(&mut ended);
        }
        Self { indices, levels }
    }

    /// The vectors of the regions that are chosen by their level and index.
    fn vectors(&self, is_counted: impl Fn(Level, usize) -> bool) -> usize {
        let counted = self.levels.iter().enumerate().filter(|&(index, &level)| is_counted(level, index));
        counted.map(|(_, level)| level.size([BLOCK; 2]).iter().product::<usize>()).sum()
    }

    pub fn start(&self, slot: Slot) -> usize {
        let own = self.indices[&slot];
        self.vectors(|level, index| (level, index) < (self.levels[own], own))
    }

    /// Where a grid's change starts. It lies over the coarser levels, which the last pass doesn't read.
    pub fn change_start(&self) -> usize {
        self.vectors(|level, _| level == Level::Halved(1))
    }

    pub fn bytes_per_pixel(&self, has_grid: bool) -> usize {
        let change_end = if has_grid { self.change_start() + BLOCK * BLOCK / 4 } else { 0 };
        (self.vectors(|_, _| true).max(change_end) * size_of::<[f32; 4]>()).div_ceil(BLOCK * BLOCK)
    }
}
