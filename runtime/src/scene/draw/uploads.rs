//! Meshes and pictures on the device, kept for as long as a scene holds them.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
};

use scumble_model::Frame;
use wgpu::{
    BindGroup, BindGroupLayout, BindingResource, Buffer, BufferUsages, FilterMode, Sampler, Texture, TextureView,
    util::{DeviceExt, TextureDataOrder},
};

use super::{
    COLOUR_FORMAT,
    pipelines::{binding, material_layout, screen_layout},
};
use crate::{
    offscreen::Gpu,
    scene::{
        material::{Program, Sampling},
        mesh::Mesh,
    },
    textures,
};

/// What was uploaded for each shared value, by that value's address.
#[derive(Debug)]
struct UploadCache<Source, Upload> {
    entries: HashMap<usize, CacheEntry<Source, Upload>>,
}

#[derive(Debug)]
struct CacheEntry<Source, Upload> {
    /// It also keeps the address from being used again.
    source: Weak<Source>,
    upload: Upload,
}

impl<Source, Upload> Default for UploadCache<Source, Upload> {
    fn default() -> Self {
        Self { entries: HashMap::new() }
    }
}

impl<Source, Upload: Clone> UploadCache<Source, Upload> {
    fn get_or_upload(&mut self, source: &Arc<Source>, upload: impl FnOnce() -> Upload) -> Upload {
        let entry = self.entries.entry(Arc::as_ptr(source).addr());
        let entry = entry.or_insert_with(|| CacheEntry { source: Arc::downgrade(source), upload: upload() });
        entry.upload.clone()
    }

    fn release_unused(&mut self) {
        self.entries.retain(|_, entry| entry.source.strong_count() > 0);
    }
}

#[derive(Clone, Debug)]
pub(super) struct MeshBuffers {
    pub vertices: Buffer,
    pub indices: Buffer,
    pub index_count: u32,
}

/// What goes in group 0 of a pipeline.
struct ProgramBindings<'a> {
    frame: &'a Buffer,
    parameters: &'a [[f32; 4]],
    sampling: Sampling,
    textures: Vec<TextureView>,
}

#[derive(Debug, Default)]
pub(super) struct Uploads {
    meshes: UploadCache<Mesh, MeshBuffers>,
    pictures: UploadCache<Frame, TextureView>,
    samplers: HashMap<Sampling, Sampler>,
}

impl Uploads {
    /// Lets go of the meshes and pictures that no scene holds any longer.
    pub fn release_unused(&mut self) {
        self.meshes.release_unused();
        self.pictures.release_unused();
    }

    pub fn mesh(&mut self, gpu: &Gpu, mesh: &Arc<Mesh>) -> MeshBuffers {
        self.meshes.get_or_upload(mesh, || MeshBuffers {
            vertices: gpu.filled(&mesh.vertices, BufferUsages::VERTEX),
            indices: gpu.filled(&mesh.indices, BufferUsages::INDEX),
            index_count: mesh.indices.len() as u32,
        })
    }

    /// For a shader that reads nothing but the frame's uniform.
    pub fn bind_frame_alone(&mut self, gpu: &Gpu, frame: &Buffer) -> BindGroup {
        let bindings = ProgramBindings { frame, parameters: &[], sampling: Sampling::default(), textures: Vec::new() };
        self.bind(gpu, &material_layout(gpu.device(), 0), bindings)
    }

    pub fn bind_material(&mut self, gpu: &Gpu, frame: &Buffer, program: &Program) -> BindGroup {
        let textures = self.pictures(gpu, program);
        let bindings = ProgramBindings { frame, parameters: &program.parameters, sampling: program.sampling, textures };
        self.bind(gpu, &material_layout(gpu.device(), program.textures.len()), bindings)
    }

    pub fn bind_screen_graph(
        &mut self,
        gpu: &Gpu,
        frame: &Buffer,
        program: &Program,
        colour: &Texture,
        depth: &Texture,
    ) -> BindGroup {
        let mut textures = vec![textures::layer(colour, 0), textures::layer(depth, 0)];
        textures.extend(self.pictures(gpu, program));
        let bindings = ProgramBindings { frame, parameters: &program.parameters, sampling: program.sampling, textures };
        self.bind(gpu, &screen_layout(gpu.device(), program.textures.len()), bindings)
    }

    fn pictures(&mut self, gpu: &Gpu, program: &Program) -> Vec<TextureView> {
        let mut views = Vec::new();
        for picture in &program.textures {
            views.push(self.pictures.get_or_upload(picture, || upload_with_mips(gpu, picture)));
        }
        views
    }

    fn bind(&mut self, gpu: &Gpu, layout: &BindGroupLayout, bindings: ProgramBindings) -> BindGroup {
        let parameters = gpu.parameter_buffer(bindings.parameters);
        let sampler = self.samplers.entry(bindings.sampling).or_insert_with(|| create_sampler(gpu, bindings.sampling));
        let mut entries = vec![
            (binding::FRAME, bindings.frame.as_entire_binding()),
            (binding::PARAMETERS, parameters.as_entire_binding()),
            (binding::SAMPLER, BindingResource::Sampler(sampler)),
        ];
        for (binding, view) in (binding::FIRST_TEXTURE..).zip(&bindings.textures) {
            entries.push((binding, BindingResource::TextureView(view)));
        }
        textures::bind(gpu.device(), layout, entries)
    }
}

fn create_sampler(gpu: &Gpu, sampling: Sampling) -> Sampler {
    gpu.device().create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u: sampling.wrap_u,
        address_mode_v: sampling.wrap_v,
        mag_filter: if sampling.is_nearest { FilterMode::Nearest } else { FilterMode::Linear },
        min_filter: FilterMode::Linear,
        mipmap_filter: wgpu::MipmapFilterMode::Linear,
        // wgpu allows anisotropy only where every filter is linear.
        anisotropy_clamp: if sampling.is_nearest { 1 } else { 8 },
        ..Default::default()
    })
}

/// Levels that are too large for the adapter are left out.
fn upload_with_mips(gpu: &Gpu, picture: &Frame) -> TextureView {
    let smaller = smaller_levels(picture);
    let mut levels = vec![picture];
    levels.extend(&smaller);
    levels.retain(|level| gpu.extent(level.size()).is_ok());

    let mut texels = Vec::new();
    for level in &levels {
        texels.extend((0..level.area()).map(|index| level.pixels.eight(index)));
    }
    let extent = [levels[0].width as u32, levels[0].height as u32, 1];
    let mut descriptor = textures::describe(extent, COLOUR_FORMAT, wgpu::TextureUsages::TEXTURE_BINDING);
    descriptor.mip_level_count = levels.len() as u32;
    let bytes = texels.as_flattened();
    let texture = gpu.device().create_texture_with_data(gpu.queue(), &descriptor, TextureDataOrder::MipMajor, bytes);
    texture.create_view(&Default::default())
}

/// The mip levels below a picture, down to one pixel.
fn smaller_levels(picture: &Frame) -> Vec<Frame> {
    let mut levels: Vec<Frame> = Vec::new();
    loop {
        let smallest = levels.last().unwrap_or(picture);
        if smallest.area() <= 1 {
            return levels;
        }
        levels.push(halved(smallest));
    }
}

/// Each pixel is the rounded mean of a block of four.
fn halved(frame: &Frame) -> Frame {
    let pixel = |x: usize, y: usize| frame.pixels.eight(y.min(frame.height - 1) * frame.width + x.min(frame.width - 1));
    let width = (frame.width / 2).max(1);
    let height = (frame.height / 2).max(1);
    Frame::from_fn(width, height, |x, y| {
        let block =
            [pixel(2 * x, 2 * y), pixel(2 * x + 1, 2 * y), pixel(2 * x, 2 * y + 1), pixel(2 * x + 1, 2 * y + 1)];
        std::array::from_fn(|channel| {
            let sum: u16 = block.iter().map(|texel| u16::from(texel[channel])).sum();
            ((sum + 2) / 4) as u8
        })
    })
}
