// A tile for each channel of a layer: orange above 0, and blue below.

@group(0) @binding(0) var activations: texture_2d_array<f32>;
@group(0) @binding(1) var tiles: texture_storage_2d<rgba8unorm, write>;
@group(0) @binding(2) var<uniform> channels: u32;

@compute @workgroup_size(16, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(tiles);
    if any(id.xy >= size) { return; }
    let columns = u32(ceil(sqrt(f32(channels)) - 0.01));
    let tile = id.xy * columns / size;
    let pixel = id.xy * columns % size;
    let channel = tile.y * columns + tile.x;
    var colour = vec3(0.06);
    if channel < channels && all(pixel >= vec2(columns)) {
        let value = textureLoad(activations, pixel * textureDimensions(activations) / size, channel / 4u, 0)[channel % 4u];
        let hue = select(vec3(0.8, 2.0, 5.0), vec3(5.0, 2.0, 0.6), value > 0.0);
        colour = 1.0 - exp(-hue * pow(abs(value) + 1e-9, 0.7) / 2.0);
    }
    textureStore(tiles, id.xy, vec4(colour, 1.0));
}
