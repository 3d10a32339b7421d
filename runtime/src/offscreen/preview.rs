//! Drawing a graph's shaders on a quad.

use bytemuck::{Pod, Zeroable};
use scumble_graph::{Compiled, Interpreter, Texture};
use scumble_model::Frame;
use wgpu::{BindGroup, BindGroupLayout, BindingResource, BindingType, BufferUsages, ShaderModule, TextureFormat};

use super::{Gpu, GpuError, stack::on_large_stack};
use crate::{
    graph_bindings::{self, FrameUniform, Matrix, SceneBindings, SunUniform, binding, texture_binding},
    textures::{self, UNIFORM},
};

const FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;

/// All are bound, used or not. wgpu would close a gap between bindings, which a stage that is passed through can't know.
const SLOTS: usize = (binding::SHADOW_MAP - binding::FIRST_TEXTURE) as usize;

/// The quad's corners are 0 and 1, and its world is the one that [`Interpreter`] describes.
const WORLD: Matrix = [[2.0, 0.0, 0.0, 0.0], [0.0, -2.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0], [-1.0, 1.0, 0.0, 1.0]];
const WORLD_INVERSE_TRANSPOSE: Matrix =
    [[0.5, 0.0, 0.0, 0.5], [0.0, -0.5, 0.0, 0.5], [0.0, 0.0, 1.0, 0.0], [0.0, 0.0, 0.0, 1.0]];
const VIEW_PROJECTION: Matrix =
    [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, -0.1, 0.0], [0.0, 0.0, 0.5, 1.0]];

/// One triangle that covers the quad.
const TRIANGLE: [Vertex; 3] = [Vertex::at(0.0, 0.0), Vertex::at(2.0, 0.0), Vertex::at(0.0, 2.0)];

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Vertex {
    position: [f32; 3],
    normal: [f32; 3],
    uv: [f32; 2],
    colour: [f32; 4],
}

impl Vertex {
    const fn at(u: f32, v: f32) -> Self {
        Self { position: [u, v, 0.0], normal: [0.0, 0.0, 1.0], uv: [u, v], colour: [1.0; 4] }
    }
}

/// Binding 1 of a compiled graph.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct ObjectUniform {
    world: Matrix,
    world_inverse_transpose: Matrix,
}

/// How a shader wants its matrices laid out.
#[derive(Clone, Copy, Debug)]
pub(super) enum MatrixOrder {
    Columns,
    Rows,
}

impl MatrixOrder {
    fn arrange(self, columns: Matrix) -> Matrix {
        match self {
            Self::Columns => columns,
            Self::Rows => transposed(columns),
        }
    }
}

fn transposed(matrix: Matrix) -> Matrix {
    std::array::from_fn(|row| matrix.map(|column| column[row]))
}

pub(super) struct Stage<'a> {
    pub module: &'a ShaderModule,
    pub entry_point: &'a str,
}

/// A graph's pipeline. It draws what [`Interpreter::draw`] does.
#[derive(Debug)]
pub struct Preview {
    gpu: Gpu,
    pipeline: wgpu::RenderPipeline,
    slots: Vec<Texture>,
    matrix_order: MatrixOrder,
    /// The values of the graph's parameters, which can be changed between drawings.
    pub parameters: Vec<[f32; 4]>,
}

impl Preview {
    /// Takes a graph that was compiled to WGSL.
    pub fn new(gpu: &Gpu, compiled: &Compiled) -> Self {
        on_large_stack(|| {
            let source = wgpu::ShaderSource::Wgsl(compiled.pixel.as_str().into());
            let module = gpu.device().create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
            let vertex = Stage { module: &module, entry_point: "vs_main" };
            let pixel = Stage { module: &module, entry_point: "fs_main" };
            Self::with_stages(gpu, compiled, vertex, pixel, MatrixOrder::Columns)
        })
    }

    pub(super) fn with_stages(
        gpu: &Gpu,
        compiled: &Compiled,
        vertex: Stage,
        pixel: Stage,
        matrix_order: MatrixOrder,
    ) -> Self {
        let bindings = bind_group_layout(gpu.device(), &compiled.textures);
        Self {
            gpu: gpu.clone(),
            pipeline: create_pipeline(gpu.device(), &bindings, vertex, pixel),
            slots: compiled.textures.clone(),
            matrix_order,
            parameters: compiled.parameters.iter().map(|parameter| parameter.value).collect(),
        }
    }

    /// `pictures` has one for each texture slot; the scene's depth is that picture's.
    pub fn draw(&self, size: [usize; 2], time: f32, pictures: &[&Frame]) -> Result<Frame, GpuError> {
        let bindings = self.bind(size, time, pictures)?;
        let vertices = self.gpu.filled(&TRIANGLE, BufferUsages::VERTEX);
        let target = self.gpu.texture(size, FORMAT)?;
        let view = textures::layer(&target, 0);
        let attachment = wgpu::RenderPassColorAttachment {
            view: &view,
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        };

        let mut encoder = self.gpu.encoder();
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(attachment)],
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &bindings, &[]);
        pass.set_vertex_buffer(0, vertices.slice(..));
        pass.draw(0..3, 0..1);
        drop(pass);
        self.gpu.download_frame(encoder, &target)
    }

    /// In the order of [`bind_group_layout`].
    fn bind(&self, size: [usize; 2], time: f32, pictures: &[&Frame]) -> Result<BindGroup, GpuError> {
        let gpu = &self.gpu;
        let is_screen = self.slots.first() == Some(&Texture::SceneColor);
        let view_projection = if is_screen { transposed(Interpreter::screen_view(size)) } else { VIEW_PROJECTION };
        let frame = FrameUniform {
            view_projection: self.matrix_order.arrange(view_projection),
            camera_position: Interpreter::CAMERA,
            time,
        };
        let object = ObjectUniform {
            world: self.matrix_order.arrange(WORLD),
            world_inverse_transpose: self.matrix_order.arrange(WORLD_INVERSE_TRANSPOSE),
        };
        let frame = gpu.filled(&[frame], BufferUsages::UNIFORM);
        let object = gpu.filled(&[object], BufferUsages::UNIFORM);
        let parameters = gpu.parameter_buffer(&self.parameters);
        let sampler = gpu.device().create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u: wgpu::AddressMode::Repeat,
            address_mode_v: wgpu::AddressMode::Repeat,
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        });
        let mut views = Vec::new();
        for (slot, picture) in self.slots.iter().zip(pictures) {
            let texture =
                if *slot == Texture::SceneDepth { upload_depth(gpu, picture)? } else { upload_colour(gpu, picture)? };
            views.push(textures::layer(&texture, 0));
        }

        let blank = textures::layer(&gpu.texture([1, 1], FORMAT)?, 0);
        views.resize(SLOTS, blank.clone());

        let mut resources = vec![
            frame.as_entire_binding(),
            object.as_entire_binding(),
            parameters.as_entire_binding(),
            BindingResource::Sampler(&sampler),
        ];
        resources.extend(views.iter().map(BindingResource::TextureView));

        let [red, green, blue] = Interpreter::SUNLIGHT;
        let sun = SunUniform { direction: Interpreter::TO_SUN, light: [red, green, blue, 0.0], ..Zeroable::zeroed() };
        let scene =
            SceneBindings { shadow_map: &blank, normals: &blank, sun: &gpu.filled(&[sun], BufferUsages::UNIFORM) };
        let entries = (0..).zip(resources).chain(scene.entries());
        Ok(textures::bind(gpu.device(), &self.pipeline.get_bind_group_layout(0), entries))
    }
}

/// The frame, the object, the parameters, the sampler, a texture for each slot, and what a scene would give.
fn bind_group_layout(device: &wgpu::Device, slots: &[Texture]) -> BindGroupLayout {
    let mut types = vec![UNIFORM, UNIFORM, UNIFORM, BindingType::Sampler(wgpu::SamplerBindingType::Filtering)];
    for slot in 0..SLOTS {
        let filterable = slots.get(slot) != Some(&Texture::SceneDepth);
        types.push(texture_binding(wgpu::TextureSampleType::Float { filterable }));
    }
    textures::layout(
        device,
        wgpu::ShaderStages::VERTEX_FRAGMENT,
        (0..).zip(types).chain(graph_bindings::scene_layout()),
    )
}

fn create_pipeline(
    device: &wgpu::Device,
    bindings: &BindGroupLayout,
    vertex: Stage,
    pixel: Stage,
) -> wgpu::RenderPipeline {
    let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        label: None,
        bind_group_layouts: &[Some(bindings)],
        immediate_size: 0,
    });
    let vertices = wgpu::VertexBufferLayout {
        array_stride: size_of::<Vertex>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x2, 3 => Float32x4],
    };
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(&layout),
        vertex: wgpu::VertexState {
            module: vertex.module,
            entry_point: Some(vertex.entry_point),
            compilation_options: Default::default(),
            buffers: &[Some(vertices)],
        },
        fragment: Some(wgpu::FragmentState {
            module: pixel.module,
            entry_point: Some(pixel.entry_point),
            compilation_options: Default::default(),
            targets: &[Some(FORMAT.into())],
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}

fn upload_colour(gpu: &Gpu, picture: &Frame) -> Result<wgpu::Texture, GpuError> {
    let texture = gpu.texture(picture.size(), FORMAT)?;
    let texels: Vec<[u8; 4]> = (0..picture.area()).map(|index| picture.pixels.eight(index)).collect();
    gpu.upload(&texture, texels.as_flattened());
    Ok(texture)
}

/// A picture without depth is all sky, which is the 0 that a new texture holds.
fn upload_depth(gpu: &Gpu, picture: &Frame) -> Result<wgpu::Texture, GpuError> {
    let texture = gpu.texture(picture.size(), TextureFormat::R32Float)?;
    if let Some(depth) = &picture.depth {
        gpu.upload(&texture, bytemuck::cast_slice(depth));
    }
    Ok(texture)
}
