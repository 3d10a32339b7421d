//! The shaders that `scumble-runtime` runs. Not part of the promised API.
//!
//! All use group 0: colour at 0, depth at 1, what a compute pass writes at 2, the controls at 3, and what the pass
//! before wrote at 4.

use scumble_model::Style;

pub use crate::fused::{Strip, fused};
use crate::{compose::generated, layer};

/// One shader of a chain. Each but the last writes a texture array for the next.
#[derive(Clone, Debug)]
pub struct Pass {
    /// The whole shader.
    pub wgsl: String,
    /// The array layers that it writes.
    pub groups: usize,
    /// For a compute shader, the pixels that a workgroup writes. A fused pass shares the rows among as many as there are.
    pub tile: Option<[usize; 2]>,
}

/// The WGSL names of the storage formats that compute passes write.
#[derive(Clone, Copy, Debug)]
pub struct Formats {
    /// Between passes.
    pub hidden: &'static str,
    /// After the last.
    pub target: &'static str,
}

/// How a compute pass writes its result.
#[derive(Clone, Copy)]
pub(crate) struct Writer {
    pub formats: Formats,
    pub is_last: bool,
}

impl Writer {
    pub fn declaration(self) -> String {
        let (array, format) = if self.is_last { ("", self.formats.target) } else { ("_array", self.formats.hidden) };
        format!("@group(0) @binding(2) var cnn_result: texture_storage_2d{array}<{format}, write>;")
    }

    /// The statement that stores four outputs at `pixel`.
    pub fn store(self, group: usize, value: &str) -> String {
        match self.is_last {
            true => format!("textureStore(cnn_result, pixel, cnn_output(pixel, {value}));"),
            false => format!("textureStore(cnn_result, pixel, {group}, {value});"),
        }
    }
}

/// A fragment pass for each layer.
pub fn fragment(style: &Style) -> Vec<Pass> {
    (0..style.network().layers().len()).map(|index| layer::fragment(style, index)).collect()
}

/// A compute pass for each layer.
pub fn ping_pong(style: &Style, formats: Formats) -> Vec<Pass> {
    (0..style.network().layers().len()).map(|index| layer::compute(style, index, formats)).collect()
}

/// The copy into a target that compute shaders can't write.
pub fn blit() -> String {
    generated("#include <blit>")
}
