//! A feature map, or its gradient.

use std::ops::Range;

use pulp::Simd;

use super::buffer::Buffer;

/// `[pixel][channel]`, where the channels are a multiple of 16.
///
/// A spare pixel of zeros follows, which is read in place of any pixel outside.
#[derive(Default)]
pub(super) struct Map {
    pub width: usize,
    pub height: usize,
    pub channels: usize,
    buffer: Buffer,
}

impl Map {
    /// The pixels hold left-overs until they are written.
    pub fn reshape(&mut self, [width, height]: [usize; 2], channels: usize) {
        self.width = width;
        self.height = height;
        self.channels = channels;
        let pixels = width * height;
        self.buffer.resize((pixels + 1) * channels)[pixels * channels..].fill(0.0);
    }

    pub fn size(&self) -> [usize; 2] {
        [self.width, self.height]
    }

    #[inline(always)]
    pub fn pixels(&self) -> usize {
        self.width * self.height
    }

    #[inline(always)]
    pub fn floats(&self) -> &[f32] {
        &self.buffer.floats()[..self.pixels() * self.channels]
    }

    #[inline(always)]
    pub fn floats_mut(&mut self) -> &mut [f32] {
        let length = self.pixels() * self.channels;
        &mut self.buffer.floats_mut()[..length]
    }

    /// Those of the rows that lie inside the map.
    pub fn rows(&self, rows: Range<usize>) -> &[f32] {
        let start = |y: usize| y.min(self.height) * self.width * self.channels;
        &self.floats()[start(rows.start)..start(rows.end)]
    }

    /// The channels of all pixels, and then of the spare one.
    #[inline(always)]
    pub fn vectors<S: Simd>(&self) -> &[S::f32s] {
        bytemuck::cast_slice(self.buffer.floats())
    }

    #[inline(always)]
    pub fn vectors_mut<S: Simd>(&mut self) -> &mut [S::f32s] {
        bytemuck::cast_slice_mut(self.floats_mut())
    }

    /// Where a pixel starts among the [vectors](Self::vectors). Coordinates below zero wrap round, and so lie outside.
    #[inline(always)]
    pub fn start<S: Simd>(&self, x: usize, y: usize) -> usize {
        let pixel = if x < self.width && y < self.height { y * self.width + x } else { self.pixels() };
        pixel * (self.channels / S::F32_LANES)
    }
}
