#include <controls>
#include <srgb>

@group(0) @binding(0) var cnn_colour: texture_2d<f32>;
// near/z: 1 at the near plane, 0 at the sky.
@group(0) @binding(1) var cnn_depth: texture_2d<f32>;

// Set where the colour can lie outside 0..1 or be NaN, as in a float texture.
override cnn_float_colour: bool = false;
// Set where loading the colour gives linear light, as from an sRGB texture.
override cnn_linear_colour: bool = false;
// Where the textures are a tile of a larger picture: how many of its pixels lie beyond each side.
override cnn_beyond_left: f32 = 0.0;
override cnn_beyond_top: f32 = 0.0;
override cnn_beyond_right: f32 = 0.0;
override cnn_beyond_bottom: f32 = 0.0;

fn cnn_size() -> vec2i {
    return vec2i(textureDimensions(cnn_colour));
}

// The border rule of every layer: a pixel outside the picture is the nearest one inside it.
fn cnn_clamp(pixel: vec2i) -> vec2i {
    return clamp(pixel, vec2(0), cnn_size() - 1);
}

// Clamps to 0..1, with NaN becoming 0. It compares bits, since a compiler may assume that floats are never NaN.
fn cnn_unit(value: vec4f) -> vec4f {
    return select(vec4(0.0), min(value, vec4(1.0)), bitcast<vec4u>(value) <= vec4(0x7f800000u));
}

// sRGB-encoded colour and alpha, in 0..1.
fn cnn_colour_at(pixel: vec2i) -> vec4f {
    var colour = textureLoad(cnn_colour, cnn_clamp(pixel), 0);
    if cnn_float_colour {
        colour = cnn_unit(colour);
    }
    if cnn_linear_colour {
        colour = cnn_encode_srgb(colour);
    }
    return colour;
}

// Scaled depth, in 0..1.
fn cnn_depth_at(pixel: vec2i) -> f32 {
    return cnn_unit(vec4(textureLoad(cnn_depth, cnn_clamp(pixel), 0).x * cnn_controls.y)).x;
}

// A network's input, without depth and with it.
fn cnn_input(pixel: vec2i) -> vec4f {
    return vec4(2.0 * cnn_colour_at(pixel).rgb - 1.0, 0.0);
}

fn cnn_input_log_depth(pixel: vec2i) -> vec4f {
    return vec4(cnn_input(pixel).rgb, 0.5 * log2(cnn_depth_at(pixel) + 0.0625) + 1.0);
}

// (u, v, u², v²), with u and v running from -1 to 1 across the picture.
fn cnn_position(pixel: vec2i) -> vec4f {
    let origin = vec2(cnn_beyond_left, cnn_beyond_top);
    let size = origin + vec2f(cnn_size()) + vec2(cnn_beyond_right, cnn_beyond_bottom);
    let along = (2.0 * (origin + vec2f(pixel)) + 1.0) / size - 1.0;
    return vec4(along, along * along);
}
