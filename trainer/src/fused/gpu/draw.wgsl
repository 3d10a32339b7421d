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
    // Those of `Trust`.
    guess_weight: f32,
    guess_slack: f32,
    // What the square of each pixel's flicker counts for.
    flicker_factor: f32,
    // The size of the noise that stands for rounding.
    jitter: f32,
}

@group(0) @binding(1) var<storage, read_write> windows: array<Window>;
// The texels that patches are drawn around. ANCHORS is 0 if no texel is hidden, and any will do.
@group(0) @binding(7) var<storage, read_write> anchors: array<u32>;
@group(0) @binding(8) var<uniform> draw: Draw;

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
        it.is_unpartnered,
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
    let is_unpartnered = UNPARTNERED_TEXELS > 0 && hash(key + 1u) / 8u % UNPARTNERED_SHARE == 0u;
    let is_anchored = ANCHORS > 0 && !is_unpartnered;
    var anchor = hash(key) % PAIRED_TEXELS;
    if is_unpartnered {
        anchor = PAIRED_TEXELS + hash(key) % max(UNPARTNERED_TEXELS, 1u);
    } else if is_anchored {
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
    if is_anchored {
        first_start = min(first_start, max(anchor_pixel - RADIUS, vec2(0)));
        end = min(max(end, anchor_pixel + RADIUS + 1), side);
    }
    let size = min(end - first_start, vec2(PATCH));
    let last_start = end - size;
    let valid_size = max(size - 2 * RADIUS, vec2(0));
    let overhang = valid_size / 2;
    let random = vec2(hash(key + 2u), hash(key + 3u));
    var start = first_start + vec2i(random % vec2u(last_start - first_start + 1 + 2 * overhang)) - overhang;
    if is_anchored {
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
        is_unpartnered,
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
