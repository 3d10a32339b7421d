//! Giving out the storage buffer of `effect.wgsl`, in which passes at a level keep what later ones read.

use std::collections::HashMap;

use scumble_model::plan::{Level, Plan};

use crate::schedule::{self, Pass, Slot};

/// Hosts round a frame's sides up to multiples of this. No level of such a frame is larger than as many of a block's.
const BLOCK: usize = 64;

/// Where each slot that is kept starts, in vectors, for a frame of one block.
#[derive(Default)]
pub(super) struct Regions {
    starts: HashMap<Slot, usize>,
    vectors: usize,
}

impl Regions {
    /// `passes` are those at halved levels.
    pub fn new(plan: &Plan, passes: &[Pass]) -> Self {
        let mut regions = Self::default();
        let mut free: HashMap<Level, Vec<usize>> = HashMap::new();
        for pass in passes {
            let free = free.entry(pass.level).or_default();
            let dropped = pass.reads.iter().filter(|slot| !pass.writes.contains(slot));
            let mut ended: Vec<usize> = dropped.map(|slot| regions.starts[slot]).collect();
            // With no window, an invocation has read all that it needs of its own pixel before it writes there.
            if schedule::lag(plan, &pass.steps) == 0 {
                free.append(&mut ended);
            }
            for &slot in pass.writes.iter().filter(|slot| !pass.reads.contains(slot)) {
                let start = free.pop().unwrap_or_else(|| regions.add(pass.level));
                regions.starts.insert(slot, start);
            }
            free.append(&mut ended);
        }
        regions
    }

    fn add(&mut self, level: Level) -> usize {
        let start = self.vectors;
        let [width, height] = level.size([BLOCK; 2]);
        self.vectors += width * height;
        start
    }

    pub fn start(&self, slot: Slot) -> usize {
        self.starts[&slot]
    }

    pub fn bytes_per_pixel(&self) -> usize {
        (self.vectors * size_of::<[f32; 4]>()).div_ceil(BLOCK * BLOCK)
    }
}
