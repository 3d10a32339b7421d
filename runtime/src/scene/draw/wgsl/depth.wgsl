// The depth of each pixel's nearest sample, which `fn nearest(pixel: vec2u) -> f32` gives, times the scene's scale, up to MOST.

@group(0) @binding(2) var depth: texture_storage_2d<r32float, write>;

@compute @workgroup_size(16, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= textureDimensions(depth)) { return; }
    textureStore(depth, id.xy, vec4(min(nearest(id.xy) * scene_view.depth_scale, MOST)));
}
