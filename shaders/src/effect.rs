//! `effect.wgsl`: a whole style as one small compute shader that needs nothing else.

use scumble_model::Style;

use crate::{BakeOptions, emit::compact};

/// The minified shader that ships, and how to dispatch it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Effect {
    /// The text of `effect.wgsl`. Its length is what a budget limits.
    pub wgsl: String,
    /// What to dispatch, in order.
    pub passes: Vec<EffectPass>,
    /// The size of the storage buffer at binding 4, for each pixel of the frame with its sides rounded up to multiples
    /// of 64. With 0, there is no such binding.
    pub scratch_bytes_per_pixel: usize,
    /// How much of the text is weights. The rest is code.
    pub weight_bytes: usize,
}

/// One dispatch of an [`Effect`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct EffectPass {
    /// The entry point.
    pub entry: String,
    /// The frame's pixels that one workgroup stands for. Dispatch as many as cover the frame.
    pub tile: [usize; 2],
}

impl Effect {
    /// The name of its file.
    pub const FILE: &str = "effect.wgsl";

    /// Bakes a style. The same style gives the same text on any machine.
    pub fn new(style: &Style) -> Self {
        Self::with_options(style, BakeOptions::default())
    }

    /// The same as [`Effect::new`], with more built in. With `scale` or `marks`, dispatch as for a frame whose sides are
    /// at least 64.
    pub fn with_options(style: &Style, options: BakeOptions) -> Self {
        compact::effect(style, options, compact::DepthBuffer::Reversed)
    }

    /// The size of the storage buffer at binding 4, for a frame of this size.
    pub fn scratch_bytes(&self, [width, height]: [usize; 2]) -> usize {
        self.scratch_bytes_per_pixel * width.next_multiple_of(64) * height.next_multiple_of(64)
    }
}
