//! The uniform of `view.wgsl`: the camera, the lights, and where the shadow map lies.

use glam::{Mat4, Vec3, Vec4};

use crate::scene::{Scene, View, mesh::Bounds};

pub const MAX_LAMPS: usize = 16;
pub(super) const SHADOW_SIDE: usize = 2048;
pub(super) const BYTES: usize = 16 * (17 + 2 * MAX_LAMPS);

pub(super) fn uniform(scene: &Scene, view: View, aspect: f32, time: f32) -> Vec<[f32; 4]> {
    let ([right, up, forward], near, sky) = (view.axes(), scene.camera.near, &scene.sky);
    let projection = Mat4::perspective_infinite_reverse_rh(view.fov.to_radians(), aspect, near);
    let (shadow, texel) = shadow(scene, view).unwrap_or((Mat4::IDENTITY, 0.0));
    let columns = |matrix: Mat4| [0, 1, 2, 3].map(|index| matrix.col(index));
    let mut rows = Vec::from(columns(projection * Mat4::look_to_rh(view.position, forward, up)));
    rows.push(view.position.extend(time));
    rows.extend(columns(shadow));
    rows.extend([
        (right * view.slope() * aspect).extend(near),
        (up * view.slope()).extend(texel),
        forward.extend(sky.fog.0),
        scene.sun.direction.0.extend(sky.clouds.0),
        (scene.sun.colour.linear() * scene.sun.strength.0).extend(scene.lamps.len() as f32),
        sky.top.linear().extend(scene.depth_scale),
        sky.horizon.linear().extend(0.0),
        sky.ground.linear().extend(0.0),
    ]);
    for lamp in &scene.lamps {
        let light = lamp.colour.map_or(Vec3::ONE, |colour| colour.linear()) * lamp.strength.map_or(1.0, |it| it.0);
        rows.extend([lamp.position.0, light].map(|row| row.extend(0.0)));
    }
    rows.iter().map(Vec4::to_array).collect()
}

/// The sun's projection, and a texel's width. The map covers the objects, or of a large scene what is round the
/// camera's target. It moves in whole texels and grows in steps, so that edges don't crawl.
pub(super) fn shadow(scene: &Scene, view: View) -> Option<(Mat4, f32)> {
    scene.bounds.sphere().filter(|_| scene.sun.shadows)?;
    let to_sun = scene.sun.direction.0;
    let turn = Mat4::look_to_rh(Vec3::ZERO, -to_sun, if to_sun.y.abs() < 0.99 { Vec3::Y } else { Vec3::Z });
    let Bounds { least, most } = scene.bounds.corners(turn).collect();
    let reach = (1.2 * view.distance()).log2().round().exp2().min(0.51 * (most - least).max_element());
    let (texel, middle) = (2.0 * reach / SHADOW_SIDE as f32, least.midpoint(most));
    let wanted = turn.transform_point3(view.target).clamp(middle.min(least + reach), middle.max(most - reach));
    let centre = (wanted / texel).round() * texel;
    let [left, bottom, right, top] = [centre.x - reach, centre.y - reach, centre.x + reach, centre.y + reach];
    Some((
        Mat4::orthographic_rh(left, right, bottom, top, -most.z - 0.01 * reach, -least.z + 0.01 * reach) * turn,
        texel,
    ))
}
