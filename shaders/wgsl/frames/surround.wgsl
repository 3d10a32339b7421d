// Between a frame and a network that runs on the frame's own pixels. `grid.wgsl` replaces some of these functions.
//
// The emitter spells what a shader calls in that shader's language, so this keeps to a part of WGSL: every variable has
// its type, every float has a point, and conditions have brackets. It fills in the words in capitals. The host defines
// `cnn_controls`, `cnn_frame_size`, and for each texture `cnn_load_NAME`, which gives a texel as it is stored.

fn cnn_encode(x: vec4f) -> vec4f {
    let curved: vec4f = 1.055 * pow(max(x, vec4f(0.0031308)), vec4f(0.41666667)) - 0.055;
    return vec4f(min(12.92 * x, curved).rgb, x.a);
}

fn cnn_decode(x: vec4f) -> vec4f {
    let curved: vec4f = pow((x + 0.055) / 1.055, vec4f(2.4));
    return vec4f(mix(x / 12.92, curved, step(vec4f(0.04045), x)).rgb, x.a);
}

// What a 16-bit float can hold of light.
fn cnn_bounded(x: vec4f) -> vec4f {
    return min(max(x, vec4f(0.0)), vec4f(65504.0));
}

// What light is divided by to tone-map it. That leaves it as it is up to 0.5, and keeps its hue.
fn cnn_gain(x: vec4f) -> vec4f {
    let peak: f32 = max(max(x.r, x.g), max(x.b, 0.5));
    let gain: f32 = peak * peak / (peak - 0.25);
    return vec4f(gain, gain, gain, 1.0);
}

// The frame's pixel that is nearest to this one.
fn cnn_within(at: vec2i) -> vec2i {
    return clamp(at, vec2i(0), cnn_frame_size() - 1);
}

// The pixel of a picture of this size, when that is stretched over the frame.
fn cnn_stretched(at: vec2i, size: vec2i) -> vec2i {
    return (2 * at + 1) * size / (2 * cnn_frame_size());
}

fn cnn_light(at: vec2i) -> vec4f {
    return LIGHT_OF_COLOUR(cnn_bounded(cnn_load_colour(cnn_within(at))));
}

// What the look sees: sRGB-encoded, and in 0..1.
fn cnn_frame_colour(at: vec2i) -> vec4f {
    return SEEN_COLOUR;
}

fn cnn_frame_depth(at: vec2i) -> f32 {
    return clamp(cnn_load_depth(cnn_within(at)).x * cnn_controls.y, 0.0, 1.0);
}

fn cnn_frame_guide(at: vec2i) -> vec4f {
    return saturate(cnn_load_guide(cnn_within(at)));
}

// What to write at a pixel of the frame, given the change there.
fn cnn_blend(at: vec2i, change: vec4f) -> vec4f {
    let before: vec4f = cnn_frame_colour(at);
    let x: vec4f = saturate(mix(UNDER, saturate(before + change), STRENGTH));
    return STORED;
}

fn cnn_size() -> vec2i {
    return cnn_frame_size();
}

// The border rule of every layer: a pixel outside the picture is the nearest one inside it.
fn cnn_clamp(pixel: vec2i) -> vec2i {
    return clamp(pixel, vec2i(0), cnn_size() - 1);
}

fn cnn_neighbour(pixel: vec2i, x: i32, y: i32) -> vec2i {
    return cnn_clamp(pixel + vec2i(x, y));
}

fn cnn_colour_at(pixel: vec2i) -> vec4f {
    return cnn_frame_colour(pixel);
}

fn cnn_depth_at(pixel: vec2i) -> f32 {
    return cnn_frame_depth(pixel);
}

fn cnn_guide_at(pixel: vec2i) -> vec4f {
    return cnn_frame_guide(pixel);
}

fn cnn_uv_at(pixel: vec2i) -> vec2f {
    return (2.0 * vec2f(pixel) + 1.0) / vec2f(cnn_size()) - 1.0;
}

fn cnn_pixel_at(pixel: vec2i) -> vec2u {
    return vec2u(pixel);
}

fn cnn_seed_at(pixel: vec2i) -> u32 {
    return u32(cnn_controls.w);
}

// What the network's last pass writes.
fn cnn_output(pixel: vec2i, change: vec4f) -> vec4f {
    return cnn_blend(pixel, change);
}
