#include <generated/finish>
#include <input>

// Set where the target takes linear light, as an sRGB texture does.
override cnn_linear_target: bool = false;

// What to write at a pixel, given the last layer's result there.
fn cnn_output(pixel: vec2i, change: vec4f) -> vec4f {
    let after = saturate(cnn_finish(cnn_colour_at(pixel), change, cnn_controls.x));
    if cnn_linear_target {
        return cnn_decode_srgb(after);
    }
    return after;
}
