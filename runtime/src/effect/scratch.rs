//! The textures between passes, kept from frame to frame.

use wgpu::{Device, TextureFormat, TextureUsages, TextureView};

use crate::textures;

/// What a chain of passes needs at one size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Needs {
    pub size: [u32; 2],
    /// The array layers that the even and the odd passes write.
    pub groups: [usize; 2],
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
    pub hidden: Vec<Hidden>,
    pub finished: Option<TextureView>,
}

impl Scratch {
    /// Allocates only if the needs have changed.
    pub fn fit(&mut self, device: &Device, needs: Needs) {
        if self.needs == Some(needs) {
            return;
        }
        // The old textures go first, so that both sets are never held at once.
        *self = Self { needs: Some(needs), ..Self::default() };
        let [width, height] = needs.size;
        let usage = needs.usage | TextureUsages::TEXTURE_BINDING;
        let is_gl = device.adapter_info().backend == wgpu::Backend::Gl;
        for groups in needs.groups.into_iter().filter(|&groups| groups > 0) {
            // OpenGL takes a texture with one array layer for a plain one, and one with six or twelve for a cube.
            let spare = usize::from(is_gl && (groups == 1 || groups.is_multiple_of(6)));
            let texture = textures::create(device, [width, height, (groups + spare) as u32], needs.hidden, usage);
            let dimension = Some(wgpu::TextureViewDimension::D2Array);
            let whole = texture.create_view(&wgpu::TextureViewDescriptor { dimension, ..Default::default() });
            let layers = (0..groups).map(|index| textures::layer(&texture, index)).collect();
            self.hidden.push(Hidden { whole, layers });
        }
        if let Some(format) = needs.finished {
            let texture = textures::create(device, [width, height, 1], format, usage);
            self.finished = Some(textures::layer(&texture, 0));
        }
    }
}
