//! A scene's objects and backdrop on the device, and the draw calls of the shadow pass and the lit pass.

use std::{
    collections::{HashMap, hash_map::Entry},
    ops::Range,
    path::Path,
    sync::{Arc, LazyLock},
};

use glam::{Mat4, Vec3};
use scumble_shaders::Shader;
use wgpu::{BindGroup, Buffer, BufferUsages, RenderPass, RenderPipeline};

use super::{
    Resources,
    pipelines::{PipelineKind, ShaderSource},
    uploads::MeshBuffers,
};
use crate::{
    offscreen::Gpu,
    scene::{Scene, SceneError, material::AlphaMode, object::Object},
};

/// What is named if the adapter refuses a shader that no user wrote.
const BUILT_IN: &str = "Scumble";

/// The sky's own shader, which is also the start of every mesh's.
static SKY_WGSL: LazyLock<String> = LazyLock::new(|| {
    [&scumble_graph::host_helpers(), include_str!("wgsl/view.wgsl"), include_str!("wgsl/sky.wgsl")].concat()
});

/// An opaque thing's shadow is the same whatever its material, so all share one shader.
static OPAQUE_SHADOW_WGSL: LazyLock<String> =
    LazyLock::new(|| mesh_shader("fn material(input: Varyings) -> vec4f { return vec4(1.0); }"));

fn mesh_shader(material_wgsl: &str) -> String {
    let source = [&SKY_WGSL, include_str!("wgsl/mesh.wgsl"), material_wgsl].concat();
    Shader::compose("material", &source).expect("it includes only built-in snippets").into_text()
}

#[derive(Debug)]
pub(super) struct Geometry {
    /// One for each of the scene's objects, in their order.
    draws: Vec<Draw>,
    backdrop: BoundPipeline,
    /// A matrix for each copy of each object.
    instances: Buffer,
    /// From the farthest to the nearest, as of the last [`Geometry::update`].
    blended: Vec<BlendedCopy>,
}

/// All the copies of one object.
#[derive(Debug)]
struct Draw {
    mesh: MeshBuffers,
    material: MaterialPipelines,
    /// Its part of [`Geometry::instances`].
    instances: Range<u32>,
    is_blended: bool,
}

#[derive(Debug)]
struct BlendedCopy {
    draw: usize,
    instance: u32,
    /// From the eye to its centre.
    distance: f32,
}

/// A pipeline with its group 0.
#[derive(Clone, Debug)]
struct BoundPipeline {
    pipeline: RenderPipeline,
    bindings: BindGroup,
}

impl BoundPipeline {
    fn set(&self, pass: &mut RenderPass) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bindings, &[]);
    }
}

#[derive(Clone, Debug)]
struct MaterialPipelines {
    lit: BoundPipeline,
    /// `None` if it casts none.
    shadow: Option<BoundPipeline>,
}

impl MaterialPipelines {
    /// `view_alone` binds nothing but `view_buffer`.
    fn new(
        resources: &mut Resources,
        view_buffer: &Buffer,
        view_alone: &BindGroup,
        object: &Object,
    ) -> Result<Self, SceneError> {
        let Resources { gpu, pipelines, uploads } = resources;
        let material = &object.material;
        let program = &material.program;
        let wgsl = mesh_shader(&program.wgsl);
        let source = ShaderSource { file: &program.file, wgsl: &wgsl, picture_count: program.textures.len() };
        let bindings = uploads.bind_material(gpu, view_buffer, program);

        let kind = PipelineKind::Mesh {
            alpha_mode: material.alpha_mode,
            is_two_sided: material.is_two_sided,
            is_mirrored: object.is_mirrored(),
        };
        let lit = BoundPipeline { pipeline: pipelines.get(gpu.device(), source, kind)?, bindings: bindings.clone() };

        let shadow = match material.alpha_mode {
            AlphaMode::Opaque => {
                let shared = ShaderSource { file: Path::new(BUILT_IN), wgsl: &OPAQUE_SHADOW_WGSL, picture_count: 0 };
                let pipeline = pipelines.get(gpu.device(), shared, PipelineKind::OpaqueShadow)?;
                Some(BoundPipeline { pipeline, bindings: view_alone.clone() })
            }
            AlphaMode::Mask => {
                let pipeline = pipelines.get(gpu.device(), source, PipelineKind::MaskedShadow)?;
                Some(BoundPipeline { pipeline, bindings })
            }
            AlphaMode::Blend => None,
        };
        Ok(Self { lit, shadow })
    }
}

fn backdrop_pipeline(resources: &mut Resources, scene: &Scene) -> Result<RenderPipeline, SceneError> {
    let source = match &scene.march {
        Some(march) => ShaderSource { file: &march.file, wgsl: &march.wgsl, picture_count: 0 },
        None => ShaderSource { file: Path::new(BUILT_IN), wgsl: &SKY_WGSL, picture_count: 0 },
    };
    resources.pipelines.get(resources.gpu.device(), source, PipelineKind::Backdrop)
}

impl Geometry {
    pub fn new(resources: &mut Resources, view_buffer: &Buffer, scene: &Scene) -> Result<Self, SceneError> {
        let view_alone = resources.uploads.bind_frame_alone(&resources.gpu, view_buffer);
        let backdrop = BoundPipeline { pipeline: backdrop_pipeline(resources, scene)?, bindings: view_alone.clone() };

        let mut materials = HashMap::new();
        let mut draws = Vec::new();
        let mut instance_count = 0;
        for object in &scene.objects {
            let material = match materials.entry((Arc::as_ptr(&object.material), object.is_mirrored())) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => {
                    entry.insert(MaterialPipelines::new(resources, view_buffer, &view_alone, object)?)
                }
            };
            let first_instance = instance_count;
            instance_count += object.placements.len() as u32;
            draws.push(Draw {
                mesh: resources.uploads.mesh(&resources.gpu, &object.mesh),
                material: material.clone(),
                instances: first_instance..instance_count,
                is_blended: object.material.alpha_mode == AlphaMode::Blend,
            });
        }

        // An empty buffer can't be bound.
        let bytes = size_of::<Mat4>() * instance_count.max(1) as usize;
        let instances = resources.gpu.buffer(bytes, BufferUsages::VERTEX | BufferUsages::COPY_DST);
        Ok(Self { draws, backdrop, instances, blended: Vec::new() })
    }

    /// Moves the objects to where they are at a time, and sorts the blended ones for an eye.
    pub fn update(&mut self, gpu: &Gpu, scene: &Scene, time: f32, eye: Vec3) {
        let mut transforms = Vec::new();
        self.blended.clear();
        for (index, object) in scene.objects.iter().enumerate() {
            let is_blended = self.draws[index].is_blended;
            for transform in object.transforms(time) {
                if is_blended {
                    let distance = transform.transform_point3(object.mesh.bounds.centre()).distance(eye);
                    self.blended.push(BlendedCopy { draw: index, instance: transforms.len() as u32, distance });
                }
                transforms.push(transform);
            }
        }
        self.blended.sort_by(|a, b| b.distance.total_cmp(&a.distance));
        gpu.queue().write_buffer(&self.instances, 0, bytemuck::cast_slice(&transforms));
    }

    pub fn draw_shadows(&self, pass: &mut RenderPass) {
        for draw in &self.draws {
            if let Some(shadow) = &draw.material.shadow {
                shadow.set(pass);
                self.draw_mesh(pass, &draw.mesh, draw.instances.clone());
            }
        }
    }

    /// Solid things, then the backdrop wherever they left room, and then blended things over both.
    pub fn draw_lit(&self, pass: &mut RenderPass, shadow_map: &BindGroup) {
        pass.set_bind_group(1, shadow_map, &[]);
        for draw in self.draws.iter().filter(|draw| !draw.is_blended) {
            draw.material.lit.set(pass);
            self.draw_mesh(pass, &draw.mesh, draw.instances.clone());
        }

        self.backdrop.set(pass);
        pass.draw(0..3, 0..1);

        for copy in &self.blended {
            let draw = &self.draws[copy.draw];
            draw.material.lit.set(pass);
            self.draw_mesh(pass, &draw.mesh, copy.instance..copy.instance + 1);
        }
    }

    fn draw_mesh(&self, pass: &mut RenderPass, mesh: &MeshBuffers, instances: Range<u32>) {
        pass.set_vertex_buffer(0, mesh.vertices.slice(..));
        pass.set_vertex_buffer(1, self.instances.slice(..));
        pass.set_index_buffer(mesh.indices.slice(..), wgpu::IndexFormat::Uint32);
        pass.draw_indexed(0..mesh.index_count, 0, instances);
    }
}
