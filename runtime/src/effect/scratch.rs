//! The textures between passes, kept from frame to frame.

use std::collections::BTreeMap;

use scumble_model::plan::{Level, surround::Grid};
use scumble_shaders::wgpu::StorageFormat;
use wgpu::{Device, TextureFormat, TextureUsages, TextureView};

use super::variant::texture_format;
use crate::textures;

/// Names a texture array. The passes at each level take turns with two of each format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ArrayId {
    pub level: Level,
    pub is_odd: bool,
    pub format: StorageFormat,
}

/// What a chain of passes needs, at any size.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Needs {
    /// The layers of each array.
    pub groups: BTreeMap<ArrayId, usize>,
    /// How they are written.
    pub usage: TextureUsages,
    /// The formats of a grid's learned pixels, of its change, and of the picture that waits to be delivered.
    pub prepared: Option<TextureFormat>,
    pub change: Option<TextureFormat>,
    pub finished: Option<TextureFormat>,
}

/// The sizes that one frame's passes run at.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Sizes {
    pub frame: [u32; 2],
    /// That of each phase of the grid, and how many there are along an axis. Without a grid, the frame is the one phase.
    phase: [usize; 2],
    pub phases: u32,
}

impl Sizes {
    pub fn new(frame: [u32; 2], grid: Option<Grid>) -> Self {
        let phase = grid.map_or(frame.map(|side| side as usize), |grid| grid.size);
        Self { frame, phase, phases: grid.map_or(1, |grid| grid.phases as u32) }
    }

    /// That of one phase at a level.
    pub fn of_phase(self, level: Level) -> [u32; 2] {
        level.size(self.phase).map(|side| side as u32)
    }

    /// That of a texture with all phases of a level.
    pub fn of_level(self, level: Level) -> [u32; 2] {
        self.of_phase(level).map(|side| side * self.phases)
    }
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
    pub sizes: Sizes,
    pub hidden: BTreeMap<ArrayId, Hidden>,
    pub prepared: Option<TextureView>,
    pub change: Option<TextureView>,
    pub finished: Option<TextureView>,
}

impl Scratch {
    /// Allocates only if the needs or the sizes have changed.
    pub fn fit(&mut self, device: &Device, needs: &Needs, sizes: Sizes) {
        if self.needs.as_ref() == Some(needs) && self.sizes == sizes {
            return;
        }
        // The old textures go first, so that both sets are never held at once.
        *self = Self { needs: Some(needs.clone()), sizes, ..Self::default() };
        let usage = needs.usage | TextureUsages::TEXTURE_BINDING;
        let is_gl = device.adapter_info().backend == wgpu::Backend::Gl;
        for (&id, &groups) in &needs.groups {
            let [width, height] = sizes.of_level(id.level);
            // OpenGL takes a texture with one array layer for a plain one, and one with six or twelve for a cube.
            let spare = usize::from(is_gl && (groups == 1 || groups.is_multiple_of(6)));
            let texture =
                textures::create(device, [width, height, (groups + spare) as u32], texture_format(id.format), usage);
            let dimension = Some(wgpu::TextureViewDimension::D2Array);
            let whole = texture.create_view(&wgpu::TextureViewDescriptor { dimension, ..Default::default() });
            let layers = (0..groups).map(|index| textures::layer(&texture, index)).collect();
            self.hidden.insert(id, Hidden { whole, layers });
        }
        let picture = |format: Option<TextureFormat>, [width, height]: [u32; 2]| {
            let usage = usage | TextureUsages::COPY_SRC;
            format.map(|format| textures::layer(&textures::create(device, [width, height, 1], format, usage), 0))
        };
        self.prepared = picture(needs.prepared, sizes.of_level(Level::Full));
        self.change = picture(needs.change, sizes.of_level(Level::Full));
        self.finished = picture(needs.finished, sizes.frame);
    }
}
