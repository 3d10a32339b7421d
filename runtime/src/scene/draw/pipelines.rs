//! Render pipelines, kept by their text so that reloading a scene compiles only what changed.

use std::{collections::HashMap, iter, path::Path};

use wgpu::{
    BindGroupLayout, BindingType, ColorTargetState, CompareFunction, DepthStencilState, Device, PrimitiveState,
    RenderPipeline, TextureSampleType,
};

use super::{COLOUR_FORMAT, DEPTH_FORMAT, SAMPLES_PER_PIXEL, shadow::ShadowMap, vertices};
use crate::{
    graph_bindings::{self, binding, texture_binding},
    offscreen::stack::on_large_stack,
    scene::{SceneError, material::AlphaMode},
    textures::{self, UNIFORM},
};

/// Past this many, the cache starts again.
const MAX_CACHED: usize = 512;

/// Each picture also has a sampler of its own, which the standard material uses in place of [`binding::SAMPLER`].
pub(super) const FIRST_PICTURE_SAMPLER: u32 = 32;

#[derive(Debug, thiserror::Error)]
#[error("the adapter can't run this shader: {}", .0.to_string().trim_end())]
struct ShaderRefused(wgpu::Error);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum PipelineKind {
    /// The sky, or a ray-marched scene.
    Backdrop,
    /// A ray-marched scene's depth alone, with one sample a pixel.
    BackdropDepth,
    /// The same with its normals.
    BackdropNormals,
    Mesh {
        alpha_mode: AlphaMode,
        faces: Faces,
        has_map_uvs: bool,
    },
    /// A mesh's depth alone, with one sample a pixel. A masked material drops pixels.
    MeshDepth {
        is_masked: bool,
        faces: Faces,
    },
    /// The same with its normals.
    MeshNormals {
        is_masked: bool,
        faces: Faces,
    },
    Shadow {
        is_masked: bool,
    },
    /// A screen graph.
    Screen,
}

/// Which sides of a mesh's triangles are drawn, and which is the front.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Faces {
    pub is_two_sided: bool,
    pub is_mirrored: bool,
}

impl Faces {
    fn primitive(self) -> PrimitiveState {
        PrimitiveState {
            cull_mode: if self.is_two_sided { None } else { Some(wgpu::Face::Back) },
            front_face: if self.is_mirrored { wgpu::FrontFace::Cw } else { wgpu::FrontFace::Ccw },
            ..Default::default()
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct ShaderSource<'a> {
    /// It is named if the adapter refuses the shader.
    pub file: &'a Path,
    pub wgsl: &'a str,
    /// The textures that it reads, but for a screen graph's colour and depth.
    pub picture_count: usize,
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct CacheKey {
    wgsl: String,
    kind: PipelineKind,
}

#[derive(Debug, Default)]
pub(in crate::scene) struct Pipelines {
    cache: HashMap<CacheKey, RenderPipeline>,
    compiled: usize,
}

impl Pipelines {
    /// How many it has made.
    pub fn compiled(&self) -> usize {
        self.compiled
    }

    pub fn shaders(&self) -> impl Iterator<Item = &str> {
        self.cache.keys().map(|key| key.wgsl.as_str())
    }

    pub(super) fn get(
        &mut self,
        device: &Device,
        source: ShaderSource,
        kind: PipelineKind,
    ) -> Result<RenderPipeline, SceneError> {
        let key = CacheKey { wgsl: source.wgsl.into(), kind };
        if let Some(pipeline) = self.cache.get(&key) {
            return Ok(pipeline.clone());
        }
        let created = on_large_stack(|| try_create(device, source, kind));
        let pipeline = created.map_err(|cause| SceneError::in_file(source.file, cause))?;
        if self.cache.len() == MAX_CACHED {
            self.cache.clear();
        }
        self.cache.insert(key, pipeline.clone());
        self.compiled += 1;
        Ok(pipeline)
    }
}

const PICTURE: TextureSampleType = TextureSampleType::Float { filterable: true };
/// 32-bit floats can't be filtered on every adapter.
const SCENE_DEPTH: TextureSampleType = TextureSampleType::Float { filterable: false };

/// Group 0 of a material or a backdrop.
pub(super) fn material_layout(device: &Device, picture_count: usize) -> BindGroupLayout {
    program_layout(device, &[], picture_count, [])
}

/// Group 0 of a screen graph, whose first textures are the scene's colour and depth.
pub(super) fn screen_layout(device: &Device, picture_count: usize) -> BindGroupLayout {
    program_layout(device, &[PICTURE, SCENE_DEPTH], picture_count, graph_bindings::scene_layout())
}

/// `scene_slots` come before the pictures.
fn program_layout(
    device: &Device,
    scene_slots: &[TextureSampleType],
    picture_count: usize,
    further: impl IntoIterator<Item = (u32, BindingType)>,
) -> BindGroupLayout {
    let sampler = BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
    let mut entries = vec![(binding::FRAME, UNIFORM), (binding::PARAMETERS, UNIFORM), (binding::SAMPLER, sampler)];
    let slots = scene_slots.iter().copied().chain(iter::repeat_n(PICTURE, picture_count));
    entries.extend((binding::FIRST_TEXTURE..).zip(slots.map(texture_binding)));
    entries.extend((FIRST_PICTURE_SAMPLER..).zip(iter::repeat_n(sampler, picture_count)));
    entries.extend(further);
    textures::layout(device, wgpu::ShaderStages::VERTEX_FRAGMENT, entries)
}

/// All that differs from one kind of pipeline to another.
struct PipelineState {
    groups: Vec<BindGroupLayout>,
    vertex_entry: &'static str,
    vertex_buffers: vertices::Layouts,
    fragment_entry: Option<&'static str>,
    targets: Vec<Option<ColorTargetState>>,
    primitive: PrimitiveState,
    depth: Option<DepthStencilState>,
    samples: u32,
}

impl PipelineState {
    fn new(device: &Device, kind: PipelineKind, picture_count: usize) -> Self {
        match kind {
            PipelineKind::Backdrop => Self {
                groups: vec![material_layout(device, picture_count)],
                vertex_entry: "scene_vertex",
                vertex_buffers: &[],
                fragment_entry: Some("scene_fragment"),
                targets: vec![Some(COLOUR_FORMAT.into())],
                primitive: PrimitiveState::default(),
                depth: Some(depth_test(CompareFunction::GreaterEqual)),
                samples: SAMPLES_PER_PIXEL,
            },
            PipelineKind::BackdropDepth => {
                Self { targets: Vec::new(), samples: 1, ..Self::new(device, PipelineKind::Backdrop, picture_count) }
            }
            PipelineKind::BackdropNormals => Self {
                fragment_entry: Some("scene_normals"),
                samples: 1,
                ..Self::new(device, PipelineKind::Backdrop, picture_count)
            },
            PipelineKind::Mesh { alpha_mode, faces, has_map_uvs } => {
                let is_blended = alpha_mode == AlphaMode::Blend;
                let target = ColorTargetState {
                    format: COLOUR_FORMAT,
                    blend: is_blended.then_some(wgpu::BlendState::ALPHA_BLENDING),
                    // The frame stays opaque, whatever a material's alpha.
                    write_mask: wgpu::ColorWrites::COLOR,
                };
                let mut depth = depth_test(CompareFunction::GreaterEqual);
                depth.depth_write_enabled = Some(!is_blended);
                Self {
                    groups: vec![material_layout(device, picture_count), ShadowMap::layout(device)],
                    vertex_entry: "mesh_vertex",
                    vertex_buffers: vertices::lit_layouts(has_map_uvs),
                    fragment_entry: Some("mesh_fragment"),
                    targets: vec![Some(target)],
                    primitive: faces.primitive(),
                    depth: Some(depth),
                    samples: SAMPLES_PER_PIXEL,
                }
            }
            PipelineKind::MeshDepth { is_masked, faces } => Self {
                vertex_entry: "depth_vertex",
                primitive: faces.primitive(),
                depth: Some(depth_test(CompareFunction::GreaterEqual)),
                ..Self::new(device, PipelineKind::Shadow { is_masked }, picture_count)
            },
            PipelineKind::MeshNormals { is_masked, faces } => Self {
                fragment_entry: Some(if is_masked { "masked_normal_fragment" } else { "normal_fragment" }),
                targets: vec![Some(COLOUR_FORMAT.into())],
                ..Self::new(device, PipelineKind::MeshDepth { is_masked, faces }, picture_count)
            },
            PipelineKind::Shadow { is_masked } => Self {
                groups: vec![material_layout(device, picture_count)],
                vertex_entry: "shadow_vertex",
                vertex_buffers: vertices::DEPTH_LAYOUTS,
                fragment_entry: is_masked.then_some("mask_fragment"),
                targets: Vec::new(),
                primitive: PrimitiveState::default(),
                depth: Some(depth_test(CompareFunction::Less)),
                samples: 1,
            },
            PipelineKind::Screen => Self {
                groups: vec![screen_layout(device, picture_count)],
                vertex_entry: "vs_main",
                vertex_buffers: &[],
                fragment_entry: Some("fs_main"),
                targets: vec![Some(COLOUR_FORMAT.into())],
                primitive: PrimitiveState::default(),
                depth: None,
                samples: 1,
            },
        }
    }
}

fn depth_test(compare: CompareFunction) -> DepthStencilState {
    DepthStencilState {
        format: DEPTH_FORMAT,
        depth_write_enabled: Some(true),
        depth_compare: Some(compare),
        stencil: Default::default(),
        bias: Default::default(),
    }
}

/// A user's shader may be refused, and that must not count as a failure of the device.
fn try_create(device: &Device, source: ShaderSource, kind: PipelineKind) -> Result<RenderPipeline, ShaderRefused> {
    let internal_scope = device.push_error_scope(wgpu::ErrorFilter::Internal);
    let validation_scope = device.push_error_scope(wgpu::ErrorFilter::Validation);
    let pipeline = create(device, source.wgsl, PipelineState::new(device, kind, source.picture_count));
    let validation_error = pollster::block_on(validation_scope.pop());
    let internal_error = pollster::block_on(internal_scope.pop());
    match validation_error.or(internal_error) {
        Some(error) => Err(ShaderRefused(error)),
        None => Ok(pipeline),
    }
}

fn create(device: &Device, wgsl: &str, state: PipelineState) -> RenderPipeline {
    let source = wgpu::ShaderSource::Wgsl(wgsl.into());
    let module = device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let groups: Vec<_> = state.groups.iter().map(Some).collect();
    let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        label: None,
        bind_group_layouts: &groups,
        immediate_size: 0,
    });
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(&layout),
        vertex: wgpu::VertexState {
            module: &module,
            entry_point: Some(state.vertex_entry),
            compilation_options: Default::default(),
            buffers: state.vertex_buffers,
        },
        fragment: state.fragment_entry.map(|entry| wgpu::FragmentState {
            module: &module,
            entry_point: Some(entry),
            compilation_options: Default::default(),
            targets: &state.targets,
        }),
        primitive: state.primitive,
        depth_stencil: state.depth,
        multisample: wgpu::MultisampleState { count: state.samples, ..Default::default() },
        multiview_mask: None,
        cache: None,
    })
}
