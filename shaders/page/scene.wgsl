// The built-in scene, seen from its usual orbit.
#include <island>
#include <scene_normal>
#include <srgb>

@group(0) @binding(0) var page_colour: texture_storage_2d<rgba8unorm, write>;
@group(0) @binding(1) var page_depth: texture_storage_2d<r32float, write>;
// (time, samples a pixel, 0, 0). With a count that is known, a driver would compile the scene once for each sample.
@group(0) @binding(2) var<uniform> page_settings: vec4f;

const FOCAL_LENGTH = 2.45;

fn page_eye() -> vec3f {
    let phase = page_settings.x / LOOP_SECONDS * TAU;
    return vec3(14.6 * sin(phase) - 0.3, 4.5 - 0.4 * cos(phase), 13.6 * cos(phase));
}

// Its right, up and backward.
fn page_axes() -> mat3x3f {
    let forward = normalize(vec3(-0.3, 1.95, 0.0) - page_eye());
    let right = normalize(cross(forward, vec3(0.0, 1.0, 0.0)));
    return mat3x3(right, cross(right, forward), -forward);
}

// Through a point of the frame, in the camera's space.
fn page_ray(point: vec2f, size: vec2f) -> vec3f {
    return vec3((2.0 * point - size) / vec2(size.y, -size.y), -FOCAL_LENGTH);
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let size = vec2f(textureDimensions(page_colour));
    if any(vec2f(id.xy) >= size) { return; }
    let axes = page_axes();
    var total = vec3(0.0);
    var depth = 0.0;
    // A rotated grid, a quarter turn at a time.
    var offset = vec2(0.125, 0.375);
    for (var index = 0.0; index < page_settings.y; index += 1.0) {
        let ray = normalize(page_ray(vec2f(id.xy) + 0.5 + offset, size));
        let hit = scene(page_eye(), axes * ray, page_settings.x);
        total += saturate(hit.colour);
        depth = max(depth, select(0.0, 6.4 / (hit.distance * -ray.z), hit.distance > 0.0));
        offset = vec2(-offset.y, offset.x);
    }
    textureStore(page_colour, id.xy, cnn_encode_srgb(vec4(total / page_settings.y, 1.0)));
    textureStore(page_depth, id.xy, vec4(depth));
}

// For a look with a guide, whose texture takes the place of the colour.
@compute @workgroup_size(8, 8)
fn normals(@builtin(global_invocation_id) id: vec3u) {
    _ = page_depth;
    let size = vec2f(textureDimensions(page_colour));
    if any(vec2f(id.xy) >= size) { return; }
    let ray = page_ray(vec2f(id.xy) + 0.5, size);
    textureStore(page_colour, id.xy, vec4(scene_normal(page_eye(), page_axes(), ray, 2.0 / size.y, page_settings.x).xyz, 1.0));
}
