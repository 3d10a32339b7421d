//! Meshes and pictures on the device, kept for as long as a scene holds them.

use std::{
    borrow::Cow,
    collections::HashMap,
    sync::{Arc, Weak},
};

use scumble_model::{Frame, Pixels};
use wgpu::{
    BindGroup, BindGroupLayout, BindingResource, Buffer, BufferUsages, FilterMode, MipmapFilterMode, RenderPass,
    Sampler, Texture, TextureFormat, TextureUsages, TextureView,
};

use super::{
    mipmaps,
    pipelines::{FIRST_PICTURE_SAMPLER, material_layout, screen_layout},
    vertices::slot,
};
use crate::{
    graph_bindings::{SceneBindings, binding},
    offscreen::Gpu,
    scene::{
        material::{Content, Program, Sampling, TextureSlot},
        mesh::Mesh,
    },
    textures,
};

/// wgpu keeps a second copy of each upload until the queue has run. It is run once so many bytes are waiting.
const MAX_WAITING_BYTES: usize = 16 << 20;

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
    vertices: Buffer,
    pub map_uvs: Option<Buffer>,
    indices: Buffer,
    pub index_count: u32,
}

impl MeshBuffers {
    pub fn set(&self, pass: &mut RenderPass) {
        pass.set_vertex_buffer(slot::VERTICES, self.vertices.slice(..));
        pass.set_vertex_buffer(slot::MAP_UVS, self.map_uvs.as_ref().unwrap_or(&self.vertices).slice(..));
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
    }
}

/// What goes in group 0 of a pipeline.
struct ProgramBindings<'a> {
    frame: &'a Buffer,
    parameters: &'a [[f32; 4]],
    /// They come before the pictures.
    scene_textures: &'a [TextureView],
    pictures: &'a [TextureSlot],
    /// Only a screen graph has them.
    scene: Option<SceneBindings<'a>>,
}

/// The bytes that have been uploaded since the queue last ran.
#[derive(Debug, Default)]
struct Waiting(usize);

impl Waiting {
    fn add(&mut self, gpu: &Gpu, bytes: usize) {
        self.0 += bytes;
        if self.0 > MAX_WAITING_BYTES {
            self.0 = 0;
            gpu.queue().submit([]);
            // The device keeps its first failure, and reports it when a frame is read.
            _ = gpu.finish();
        }
    }

    fn filled<T: bytemuck::Pod>(&mut self, gpu: &Gpu, values: &[T], usage: BufferUsages) -> Buffer {
        let buffer = gpu.filled(values, usage);
        self.add(gpu, size_of_val(values));
        buffer
    }
}

#[derive(Debug, Default)]
pub(super) struct Uploads {
    meshes: UploadCache<Mesh, MeshBuffers>,
    pictures: HashMap<Content, UploadCache<Frame, TextureView>>,
    samplers: HashMap<Sampling, Sampler>,
    waiting: Waiting,
}

impl Uploads {
    /// Lets go of the meshes and pictures that no scene holds any longer.
    pub fn release_unused(&mut self) {
        self.meshes.release_unused();
        self.pictures.values_mut().for_each(UploadCache::release_unused);
    }

    pub fn mesh(&mut self, gpu: &Gpu, mesh: &Arc<Mesh>) -> MeshBuffers {
        self.meshes.get_or_upload(mesh, || {
            let triangles = mesh.triangles();
            MeshBuffers {
                vertices: self.waiting.filled(gpu, &triangles.vertices, BufferUsages::VERTEX),
                map_uvs: triangles.map_uvs.as_ref().map(|uvs| self.waiting.filled(gpu, uvs, BufferUsages::VERTEX)),
                indices: self.waiting.filled(gpu, &triangles.indices, BufferUsages::INDEX),
                index_count: triangles.indices.len() as u32,
            }
        })
    }

    /// For a shader that reads nothing but the frame's uniform.
    pub fn bind_frame_alone(&mut self, gpu: &Gpu, frame: &Buffer) -> BindGroup {
        let bindings = ProgramBindings { frame, parameters: &[], scene_textures: &[], pictures: &[], scene: None };
        self.bind(gpu, &material_layout(gpu.device(), 0), bindings)
    }

    pub fn bind_material(&mut self, gpu: &Gpu, frame: &Buffer, program: &Program) -> BindGroup {
        let Program { parameters, textures: pictures, .. } = program;
        let bindings = ProgramBindings { frame, parameters, scene_textures: &[], pictures, scene: None };
        self.bind(gpu, &material_layout(gpu.device(), pictures.len()), bindings)
    }

    pub fn bind_screen_graph(
        &mut self,
        gpu: &Gpu,
        frame: &Buffer,
        program: &Program,
        [colour, depth]: [&Texture; 2],
        scene: SceneBindings,
    ) -> BindGroup {
        let Program { parameters, textures: pictures, .. } = program;
        let scene_textures = &[textures::layer(colour, 0), textures::layer(depth, 0)];
        let bindings = ProgramBindings { frame, parameters, scene_textures, pictures, scene: Some(scene) };
        self.bind(gpu, &screen_layout(gpu.device(), pictures.len()), bindings)
    }

    fn bind(&mut self, gpu: &Gpu, layout: &BindGroupLayout, bindings: ProgramBindings) -> BindGroup {
        let parameters = gpu.parameter_buffer(bindings.parameters);
        let shared_sampler = self.sampler(gpu, Sampling::default());
        let mut views = bindings.scene_textures.to_vec();
        let mut samplers = Vec::new();
        for slot in bindings.pictures {
            views.push(self.picture(gpu, slot));
            samplers.push(self.sampler(gpu, slot.sampling));
        }

        let mut entries = vec![
            (binding::FRAME, bindings.frame.as_entire_binding()),
            (binding::PARAMETERS, parameters.as_entire_binding()),
            (binding::SAMPLER, BindingResource::Sampler(&shared_sampler)),
        ];
        entries.extend((binding::FIRST_TEXTURE..).zip(views.iter().map(BindingResource::TextureView)));
        entries.extend((FIRST_PICTURE_SAMPLER..).zip(samplers.iter().map(BindingResource::Sampler)));
        entries.extend(bindings.scene.into_iter().flat_map(SceneBindings::entries));
        textures::bind(gpu.device(), layout, entries)
    }

    fn picture(&mut self, gpu: &Gpu, slot: &TextureSlot) -> TextureView {
        self.pictures.entry(slot.content).or_default().get_or_upload(&slot.picture, || {
            let texture = upload_with_mipmaps(gpu, &slot.picture, slot.content);
            self.waiting.add(gpu, size_of::<[u8; 4]>() * slot.picture.area());
            texture.create_view(&Default::default())
        })
    }

    fn sampler(&mut self, gpu: &Gpu, sampling: Sampling) -> Sampler {
        self.samplers.entry(sampling).or_insert_with(|| create_sampler(gpu, sampling)).clone()
    }
}

fn create_sampler(gpu: &Gpu, sampling: Sampling) -> Sampler {
    let Sampling { wrap_u, wrap_v, magnify, minify, mipmaps } = sampling;
    let is_all_linear = [magnify, minify] == [FilterMode::Linear; 2] && mipmaps == Some(MipmapFilterMode::Linear);
    let mut descriptor = wgpu::SamplerDescriptor {
        address_mode_u: wrap_u,
        address_mode_v: wrap_v,
        mag_filter: magnify,
        min_filter: minify,
        mipmap_filter: mipmaps.unwrap_or(MipmapFilterMode::Nearest),
        // wgpu allows anisotropy only where every filter is linear.
        anisotropy_clamp: if is_all_linear { 8 } else { 1 },
        ..Default::default()
    };
    if mipmaps.is_none() {
        // It rounds to the top level. At 0 the picture would always count as magnified.
        descriptor.lod_max_clamp = 0.25;
    }
    gpu.device().create_sampler(&descriptor)
}

/// Levels that are too large for the adapter are left out.
fn upload_with_mipmaps(gpu: &Gpu, picture: &Frame, content: Content) -> Texture {
    let mut level = Cow::Borrowed(picture);
    let extent = loop {
        match gpu.extent(level.size()) {
            Ok(extent) => break extent,
            Err(_) => level = Cow::Owned(mipmaps::halved(&level, content)),
        }
    };
    let format = match content {
        Content::Light => TextureFormat::Rgba8UnormSrgb,
        Content::EncodedColour | Content::Data => TextureFormat::Rgba8Unorm,
    };
    let mut descriptor = textures::describe(extent, format, TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST);
    descriptor.mip_level_count = descriptor.size.max_mips(descriptor.dimension);
    let texture = gpu.device().create_texture(&descriptor);

    write_level(gpu, &texture, 0, &level);
    for mip_level in 1..descriptor.mip_level_count {
        level = Cow::Owned(mipmaps::halved(&level, content));
        write_level(gpu, &texture, mip_level, &level);
    }
    texture
}

fn write_level(gpu: &Gpu, texture: &Texture, mip_level: u32, picture: &Frame) {
    let texels: Cow<[[u8; 4]]> = match &picture.pixels {
        Pixels::Eight(texels) => texels.into(),
        Pixels::Sixteen(_) => (0..picture.area()).map(|index| picture.pixels.eight(index)).collect(),
    };
    let row_bytes = size_of::<[u8; 4]>() * picture.width;
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes as u32), ..Default::default() };
    let destination = wgpu::TexelCopyTextureInfo { mip_level, ..texture.as_image_copy() };
    let size = texture.size().mip_level_size(mip_level, texture.dimension());
    gpu.queue().write_texture(destination, texels.as_flattened(), layout, size);
}
