//! The built-in shapes. Each is centred on the origin, and one unit across unless it is given a size.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{Vec2, Vec3};

use super::{
    file::{Object, Shape},
    mesh::{Mesh, Vertex},
};

/// The steps round a turned shape.
const SIDES: usize = 64;
const MAX_PROFILE: usize = 1024;
/// The cosine of the sharpest bend in a profile that is still shaded smooth.
const CREASE: f32 = 0.8;

#[derive(Default)]
struct Builder {
    vertices: Vec<Vertex>,
    indices: Vec<u32>,
}

pub(super) fn mesh(shape: Shape, object: &Object) -> Result<Mesh, String> {
    let size = match (object.size.as_ref().map_or(&[1.0][..], |size| &size.0), shape) {
        (&[all], _) => Vec3::splat(all),
        (&[x, z] | &[x, _, z], Shape::Plane | Shape::Torus) => Vec3::new(x, 1.0, z),
        (&[x, y, z], _) => Vec3::new(x, y, z),
        _ => Vec3::ZERO,
    };
    if size.min_element() < 1e-9 {
        return Err("write its size as one number or as [width, height, depth], above 0".into());
    }
    let bevel = object.bevel.map(|bevel| bevel.0);
    if bevel.is_some() && !matches!(shape, Shape::Box | Shape::Cylinder | Shape::Torus) {
        return Err("only a box, a cylinder or a torus has a bevel; remove it".into());
    }
    let mut builder = Builder::default();
    match (shape, &object.profile) {
        (Shape::Lathe, Some(points)) if (2..=MAX_PROFILE).contains(&points.len()) => {
            let mut profile: Vec<_> =
                points.iter().map(|[radius, height]| Vec2::new(radius.0.abs(), height.0)).collect();
            if profile[0].y < profile[profile.len() - 1].y {
                profile.reverse();
            }
            builder.turn(profile, size);
        }
        (Shape::Lathe, _) => {
            return Err(format!("a lathe needs a profile of 2 to {MAX_PROFILE} points: [[radius, height], ...]"));
        }
        (_, Some(_)) => return Err("only a lathe has a profile; remove it".into()),
        (Shape::Plane, _) => builder.face(Vec3::Y, size.with_y(0.0), 0.0),
        (Shape::Box, _) => {
            for normal in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
                builder.face(normal, size, bevel.unwrap_or(0.0).min(size.min_element() / 2.0));
            }
        }
        (Shape::Sphere, _) => builder.turn(arc(Vec2::ZERO, 0.5, 0.0, PI, 32).collect(), size),
        (Shape::Cone, _) => builder.turn(vec![Vec2::new(0.0, 0.5), Vec2::new(0.5, -0.5), Vec2::new(0.0, -0.5)], size),
        (Shape::Cylinder, _) => {
            let half = Vec2::new(size.x, size.y) / 2.0;
            let radius = bevel.unwrap_or(0.0).min(half.min_element());
            let top = arc(half - radius, radius, 0.0, FRAC_PI_2, 4);
            let side: Vec<_> = [half.with_x(0.0)].into_iter().chain(top).collect();
            let profile = side.iter().copied().chain(side.iter().rev().map(|point| point.with_y(-point.y)));
            builder.turn(profile.collect(), Vec3::new(1.0, 1.0, size.z / size.x));
        }
        (Shape::Torus, _) => {
            let radius = bevel.unwrap_or(size.x / 8.0).min(size.x / 4.0);
            let profile = arc(Vec2::new(size.x / 2.0 - radius, 0.0), radius, -FRAC_PI_2, TAU, 24);
            builder.turn(profile.collect(), Vec3::new(1.0, 1.0, size.z / size.x));
        }
    }
    if builder.indices.is_empty() {
        return Err("the shape has no surface; make it larger".into());
    }
    let tiles = Vec2::from(object.tiles.map_or([1.0; 2], |tiles| tiles.0));
    builder.vertices.iter_mut().for_each(|vertex| vertex.uv = (tiles * Vec2::from(vertex.uv)).into());
    Ok(Mesh::new(builder.vertices, builder.indices))
}

/// Clockwise, with angles measured from the top.
fn arc(centre: Vec2, radius: f32, start: f32, sweep: f32, steps: usize) -> impl Iterator<Item = Vec2> {
    (0..=steps).map(move |step| centre + radius * Vec2::from((start + sweep * step as f32 / steps as f32).sin_cos()))
}

impl Builder {
    /// A sheet whose columns run to the right and whose rows run down, seen from the front.
    fn sheet(&mut self, [columns, rows]: [usize; 2], vertex: impl Fn(usize, usize) -> (Vec3, Vec3, Vec2)) {
        for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
            let ((position, normal, uv), here) = (vertex(column, row), self.vertices.len() as u32);
            self.vertices.push(Vertex { position, normal, uv: uv.into(), colour: [1.0; 4] });
            if row > 0 && column > 0 {
                let above = here - columns as u32;
                self.indices.extend([above - 1, here - 1, here, above - 1, here, above]);
            }
        }
    }

    /// One side of a box with rounded edges. Its UV is in units of length.
    fn face(&mut self, normal: Vec3, size: Vec3, bevel: f32) {
        let down = if normal.y == 0.0 { Vec3::NEG_Y } else { Vec3::Z * normal.y };
        let (right, core) = (normal.cross(down), size / 2.0 - bevel);
        let stops = |axis: Vec3| {
            let side = size.dot(axis.abs());
            let insets = if bevel > 0.0 { vec![0.0, 0.58 * bevel, bevel] } else { vec![0.0] };
            insets.iter().copied().chain(insets.iter().rev().map(|inset| side - inset)).collect::<Vec<_>>()
        };
        let (across, along) = (stops(right), stops(down));
        self.sheet([across.len(), along.len()], |column, row| {
            let point = (normal - right - down) * size / 2.0 + right * across[column] + down * along[row];
            let inner = point.clamp(-core, core);
            let normal = if bevel > 0.0 { (point - inner).normalize_or(normal) } else { normal };
            (inner + bevel * normal, normal, Vec2::new(across[column], along[row]))
        });
    }

    /// Turns a profile of (radius, height), from the top down, about the vertical. UV runs to 1 round it and down it.
    fn turn(&mut self, mut profile: Vec<Vec2>, size: Vec3) {
        profile.dedup();
        let edges: Vec<_> = profile.windows(2).map(|pair| pair[1] - pair[0]).collect();
        let (total, mut done) = (edges.iter().map(|edge| edge.length()).sum::<f32>(), 0.0);
        for (index, edge) in edges.iter().enumerate() {
            // Short edges bend to meet long ones, so that a flat side beside a bevel stays flat.
            let normals = [index.wrapping_sub(1), index + 1].map(|neighbour| {
                let smooth = edges.get(neighbour).filter(|other| other.normalize().dot(edge.normalize()) > CREASE);
                smooth.map_or(*edge, |other| *edge + *other).perp()
            });
            self.sheet([SIDES + 1, 2], |column, row| {
                let share = column as f32 / SIDES as f32;
                let (sine, cosine) = (TAU * share).sin_cos();
                let turned = |flat: Vec2| Vec3::new(-flat.x * sine, flat.y, -flat.x * cosine);
                let uv = Vec2::new(share, (done + row as f32 * edge.length()) / total);
                (turned(profile[index + row]) * size, (turned(normals[row]) / size).normalize_or(Vec3::Y), uv)
            });
            done += edge.length();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn solids_face_outwards_and_hold_their_volumes() {
        for (text, expected) in [
            ("shape = 'box'\nsize = [1, 2, 3]", 6.0),
            ("shape = 'box'\nbevel = 0.1", 0.512 + 6.0 * 0.064 + 3.0 * PI * 0.008 + PI / 750.0),
            ("shape = 'sphere'\nsize = 2", 4.0 * PI / 3.0),
            ("shape = 'cylinder'\nsize = [2, 3, 1]", 1.5 * PI),
            ("shape = 'cone'", PI / 12.0),
            ("shape = 'torus'\nsize = 5\nbevel = 0.5", PI * PI),
            ("shape = 'lathe'\nprofile = [[0, 0], [1, 0], [0, 3]]", PI),
        ] {
            let object: Object = toml::from_str(text).unwrap();
            let (mesh, mut volume) = (mesh(object.shape.unwrap(), &object).unwrap(), 0.0);
            for corners in mesh.indices.chunks(3) {
                let [a, b, c] = [0, 1, 2].map(|corner| mesh.vertices[corners[corner] as usize]);
                let facing = (b.position - a.position).cross(c.position - a.position);
                assert!(facing.length() < 1e-6 || facing.normalize().dot(a.normal) > 0.9, "{text}");
                volume += a.position.dot(facing) / 6.0;
            }
            assert!((volume / expected - 1.0).abs() < 0.02, "{text} holds {volume}");
        }
    }
}
