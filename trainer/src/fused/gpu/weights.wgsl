// The weights, the noise that stands for their rounding, and their gradient.

@group(0) @binding(2) var<storage, read_write> weights: array<vec4f>;
@group(0) @binding(4) var<storage, read_write> part_gradients: array<vec4f>;

// A copy with its noise, if there is room for one.
var<workgroup> held_weights: array<vec4f, max(HOLDS_WEIGHTS * VECTORS, 1)>;

// Four numbers, each times 1 plus or minus `amount`.
fn shaken(x: vec4f, key: i32, amount: f32) -> vec4f {
    let signs = (vec4(hash(draw.key + u32(key))) << vec4(0u, 1u, 2u, 3u)) & vec4(0x80000000u);
    return fma(x, bitcast<vec4f>(signs ^ vec4(bitcast<u32>(amount))), x);
}

// Every other part has the opposite noise, as every other patch has in jitter.rs.
fn with_weight_noise(x: vec4f, vector: i32) -> vec4f {
    return shaken(x, ~vector, select(0.0, jitter() * f32(part % 2 * 2 - 1), vector >= FIRST_SHAKEN));
}

fn hold_weights() {
    for (var vector = thread; vector < HOLDS_WEIGHTS * VECTORS; vector += THREADS) {
        held_weights[vector] = with_weight_noise(weights[vector], vector);
    }
}

fn weight_index(step: Step, row: i32, output: i32) -> i32 {
    return step.weights + row * step.outputs + output;
}

fn weight(step: Step, row: i32, output: i32) -> vec4f {
    let vector = weight_index(step, row, output);
    if HOLDS_WEIGHTS == 1 {
        return held_weights[vector];
    }
    return with_weight_noise(weights[vector], vector);
}

// From four inputs, a column each, to four outputs.
fn weights_of(step: Step, block: i32, output: i32) -> mat4x4f {
    let row = 4 * block;
    return mat4x4(weight(step, row, output), weight(step, row + 1, output), weight(step, row + 2, output), weight(step, row + 3, output));
}

fn slice_index(vector: i32, slice: i32) -> i32 {
    return base + PLANE_VECTORS + vector * SLICES + slice;
}

// A step's share of one slice of the gradient of a block of weights. Past the last block, each column is the biases'.
fn block_gradient(step: Step, block_index: i32, output: i32, slice: i32) -> mat4x4f {
    let area = area_of(step);
    let end = area.low + area.size;
    let last = size_of(step.level) - 1;
    let is_read = vec4(block_index < step.blocks);
    let block = block_of(step, min(block_index, step.blocks - 1));
    var sum = mat4x4f();
    // The slices interleave, eight to a row. A thread takes four of its rows at a time.
    for (var y = area.low.y + slice / 8; y < end.y; y += SLICES / 2) {
        let rows = y + vec4(0, 1, 2, 3) * (SLICES / 8);
        let gradient_rows = at_four(step.level, step.sums + output, vec4(0), rows);
        let value_rows = at_four(step.level, block.plane, vec4(0), clamp(rows + block.offset.y, vec4(0), last.yyyy));
        let counts = rows < end.yyyy;
        for (var x = area.low.x + slice % 8; x < end.x; x += 8) {
            let gradients = load_four(gradient_rows + x, counts, 0.0);
            let values = load_four(value_rows + clamp(x + block.offset.x, 0, last.x), counts & is_read, 1.0);
            sum = add_product(sum, gradients, transpose(values));
        }
    }
    return sum;
}

// A job sums one slice of the pixels for a 4×4 block of a matrix, or for four biases.
fn weight_gradients() {
    for (var index = thread; index < GRADIENT_JOBS * SLICES; index += THREADS) {
        let slice = index % SLICES;
        // Its first user's row, how many users it has, its block and its output.
        let job = row_at(FIRST_GRADIENT_JOB + index / SLICES);
        var step: Step;
        var sum = mat4x4f();
        for (var user = 0; user < job.y; user++) {
            step = step_at(row_at(job.x + user).x);
            sum += block_gradient(step, job.z, job.w, slice);
        }
        if job.z == step.blocks {
            scratch[slice_index(weight_index(step, step.bias_row, job.w), slice)] = sum[0];
        } else {
            for (var row = 0; row < 4; row++) {
                scratch[slice_index(weight_index(step, 4 * job.z + row, job.w), slice)] = sum[row];
            }
        }
    }
}

// Adds a tile's slices to the part's gradient.
fn add_up_gradient(is_first_tile: bool) {
    for (var vector = thread; vector < VECTORS; vector += THREADS) {
        var sum = vec4(0.0);
        for (var slice = 0; slice < SLICES; slice++) {
            sum += scratch[slice_index(vector, slice)];
        }
        sum = with_weight_noise(sum, vector);
        if !is_first_tile {
            sum += part_gradients[part * VECTORS + vector];
        }
        part_gradients[part * VECTORS + vector] = sum;
    }
}
