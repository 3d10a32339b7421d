//! A scene's objects and backdrop on the device, and the draw calls of each pass.

use std::{collections::HashMap, ops::Range, sync::Arc};

use glam::Vec3;
use wgpu::{Buffer, BufferUsages};

use super::{
    Resources,
    calls::{self, Call, Part},
    materials::{BoundPipeline, Materials, Passes},
    uploads::MeshBuffers,
    vertices::Instance,
};
use crate::{
    offscreen::Gpu,
    scene::{Scene, SceneError, material::AlphaMode, object::Object},
};

#[derive(Debug)]
pub(super) struct Geometry {
    draws: Vec<Draw>,
    backdrop: Passes<BoundPipeline>,
    /// An [`Instance`] for each copy of each object, in the order of the draws.
    instances: Buffer,
    /// From the farthest to the nearest, as of the last [`Geometry::update`].
    blended: Vec<BlendedCopy>,
}

/// All the copies of the objects that have one mesh and one material.
#[derive(Debug)]
struct Draw {
    /// By their places in the scene.
    objects: Vec<usize>,
    mesh: MeshBuffers,
    material: Passes<BoundPipeline>,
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

/// The places of the objects that can be drawn together, with groups in the order of their first objects.
fn groups(objects: &[Object]) -> Vec<Vec<usize>> {
    let mut groups: Vec<Vec<usize>> = Vec::new();
    let mut places = HashMap::new();
    for (index, object) in objects.iter().enumerate() {
        let key = (Arc::as_ptr(&object.mesh), Arc::as_ptr(&object.material), object.is_mirrored);
        let place = *places.entry(key).or_insert(groups.len());
        if place == groups.len() {
            groups.push(Vec::new());
        }
        groups[place].push(index);
    }
    groups
}

impl Geometry {
    pub fn new(resources: &mut Resources, view_buffer: &Buffer, scene: &Scene) -> Result<Self, SceneError> {
        let mut materials = Materials::new(resources, view_buffer, scene.draws_normals());
        let backdrop = materials.backdrop(resources, scene)?;

        let mut draws = Vec::new();
        let mut instance_count = 0;
        for objects in groups(&scene.objects) {
            let first = &scene.objects[objects[0]];
            let mesh = resources.uploads.mesh(&resources.gpu, &first.mesh);
            let material = materials.of(resources, first, mesh.map_uvs.is_some())?;
            let first_instance = instance_count;
            instance_count += objects.iter().map(|&index| scene.objects[index].copies.count as u32).sum::<u32>();
            let is_blended = first.material.alpha_mode == AlphaMode::Blend;
            draws.push(Draw { objects, mesh, material, instances: first_instance..instance_count, is_blended });
        }

        // An empty buffer can't be bound.
        let bytes = size_of::<Instance>() * instance_count.max(1) as usize;
        let instances = resources.gpu.buffer(bytes, BufferUsages::VERTEX | BufferUsages::COPY_DST);
        Ok(Self { draws, backdrop, instances, blended: Vec::new() })
    }

    /// Moves the objects to where they are at a time, and sorts the blended ones for an eye.
    pub fn update(&mut self, gpu: &Gpu, scene: &Scene, time: f32, eye: Vec3) {
        let mut instances = Vec::new();
        self.blended.clear();
        for (index, draw) in self.draws.iter().enumerate() {
            for object in draw.objects.iter().map(|&place| &scene.objects[place]) {
                for transform in object.transforms(time) {
                    if draw.is_blended {
                        let distance = transform.transform_point3(object.mesh.bounds.centre()).distance(eye);
                        self.blended.push(BlendedCopy { draw: index, instance: instances.len() as u32, distance });
                    }
                    instances.push(Instance { columns: transform.to_cols_array(), tiles: object.tiles });
                }
            }
        }
        self.blended.sort_by(|a, b| b.distance.total_cmp(&a.distance));
        gpu.queue().write_buffer(&self.instances, 0, bytemuck::cast_slice(&instances));
    }

    pub fn shadow_calls(&self, gpu: &Gpu) -> Vec<Part<'_>> {
        let casters = self.draws.iter().filter_map(|draw| Some(draw.call(draw.material.shadow.as_ref()?)));
        calls::parts(gpu, &self.instances, casters)
    }

    /// Solid things, then the backdrop wherever they left room, and then blended things over both.
    pub fn lit_calls(&self, gpu: &Gpu) -> Vec<Part<'_>> {
        let solids = self.draws.iter().filter(|draw| !draw.is_blended).map(|draw| draw.call(&draw.material.lit));
        let blended = self.blended.iter().map(|copy| {
            let draw = &self.draws[copy.draw];
            Call { instances: copy.instance..copy.instance + 1, ..draw.call(&draw.material.lit) }
        });
        calls::parts(gpu, &self.instances, solids.chain([backdrop_call(&self.backdrop.lit)]).chain(blended))
    }

    /// They write the depth that [`Geometry::lit_calls`] do, and no colour.
    pub fn depth_calls(&self, gpu: &Gpu) -> Vec<Part<'_>> {
        self.calls(gpu, |passes| &passes.depth)
    }

    /// They write the normals of the same things.
    pub fn normal_calls(&self, gpu: &Gpu) -> Vec<Part<'_>> {
        self.calls(gpu, |passes| &passes.normals)
    }

    /// For each thing that has such a pipeline, and then for the backdrop.
    fn calls(&self, gpu: &Gpu, pipeline: fn(&Passes<BoundPipeline>) -> &Option<BoundPipeline>) -> Vec<Part<'_>> {
        let solids = self.draws.iter().filter_map(|draw| Some(draw.call(pipeline(&draw.material).as_ref()?)));
        calls::parts(gpu, &self.instances, solids.chain(pipeline(&self.backdrop).as_ref().map(backdrop_call)))
    }
}

impl Draw {
    /// For all its copies, with one of its material's pipelines.
    fn call<'a>(&'a self, pipeline: &'a BoundPipeline) -> Call<'a> {
        Call { pipeline, mesh: Some(&self.mesh), instances: self.instances.clone() }
    }
}

fn backdrop_call(pipeline: &BoundPipeline) -> Call<'_> {
    Call { pipeline, mesh: None, instances: 0..1 }
}
