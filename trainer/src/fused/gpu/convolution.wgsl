// A convolution over a tile, forward and backward.
//
// A job is four channels of PIXELS pixels, which share the loads of their weights. The code is written for four, and a
// driver drops what is not stored. Each job has the loads for three blocks under way together.

const TAPS = 9;

// A thread's place among those that share an area. Each crew goes through all its pixels, for some of the channels.
struct Place {
    lane: i32,
    lanes: i32,
    crew: i32,
    crews: i32,
}

struct FourPixels {
    x: vec4i,
    y: vec4i,
    // The others repeat one of these.
    exist: vec4<bool>,
}

// With one crew, a pixel belongs to the same thread as in the passes that take one at a time.
fn place_in(area: Area) -> Place {
    let lanes = select(THREADS, clamp((pixel_count(area) + 32 * PIXELS - 1) / (32 * PIXELS) * 32, 32, THREADS), HAS_CREWS == 1);
    let crew = i32(u32(thread) / u32(lanes));
    let crews = i32(u32(THREADS) / u32(lanes));
    // The threads that fill no crew get no pixel.
    return Place(select(pixel_count(area), thread - crew * lanes, crew < crews), lanes, crew, crews);
}

fn four_pixels(area: Area, first: i32, spacing: i32) -> FourPixels {
    let wanted = first + vec4(0, 1, 2, 3) % PIXELS * spacing;
    let indices = min(wanted, vec4(pixel_count(area) - 1));
    let rows = vec4i(vec4u(indices) / u32(area.size.x));
    return FourPixels(area.low.x + indices - rows * area.size.x, area.low.y + rows, (wanted == indices) & (vec4(0, 1, 2, 3) < vec4(PIXELS)));
}

fn at_four(level: Level, plane: i32, x: vec4i, y: vec4i) -> vec4i {
    return at(level, plane, vec2(0)) + y * size_of(level).x + x;
}

// A column for each index that is wanted, and `otherwise` in the rest.
fn load_four(indices: vec4i, are_wanted: vec4<bool>, otherwise: f32) -> mat4x4f {
    var values = mat4x4(vec4(otherwise), vec4(otherwise), vec4(otherwise), vec4(otherwise));
    if are_wanted.x { values[0] = scratch[indices.x]; }
    if are_wanted.y { values[1] = scratch[indices.y]; }
    if are_wanted.z { values[2] = scratch[indices.z]; }
    if are_wanted.w { values[3] = scratch[indices.w]; }
    return values;
}

fn add_column(sum: vec4f, a: mat4x4f, b: vec4f) -> vec4f {
    return fma(a[3], b.wwww, fma(a[2], b.zzzz, fma(a[1], b.yyyy, fma(a[0], b.xxxx, sum))));
}

// `sum + a * b`, in multiply-adds alone.
fn add_product(sum: mat4x4f, a: mat4x4f, b: mat4x4f) -> mat4x4f {
    return mat4x4(add_column(sum[0], a, b[0]), add_column(sum[1], a, b[1]), add_column(sum[2], a, b[2]), add_column(sum[3], a, b[3]));
}

fn tap_offset(dilation: i32, tap: i32) -> vec2i {
    return dilation * (vec2i(vec2(u32(tap) % 3u, u32(tap) / 3u)) - 1);
}

// Past the last block, it gives zeros.
fn read_four(step: Step, block_index: i32, pixels: FourPixels) -> mat4x4f {
    let block = block_of(step, min(block_index, step.blocks - 1));
    let last = size_of(step.level) - 1;
    let x = clamp(pixels.x + block.offset.x, vec4(0), last.xxxx);
    let y = clamp(pixels.y + block.offset.y, vec4(0), last.yyyy);
    return load_four(at_four(step.level, block.plane, x, y), vec4(block_index < step.blocks), 0.0);
}

fn store_four(indices: vec4i, exist: vec4<bool>, values: mat4x4f) {
    if exist.x { scratch[indices.x] = values[0]; }
    if exist.y { scratch[indices.y] = values[1]; }
    if exist.z { scratch[indices.z] = values[2]; }
    if exist.w { scratch[indices.w] = values[3]; }
}

// The noise on a step's value or on its gradient, from where the value lies.
fn with_noise(step: Step, indices: vec4i, x: mat4x4f) -> mat4x4f {
    let amount = select(0.0, jitter(), step.is_shaken);
    return mat4x4(shaken(x[0], indices.x, amount), shaken(x[1], indices.y, amount), shaken(x[2], indices.z, amount), shaken(x[3], indices.w, amount));
}

fn forward(step: Step) {
    let area = area_of(step);
    let place = place_in(area);
    let last = step.blocks - 1;
    for (var first = place.lane; first < pixel_count(area); first += PIXELS * place.lanes) {
        let pixels = four_pixels(area, first, place.lanes);
        for (var output = place.crew; output < step.outputs; output += place.crews) {
            let biases = weight(step, step.bias_row, output);
            var sums = load_four(at_four(step.level, step.added + output, pixels.x, pixels.y), vec4(step.has_added), 0.0);
            sums += mat4x4(biases, biases, biases, biases);
            for (var block = 0; block <= last; block += 3) {
                let a = read_four(step, block, pixels);
                let b = read_four(step, block + 1, pixels);
                let c = read_four(step, block + 2, pixels);
                sums = add_product(sums, weights_of(step, block, output), a);
                sums = add_product(sums, weights_of(step, min(block + 1, last), output), b);
                sums = add_product(sums, weights_of(step, min(block + 2, last), output), c);
            }
            let values = at_four(step.level, step.activated + output, pixels.x, pixels.y);
            store_four(at_four(step.level, step.sums + output, pixels.x, pixels.y), pixels.exist, sums);
            store_four(values, pixels.exist, with_noise(step, values, activate(step.activation, sums)));
        }
    }
}

// Takes one use's share of the gradient of a step's value, whose sums are given. After the last use, those have been
// replaced by their gradient.
fn add_gradients(step: Step, usage: Use, group: i32, pixels: FourPixels, sums: mat4x4f, shares: mat4x4f) {
    let partial = at_four(step.level, step.partial_gradient + group, pixels.x, pixels.y);
    let gradients = shares + load_four(partial, pixels.exist & vec4(!usage.is_first), 0.0);
    if usage.is_last {
        let noisy = with_noise(step, at_four(step.level, step.activated + group, pixels.x, pixels.y), gradients);
        store_four(at_four(step.level, step.sums + group, pixels.x, pixels.y), pixels.exist, differentiate(step.activation, sums, noisy));
    } else {
        store_four(partial, pixels.exist, gradients);
    }
}

// The same for one pixel.
fn add_gradient(step: Step, usage: Use, group: i32, pixel: vec2i, share: vec4f) {
    let sums = scratch[at(step.level, step.sums + group, pixel)];
    let pixels = FourPixels(pixel.xxxx, pixel.yyyy, vec4(true, false, false, false));
    add_gradients(step, usage, group, pixels, mat4x4(sums, sums, sums, sums), mat4x4(share, share, share, share));
}

// The gradient of four of a reader's sums, at the pixels that read these at an offset. It is 0 where there is none.
fn read_back(reader: Step, output: i32, offset: vec2i, pixels: FourPixels, are_wanted: vec4<bool>) -> mat4x4f {
    let area = area_of(reader);
    let x = pixels.x - offset.x;
    let y = pixels.y - offset.y;
    let are_read = (vec4u(x - area.low.x) < vec4u(area.size.xxxx)) & (vec4u(y - area.low.y) < vec4u(area.size.yyyy));
    return load_four(at_four(reader.level, reader.sums + output, x, y), are_read & are_wanted, 0.0);
}

// One of the products that pass a gradient back: a tap, and four of the reader's outputs.
struct Product {
    offset: vec2i,
    output: i32,
    block: i32,
}

fn product_at(reader: Step, usage: Use, group: i32, index: i32) -> Product {
    let output = select(index, i32(u32(index) / TAPS), usage.is_windowed);
    let tap = select(0, index - TAPS * output, usage.is_windowed);
    let offset = tap_offset(select(0, reader.dilation, usage.is_windowed), tap);
    return Product(offset, min(output, reader.outputs - 1), usage.first_block + tap * reader.window_groups + group);
}

fn add_back(before: mat4x4f, reader: Step, product: Product, of_sums: mat4x4f) -> mat4x4f {
    return add_product(before, transpose(weights_of(reader, product.block, product.output)), of_sums);
}

// Passes the gradient of a convolution's sums back to a step that it reads, through one use.
fn backward(step: Step, reader: Step, usage: Use) {
    let area = area_of(step);
    let place = place_in(area);
    let products = select(1, TAPS, usage.is_windowed) * reader.outputs;
    for (var first = place.lane; first < pixel_count(area); first += PIXELS * place.lanes) {
        let pixels = four_pixels(area, first, place.lanes);
        for (var group = place.crew; group < step.outputs; group += place.crews) {
            let sums = load_four(at_four(step.level, step.sums + group, pixels.x, pixels.y), pixels.exist, 0.0);
            var gradients = mat4x4f();
            for (var index = 0; index < products; index += 3) {
                let a = product_at(reader, usage, group, index);
                let b = product_at(reader, usage, group, index + 1);
                let c = product_at(reader, usage, group, index + 2);
                let of_a = read_back(reader, a.output, a.offset, pixels, vec4(true));
                let of_b = read_back(reader, b.output, b.offset, pixels, vec4(index + 1 < products));
                let of_c = read_back(reader, c.output, c.offset, pixels, vec4(index + 2 < products));
                gradients = add_back(add_back(add_back(gradients, reader, a, of_a), reader, b, of_b), reader, c, of_c);
            }
            if usage.is_windowed {
                gradients = add_clamped_taps(gradients, reader, usage, group, pixels);
            }
            add_gradients(step, usage, group, pixels, sums, gradients);
        }
    }
}

// A pixel at an edge is also read in place of those beyond it, by readers that are nearer than the tap's offset.
fn add_clamped_taps(before: mat4x4f, reader: Step, usage: Use, group: i32, pixels: FourPixels) -> mat4x4f {
    let last = size_of(reader.level) - 1;
    var gradients = before;
    if !any((pixels.x == vec4(0)) | (pixels.y == vec4(0)) | (pixels.x == last.xxxx) | (pixels.y == last.yyyy)) {
        return gradients;
    }
    for (var index = 0; index < TAPS * reader.outputs; index++) {
        let product = product_at(reader, usage, group, index);
        let edge = select(vec2(0), last, product.offset > vec2(0));
        let in_column = pixels.x == edge.xxxx;
        let in_row = pixels.y == edge.yyyy;
        let most = select(vec2(0), abs(product.offset), vec2(any(in_column), any(in_row)));
        if all(most == vec2(0)) {
            continue;
        }
        var of_sums = mat4x4f();
        for (var y = 0; y <= most.y; y++) {
            for (var x = i32(y == 0); x <= most.x; x++) {
                let are_wanted = (in_column | vec4(x == 0)) & (in_row | vec4(y == 0));
                of_sums += read_back(reader, product.output, product.offset - sign(product.offset) * vec2(x, y), pixels, are_wanted);
            }
        }
        gradients = add_back(gradients, reader, product, of_sums);
    }
    return gradients;
}
