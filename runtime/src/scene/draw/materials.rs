//! The pipelines and bindings that draw a scene's materials and its backdrop, in each pass.

use std::{
    collections::HashMap,
    path::Path,
    sync::{Arc, LazyLock},
};

use scumble_shaders::Shader;
use wgpu::{BindGroup, Buffer, RenderPass, RenderPipeline};

use super::{
    Resources, depth,
    pipelines::{Faces, PipelineKind, ShaderSource},
};
use crate::scene::{
    Scene, SceneError,
    material::{AlphaMode, Program},
    object::Object,
};

/// What is named if the adapter refuses a shader that no user wrote.
const BUILT_IN: &str = "Scumble";

/// The sky's own shader, which is also the start of every mesh's.
static SKY_WGSL: LazyLock<String> = LazyLock::new(|| {
    [&scumble_graph::host_helpers(), include_str!("wgsl/view.wgsl"), include_str!("wgsl/sky.wgsl")].concat()
});

/// An opaque thing's shadow, depth and normals are the same whatever material keeps its shape, so all share one shader.
static OPAQUE_WGSL: LazyLock<String> =
    LazyLock::new(|| mesh_shader("fn material(input: Varyings) -> vec4f { return vec4(1.0); }", false));

fn mesh_shader(material_wgsl: &str, moves_vertices: bool) -> String {
    let offset = if moves_vertices { "" } else { "fn material_offset(input: Varyings) -> vec3f { return vec3f(); }\n" };
    let source = [&SKY_WGSL, include_str!("wgsl/mesh.wgsl"), offset, material_wgsl].concat();
    Shader::compose("material", &source).expect("it includes only built-in snippets").into_text()
}

/// A pipeline with its group 0.
#[derive(Clone, Debug)]
pub(super) struct BoundPipeline {
    pipeline: RenderPipeline,
    bindings: BindGroup,
}

impl BoundPipeline {
    pub fn set(&self, pass: &mut RenderPass) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bindings, &[]);
    }
}

/// What draws one thing in each pass.
#[derive(Clone, Debug)]
pub(super) struct Passes<Pipeline> {
    pub lit: Pipeline,
    /// `None` if it casts none.
    pub shadow: Option<Pipeline>,
    /// `None` if it writes no depth, or depth is not [redrawn](depth::is_redrawn).
    pub depth: Option<Pipeline>,
    /// `None` if it writes no depth, or the scene draws no normals.
    pub normals: Option<Pipeline>,
}

/// All that an object's pipelines follow from.
#[derive(PartialEq, Eq, Hash)]
struct Form {
    /// The address of the material's WGSL, which materials that differ only in values share.
    wgsl: *const str,
    moves_vertices: bool,
    alpha_mode: AlphaMode,
    faces: Faces,
    has_map_uvs: bool,
    has_normals: bool,
}

/// Compiles each form of material once, and binds each material once. It lasts no longer than their scene.
pub(super) struct Materials<'a> {
    view_buffer: &'a Buffer,
    /// It binds nothing but `view_buffer`.
    view_alone: BindGroup,
    has_normals: bool,
    pipelines: HashMap<Form, Passes<RenderPipeline>>,
    bindings: HashMap<*const Program, BindGroup>,
}

impl<'a> Materials<'a> {
    pub fn new(resources: &mut Resources, view_buffer: &'a Buffer, has_normals: bool) -> Self {
        let view_alone = resources.uploads.bind_frame_alone(&resources.gpu, view_buffer);
        Self { view_buffer, view_alone, has_normals, pipelines: HashMap::new(), bindings: HashMap::new() }
    }

    pub fn backdrop(&self, resources: &mut Resources, scene: &Scene) -> Result<Passes<BoundPipeline>, SceneError> {
        let device = resources.gpu.device();
        let source = match &scene.march {
            Some(march) => ShaderSource { file: &march.file, wgsl: &march.wgsl, picture_count: 0 },
            None => ShaderSource { file: Path::new(BUILT_IN), wgsl: &SKY_WGSL, picture_count: 0 },
        };
        let mut bound = |source: ShaderSource, kind| -> Result<_, SceneError> {
            let pipeline = resources.pipelines.get(device, source, kind)?;
            Ok(BoundPipeline { pipeline, bindings: self.view_alone.clone() })
        };
        let normals_wgsl = scene.march.as_ref().filter(|_| self.has_normals).map(|it| it.normals_wgsl()).transpose()?;
        let redraws_depth = scene.march.is_some() && depth::is_redrawn(device);
        Ok(Passes {
            lit: bound(source, PipelineKind::Backdrop)?,
            shadow: None,
            depth: redraws_depth.then(|| bound(source, PipelineKind::BackdropDepth)).transpose()?,
            normals: normals_wgsl
                .map(|wgsl| bound(ShaderSource { wgsl: &wgsl, ..source }, PipelineKind::BackdropNormals))
                .transpose()?,
        })
    }

    pub fn of(
        &mut self,
        resources: &mut Resources,
        object: &Object,
        has_map_uvs: bool,
    ) -> Result<Passes<BoundPipeline>, SceneError> {
        let material = &object.material;
        let program = &material.program;
        let faces = Faces { is_two_sided: material.is_two_sided, is_mirrored: object.is_mirrored };
        let form = Form {
            wgsl: Arc::as_ptr(&program.wgsl),
            moves_vertices: material.moves_vertices,
            alpha_mode: material.alpha_mode,
            faces,
            has_map_uvs,
            has_normals: self.has_normals,
        };
        let pipelines = match self.pipelines.get(&form) {
            Some(pipelines) => pipelines.clone(),
            None => {
                let pipelines = compile(resources, program, &form)?;
                self.pipelines.insert(form, pipelines.clone());
                pipelines
            }
        };

        let bind = || resources.uploads.bind_material(&resources.gpu, self.view_buffer, program);
        let own_bindings = &*self.bindings.entry(program).or_insert_with(bind);
        let shapes_itself = material.alpha_mode == AlphaMode::Mask || material.moves_vertices;
        let depth_bindings = if shapes_itself { own_bindings } else { &self.view_alone };
        let for_depth = |pipeline| BoundPipeline { pipeline, bindings: depth_bindings.clone() };
        Ok(Passes {
            lit: BoundPipeline { pipeline: pipelines.lit, bindings: own_bindings.clone() },
            shadow: pipelines.shadow.map(for_depth),
            depth: pipelines.depth.map(for_depth),
            normals: pipelines.normals.map(for_depth),
        })
    }
}

fn compile(resources: &mut Resources, program: &Program, form: &Form) -> Result<Passes<RenderPipeline>, SceneError> {
    let Form { moves_vertices, alpha_mode, faces, has_map_uvs, has_normals, .. } = *form;
    let device = resources.gpu.device();
    let pipelines = &mut resources.pipelines;
    let wgsl = mesh_shader(&program.wgsl, moves_vertices);
    let source = ShaderSource { file: &program.file, wgsl: &wgsl, picture_count: program.textures.len() };
    let lit = pipelines.get(device, source, PipelineKind::Mesh { alpha_mode, faces, has_map_uvs })?;

    let depth_source = match alpha_mode {
        AlphaMode::Opaque if !moves_vertices => {
            ShaderSource { file: Path::new(BUILT_IN), wgsl: &OPAQUE_WGSL, picture_count: 0 }
        }
        AlphaMode::Opaque | AlphaMode::Mask => source,
        AlphaMode::Blend => return Ok(Passes { lit, shadow: None, depth: None, normals: None }),
    };
    let is_masked = alpha_mode == AlphaMode::Mask;
    let shadow = pipelines.get(device, depth_source, PipelineKind::Shadow { is_masked })?;
    let depth = depth::is_redrawn(device)
        .then(|| pipelines.get(device, depth_source, PipelineKind::MeshDepth { is_masked, faces }))
        .transpose()?;
    let normals = has_normals
        .then(|| pipelines.get(device, depth_source, PipelineKind::MeshNormals { is_masked, faces }))
        .transpose()?;
    Ok(Passes { lit, shadow: Some(shadow), depth, normals })
}
