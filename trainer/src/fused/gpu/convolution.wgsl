// A convolution's three passes over a tile: forward, backward, and the gradient of its weights.

struct Operand {
    // The groups of the operands before it in its list.
    first_group: i32,
    plane: i32,
}

alias Operands = array<Operand, MOST_OPERANDS>;

// A step that is no convolution has only a level, a reach, outputs and planes.
struct Step {
    level: Level,
    // Where its matrix starts, in vectors.
    weights: i32,
    // The row of that matrix which holds its biases.
    bias_row: i32,
    // The groups of four channels that it reads, over all taps, and that it makes.
    blocks: i32,
    outputs: i32,
    activation: i32,
    // How many pixels away its value can still change the output.
    reach: i32,
    dilation: i32,
    // The groups that it reads at each tap: 0 if it has no window.
    window_groups: i32,
    windowed: Operands,
    pointwise: Operands,
    // Whether a value is added to its sums, and the first plane of that.
    has_added: bool,
    added: i32,
    // The first planes of its sums, which their gradients later replace, and of its value.
    sums: i32,
    activated: i32,
    // The first plane in which its value's gradient is added up, if it has more than one use.
    partial_gradient: i32,
}

// One place where a later step reads a value.
struct Use {
    is_windowed: bool,
    // The first block of the reader's matrix that multiplies the value.
    first_block: i32,
    // Among the value's uses.
    is_first: bool,
    is_last: bool,
}

// Where a block of four of a convolution's inputs lies.
struct Block {
    offset: vec2i,
    plane: i32,
}

const TAPS = 9;

@group(0) @binding(2) var<storage, read_write> weights: array<vec4f>;
@group(0) @binding(4) var<storage, read_write> part_gradients: array<vec4f>;

fn area_of(step: Step) -> Area {
    return area_within(step.level, step.reach);
}

fn tap_offset(dilation: i32, tap: i32) -> vec2i {
    return dilation * vec2(tap % 3 - 1, tap / 3 - 1);
}

fn find_block(step: Step, index: i32) -> Block {
    let pointwise_group = index - TAPS * step.window_groups;
    if (step.window_groups > 0) & (pointwise_group < 0) {
        let offset = tap_offset(step.dilation, index / step.window_groups);
        return Block(offset, plane_of(step.windowed, index % step.window_groups));
    }
    return Block(vec2(0), plane_of(step.pointwise, pointwise_group));
}

fn read_block(level: Level, block: Block, pixel: vec2i) -> vec4f {
    return scratch[at(level, block.plane, clamp(pixel + block.offset, vec2(0), size_of(level) - 1))];
}

fn weight_index(step: Step, row: i32, output: i32) -> i32 {
    return step.weights + row * step.outputs + output;
}

fn weight(step: Step, row: i32, output: i32) -> vec4f {
    return weights[weight_index(step, row, output)];
}

// The output step hands its sums to `end_forward`.
fn forward(step: Step, is_output: bool) {
    let area = area_of(step);
    for (var job = thread; job < pixel_count(area); job += THREADS) {
        let pixel = pixel_of(area, job);
        var sums: array<vec4f, MOST_GROUPS>;
        for (var output = 0; output < step.outputs; output++) {
            sums[output] = weight(step, step.bias_row, output);
            if step.has_added {
                sums[output] += scratch[at(step.level, step.added + output, pixel)];
            }
        }
        for (var block = 0; block < step.blocks; block++) {
            let x = read_block(step.level, find_block(step, block), pixel);
            let row = 4 * block;
            for (var output = 0; output < step.outputs; output++) {
                sums[output] = sums[output] + weight(step, row, output) * x.x + weight(step, row + 1, output) * x.y
                    + weight(step, row + 2, output) * x.z + weight(step, row + 3, output) * x.w;
            }
        }
        if is_output {
            end_forward(step, pixel, sums[0]);
            continue;
        }
        for (var output = 0; output < step.outputs; output++) {
            scratch[at(step.level, step.sums + output, pixel)] = sums[output];
            scratch[at(step.level, step.activated + output, pixel)] = activate(step.activation, sums[output]);
        }
    }
}

// The sum of a plane over the pixels of `area` whose tap at `offset` reads `pixel`. At an edge there are several.
fn sum_over_readers(level: Level, plane: i32, area: Area, pixel: vec2i, offset: vec2i) -> vec4f {
    let last = area.low + area.size - 1;
    let reader = pixel - offset;
    let low = max(select(reader, vec2(0), pixel == vec2(0)), area.low);
    let high = min(select(reader, size_of(level), pixel == size_of(level) - 1), last);
    var sum = select(vec4(0.0), scratch[at(level, plane, min(low, last))], all(low <= high));
    if any(low < high) {
        sum = vec4(0.0);
        for (var y = low.y; y <= high.y; y++) {
            for (var x = low.x; x <= high.x; x++) {
                sum += scratch[at(level, plane, vec2(x, y))];
            }
        }
    }
    return sum;
}

// Takes one use's share of the gradient of a step's value. After the last use, the step's sums have been replaced by
// their gradient.
fn add_gradient(step: Step, usage: Use, group: i32, pixel: vec2i, share: vec4f) {
    var gradient = share;
    if !usage.is_first {
        gradient += scratch[at(step.level, step.partial_gradient + group, pixel)];
    }
    if usage.is_last {
        let index = at(step.level, step.sums + group, pixel);
        scratch[index] = differentiate(step.activation, scratch[index], gradient);
    } else {
        scratch[at(step.level, step.partial_gradient + group, pixel)] = gradient;
    }
}

// Passes the gradient of a convolution's sums back to a step that it reads, through one use.
fn backward(step: Step, reader: Step, usage: Use) {
    let area = area_of(step);
    let reader_area = area_of(reader);
    let dilation = select(0, reader.dilation, usage.is_windowed);
    for (var job = thread; job < pixel_count(area); job += THREADS) {
        let pixel = pixel_of(area, job);
        var gradients: array<vec4f, MOST_GROUPS>;
        // Adding a 0 that a compiler cannot see stops it unrolling this, which takes long and gains nothing.
        for (var tap = 0; tap < select(1, TAPS + min(size.x, 0), usage.is_windowed); tap++) {
            for (var output = 0; output < reader.outputs; output++) {
                var x: vec4f;
                // With the same reach the use has no window, and the reader was run on the same pixels.
                if step.reach == reader.reach {
                    x = scratch[at(step.level, reader.sums + output, pixel)];
                } else {
                    let offset = tap_offset(dilation, tap);
                    x = sum_over_readers(step.level, reader.sums + output, reader_area, pixel, offset);
                }
                for (var group = 0; group < step.outputs; group++) {
                    let row = 4 * (usage.first_block + tap * reader.window_groups + group);
                    gradients[group] += vec4(
                        dot(weight(reader, row, output), x),
                        dot(weight(reader, row + 1, output), x),
                        dot(weight(reader, row + 2, output), x),
                        dot(weight(reader, row + 3, output), x),
                    );
                }
            }
        }
        for (var group = 0; group < step.outputs; group++) {
            add_gradient(step, usage, group, pixel, gradients[group]);
        }
    }
}

fn slice_index(vector: i32, slice: i32) -> i32 {
    return base + PLANE_VECTORS + vector * SLICES + slice;
}

// The first step that uses a matrix starts each partial sum, and any others add to it.
fn add_to_slice(vector: i32, slice: i32, sum: vec4f, is_first: bool) {
    if is_first {
        scratch[slice_index(vector, slice)] = sum;
    } else {
        scratch[slice_index(vector, slice)] += sum;
    }
}

// A job sums one slice of the pixels for a 4×4 block of the matrix, or for four biases. `jobs_before` counts those of
// the matrices before, so that this one's start with the threads that have had the fewest.
fn weight_gradient(step: Step, jobs_before: i32, is_first: bool, has_own_biases: bool) {
    let area = area_of(step);
    let end = area.low + area.size;
    let jobs = (step.blocks + 1) * step.outputs * SLICES;
    for (var job = (thread + THREADS - jobs_before % THREADS) % THREADS; job < jobs; job += THREADS) {
        let slice = job % SLICES;
        let output = job / SLICES % step.outputs;
        let block_index = job / SLICES / step.outputs;
        let is_bias = block_index == step.blocks;
        let block = find_block(step, select(block_index, 0, is_bias));
        var sum = mat4x4f();
        // The slices interleave, eight to a row.
        for (var y = area.low.y + slice / 8; y < end.y; y += SLICES / 8) {
            for (var x = area.low.x + slice % 8; x < end.x; x += 8) {
                let gradient = scratch[at(step.level, step.sums + output, vec2(x, y))];
                let value = select(read_block(step.level, block, vec2(x, y)), vec4(1.0), is_bias);
                sum += mat4x4(gradient * value.x, gradient * value.y, gradient * value.z, gradient * value.w);
            }
        }
        if is_bias {
            add_to_slice(weight_index(step, step.bias_row, output), slice, sum[0], is_first || has_own_biases);
        } else {
            let row = 4 * block_index;
            add_to_slice(weight_index(step, row, output), slice, sum[0], is_first);
            add_to_slice(weight_index(step, row + 1, output), slice, sum[1], is_first);
            add_to_slice(weight_index(step, row + 2, output), slice, sum[2], is_first);
            add_to_slice(weight_index(step, row + 3, output), slice, sum[3], is_first);
        }
    }
}

// Adds a tile's slices to the part's gradient.
fn add_up_gradient(part: i32, is_first_tile: bool) {
    for (var vector = thread; vector < VECTORS; vector += THREADS) {
        var sum = vec4(0.0);
        if !is_first_tile {
            sum = part_gradients[part * VECTORS + vector];
        }
        for (var slice = 0; slice < SLICES; slice++) {
            sum += scratch[slice_index(vector, slice)];
        }
        part_gradients[part * VECTORS + vector] = sum;
    }
}
