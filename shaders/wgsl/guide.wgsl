#include <input>

// Four more channels for each pixel of the frame, such as normals.
@group(0) @binding(7) var cnn_guide: texture_2d<f32>;

// In 0..1.
fn cnn_guide_at(pixel: vec2i) -> vec4f {
    return cnn_unit(textureLoad(cnn_guide, cnn_clamp(pixel), 0));
}

// `cnn_input_guide(pixel)`, which is what a network reads of it.
#include <generated/guide>
