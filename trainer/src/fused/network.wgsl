// The forward and backward pass over tiles of patches, a tile to a workgroup. gpu.rs adds the constants in capitals,
// and `run_layers`, which calls the three passes below with each layer as a constant.
//
// A tile and its halo are treated as a small picture, clamped at its own edges. Where those are not the picture's,
// what is wrong never reaches the tile.

struct Layer {
    // Where its matrix starts, in vectors.
    weights: i32,
    // In groups of four channels.
    inputs: i32,
    outputs: i32,
    dilation: i32,
    reads_input: bool,
    reads_position: bool,
    activation: i32,
    // The radius of the layers after it.
    reach: i32,
    // The first planes of what it reads, of its sums, which their gradients later replace, and of its outputs.
    source: i32,
    sums: i32,
    activated: i32,
}

@group(0) @binding(2) var<storage, read_write> weights: array<vec4f>;
// For each workgroup, PLANES planes of PLANE pixels, then SLICES partial sums for each vector of weights, then
// three sets of PROJECTIONS for the texture loss.
@group(0) @binding(3) var<storage, read_write> scratch: array<vec4f>;
@group(0) @binding(4) var<storage, read_write> gradients: array<vec4f>;
@group(0) @binding(5) var<storage, read_write> losses: array<f32>;

const INPUT_PLANE = 0;
const POSITION_PLANE = 1;

var<workgroup> squares: array<f32, THREADS>;
var<private> thread: i32;
var<private> square: f32;
var<private> base: i32;
var<private> drawn: Patch;
// The small picture's top left within the patch, and its size. The tile's corners are within the small picture.
var<private> origin: vec2i;
var<private> size: vec2i;
var<private> tile_low: vec2i;
var<private> tile_high: vec2i;

fn at(plane: i32, pixel: vec2i) -> i32 {
    return base + plane * PLANE + pixel.y * size.x + pixel.x;
}

// The top left and the size of what lies within `reach` of the tile.
fn area(reach: i32) -> vec4i {
    let low = max(tile_low - reach, vec2(0));
    return vec4(low, select(min(tile_high + reach, size) - low, vec2(0), any(tile_high <= tile_low)));
}

fn pixel_of(part: vec4i, index: i32) -> vec2i {
    let row = i32(u32(index) / u32(part.z));
    return part.xy + vec2(index - row * part.z, row);
}

fn taps(layer: Layer) -> i32 {
    return select(9, 1, layer.dilation == 0);
}

fn tap_offset(layer: Layer, tap: i32) -> vec2i {
    return layer.dilation * vec2(tap % 3 - 1, tap / 3 - 1);
}

fn blocks(layer: Layer) -> i32 {
    return taps(layer) * layer.inputs + i32(layer.reads_input) + i32(layer.reads_position);
}

// Where a block of four of a layer's inputs lies: its offset in pixels, and its plane.
fn block_source(layer: Layer, block: i32) -> vec3i {
    let extra = block - taps(layer) * layer.inputs;
    if extra < 0 {
        return vec3(tap_offset(layer, block / layer.inputs), layer.source + block % layer.inputs);
    }
    return vec3(0, 0, select(POSITION_PLANE, INPUT_PLANE, extra == 0 && layer.reads_input));
}

fn read_source(source: vec3i, pixel: vec2i) -> vec4f {
    return scratch[at(source.z, clamp(pixel + source.xy, vec2(0), size - 1))];
}

fn weight_index(layer: Layer, row: i32, output: i32) -> i32 {
    return layer.weights + row * layer.outputs + output;
}

fn weight(layer: Layer, row: i32, output: i32) -> vec4f {
    return weights[weight_index(layer, row, output)];
}

fn sigmoid(x: vec4f) -> vec4f {
    return 1.0 / (1.0 + exp(-clamp(x, vec4(-20.0), vec4(20.0))));
}

fn activate(activation: i32, x: vec4f) -> vec4f {
    switch activation {
        case LEAKY: { return max(x, 0.125 * x); }
        case SILU: { return x * sigmoid(x); }
        case GATE: { return x * sigmoid(4.0 * x.wxyz); }
        default: { return x; }
    }
}

// From the gradient of the outputs to that of the sums `x`.
fn differentiate(activation: i32, x: vec4f, gradient: vec4f) -> vec4f {
    switch activation {
        case LEAKY: { return select(gradient, 0.125 * gradient, x < vec4(0.0)); }
        case SILU: {
            let gate = sigmoid(x);
            return gradient * gate * (1.0 + x * (1.0 - gate));
        }
        case GATE: {
            let gate = sigmoid(4.0 * x.wxyz);
            return gradient * gate + (4.0 * gradient * x * gate * (1.0 - gate)).yzwx;
        }
        default: { return gradient; }
    }
}

fn begin_tile(index: i32) {
    drawn = draw_patch(index / (ACROSS * DOWN));
    let low = select(vec2(RADIUS), vec2(0), drawn.low_edges);
    let valid = max(drawn.size - select(vec2(RADIUS), vec2(0), drawn.high_edges) - low, vec2(0));
    let cell = vec2(index % ACROSS, index / ACROSS % DOWN);
    let start = low + valid * cell / vec2(ACROSS, DOWN);
    let end = low + valid * (cell + 1) / vec2(ACROSS, DOWN);
    origin = max(start - RADIUS, vec2(0));
    size = min(end + RADIUS, drawn.size) - origin;
    tile_low = start - origin;
    tile_high = end - origin;

    let part = area(RADIUS);
    for (var job = thread; job < part.z * part.w; job += THREADS) {
        let pixel = pixel_of(part, job);
        let texel = texel_index(drawn, origin + pixel);
        scratch[at(INPUT_PLANE, pixel)] = vec4(2.0 * colour_before(texel).rgb - 1.0, depth_input(texel));
        if READS_POSITION == 1 {
            let position = drawn.position + vec2f(origin + pixel) * drawn.pitch;
            scratch[at(POSITION_PLANE, pixel)] = vec4(position, position * position);
        }
    }
}

// Counts the error of the network's output, and gives it.
fn pixel_error(pixel: vec2i, change: vec4f) -> vec4f {
    let texel = texel_index(drawn, origin + pixel);
    let after = colour_after(texel);
    let gap = colour_before(texel) + change - after;
    // The output is clamped, so passing a target of 0 or 1 is no error.
    let is_beyond = ((after >= vec4(1.0)) & (gap > vec4(0.0))) | ((after <= vec4(0.0)) & (gap < vec4(0.0)));
    let error = select(gap * vec4(1.0, 1.0, 1.0, LEARNS_ALPHA), vec4(0.0), is_beyond);
    square += dot(error, error);
    return error;
}

fn forward(layer: Layer, is_last: bool) {
    let part = area(layer.reach);
    for (var job = thread; job < part.z * part.w; job += THREADS) {
        let pixel = pixel_of(part, job);
        var sums: array<vec4f, WIDEST>;
        for (var output = 0; output < layer.outputs; output++) {
            sums[output] = weight(layer, 4 * blocks(layer), output);
        }
        for (var block = 0; block < blocks(layer); block++) {
            let x = read_source(block_source(layer, block), pixel);
            let row = 4 * block;
            for (var output = 0; output < layer.outputs; output++) {
                sums[output] = sums[output] + weight(layer, row, output) * x.x + weight(layer, row + 1, output) * x.y
                    + weight(layer, row + 2, output) * x.z + weight(layer, row + 3, output) * x.w;
            }
        }
        if is_last {
            let error = pixel_error(pixel, sums[0]);
            scratch[at(layer.sums, pixel)] = 2.0 * draw.scale * error;
            if PROJECTIONS > 0 {
                scratch[at(layer.activated, pixel)] = error;
            }
            continue;
        }
        for (var output = 0; output < layer.outputs; output++) {
            scratch[at(layer.sums + output, pixel)] = sums[output];
            scratch[at(layer.activated + output, pixel)] = activate(layer.activation, sums[output]);
        }
    }
}

// The sum of a plane over the pixels of `part` whose tap at `offset` reads `pixel`. At an edge there are several.
fn readers(plane: i32, part: vec4i, pixel: vec2i, offset: vec2i) -> vec4f {
    let last = part.xy + part.zw - 1;
    let reader = pixel - offset;
    let low = max(select(reader, vec2(0), pixel == vec2(0)), part.xy);
    let high = min(select(reader, size, pixel == size - 1), last);
    var sum = select(vec4(0.0), scratch[at(plane, min(low, last))], all(low <= high));
    if any(low < high) {
        sum = vec4(0.0);
        for (var y = low.y; y <= high.y; y++) {
            for (var x = low.x; x <= high.x; x++) {
                sum += scratch[at(plane, vec2(x, y))];
            }
        }
    }
    return sum;
}

// From the gradient of a layer's sums to that of the sums of the layer before.
fn backward(layer: Layer, before: Layer) {
    let part = area(before.reach);
    let read = area(layer.reach);
    for (var job = thread; job < part.z * part.w; job += THREADS) {
        let pixel = pixel_of(part, job);
        var sums: array<vec4f, WIDEST>;
        // Adding a 0 that a compiler cannot see stops it unrolling this, which takes long and gains nothing.
        for (var tap = 0; tap < taps(layer) + select(0, min(size.x, 0), layer.dilation > 0); tap++) {
            for (var output = 0; output < layer.outputs; output++) {
                var x: vec4f;
                if layer.dilation == 0 {
                    x = scratch[at(layer.sums + output, pixel)];
                } else {
                    x = readers(layer.sums + output, read, pixel, tap_offset(layer, tap));
                }
                for (var input = 0; input < layer.inputs; input++) {
                    let row = 4 * (tap * layer.inputs + input);
                    sums[input] += vec4(
                        dot(weight(layer, row, output), x),
                        dot(weight(layer, row + 1, output), x),
                        dot(weight(layer, row + 2, output), x),
                        dot(weight(layer, row + 3, output), x),
                    );
                }
            }
        }
        for (var input = 0; input < layer.inputs; input++) {
            let index = at(before.sums + input, pixel);
            scratch[index] = differentiate(before.activation, scratch[index], sums[input]);
        }
    }
}

fn slice_index(vector: i32, slice: i32) -> i32 {
    return base + PLANES * PLANE + vector * SLICES + slice;
}

// A job sums one slice of the pixels for a 4×4 block of the matrix, or for four biases. `taken` counts the jobs of the
// layers before, so that this layer's start with the threads that have had the fewest.
fn weight_gradient(layer: Layer, taken: i32) {
    let part = area(layer.reach);
    let jobs = (blocks(layer) + 1) * layer.outputs * SLICES;
    for (var job = (thread + THREADS - taken % THREADS) % THREADS; job < jobs; job += THREADS) {
        let slice = job % SLICES;
        let output = job / SLICES % layer.outputs;
        let block = job / SLICES / layer.outputs;
        let is_bias = block == blocks(layer);
        let source = block_source(layer, select(block, 0, is_bias));
        var sum = mat4x4f();
        for (var y = part.y + slice / 8; y < part.y + part.w; y += SLICES / 8) {
            for (var x = part.x + slice % 8; x < part.x + part.z; x += 8) {
                let gradient = scratch[at(layer.sums + output, vec2(x, y))];
                let value = select(read_source(source, vec2(x, y)), vec4(1.0), is_bias);
                sum += mat4x4(gradient * value.x, gradient * value.y, gradient * value.z, gradient * value.w);
            }
        }
        scratch[slice_index(weight_index(layer, 4 * block, output), slice)] = sum[0];
        if !is_bias {
            scratch[slice_index(weight_index(layer, 4 * block + 1, output), slice)] = sum[1];
            scratch[slice_index(weight_index(layer, 4 * block + 2, output), slice)] = sum[2];
            scratch[slice_index(weight_index(layer, 4 * block + 3, output), slice)] = sum[3];
        }
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) index: u32) {
    let part = i32(id.x);
    // Keeps the binding in the layout, which is derived from the shader.
    _ = &directions;
    thread = i32(index);
    base = part * (PLANES * PLANE + VECTORS * SLICES + 3 * PROJECTIONS);
    for (var tile = part; tile < TILES; tile += PARTS) {
        begin_tile(tile);
        storageBarrier();
        run_layers();
        storageBarrier();
        for (var vector = thread; vector < VECTORS; vector += THREADS) {
            var sum = vec4(0.0);
            if tile > part {
                sum = gradients[part * VECTORS + vector];
            }
            for (var slice = 0; slice < SLICES; slice++) {
                sum += scratch[slice_index(vector, slice)];
            }
            gradients[part * VECTORS + vector] = sum;
        }
    }

    squares[thread] = square;
    workgroupBarrier();
    if thread < 32 {
        for (var other = thread + 32; other < THREADS; other += 32) {
            squares[thread] += squares[other];
        }
    }
    workgroupBarrier();
    if thread == 0 {
        var total = 0.0;
        for (var other = 0; other < 32; other++) {
            total += squares[other];
        }
        losses[part] = draw.scale * total;
    }
}
