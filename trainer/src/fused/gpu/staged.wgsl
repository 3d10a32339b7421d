// One stage of a plan, over a few large crops. Unlike main.wgsl, it spreads each crop over many workgroups, so every
// barrier is the end of a dispatch. staged.rs declares the constants in capitals, and `run_stage`.

struct Stage {
    // Those of the step's draw.
    key: u32,
    steady_noise: f32,
    // For each crop.
    threads: i32,
    // The rows of `table` that hold this stage's calls.
    first_row: i32,
    end_row: i32,
    // As in flicker.wgsl, and what the square of each pixel's flicker counts for.
    turn: i32,
    flicker_factor: f32,
}

// An upright patch, and the square within it whose loss is worked out.
struct Crop {
    size: vec2i,
    context_before: vec2i,
    context_size: vec2i,
    first_pixel: vec2i,
    corner: vec2i,
    first_texel: i32,
    // The texels from one row to the next.
    stride: i32,
    key: u32,
    unused: u32,
}

@group(0) @binding(5) var<storage, read_write> crops: array<Crop>;
// Each crop's colours after the look, before they are clamped. The loss replaces them by their gradient.
@group(0) @binding(6) var<storage, read_write> results: array<vec4f>;
@group(0) @binding(7) var<uniform> draw: Stage;

var<private> THREADS: i32;

// Painted looks train with no noise for rounding.
fn jitter() -> f32 {
    return 0.0;
}

fn result_index(pixel: vec2i) -> i32 {
    let local = pixel - tile_low;
    return (part * SIDE + local.y) * SIDE + local.x;
}

fn end_forward(step: Step, pixel: vec2i, change: vec4f) {
    let input = colour_before(pixel);
    results[result_index(pixel)] = input + change;
    if HAS_MOTION == 1 {
        measure_flicker(step.level, pixel, input, input + change, draw.flicker_factor);
    }
}

// The output is linear, so the gradient of its sums is the results'.
fn begin_backward() {
    let step = step_at(OUTPUT);
    let area = area_of(step);
    for (var job = thread; job < pixel_count(area); job += THREADS) {
        let pixel = pixel_of(area, job);
        var gradient = select(vec4(0.0), results[result_index(pixel)], moment() == 0);
        if HAS_MOTION == 1 {
            gradient += flicker_gradient(step.level, pixel);
        }
        scratch[at(step.level, step.sums, pixel)] = gradient;
    }
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    // Keeps these bindings in the layout, which is derived from the shader.
    _ = &texels;
    _ = &table;
    _ = &weights;
    _ = &scratch;
    _ = &part_gradients;
    _ = &results;
    THREADS = draw.threads;
    turn = draw.turn;
    thread = i32(id.x);
    part = i32(id.y);
    base = part * PART_VECTORS;

    let crop = crops[part];
    drawn.key = crop.key;
    drawn.context_before = crop.context_before;
    drawn.context_size = crop.context_size;
    drawn.first_texel = crop.first_texel;
    drawn.texel_steps = vec2(1, crop.stride);
    drawn.first_pixel = crop.first_pixel;
    drawn.pixel_step_across = vec2(1, 0);
    drawn.pixel_step_down = vec2(0, 1);
    size = crop.size;
    tile_low = crop.corner;
    tile_high = crop.corner + SIDE;
    run_stage();
}
