//! Render pipelines, kept by their text so that reloading a scene compiles only what changed.

use std::{collections::HashMap, path::Path};

use wgpu::{
    BindGroupLayout, BindingType, CompareFunction, Device, RenderPipeline, SamplerBindingType, ShaderStages,
    TextureFormat, TextureSampleType,
};

use crate::{
    scene::{SceneError, material::Alpha, mesh::Vertex},
    textures::{UNIFORM, layout},
};

pub(super) const COLOUR: TextureFormat = TextureFormat::Rgba8Unorm;
pub(super) const DEPTH: TextureFormat = TextureFormat::Depth32Float;
pub(super) const SAMPLES: u32 = 4;
/// Past this many, the cache starts again.
const KEPT: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Role {
    /// The sky, or a ray-marched scene.
    Backdrop,
    Mesh {
        alpha: Alpha,
        is_two_sided: bool,
        is_mirrored: bool,
    },
    Shadow {
        is_cut: bool,
    },
    Screen,
}

#[derive(Debug, Default)]
pub(super) struct Pipelines {
    known: HashMap<(String, Role), RenderPipeline>,
    pub compiled: usize,
}

fn texture(sample_type: TextureSampleType) -> BindingType {
    BindingType::Texture { sample_type, view_dimension: wgpu::TextureViewDimension::D2, multisampled: false }
}

/// A compiled graph's bindings, without its object. A screen graph's second texture is depth.
pub(super) fn program_layout(device: &Device, textures: usize, is_screen: bool) -> BindGroupLayout {
    let slots = (0..textures).map(|slot| texture(TextureSampleType::Float { filterable: !(is_screen && slot == 1) }));
    let fixed = [(0, UNIFORM), (2, UNIFORM), (3, BindingType::Sampler(SamplerBindingType::Filtering))];
    layout(device, ShaderStages::VERTEX_FRAGMENT, fixed.into_iter().chain((4..).zip(slots)))
}

pub(super) fn shadow_layout(device: &Device) -> BindGroupLayout {
    layout(
        device,
        ShaderStages::VERTEX_FRAGMENT,
        [(0, texture(TextureSampleType::Depth)), (1, BindingType::Sampler(SamplerBindingType::Comparison))],
    )
}

impl Pipelines {
    /// `file` is blamed if the adapter refuses it.
    pub fn get(
        &mut self,
        device: &Device,
        file: &Path,
        wgsl: String,
        role: Role,
        textures: usize,
    ) -> Result<RenderPipeline, SceneError> {
        let key = (wgsl, role);
        if let Some(pipeline) = self.known.get(&key) {
            return Ok(pipeline.clone());
        }
        let scopes =
            [wgpu::ErrorFilter::Internal, wgpu::ErrorFilter::Validation].map(|kind| device.push_error_scope(kind));
        let pipeline = create(device, &key.0, role, textures);
        let errors: Vec<_> = scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        if let Some(error) = errors.first() {
            return Err(SceneError::of(
                file,
                format!("the adapter can't run this shader: {}", error.to_string().trim_end()),
            ));
        }
        if self.known.len() == KEPT {
            self.known.clear();
        }
        self.compiled += 1;
        self.known.insert(key, pipeline.clone());
        Ok(pipeline)
    }
}

fn create(device: &Device, wgsl: &str, role: Role, textures: usize) -> RenderPipeline {
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl(wgsl.into()),
    });
    let groups = [program_layout(device, textures, role == Role::Screen), shadow_layout(device)];
    let mut groups = Vec::from(groups.each_ref().map(Some));
    groups.truncate(if matches!(role, Role::Mesh { .. }) { 2 } else { 1 });
    let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        label: None,
        bind_group_layouts: &groups,
        immediate_size: 0,
    });
    let vertex = wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x2, 3 => Float32x4];
    let copy = wgpu::vertex_attr_array![4 => Float32x4, 5 => Float32x4, 6 => Float32x4, 7 => Float32x4];
    let mesh =
        [(size_of::<Vertex>(), wgpu::VertexStepMode::Vertex, &vertex), (64, wgpu::VertexStepMode::Instance, &copy)]
            .map(|(stride, step_mode, attributes)| {
                Some(wgpu::VertexBufferLayout { array_stride: stride as u64, step_mode, attributes })
            });

    let (mut target, mut primitive) = (wgpu::ColorTargetState::from(COLOUR), wgpu::PrimitiveState::default());
    let depth = |compare, writes| wgpu::DepthStencilState {
        format: DEPTH,
        depth_write_enabled: Some(writes),
        depth_compare: Some(compare),
        stencil: Default::default(),
        bias: Default::default(),
    };
    let (vertex, fragment, buffers, depth_stencil) = match role {
        Role::Backdrop => {
            ("scene_vertex", Some("scene_fragment"), &[][..], Some(depth(CompareFunction::GreaterEqual, true)))
        }
        Role::Screen => ("vs_main", Some("fs_main"), &[][..], None),
        Role::Shadow { is_cut } => {
            ("shadow_vertex", is_cut.then_some("shadow_fragment"), &mesh[..], Some(depth(CompareFunction::Less, true)))
        }
        Role::Mesh { alpha, is_two_sided, is_mirrored } => {
            target.write_mask = wgpu::ColorWrites::COLOR;
            target.blend = (alpha == Alpha::Blended).then_some(wgpu::BlendState::ALPHA_BLENDING);
            primitive.cull_mode = (!is_two_sided).then_some(wgpu::Face::Back);
            primitive.front_face = if is_mirrored { wgpu::FrontFace::Cw } else { wgpu::FrontFace::Ccw };
            (
                "mesh_vertex",
                Some("mesh_fragment"),
                &mesh[..],
                Some(depth(CompareFunction::GreaterEqual, alpha != Alpha::Blended)),
            )
        }
    };
    let targets = [Some(target)];
    let targets = if matches!(role, Role::Shadow { .. }) { &[][..] } else { &targets[..] };
    let count = if matches!(role, Role::Backdrop | Role::Mesh { .. }) { SAMPLES } else { 1 };
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(&layout),
        vertex: wgpu::VertexState {
            module,
            entry_point: Some(vertex),
            compilation_options: Default::default(),
            buffers,
        },
        fragment: fragment.map(|entry| wgpu::FragmentState {
            module,
            entry_point: Some(entry),
            compilation_options: Default::default(),
            targets,
        }),
        primitive,
        depth_stencil,
        multisample: wgpu::MultisampleState { count, ..Default::default() },
        multiview_mask: None,
        cache: None,
    })
}
