//! The triangles of a built-in shape.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};

use crate::scene::mesh::{Triangles, Vertex};

/// The steps round a revolved shape.
const SIDES: usize = 64;
/// The cosine of the sharpest bend in a profile that is still shaded smooth.
const CREASE: f32 = 0.8;

/// Points whose x is a radius and whose y is a height, from the top down.
pub(super) type Profile = Vec<Vec2>;

/// All that a shape's triangles follow from.
#[derive(Clone, Debug)]
pub(in crate::scene) enum Surface {
    Plane { size: Vec3 },
    Box { size: Vec3, bevel: f32 },
    Revolved(Profile),
}

/// Equal for surfaces that have the same triangles.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum SurfaceKey {
    Plane([u32; 3]),
    Box([u32; 4]),
    Revolved(Vec<[u32; 2]>),
}

impl Surface {
    pub(super) fn key(&self) -> SurfaceKey {
        match self {
            Self::Plane { size } => SurfaceKey::Plane(bytemuck::cast(*size)),
            Self::Box { size, bevel } => SurfaceKey::Box(bytemuck::cast(size.extend(*bevel))),
            Self::Revolved(profile) => SurfaceKey::Revolved(bytemuck::cast_slice(profile).to_vec()),
        }
    }

    pub fn triangles(&self) -> Triangles {
        let mut triangles = Triangles::default();
        match self {
            Self::Plane { size } => triangles.add_face(Vec3::Y, size.with_y(0.0), 0.0),
            Self::Box { size, bevel } => triangles.add_box(*size, *bevel),
            Self::Revolved(profile) => triangles.revolve(profile),
        }
        triangles
    }
}

impl Triangles {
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

    /// Revolves a profile about the vertical. UV runs to 1 round it and down it.
    fn revolve(&mut self, profile: &[Vec2]) {
        let turns: [Vec2; SIDES + 1] =
            std::array::from_fn(|column| Vec2::from_angle(TAU * column as f32 / SIDES as f32));
        for rings in smooth_runs(profile) {
            self.add_grid(turns.len(), rings.len(), |column, row| {
                let ring = &rings[row];
                let position = about_vertical(ring.point, turns[column]);
                let normal = about_vertical(ring.normal, turns[column]);
                Vertex { position, normal, uv: [column as f32 / SIDES as f32, ring.v], colour: [1.0; 4] }
            });
        }
    }
}

/// A point of a profile, which revolves into a row of vertices.
struct Ring {
    point: Vec2,
    normal: Vec2,
    v: f32,
}

/// A profile's rings, cut at each crease. A crease has a ring on either side, each with its own normal.
fn smooth_runs(profile: &[Vec2]) -> Vec<Vec<Ring>> {
    let mut points = profile.to_vec();
    points.dedup();
    let edges: Vec<Vec2> = points.windows(2).map(|ends| ends[1] - ends[0]).collect();
    let total_length: f32 = edges.iter().map(|edge| edge.length()).sum();
    let ring = |index: usize, direction: Vec2, length_above: f32| Ring {
        point: points[index],
        normal: direction.perp().normalize_or(Vec2::Y),
        v: length_above / total_length,
    };

    let mut runs = Vec::new();
    let mut index = 0;
    let mut length_above = 0.0;
    for smooth_edges in edges.chunk_by(|above, below| above.normalize().dot(below.normalize()) > CREASE) {
        let mut rings = vec![ring(index, smooth_edges[0], length_above)];
        for (place, &edge) in smooth_edges.iter().enumerate() {
            index += 1;
            length_above += edge.length();
            // Edges count by their lengths, so that a flat side beside a bevel stays flat.
            let edge_below = smooth_edges.get(place + 1).copied().unwrap_or_default();
            rings.push(ring(index, edge + edge_below, length_above));
        }
        runs.push(rings);
    }
    runs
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

/// A point or a normal of a profile, turned from -z by the angle whose cosine and sine are `turn`.
fn about_vertical(flat: Vec2, turn: Vec2) -> Vec3 {
    Vec3::new(-flat.x * turn.y, flat.y, -flat.x * turn.x)
}
