#include <scene>

// The guide of a ray-marched scene: its normal in the camera's space, halved and raised by 0.5. The sky is black.
// The fourth number is the distance.
// `axes` are the camera's right, up and backward. `ray` is in its space, and `spacing` is from one pixel's ray to the next.
fn scene_normal(origin: vec3f, axes: mat3x3f, ray: vec3f, spacing: f32, time: f32) -> vec4f {
    // What is hit here, to the right, to the left, above and below.
    var offsets = array(vec2(0.0), vec2(1.0, 0.0), vec2(-1.0, 0.0), vec2(0.0, 1.0), vec2(0.0, -1.0));
    var points: array<vec3f, 5>;
    // With a count that is known, a driver would compile the scene once for each.
    for (var index = 0; index < select(0, 5, spacing > 0.0); index++) {
        let direction = normalize(ray + vec3(spacing * offsets[index], 0.0));
        points[index] = scene(origin, axes * direction, time).distance * direction;
    }
    if points[0].z >= 0.0 { return vec4(0.0); }
    let across = scene_shorter(points[1] - points[0], points[0] - points[2]);
    let upwards = scene_shorter(points[3] - points[0], points[0] - points[4]);
    return vec4(0.5 * normalize(cross(across, upwards)) + 0.5, length(points[0]));
}

// At a silhouette, the longer step has left the surface.
fn scene_shorter(a: vec3f, b: vec3f) -> vec3f {
    return select(b, a, dot(a, a) < dot(b, b));
}
