//! Drawing a graph's shaders on a quad.

use scumble_graph::{Compiled, Interpreter, Texture};
use scumble_model::{Frame, Pixels};
use wgpu::{BindingResource, BindingType, BufferUsages, ShaderModule, TextureFormat};

use super::{Gpu, GpuError};
use crate::textures::{self, UNIFORM};

/// Column by column. The quad's corners are 0 and 1, and its world is the one that [`Interpreter`] describes.
const WORLD: [[f32; 4]; 4] = [[2.0, 0.0, 0.0, 0.0], [0.0, -2.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0], [-1.0, 1.0, 0.0, 1.0]];
const NORMALS: [[f32; 4]; 4] =
    [[0.5, 0.0, 0.0, 0.5], [0.0, -0.5, 0.0, 0.5], [0.0, 0.0, 1.0, 0.0], [0.0, 0.0, 0.0, 1.0]];
const VIEW: [[f32; 4]; 4] = [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, -0.1, 0.0], [0.0, 0.0, 0.5, 1.0]];

/// A graph's pipeline. It draws what [`Interpreter::draw`] does.
#[derive(Debug)]
pub struct Preview {
    gpu: Gpu,
    pipeline: wgpu::RenderPipeline,
    slots: Vec<Texture>,
    row_vectors: bool,
    /// The values of the graph's parameters, which can be changed between drawings.
    pub parameters: Vec<[f32; 4]>,
}

impl Preview {
    /// Takes a graph that was compiled to WGSL.
    pub fn new(gpu: &Gpu, compiled: &Compiled) -> Self {
        let source = wgpu::ShaderSource::Wgsl(compiled.pixel.as_str().into());
        let module = gpu.device().create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        Self::from_stages(gpu, compiled, [(&module, "vs_main"), (&module, "fs_main")], false)
    }

    /// Takes stages in any language, with the bindings of the WGSL. HLSL's have `row_vectors`.
    #[doc(hidden)]
    pub fn from_stages(
        gpu: &Gpu,
        compiled: &Compiled,
        [vertex, pixel]: [(&ShaderModule, &str); 2],
        row_vectors: bool,
    ) -> Self {
        let device = gpu.device();
        let texture = |slot: &Texture| BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: *slot != Texture::SceneDepth },
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let fixed = [UNIFORM, UNIFORM, UNIFORM, BindingType::Sampler(wgpu::SamplerBindingType::Filtering)];
        let types = (0..).zip(fixed.into_iter().chain(compiled.textures.iter().map(texture)));
        let bindings = textures::layout(device, wgpu::ShaderStages::VERTEX_FRAGMENT, types);
        let layout =
            wgpu::PipelineLayoutDescriptor { label: None, bind_group_layouts: &[Some(&bindings)], immediate_size: 0 };
        let attributes = wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x2];
        let buffer = wgpu::VertexBufferLayout {
            array_stride: 32,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &attributes,
        };
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: Some(&device.create_pipeline_layout(&layout)),
            vertex: wgpu::VertexState {
                module: vertex.0,
                entry_point: Some(vertex.1),
                compilation_options: Default::default(),
                buffers: &[Some(buffer)],
            },
            fragment: Some(wgpu::FragmentState {
                module: pixel.0,
                entry_point: Some(pixel.1),
                compilation_options: Default::default(),
                targets: &[Some(TextureFormat::Rgba8Unorm.into())],
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        let parameters = compiled.parameters.iter().map(|parameter| parameter.value).collect();
        Self { gpu: gpu.clone(), pipeline, slots: compiled.textures.clone(), row_vectors, parameters }
    }

    /// `pictures` has one for each texture slot; the scene's depth is that picture's.
    pub fn draw(&self, size: [usize; 2], time: f32, pictures: &[&Frame]) -> Result<Frame, GpuError> {
        let (gpu, device) = (&self.gpu, self.gpu.device());
        let buffer = |floats: &[f32], usage| gpu.filled(floats, usage);
        let matrix = |columns: [[f32; 4]; 4]| -> [f32; 16] {
            std::array::from_fn(|cell| {
                if self.row_vectors { columns[cell % 4][cell / 4] } else { columns[cell / 4][cell % 4] }
            })
        };
        let uniforms = [
            [&matrix(VIEW)[..], &Interpreter::CAMERA, &[time]].concat(),
            [matrix(WORLD), matrix(NORMALS)].concat(),
            [self.parameters.as_flattened(), &[0.0; 4]].concat(),
        ];
        let uniforms = uniforms.map(|floats| buffer(&floats, BufferUsages::UNIFORM));
        let (repeat, linear) = (wgpu::AddressMode::Repeat, wgpu::FilterMode::Linear);
        let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u: repeat,
            address_mode_v: repeat,
            mag_filter: linear,
            min_filter: linear,
            ..Default::default()
        });
        let views: Vec<_> = self
            .slots
            .iter()
            .zip(pictures)
            .map(|(slot, picture)| self.upload(slot, picture))
            .collect::<Result<_, _>>()?;
        let resources =
            uniforms.iter().map(wgpu::Buffer::as_entire_binding).chain([BindingResource::Sampler(&sampler)]);
        let resources = (0..).zip(resources.chain(views.iter().map(BindingResource::TextureView)));
        let bindings = textures::bind(device, &self.pipeline.get_bind_group_layout(0), resources);
        // One triangle that covers the quad.
        let corners = [[0.0, 0.0], [2.0, 0.0], [0.0, 2.0]].map(|[u, v]| [u, v, 0.0, 0.0, 0.0, 1.0, u, v]);

        let (target, mut encoder) = (gpu.texture(size, TextureFormat::Rgba8Unorm)?, gpu.encoder());
        {
            let view = &textures::layer(&target, 0);
            let attachment = wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops: Default::default(),
            };
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments: &[Some(attachment)],
                ..Default::default()
            });
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(0, &bindings, &[]);
            pass.set_vertex_buffer(0, buffer(corners.as_flattened(), BufferUsages::VERTEX).slice(..));
            pass.draw(0..3, 0..1);
        }
        Ok(Frame {
            width: size[0],
            height: size[1],
            pixels: Pixels::Eight(gpu.download(encoder, &target)?),
            depth: None,
        })
    }

    fn upload(&self, slot: &Texture, picture: &Frame) -> Result<wgpu::TextureView, GpuError> {
        let is_depth = *slot == Texture::SceneDepth;
        let texture = self
            .gpu
            .texture(picture.size(), if is_depth { TextureFormat::R32Float } else { TextureFormat::Rgba8Unorm })?;
        let texel = |index| match is_depth {
            true => picture.depth.as_ref().map_or(0.0_f32, |depth| depth[index]).to_ne_bytes(),
            false => picture.pixels.eight(index),
        };
        self.gpu.upload(&texture, (0..picture.area()).map(texel).collect::<Vec<_>>().as_flattened());
        Ok(textures::layer(&texture, 0))
    }
}
