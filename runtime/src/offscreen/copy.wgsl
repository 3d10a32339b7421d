// Reads a frame and writes it: the least that any effect costs.
@group(0) @binding(0) var colour: texture_2d<f32>;
@group(0) @binding(2) var result: texture_storage_2d<rgba8unorm, write>;

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < textureDimensions(colour)) {
        textureStore(result, id.xy, textureLoad(colour, id.xy, 0));
    }
}
