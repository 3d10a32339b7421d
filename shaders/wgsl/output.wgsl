#include <input>

// Set where the target takes linear light, as an sRGB texture does.
override cnn_linear_target: bool = false;

// What to write for a pixel of this colour, given the last layer's result there.
fn cnn_changed(before: vec4f, change: vec4f) -> vec4f {
    let after = saturate(before + cnn_controls.x * (saturate(before + change) - before));
    if cnn_linear_target {
        return cnn_decode_srgb(after);
    }
    return after;
}

fn cnn_output(pixel: vec2i, change: vec4f) -> vec4f {
    return cnn_changed(cnn_colour_at(pixel), change);
}
