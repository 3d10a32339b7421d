//! Meshes and pictures on the device, kept for as long as a scene holds them.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
};

use scumble_model::Frame;
use wgpu::{
    BindGroup, BindingResource, Buffer, BufferUsages, Sampler, TextureView,
    util::{DeviceExt, TextureDataOrder},
};

use super::pipelines::{COLOUR, program_layout};
use crate::{
    offscreen::Gpu,
    scene::{
        material::{Program, Sampling},
        mesh::Mesh,
    },
    textures,
};

/// By address, which a weak reference keeps from being used again.
#[derive(Debug)]
struct Kept<T, U>(HashMap<usize, (Weak<T>, U)>);

impl<T, U> Default for Kept<T, U> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<T, U: Clone> Kept<T, U> {
    fn get(&mut self, source: &Arc<T>, make: impl FnOnce() -> U) -> U {
        self.0.entry(Arc::as_ptr(source).addr()).or_insert_with(|| (Arc::downgrade(source), make())).1.clone()
    }

    fn sweep(&mut self) {
        self.0.retain(|_, (source, _)| source.strong_count() > 0);
    }
}

#[derive(Debug, Default)]
pub(super) struct Uploads {
    meshes: Kept<Mesh, [Buffer; 2]>,
    pictures: Kept<Frame, TextureView>,
    samplers: HashMap<Sampling, Sampler>,
}

impl Uploads {
    pub fn sweep(&mut self) {
        self.meshes.sweep();
        self.pictures.sweep();
    }

    /// Vertices and indices.
    pub fn mesh(&mut self, gpu: &Gpu, mesh: &Arc<Mesh>) -> [Buffer; 2] {
        self.meshes.get(mesh, || {
            [gpu.filled(&mesh.vertices, BufferUsages::VERTEX), gpu.filled(&mesh.indices, BufferUsages::INDEX)]
        })
    }

    /// `screen` has a screen graph's colour and depth.
    pub fn bind(&mut self, gpu: &Gpu, frame: &Buffer, program: Option<&Program>, screen: &[TextureView]) -> BindGroup {
        let (parameters, pictures, sampling) =
            program.map(|it| (&it.parameters[..], &it.textures[..], it.sampling)).unwrap_or_default();
        let parameters = gpu.filled(&[parameters, &[[0.0; 4]]].concat(), BufferUsages::UNIFORM);
        let pictures = pictures.iter().map(|picture| self.pictures.get(picture, || upload(gpu, picture)));
        let views: Vec<_> = screen.iter().cloned().chain(pictures).collect();
        let sampler = self.samplers.entry(sampling).or_insert_with(|| sampler(gpu, sampling));
        let fixed = [
            (0, frame.as_entire_binding()),
            (2, parameters.as_entire_binding()),
            (3, BindingResource::Sampler(sampler)),
        ];
        let layout = program_layout(gpu.device(), views.len(), !screen.is_empty());
        textures::bind(
            gpu.device(),
            &layout,
            fixed.into_iter().chain((4..).zip(views.iter().map(BindingResource::TextureView))),
        )
    }
}

fn sampler(gpu: &Gpu, Sampling { wrap, is_blocky }: Sampling) -> Sampler {
    gpu.device().create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u: wrap[0],
        address_mode_v: wrap[1],
        mag_filter: if is_blocky { wgpu::FilterMode::Nearest } else { wgpu::FilterMode::Linear },
        min_filter: wgpu::FilterMode::Linear,
        mipmap_filter: wgpu::MipmapFilterMode::Linear,
        anisotropy_clamp: if is_blocky { 1 } else { 8 },
        ..Default::default()
    })
}

fn halved(frame: &Frame) -> Frame {
    Frame::from_fn((frame.width / 2).max(1), (frame.height / 2).max(1), |x, y| {
        let at = |dx, dy| {
            frame.pixels.eight(
                (2 * y + dy as usize).min(frame.height - 1) * frame.width + (2 * x + dx as usize).min(frame.width - 1),
            )
        };
        let four = [at(0, 0), at(1, 0), at(0, 1), at(1, 1)];
        std::array::from_fn(|channel| ((four.iter().map(|pixel| u16::from(pixel[channel])).sum::<u16>() + 2) / 4) as u8)
    })
}

/// With mip levels, less those that the adapter has no room for.
fn upload(gpu: &Gpu, picture: &Frame) -> TextureView {
    let smaller: Vec<_> =
        std::iter::successors(Some(halved(picture)), |it| (it.area() > 1).then(|| halved(it))).collect();
    let all = [picture].into_iter().chain(smaller.iter().filter(|_| picture.area() > 1));
    let levels: Vec<_> = all.filter(|level| gpu.extent(level.size()).is_ok()).collect();
    let texels: Vec<_> =
        levels.iter().flat_map(|level| (0..level.area()).map(|index| level.pixels.eight(index))).collect();
    let descriptor = wgpu::TextureDescriptor {
        mip_level_count: levels.len() as u32,
        ..textures::describe(
            [levels[0].width as u32, levels[0].height as u32, 1],
            COLOUR,
            wgpu::TextureUsages::TEXTURE_BINDING,
        )
    };
    let texture = gpu.device().create_texture_with_data(
        gpu.queue(),
        &descriptor,
        TextureDataOrder::MipMajor,
        texels.as_flattened(),
    );
    texture.create_view(&Default::default())
}
