//! The things that stand in a scene.

use std::sync::Arc;

use glam::{Mat4, Vec2, Vec3};

use super::{
    material::Material,
    mesh::{Bounds, Mesh},
};

/// Of all the meshes in a scene.
pub(super) const MAX_COPIES: usize = 1_000_000;

/// One mesh with one material, in one or more places.
#[derive(Clone, Debug)]
pub(super) struct Object {
    pub mesh: Arc<Mesh>,
    pub material: Arc<Material>,
    /// Its rotation and scale.
    pub pose: Mat4,
    /// Whether its scale turns its triangles' winding round.
    pub is_mirrored: bool,
    /// What multiplies the mesh's UV.
    pub tiles: Vec2,
    /// Radians a second, about its own vertical.
    pub spin: f32,
    pub copies: Copies,
}

/// Where an object's copies stand. Each is a step further on, and turned further about the scene's vertical axis.
#[derive(Clone, Copy, Debug)]
pub(super) struct Copies {
    pub count: usize,
    pub first: Vec3,
    pub step: Vec3,
    /// In radians.
    pub turn: f32,
}

impl Copies {
    fn placements(self) -> impl Iterator<Item = Mat4> {
        (0..self.count).map(move |copy| {
            let copy = copy as f32;
            Mat4::from_rotation_y(self.turn * copy) * Mat4::from_translation(self.first + self.step * copy)
        })
    }
}

impl Object {
    /// Each copy's matrix from the mesh to the world, at a time in seconds.
    pub fn transforms(&self, time: f32) -> impl Iterator<Item = Mat4> {
        let spun = Mat4::from_rotation_y(self.spin * time) * self.pose;
        self.copies.placements().map(move |placement| placement * spun)
    }

    /// Round all its copies, however far they have spun.
    pub fn bounds(&self) -> Bounds {
        let mut one_copy = self.mesh.bounds.transformed(self.pose);
        if self.spin != 0.0 {
            let farthest_corner = one_copy.min.abs().max(one_copy.max.abs());
            let radius = farthest_corner.x.hypot(farthest_corner.z);
            one_copy = Bounds {
                min: Vec3::new(-radius, one_copy.min.y, -radius),
                max: Vec3::new(radius, one_copy.max.y, radius),
            };
        }
        self.copies.placements().flat_map(|placement| one_copy.corners(placement)).collect()
    }
}
