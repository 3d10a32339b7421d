#include <input>

// The layer before, with an array layer for each four channels. It must hold signed floats, such as rgba16float.
@group(0) @binding(4) var cnn_hidden: texture_2d_array<f32>;

fn cnn_hidden_at(pixel: vec2i, group: i32) -> vec4f {
    return textureLoad(cnn_hidden, cnn_clamp(pixel), group, 0);
}
