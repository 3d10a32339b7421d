// Draws a step's patches, as patches.rs does on the CPU.

struct Window {
    start: u32,
    edges: u32,
    size: vec2u,
    origin: vec2u,
    uv: vec2f,
    uv_step: vec2f,
}

struct Draw {
    key: u32,
    symmetric: u32,
    // Turns a sum of squared errors into their mean.
    scale: f32,
    steady_noise: f32,
}

// Five words each: the input and the target in 16 bits a channel, and the input's depth.
@group(0) @binding(0) var<storage, read_write> texels: array<u32>;
@group(0) @binding(1) var<storage, read_write> windows: array<Window>;
// The texels that patches are drawn around. ANCHORS is 0 if no texel is hidden, and any will do.
@group(0) @binding(7) var<storage, read_write> anchors: array<u32>;
@group(0) @binding(8) var<uniform> draw: Draw;

struct Patch {
    // Decides the random choices of its loss.
    key: u32,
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

fn window_holding(texel: u32) -> Window {
    var low = 0;
    var high = WINDOWS;
    while high - low > 1 {
        let middle = (low + high) / 2;
        if windows[middle].start <= texel { low = middle; } else { high = middle; }
    }
    return windows[low];
}

fn transposed(it: Patch) -> Patch {
    return Patch(
        it.key,
        it.size.yx,
        it.context_before.yx,
        it.context_size.yx,
        it.low_edges.yx,
        it.high_edges.yx,
        it.first_texel,
        it.texel_steps.yx,
        it.first_pixel,
        it.pixel_step_down,
        it.pixel_step_across,
        it.first_uv.yx,
        it.uv_step.yx,
    );
}

fn draw_patch(index: i32) -> Patch {
    let key = draw.key + 4u * u32(index);
    var anchor = hash(key) % TEXELS;
    if ANCHORS > 0 {
        anchor = anchors[hash(key) % max(ANCHORS, 1u)];
    }
    let window = window_holding(anchor);
    // From the lowest bit: whether to mirror the columns, to mirror the rows, and to transpose.
    let symmetry = hash(key + 1u) % 8u * draw.symmetric;

    let side = vec2i(window.size);
    let has_low_edge = (vec2(window.edges) & vec2(1u, 2u)) != vec2(0u);
    let has_high_edge = (vec2(window.edges) & vec2(4u, 8u)) != vec2(0u);
    // Where the window was cut from its picture, the margin is there only to be seen. A small one spares less.
    let inset = min(vec2(MARGIN), side / 4);
    var first_start = select(inset, vec2(0), has_low_edge);
    var end = side - select(inset, vec2(0), has_high_edge);
    let offset = i32(anchor - window.start);
    let anchor_pixel = vec2(offset % side.x, offset / side.x);
    // But it may hold all that is visible.
    if ANCHORS > 0 {
        first_start = min(first_start, max(anchor_pixel - RADIUS, vec2(0)));
        end = min(max(end, anchor_pixel + RADIUS + 1), side);
    }
    let size = min(end - first_start, vec2(PATCH));
    let last_start = end - size;
    let valid_size = max(size - 2 * RADIUS, vec2(0));
    let overhang = valid_size / 2;
    let random = vec2(hash(key + 2u), hash(key + 3u));
    var start = first_start + vec2i(random % vec2u(last_start - first_start + 1 + 2 * overhang)) - overhang;
    if ANCHORS > 0 {
        start = anchor_pixel - RADIUS - vec2i(random % vec2u(max(valid_size, vec2(1))));
    }
    start = clamp(start, first_start, last_start);
    let touches_low_edge = (start == vec2(0)) & has_low_edge;
    let touches_high_edge = (start == last_start) & has_high_edge;
    let context_size = min(side, size + 2 * MARGIN);
    let before = start - clamp(start - MARGIN, vec2(0), side - context_size);

    let is_mirrored = (vec2(symmetry) & vec2(1u, 2u)) != vec2(0u);
    let direction = select(vec2(1), vec2(-1), is_mirrored);
    let first = select(start, start + size - 1, is_mirrored);
    let upright = Patch(
        hash(~key),
        size,
        select(before, context_size - size - before, is_mirrored),
        context_size,
        select(touches_low_edge, touches_high_edge, is_mirrored),
        select(touches_high_edge, touches_low_edge, is_mirrored),
        i32(window.start) + first.y * side.x + first.x,
        direction * vec2(1, side.x),
        vec2i(window.origin) + first,
        vec2(direction.x, 0),
        vec2(0, direction.y),
        vec2f(direction) * (window.uv + vec2f(first) * window.uv_step),
        window.uv_step,
    );
    if symmetry < 4u {
        return upright;
    }
    return transposed(upright);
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

fn colour_before(index: i32) -> vec4f {
    let bits = (vec3(hash(draw.key ^ u32(index))) >> vec3(0u, 10u, 20u)) & vec3(1023u);
    let noise = sqrt(3.0) * draw.steady_noise * (vec3f(bits) / 511.5 - 1.0);
    return saturate(unpack_colour(5 * index) + vec4(noise, 0.0));
}

fn colour_after(index: i32) -> vec4f {
    return unpack_colour(5 * index + 2);
}

// Whether its colour counts: alpha, in the high half of a colour's second word, is above 0 before and after.
fn is_visible(index: i32) -> bool {
    return ANCHORS == 0 || min(texels[5 * index + 1], texels[5 * index + 3]) > 0xffffu;
}

fn depth_before(index: i32) -> f32 {
    return bitcast<f32>(texels[5 * index + 4]);
}
