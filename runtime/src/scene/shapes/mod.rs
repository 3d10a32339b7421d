//! The built-in shapes. Each is centred on the origin, and one unit across unless it is given a size.

mod surface;

use std::{
    collections::{HashMap, hash_map::Entry},
    f32::consts::{FRAC_PI_2, PI, TAU},
    sync::Arc,
};

use glam::{Vec2, Vec3};

pub(super) use self::surface::Surface;
use self::surface::{Profile, SurfaceKey};
use super::{
    file::{Object, Shape},
    mesh::{Mesh, MeshSource},
    values::Number,
};

const MAX_PROFILE_POINTS: usize = 1024;
/// In all of a scene's different meshes. The most objects fit, each a different torus, so only lathes can reach it.
const MAX_VERTICES: usize = 20_000_000;

#[derive(Debug, thiserror::Error)]
pub(super) enum ShapeError {
    #[error("write its size as one number or as [width, height, depth], above 0")]
    Size,
    #[error("only a box, a cylinder or a torus has a bevel; remove it")]
    UnwantedBevel,
    #[error("only a lathe has a profile; remove it")]
    UnwantedProfile,
    #[error("a lathe needs a profile of 2 to {MAX_PROFILE_POINTS} points: [[radius, height], ...]")]
    ProfileLength,
    #[error("the shape has no surface; make it larger")]
    NoSurface,
    #[error(
        "a scene's different shapes have at most {MAX_VERTICES} vertices; give lathes fewer points, or one profile"
    )]
    TooManyVertices,
}

/// Makes one mesh for all the shapes of a scene that differ only by a scale.
#[derive(Default)]
pub(super) struct Shapes {
    meshes: HashMap<SurfaceKey, Arc<Mesh>>,
    vertex_count: usize,
}

/// A mesh or a surface, and the scale that gives it a table's size.
pub(super) struct Scaled<T> {
    pub unscaled: T,
    pub scale: Vec3,
}

impl Shapes {
    pub fn mesh(&mut self, shape: Shape, table: &Object) -> Result<Scaled<Arc<Mesh>>, ShapeError> {
        let Scaled { unscaled: surface, scale } = surface(shape, table)?;
        let mesh = match self.meshes.entry(surface.key()) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let triangles = surface.triangles();
                if triangles.indices.is_empty() {
                    return Err(ShapeError::NoSurface);
                }
                self.vertex_count += triangles.vertices.len();
                if self.vertex_count > MAX_VERTICES {
                    return Err(ShapeError::TooManyVertices);
                }
                entry.insert(Arc::new(Mesh { source: MeshSource::Shape(surface), bounds: triangles.bounds() }))
            }
        };
        Ok(Scaled { unscaled: mesh.clone(), scale })
    }
}

fn surface(shape: Shape, table: &Object) -> Result<Scaled<Surface>, ShapeError> {
    let size = size(shape, table)?;
    let bevel = table.bevel.map(|bevel| bevel.0);
    if bevel.is_some() && !matches!(shape, Shape::Box | Shape::Cylinder | Shape::Torus) {
        return Err(ShapeError::UnwantedBevel);
    }
    if table.profile.is_some() && shape != Shape::Lathe {
        return Err(ShapeError::UnwantedProfile);
    }

    // A plane's and a box's UV is in units of length, so they are made at their true size.
    let true_size = |surface| Scaled { unscaled: surface, scale: Vec3::ONE };
    let stretched = |profile| Scaled { unscaled: Surface::Revolved(profile), scale: size };
    // A cylinder's and a torus's profiles are one unit wide, and keep their proportions so that bevels are round.
    let in_proportion = |profile| Scaled { unscaled: Surface::Revolved(profile), scale: size.with_y(size.x) };
    let relative_bevel = bevel.map(|bevel| bevel / size.x);
    Ok(match shape {
        Shape::Plane => true_size(Surface::Plane { size }),
        Shape::Box => true_size(Surface::Box { size, bevel: bevel.unwrap_or(0.0) }),
        Shape::Sphere => stretched(arc(Vec2::ZERO, 0.5, 0.0, PI, 32)),
        Shape::Cone => stretched(vec![Vec2::new(0.0, 0.5), Vec2::new(0.5, -0.5), Vec2::new(0.0, -0.5)]),
        Shape::Cylinder => in_proportion(cylinder_profile(size.y / size.x, relative_bevel.unwrap_or(0.0))),
        Shape::Torus => in_proportion(torus_profile(relative_bevel)),
        Shape::Lathe => stretched(lathe_profile(table.profile.as_deref().unwrap_or_default())?),
    })
}

fn size(shape: Shape, table: &Object) -> Result<Vec3, ShapeError> {
    let Some(numbers) = &table.size else { return Ok(Vec3::ONE) };
    let ignores_height = matches!(shape, Shape::Plane | Shape::Torus);
    let size = match numbers.0[..] {
        [all] => Vec3::splat(all),
        [width, depth] | [width, _, depth] if ignores_height => Vec3::new(width, 1.0, depth),
        [width, height, depth] => Vec3::new(width, height, depth),
        _ => return Err(ShapeError::Size),
    };
    if size.min_element() < 1e-9 {
        return Err(ShapeError::Size);
    }
    Ok(size)
}

/// Clockwise, with angles measured from the top.
fn arc(centre: Vec2, radius: f32, start: f32, sweep: f32, steps: usize) -> Profile {
    let point = |step: usize| {
        let angle = start + sweep * step as f32 / steps as f32;
        centre + radius * Vec2::from(angle.sin_cos())
    };
    (0..=steps).map(point).collect()
}

fn cylinder_profile(height: f32, bevel: f32) -> Profile {
    let rim = Vec2::new(1.0, height) / 2.0;
    let bevel = bevel.min(rim.min_element());
    let mut top_half = vec![rim.with_x(0.0)];
    top_half.extend(arc(rim - bevel, bevel, 0.0, FRAC_PI_2, 4));
    let bottom_half = top_half.iter().rev().map(|point| point.with_y(-point.y));
    top_half.iter().copied().chain(bottom_half).collect()
}

fn torus_profile(tube_radius: Option<f32>) -> Profile {
    let tube_radius = tube_radius.unwrap_or(0.125).min(0.25);
    let tube_centre = Vec2::new(0.5 - tube_radius, 0.0);
    arc(tube_centre, tube_radius, -FRAC_PI_2, TAU, 24)
}

/// The points may be written from either end.
fn lathe_profile(points: &[[Number; 2]]) -> Result<Profile, ShapeError> {
    if !(2..=MAX_PROFILE_POINTS).contains(&points.len()) {
        return Err(ShapeError::ProfileLength);
    }
    let mut profile: Profile = points.iter().map(|[radius, height]| Vec2::new(radius.0.abs(), height.0)).collect();
    if profile[0].y < profile[profile.len() - 1].y {
        profile.reverse();
    }
    Ok(profile)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn solids_face_outwards_and_hold_their_volumes() {
        for (text, expected_volume) in [
            ("shape = 'box'\nsize = [1, 2, 3]", 6.0),
            ("shape = 'box'\nbevel = 0.1", 0.512 + 6.0 * 0.064 + 3.0 * PI * 0.008 + PI / 750.0),
            ("shape = 'sphere'\nsize = 2", 4.0 * PI / 3.0),
            ("shape = 'cylinder'\nsize = [2, 3, 1]", 1.5 * PI),
            ("shape = 'cone'", PI / 12.0),
            ("shape = 'torus'\nsize = 5\nbevel = 0.5", PI * PI),
            ("shape = 'lathe'\nprofile = [[0, 0], [1, 0], [0, 3]]", PI),
        ] {
            let table: Object = toml::from_str(text).unwrap();
            let Scaled { unscaled, scale } = surface(table.shape.unwrap(), &table).unwrap();
            let mesh = unscaled.triangles();
            let mut volume = 0.0;
            for corners in mesh.indices.chunks(3) {
                let a = mesh.vertices[corners[0] as usize];
                let b = mesh.vertices[corners[1] as usize];
                let c = mesh.vertices[corners[2] as usize];
                let facing = (b.position - a.position).cross(c.position - a.position);
                let has_no_area = facing.length() < 1e-6;
                assert!(has_no_area || facing.normalize().dot(a.normal) > 0.9, "{text}");
                volume += scale.element_product() * a.position.dot(facing) / 6.0;
            }
            assert!((volume / expected_volume - 1.0).abs() < 0.02, "{text} holds {volume}");
        }
    }
}
