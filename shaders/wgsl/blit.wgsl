#include <fullscreen>
#include <srgb>

// Copies a finished, sRGB-encoded picture into a target that compute shaders can't write.
@group(0) @binding(0) var cnn_finished: texture_2d<f32>;

// Set where the target takes linear light.
override cnn_blit_decodes: bool = false;

@fragment
fn cnn_blit(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let colour = textureLoad(cnn_finished, vec2i(position.xy), 0);
    if cnn_blit_decodes {
        return cnn_decode_srgb(colour);
    }
    return colour;
}
