// Draws a ray-marched scene, which supplies `fn scene(point: vec2f, time: f32) -> SceneSample`. The point's origin is
// the centre, and y runs from -1 at the bottom to 1 at the top.
#include <srgb>

struct SceneSample {
    // Linear light, in 0..1.
    colour: vec3f,
    // near/z.
    depth: f32,
}

@group(0) @binding(0) var march_colour: texture_storage_2d<rgba8unorm, write>;
@group(0) @binding(1) var march_depth: texture_storage_2d<r32float, write>;
// (time, samples a pixel, 0, 0). With a count that is known, a driver would compile the scene once for each sample.
@group(0) @binding(2) var<uniform> march_settings: vec4f;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let size = vec2f(textureDimensions(march_colour));
    if any(vec2f(id.xy) >= size) { return; }
    var total = vec3(0.0);
    var depth = 0.0;
    // A rotated grid, a quarter turn at a time.
    var offset = vec2(0.125, 0.375);
    for (var index = 0.0; index < march_settings.y; index += 1.0) {
        let at = vec2f(id.xy) + 0.5 + offset;
        let hit = scene((2.0 * at - size) / size.y * vec2(1.0, -1.0), march_settings.x);
        total += saturate(hit.colour);
        depth = max(depth, hit.depth);
        offset = vec2(-offset.y, offset.x);
    }
    textureStore(march_colour, id.xy, cnn_encode_srgb(vec4(total / march_settings.y, 1.0)));
    textureStore(march_depth, id.xy, vec4(depth));
}
