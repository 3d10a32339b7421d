//! The built-in shapes. Each is centred on the origin, and one unit across unless it is given a size.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{Vec2, Vec3};

use super::{
    file::{Object, Shape},
    mesh::{Mesh, Vertex},
    values::Number,
};

/// The steps round a revolved shape.
const SIDES: usize = 64;
const MAX_PROFILE_POINTS: usize = 1024;
/// The cosine of the sharpest bend in a profile that is still shaded smooth.
const CREASE: f32 = 0.8;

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
}

pub(super) fn mesh(shape: Shape, table: &Object) -> Result<Mesh, ShapeError> {
    let size = size(shape, table)?;
    let bevel = table.bevel.map(|bevel| bevel.0);
    if bevel.is_some() && !matches!(shape, Shape::Box | Shape::Cylinder | Shape::Torus) {
        return Err(ShapeError::UnwantedBevel);
    }
    if table.profile.is_some() && shape != Shape::Lathe {
        return Err(ShapeError::UnwantedProfile);
    }

    let mut builder = MeshBuilder::default();
    // A cylinder's and a torus's profiles have their true width and height, so that their bevels are round.
    let depth_only = Vec3::new(1.0, 1.0, size.z / size.x);
    match shape {
        Shape::Plane => builder.add_face(Vec3::Y, size.with_y(0.0), 0.0),
        Shape::Box => builder.add_box(size, bevel.unwrap_or(0.0)),
        Shape::Sphere => builder.revolve(arc(Vec2::ZERO, 0.5, 0.0, PI, 32), size),
        Shape::Cone => builder.revolve(vec![Vec2::new(0.0, 0.5), Vec2::new(0.5, -0.5), Vec2::new(0.0, -0.5)], size),
        Shape::Cylinder => builder.revolve(cylinder_profile(size, bevel.unwrap_or(0.0)), depth_only),
        Shape::Torus => builder.revolve(torus_profile(size.x, bevel), depth_only),
        Shape::Lathe => builder.revolve(lathe_profile(table.profile.as_deref().unwrap_or_default())?, size),
    }
    if builder.indices.is_empty() {
        return Err(ShapeError::NoSurface);
    }

    if let Some(tiles) = table.tiles {
        for vertex in &mut builder.vertices {
            vertex.uv = (tiles.0 * Vec2::from(vertex.uv)).into();
        }
    }
    Ok(Mesh::new(builder.vertices, builder.indices))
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

/// Points whose x is a radius and whose y is a height, from the top down.
type Profile = Vec<Vec2>;

/// Clockwise, with angles measured from the top.
fn arc(centre: Vec2, radius: f32, start: f32, sweep: f32, steps: usize) -> Profile {
    let point = |step: usize| {
        let angle = start + sweep * step as f32 / steps as f32;
        centre + radius * Vec2::from(angle.sin_cos())
    };
    (0..=steps).map(point).collect()
}

fn cylinder_profile(size: Vec3, bevel: f32) -> Profile {
    let rim = Vec2::new(size.x, size.y) / 2.0;
    let bevel = bevel.min(rim.min_element());
    let mut top_half = vec![rim.with_x(0.0)];
    top_half.extend(arc(rim - bevel, bevel, 0.0, FRAC_PI_2, 4));
    let bottom_half = top_half.iter().rev().map(|point| point.with_y(-point.y));
    top_half.iter().copied().chain(bottom_half).collect()
}

fn torus_profile(width: f32, tube_radius: Option<f32>) -> Profile {
    let tube_radius = tube_radius.unwrap_or(width / 8.0).min(width / 4.0);
    let tube_centre = Vec2::new(width / 2.0 - tube_radius, 0.0);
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

#[derive(Default)]
struct MeshBuilder {
    vertices: Vec<Vertex>,
    indices: Vec<u32>,
}

impl MeshBuilder {
    /// Columns run to the right and rows run down, seen from the front. `vertex` takes a column and a row.
    fn add_grid(&mut self, columns: usize, rows: usize, vertex: impl Fn(usize, usize) -> Vertex) {
        for row in 0..rows {
            for column in 0..columns {
                let here = self.vertices.len() as u32;
                self.vertices.push(vertex(column, row));
                if row > 0 && column > 0 {
                    let above = here - columns as u32;
                    self.indices.extend([above - 1, here - 1, here]);
                    self.indices.extend([above - 1, here, above]);
                }
            }
        }
    }

    fn add_box(&mut self, size: Vec3, bevel: f32) {
        let bevel = bevel.min(size.min_element() / 2.0);
        for axis in Vec3::AXES {
            self.add_face(axis, size, bevel);
            self.add_face(-axis, size, bevel);
        }
    }

    /// One side of a box with rounded edges. Its UV is in units of length.
    fn add_face(&mut self, facing: Vec3, size: Vec3, bevel: f32) {
        let down = if facing.y == 0.0 { Vec3::NEG_Y } else { Vec3::Z * facing.y };
        let right = facing.cross(down);
        let top_left = (facing - right - down) * size / 2.0;
        let columns = grid_lines(size.dot(right.abs()), bevel);
        let rows = grid_lines(size.dot(down.abs()), bevel);
        // A rounded box is all that lies within `bevel` of a smaller box, its core.
        let core = size / 2.0 - bevel;
        self.add_grid(columns.len(), rows.len(), |column, row| {
            let on_face = top_left + right * columns[column] + down * rows[row];
            let on_core = on_face.clamp(-core, core);
            let normal = if bevel > 0.0 { (on_face - on_core).normalize_or(facing) } else { facing };
            Vertex { position: on_core + bevel * normal, normal, uv: [columns[column], rows[row]], colour: [1.0; 4] }
        });
    }

    /// Revolves a profile about the vertical, and scales it. UV runs to 1 round it and down it.
    fn revolve(&mut self, mut profile: Profile, scale: Vec3) {
        profile.dedup();
        let edges: Vec<Vec2> = profile.windows(2).map(|ends| ends[1] - ends[0]).collect();
        let total_length: f32 = edges.iter().map(|edge| edge.length()).sum();
        let mut length_above = 0.0;
        for (index, &edge) in edges.iter().enumerate() {
            let edge_above = index.checked_sub(1).map(|above| edges[above]);
            let edge_below = edges.get(index + 1).copied();
            let row_normals = [normal_at_joint(edge, edge_above), normal_at_joint(edge, edge_below)];
            self.add_grid(SIDES + 1, 2, |column, row| {
                let u = column as f32 / SIDES as f32;
                let v = (length_above + row as f32 * edge.length()) / total_length;
                let position = about_vertical(profile[index + row], TAU * u) * scale;
                let normal = about_vertical(row_normals[row], TAU * u) / scale;
                Vertex { position, normal: normal.normalize_or(Vec3::Y), uv: [u, v], colour: [1.0; 4] }
            });
            length_above += edge.length();
        }
    }
}

/// How far along a box's side its vertices lie. Each face holds half of a bevel, in two steps of about equal angle.
fn grid_lines(length: f32, bevel: f32) -> Vec<f32> {
    if bevel > 0.0 {
        let midway = 0.58 * bevel;
        vec![0.0, midway, bevel, length - bevel, length - midway, length]
    } else {
        vec![0.0, length]
    }
}

/// The normal, of any length, where an edge of a profile meets its neighbour.
///
/// Edges count by their lengths, so that a flat side beside a bevel stays flat.
fn normal_at_joint(edge: Vec2, neighbour: Option<Vec2>) -> Vec2 {
    match neighbour {
        Some(neighbour) if neighbour.normalize().dot(edge.normalize()) > CREASE => (edge + neighbour).perp(),
        _ => edge.perp(),
    }
}

/// A point or a normal of a profile, turned so many radians from -z.
fn about_vertical(flat: Vec2, angle: f32) -> Vec3 {
    let (sine, cosine) = angle.sin_cos();
    Vec3::new(-flat.x * sine, flat.y, -flat.x * cosine)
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
            let mesh = mesh(table.shape.unwrap(), &table).unwrap();
            let mut volume = 0.0;
            for corners in mesh.indices.chunks(3) {
                let a = mesh.vertices[corners[0] as usize];
                let b = mesh.vertices[corners[1] as usize];
                let c = mesh.vertices[corners[2] as usize];
                let facing = (b.position - a.position).cross(c.position - a.position);
                let has_no_area = facing.length() < 1e-6;
                assert!(has_no_area || facing.normalize().dot(a.normal) > 0.9, "{text}");
                volume += a.position.dot(facing) / 6.0;
            }
            assert!((volume / expected_volume - 1.0).abs() < 0.02, "{text} holds {volume}");
        }
    }
}
