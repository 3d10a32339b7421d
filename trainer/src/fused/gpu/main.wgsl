// A workgroup runs the plan forward and backward over its share of the tiles, and gives one part of the loss with its
// gradient. mod.rs declares the constants in capitals, and generate.rs the functions that no file here has.

@group(0) @binding(5) var<storage, read_write> part_losses: array<f32>;

var<workgroup> squared_errors: array<f32, THREADS>;
// This thread's share of the squared error.
var<private> squared_error: f32;

// Cuts the valid part of each patch into ACROSS × DOWN tiles, and goes to one of them.
fn begin_tile(index: i32) {
    drawn = draw_patch(index / (ACROSS * DOWN));
    let low_margin = select(vec2(RADIUS), vec2(0), drawn.low_edges);
    let high_margin = select(vec2(RADIUS), vec2(0), drawn.high_edges);
    let valid_size = max(drawn.size - high_margin - low_margin, vec2(0));
    let cell = vec2(index % ACROSS, index / ACROSS % DOWN);
    let start = low_margin + valid_size * cell / vec2(ACROSS, DOWN);
    let end = low_margin + valid_size * (cell + 1) / vec2(ACROSS, DOWN);
    origin = max(start - RADIUS, vec2(0));
    size = min(end + RADIUS, drawn.size) - origin;
    tile_low = start - origin;
    tile_high = end - origin;
}

// Counts the error of the network's output, and gives it.
fn pixel_error(texel: i32, result: vec4f) -> vec4f {
    var after = colour_after(texel);
    var weights = vec4(vec3(f32(is_visible(texel))), LEARNS_ALPHA);
    if drawn.is_unpartnered {
        // A guessed target moves as near to the result as its slack allows.
        let slack = draw.guess_slack * after.aaaa;
        after += clamp(result - after, -slack, slack);
        weights.a = 0.0;
    }
    let gap = result - after;
    // The output is clamped, so passing a target of 0 or 1 is no error.
    let is_beyond = ((after >= vec4(1.0)) & (gap > vec4(0.0))) | ((after <= vec4(0.0)) & (gap < vec4(0.0)));
    let error = select(gap * weights, vec4(0.0), is_beyond);
    squared_error += patch_weight() * dot(error, error);
    return error;
}

fn patch_weight() -> f32 {
    return select(1.0, draw.guess_weight, drawn.is_unpartnered);
}

fn jitter() -> f32 {
    return draw.jitter;
}

// Works out the loss at a pixel of the output step, and leaves the gradient of its sums.
fn end_forward(step: Step, pixel: vec2i, change: vec4f) {
    let texel = texel_index(drawn, origin + pixel);
    let input = colour_before(origin + pixel);
    var gradient = vec4(0.0);
    if moment() == 0 {
        let error = pixel_error(texel, input + change);
        gradient = 2.0 * draw.scale * patch_weight() * error;
        // The texture loss reads the error.
        if PROJECTIONS > 0 {
            scratch[at(step.level, step.activated, pixel)] = error;
        }
    }
    if HAS_MOTION == 1 {
        let counts = is_visible(texel) && !drawn.is_unpartnered;
        measure_flicker(step.level, pixel, input, input + change, select(0.0, draw.flicker_factor, counts));
        gradient += flicker_gradient(step.level, pixel);
    }
    scratch[at(step.level, step.sums, pixel)] = gradient;
}

// Adds up the threads' errors: first into 32 sums, and then into one.
fn add_up_loss() {
    squared_errors[thread] = squared_error;
    workgroupBarrier();
    if thread < 32 {
        for (var other = thread + 32; other < THREADS; other += 32) {
            squared_errors[thread] += squared_errors[other];
        }
    }
    workgroupBarrier();
    if thread == 0 {
        var total = 0.0;
        for (var other = 0; other < 32; other++) {
            total += squared_errors[other];
        }
        part_losses[part] = draw.scale * total;
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) index: u32) {
    part = i32(id.x);
    // Keeps these bindings in the layout, which is derived from the shader.
    _ = &anchors;
    thread = i32(index);
    base = part * PART_VECTORS;
    hold_rows();
    hold_weights();
    workgroupBarrier();
    for (var tile = part; tile < TILES; tile += PARTS) {
        begin_tile(tile);
        run_tile(tile == part);
    }
    add_up_loss();
}
