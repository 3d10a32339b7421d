// The built-in scene, seen from its usual orbit.
#include <island>
#include <srgb>

@group(0) @binding(0) var page_colour: texture_storage_2d<rgba8unorm, write>;
@group(0) @binding(1) var page_depth: texture_storage_2d<r32float, write>;
// (time, samples a pixel, 0, 0). With a count that is known, a driver would compile the scene once for each sample.
@group(0) @binding(2) var<uniform> page_settings: vec4f;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let size = vec2f(textureDimensions(page_colour));
    if any(vec2f(id.xy) >= size) { return; }
    let phase = page_settings.x / LOOP_SECONDS * TAU;
    let eye = vec3(14.6 * sin(phase) - 0.3, 4.5 - 0.4 * cos(phase), 13.6 * cos(phase));
    let forward = normalize(vec3(-0.3, 1.95, 0.0) - eye);
    let right = normalize(cross(forward, vec3(0.0, 1.0, 0.0)));
    var total = vec3(0.0);
    var depth = 0.0;
    // A rotated grid, a quarter turn at a time.
    var offset = vec2(0.125, 0.375);
    for (var index = 0.0; index < page_settings.y; index += 1.0) {
        let point = (2.0 * (vec2f(id.xy) + 0.5 + offset) - size) / size.y;
        let direction = normalize(point.x * right - point.y * cross(right, forward) + 2.45 * forward);
        let hit = scene(eye, direction, page_settings.x);
        total += saturate(hit.colour);
        depth = max(depth, select(0.0, 6.4 / (hit.distance * dot(direction, forward)), hit.distance > 0.0));
        offset = vec2(-offset.y, offset.x);
    }
    textureStore(page_colour, id.xy, cnn_encode_srgb(vec4(total / page_settings.y, 1.0)));
    textureStore(page_depth, id.xy, vec4(depth));
}
