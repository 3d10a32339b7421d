//! Floats that start on a cache line, so that they can be read as vectors of any width.

use bytemuck::{Pod, Zeroable};

/// The floats in a cache line, which is also the widest vector.
pub(super) const LINE: usize = 16;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([f32; LINE]);

#[derive(Default)]
pub(super) struct Buffer {
    /// Never shrinks, so that a size seen before costs no allocation.
    lines: Vec<Line>,
    length: usize,
}

impl Buffer {
    /// Makes it `length` floats long. What they hold is left over from earlier uses.
    pub fn resize(&mut self, length: usize) -> &mut [f32] {
        let lines = length.div_ceil(LINE);
        if lines > self.lines.len() {
            self.lines = vec![Line::zeroed(); lines];
        }
        self.length = length;
        self.floats_mut()
    }

    #[inline(always)]
    pub fn floats(&self) -> &[f32] {
        &bytemuck::cast_slice(&self.lines)[..self.length]
    }

    #[inline(always)]
    pub fn floats_mut(&mut self) -> &mut [f32] {
        &mut bytemuck::cast_slice_mut(&mut self.lines)[..self.length]
    }
}
