//! The things that stand in a scene.

use std::sync::Arc;

use glam::{Mat4, Vec3};

use super::{
    material::Material,
    mesh::{Bounds, Mesh},
};

/// One mesh with one material, in one or more places.
#[derive(Clone, Debug)]
pub(super) struct Object {
    pub mesh: Arc<Mesh>,
    pub material: Arc<Material>,
    /// Its rotation and scale.
    pub pose: Mat4,
    /// Radians a second, about its own vertical.
    pub spin: f32,
    /// Where each copy stands.
    pub placements: Vec<Mat4>,
}

impl Object {
    /// Each copy's matrix from the mesh to the world, at a time in seconds.
    pub fn transforms(&self, time: f32) -> impl Iterator<Item = Mat4> {
        let spun = Mat4::from_rotation_y(self.spin * time) * self.pose;
        self.placements.iter().map(move |&placement| placement * spun)
    }

    /// Whether its scale turns its triangles' winding round.
    pub fn is_mirrored(&self) -> bool {
        self.pose.determinant() < 0.0
    }

    /// Round all its copies, however far they have spun.
    pub fn bounds(&self) -> Bounds {
        let mut one_copy = self.mesh.bounds.transformed(self.pose);
        if self.spin != 0.0 {
            let farthest_corner = one_copy.min.abs().max(one_copy.max.abs());
            let radius = farthest_corner.with_y(0.0).length();
            one_copy = Bounds {
                min: Vec3::new(-radius, one_copy.min.y, -radius),
                max: Vec3::new(radius, one_copy.max.y, radius),
            };
        }
        self.placements.iter().flat_map(|&placement| one_copy.corners(placement)).collect()
    }
}
