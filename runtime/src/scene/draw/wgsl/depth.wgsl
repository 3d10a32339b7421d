// The nearest of each pixel's samples, times the scene's depth scale.

@group(0) @binding(1) var samples: texture_depth_multisampled_2d;
@group(0) @binding(2) var depth: texture_storage_2d<r32float, write>;

@compute @workgroup_size(16, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= textureDimensions(depth)) { return; }
    var nearest = 0.0;
    for (var index = 0u; index < textureNumSamples(samples); index++) {
        nearest = max(nearest, textureLoad(samples, id.xy, index));
    }
    textureStore(depth, id.xy, vec4(min(nearest * scene_view.depth_scale, 1.0)));
}
