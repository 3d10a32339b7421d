#include <controls>
#include <srgb>

@group(0) @binding(0) var cnn_colour: texture_2d<f32>;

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

fn cnn_neighbour(pixel: vec2i, right: i32, down: i32) -> vec2i {
    return cnn_clamp(pixel + vec2(right, down));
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

// From -1 to 1 across and down the whole picture.
fn cnn_uv_at(pixel: vec2i) -> vec2f {
    let origin = vec2(cnn_beyond_left, cnn_beyond_top);
    let size = origin + vec2f(cnn_size()) + vec2(cnn_beyond_right, cnn_beyond_bottom);
    return (2.0 * (origin + vec2f(pixel)) + 1.0) / size - 1.0;
}

// The column and row in the whole picture.
fn cnn_pixel_at(pixel: vec2i) -> vec2u {
    return vec2u(pixel + vec2i(vec2(cnn_beyond_left, cnn_beyond_top)));
}

// What chooses a painted look's marks. It is the same at every pixel.
fn cnn_seed_at(pixel: vec2i) -> u32 {
    return u32(cnn_controls.w);
}

// The binding `cnn_depth`, and a function of a pixel for each source, such as `cnn_input`.
#include <generated/sources>
