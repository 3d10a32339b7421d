//! The colours that a graph, or the target, has on a batch's pixels.

use crate::interpreter::{Evaluator, Lanes, clamp};

pub(crate) struct Drawing {
    blocks: usize,
    /// A channel's blocks, and then the next channel's.
    values: Vec<Lanes>,
}

impl Drawing {
    pub(super) fn blank(channels: usize, blocks: usize) -> Self {
        Self { blocks, values: bytemuck::zeroed_vec(channels * blocks) }
    }

    #[inline(always)]
    pub(super) fn blocks(&self) -> usize {
        self.blocks
    }

    #[inline(always)]
    pub(super) fn get(&self, channel: usize, block: usize) -> &Lanes {
        &self.values[channel * self.blocks + block]
    }

    #[inline(always)]
    pub(super) fn get_mut(&mut self, channel: usize, block: usize) -> &mut Lanes {
        &mut self.values[channel * self.blocks + block]
    }

    #[inline(always)]
    pub(super) fn rgb(&self, block: usize) -> [&Lanes; 3] {
        [self.get(0, block), self.get(1, block), self.get(2, block)]
    }

    /// Keeps one block of one channel as a picture would hold it, from 0 to 1.
    pub fn store(&mut self, channel: usize, block: usize, drawn: &Lanes) {
        let stored = self.get_mut(channel, block);
        vectorised!(set_lanes!(stored, |lane| clamp(drawn[lane], 0.0, 1.0)));
    }

    /// Keeps every channel of the block that an evaluator has just drawn.
    pub fn store_outputs(&mut self, block: usize, evaluator: &Evaluator) {
        for channel in 0..evaluator.program.outputs.len() {
            self.store(channel, block, evaluator.output(channel));
        }
    }
}
