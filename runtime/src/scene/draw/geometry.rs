//! The shadow pass and the scene's own pass.

use std::{
    collections::HashMap,
    path::Path,
    sync::{Arc, LazyLock},
};

use glam::{Mat4, Vec3};
use scumble_shaders::Shader;
use wgpu::{BindGroup, Buffer, BufferUsages, RenderPass, RenderPipeline};

use super::{Shop, pipelines::Role};
use crate::{
    offscreen::Gpu,
    scene::{
        Scene, SceneError,
        material::{Alpha, Program},
    },
};

static SKY: LazyLock<String> = LazyLock::new(|| {
    [&scumble_graph::host_helpers(), include_str!("wgsl/view.wgsl"), include_str!("wgsl/sky.wgsl")].concat()
});

/// A scene's objects, ready to be drawn. Its draws are in the order of those objects.
#[derive(Debug)]
pub(super) struct Geometry {
    draws: Vec<Draw>,
    backdrop: RenderPipeline,
    /// The view alone.
    bare: BindGroup,
    /// A matrix for each copy of each object.
    places: Buffer,
}

#[derive(Debug)]
struct Draw {
    buffers: [Buffer; 2],
    indices: u32,
    copies: std::ops::Range<u32>,
    lit: (RenderPipeline, BindGroup),
    /// `None` if it is blended.
    shadow: Option<(RenderPipeline, BindGroup)>,
}

fn mesh_shader(program: Option<&Program>) -> String {
    let material =
        program.map_or("fn material(input: Varyings) -> vec4f { return vec4(1.0); }", |program| &program.wgsl);
    let text = [&SKY, include_str!("wgsl/mesh.wgsl"), material].concat();
    Shader::compose("material", &text).expect("it includes only built-in snippets").into_text()
}

impl Geometry {
    pub fn new(shop: &mut Shop, view: &Buffer, scene: &Scene) -> Result<Self, SceneError> {
        let Shop { gpu, pipelines, uploads } = shop;
        let mut pipeline = |file: &Path, wgsl, role, textures| pipelines.get(gpu.device(), file, wgsl, role, textures);
        let (ours, bare) = (Path::new("Scumble"), uploads.bind(gpu, view, None, &[]));
        let backdrop = match &scene.march {
            Some((file, wgsl)) => pipeline(file, wgsl.to_string(), Role::Backdrop, 0)?,
            None => pipeline(ours, SKY.clone(), Role::Backdrop, 0)?,
        };
        let (mut draws, mut first, mut materials) = (Vec::new(), 0, HashMap::new());
        for object in &scene.objects {
            let (material, program, is_mirrored) =
                (&object.material, &object.material.program, object.pose.determinant() < 0.0);
            let key = (Arc::as_ptr(material), is_mirrored);
            if let std::collections::hash_map::Entry::Vacant(entry) = materials.entry(key) {
                let (alpha, is_two_sided, bindings) =
                    (material.alpha, material.is_two_sided, uploads.bind(gpu, view, Some(program), &[]));
                let mut own = |role| pipeline(&program.file, mesh_shader(Some(program)), role, program.textures.len());
                let lit = (own(Role::Mesh { alpha, is_two_sided, is_mirrored })?, bindings.clone());
                let shadow = match alpha {
                    Alpha::Cut => Some((own(Role::Shadow { is_cut: true })?, bindings)),
                    Alpha::Opaque => {
                        Some((pipeline(ours, mesh_shader(None), Role::Shadow { is_cut: false }, 0)?, bare.clone()))
                    }
                    Alpha::Blended => None,
                };
                entry.insert((lit, shadow));
            }
            let ((lit, shadow), copies) = (materials[&key].clone(), first..first + object.places.len() as u32);
            first = copies.end;
            draws.push(Draw {
                buffers: uploads.mesh(gpu, &object.mesh),
                indices: object.mesh.indices.len() as u32,
                copies,
                lit,
                shadow,
            });
        }
        let places = gpu.buffer(64 * (first as usize + 1), BufferUsages::VERTEX | BufferUsages::COPY_DST);
        Ok(Self { draws, backdrop, bare, places })
    }

    /// Moves the objects to where they are at a time, and gives the blended copies from the farthest to the nearest.
    pub fn place(&self, gpu: &Gpu, scene: &Scene, time: f32, eye: Vec3) -> Vec<(usize, u32)> {
        let (mut matrices, mut blended) = (Vec::new(), Vec::new());
        for (index, object) in scene.objects.iter().enumerate() {
            let (own, bounds) = (Mat4::from_rotation_y(object.spin * time) * object.pose, object.mesh.bounds);
            for matrix in object.places.iter().map(|&place| place * own) {
                if object.material.alpha == Alpha::Blended {
                    let distance = matrix.transform_point3(bounds.least.midpoint(bounds.most)).distance(eye);
                    blended.push((distance, (index, matrices.len() as u32)));
                }
                matrices.push(matrix);
            }
        }
        gpu.queue().write_buffer(&self.places, 0, bytemuck::cast_slice(&matrices));
        blended.sort_by(|a, b| b.0.total_cmp(&a.0));
        blended.into_iter().map(|(_, copy)| copy).collect()
    }

    fn draw(
        &self,
        pass: &mut RenderPass,
        draw: &Draw,
        (pipeline, bindings): &(RenderPipeline, BindGroup),
        copies: std::ops::Range<u32>,
    ) {
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, bindings, &[]);
        pass.set_vertex_buffer(0, draw.buffers[0].slice(..));
        pass.set_vertex_buffer(1, self.places.slice(..));
        pass.set_index_buffer(draw.buffers[1].slice(..), wgpu::IndexFormat::Uint32);
        pass.draw_indexed(0..draw.indices, 0, copies);
    }

    pub fn draw_shadows(&self, pass: &mut RenderPass) {
        for (draw, shadow) in self.draws.iter().filter_map(|draw| Some((draw, draw.shadow.as_ref()?))) {
            self.draw(pass, draw, shadow, draw.copies.clone());
        }
    }

    /// `blended` is what [`Geometry::place`] gave.
    pub fn draw_lit(&self, pass: &mut RenderPass, shadow_map: &BindGroup, blended: &[(usize, u32)]) {
        pass.set_bind_group(1, shadow_map, &[]);
        for draw in self.draws.iter().filter(|draw| draw.shadow.is_some()) {
            self.draw(pass, draw, &draw.lit, draw.copies.clone());
        }
        pass.set_pipeline(&self.backdrop);
        pass.set_bind_group(0, &self.bare, &[]);
        pass.draw(0..3, 0..1);
        for &(index, copy) in blended {
            self.draw(pass, &self.draws[index], &self.draws[index].lit, copy..copy + 1);
        }
    }
}
