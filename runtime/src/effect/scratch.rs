//! The textures between passes, kept from frame to frame.

use std::collections::BTreeMap;

use scumble_model::plan::Level;
use wgpu::{Device, TextureFormat, TextureUsages, TextureView};

use crate::textures;

/// Names a texture array. The passes at each level take turns with two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ArrayId {
    pub level: Level,
    pub is_odd: bool,
}

/// What a chain of passes needs, at any size.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Needs {
    /// The layers of each array.
    pub groups: BTreeMap<ArrayId, usize>,
    pub hidden: TextureFormat,
    /// How they are written.
    pub usage: TextureUsages,
    /// The format of the picture that waits for a blit.
    pub finished: Option<TextureFormat>,
}

/// A texture array that holds a layer's outputs.
#[derive(Debug)]
pub(super) struct Hidden {
    pub whole: TextureView,
    pub layers: Vec<TextureView>,
}

#[derive(Debug, Default)]
pub(super) struct Scratch {
    needs: Option<Needs>,
    size: [u32; 2],
    pub hidden: BTreeMap<ArrayId, Hidden>,
    pub finished: Option<TextureView>,
}

impl Scratch {
    /// Allocates only if the needs or the frame's size have changed.
    pub fn fit(&mut self, device: &Device, needs: &Needs, size: [u32; 2]) {
        if self.needs.as_ref() == Some(needs) && self.size == size {
            return;
        }
        // The old textures go first, so that both sets are never held at once.
        *self = Self { needs: Some(needs.clone()), size, ..Self::default() };
        let usage = needs.usage | TextureUsages::TEXTURE_BINDING;
        let is_gl = device.adapter_info().backend == wgpu::Backend::Gl;
        for (&id, &groups) in &needs.groups {
            let [width, height] = size_at(id.level, size);
            // OpenGL takes a texture with one array layer for a plain one, and one with six or twelve for a cube.
            let spare = usize::from(is_gl && (groups == 1 || groups.is_multiple_of(6)));
            let texture = textures::create(device, [width, height, (groups + spare) as u32], needs.hidden, usage);
            let dimension = Some(wgpu::TextureViewDimension::D2Array);
            let whole = texture.create_view(&wgpu::TextureViewDescriptor { dimension, ..Default::default() });
            let layers = (0..groups).map(|index| textures::layer(&texture, index)).collect();
            self.hidden.insert(id, Hidden { whole, layers });
        }
        if let Some(format) = needs.finished {
            let texture = textures::create(device, [size[0], size[1], 1], format, usage);
            self.finished = Some(textures::layer(&texture, 0));
        }
    }
}

/// A level's size, for a frame of this size.
pub(super) fn size_at(level: Level, frame: [u32; 2]) -> [u32; 2] {
    level.size(frame.map(|side| side as usize)).map(|side| side as u32)
}
