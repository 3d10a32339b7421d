// Reading a patch's pixels from the pool.

// Five words each: the input and the target in 16 bits a channel, and the input's depth. From the word GUIDES on, two
// each for any guide.
@group(0) @binding(0) var<storage, read_write> texels: array<u32>;

struct Patch {
    // Decides its grain, and the random choices of its loss.
    key: u32,
    // Whether its target is only a guess.
    is_unpartnered: bool,
    size: vec2i,
    // Where it lies in its context, and the size of that.
    context_before: vec2i,
    context_size: vec2i,
    // Whether its left and top, and its right and bottom, are the picture's.
    low_edges: vec2<bool>,
    high_edges: vec2<bool>,
    // The pool's texel at its top left, and the distances to the next across and down.
    first_texel: i32,
    texel_steps: vec2i,
    // The picture's column and row at its top left, and their change with a pixel across and with a pixel down.
    first_pixel: vec2i,
    pixel_step_across: vec2i,
    pixel_step_down: vec2i,
    first_uv: vec2f,
    uv_step: vec2f,
}

fn hash(value: u32) -> u32 {
    let state = value * 747796405u + 2891336453u;
    let word = ((state >> ((state >> 28u) + 4u)) ^ state) * 277803737u;
    return (word >> 22u) ^ word;
}

fn texel_index(it: Patch, pixel: vec2i) -> i32 {
    return it.first_texel + dot(it.texel_steps, pixel);
}

// The position of a patch's pixel, as if the whole picture were mirrored and transposed as the patch is.
fn patch_uv(it: Patch, pixel: vec2i) -> vec2f {
    return it.first_uv + vec2f(pixel) * it.uv_step;
}

// The column and row that a patch's pixel has in the picture on disk, however the patch is turned.
fn picture_pixel(it: Patch, pixel: vec2i) -> vec2u {
    return vec2u(it.first_pixel + pixel.x * it.pixel_step_across + pixel.y * it.pixel_step_down);
}

// Exact at 0 and 1, which the loss relies on.
fn unpack_colour(word: i32) -> vec4f {
    let samples = (vec2(texels[word], texels[word + 1]).xxyy >> vec4(0u, 16u, 0u, 16u)) & vec4(65535u);
    return select(vec4f(samples) * (1.0 / 65535.0), vec4(1.0), samples == vec4(65535u));
}

// What a pixel of the patch that has been drawn gives the network.
fn colour_before(pixel: vec2i) -> vec4f {
    let noise = sqrt(3.0) * draw.steady_noise * uniform_numbers(hash(draw.key ^ u32(texel_index(drawn, pixel))));
    return saturate(moved_colour(pixel) + vec4(noise, 0.0));
}

fn depth_before(pixel: vec2i) -> f32 {
    return bitcast<f32>(texels[5 * stepped_texel(pixel) + 4]);
}

fn guide_before(pixel: vec2i) -> vec4f {
    return unpack_colour(GUIDES + 2 * stepped_texel(pixel));
}

fn colour_after(index: i32) -> vec4f {
    return unpack_colour(5 * index + 2);
}

// Whether its colour counts: alpha, in the high half of a colour's second word, is above 0 before and after.
fn is_visible(index: i32) -> bool {
    return ANCHORS == 0 || min(texels[5 * index + 1], texels[5 * index + 3]) > 0xffffu;
}
