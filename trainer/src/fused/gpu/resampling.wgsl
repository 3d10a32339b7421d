// Halving and doubling over a tile, and their gradients. Doubling is halving transposed, so two loops do all four.

struct Filter {
    // They join pixel i of the coarser level to pixels 2i - 3 to 2i of the finer one.
    weights: vec4f,
    // Halving reads beyond the finer level, whose edges repeat. Doubling just makes nothing there.
    repeats_edges: bool,
}

// The sum of a finer plane under a pixel.
fn from_finer(finer: Step, plane: i32, pixel: vec2i, taps: Filter) -> vec4f {
    let area = area_of(finer);
    var sum = vec4(0.0);
    for (var y = 0; y < 4; y++) {
        for (var x = 0; x < 4; x++) {
            var tap = 2 * pixel + vec2(x, y) - 3 - origin_of(finer.level);
            if taps.repeats_edges {
                tap = clamp(tap, vec2(0), size_of(finer.level) - 1);
            }
            let weight = taps.weights[x] * taps.weights[y];
            if weight != 0.0 && holds(area, tap) {
                sum += weight * scratch[at(finer.level, plane, tap)];
            }
        }
    }
    return sum;
}

// Along one axis, the weight that joins a coarse pixel to a fine one, of which `last` is the last.
fn joining_weight(coarse: i32, fine: i32, last: i32, taps: Filter) -> f32 {
    var joined = 2 * coarse + vec4(-3, -2, -1, 0);
    if taps.repeats_edges {
        joined = clamp(joined, vec4(0), vec4(last));
    }
    return dot(taps.weights, vec4f(joined == vec4(fine)));
}

// The sum of a coarser plane over a pixel of `level`.
fn from_coarser(coarser: Step, plane: i32, level: Level, pixel: vec2i, taps: Filter) -> vec4f {
    let area = area_of(coarser);
    let fine = pixel + origin_of(level);
    let last = size_of(level) - 1;
    let first = (fine + 1) / 2;
    let low = max(first, area.low);
    // Two coarse pixels lie over a fine one, and over the last there may be a third.
    let high = min(first + 1 + vec2i((fine == last) & vec2(taps.repeats_edges)), area.low + area.size - 1);
    var sum = vec4(0.0);
    for (var y = low.y; y <= high.y; y++) {
        for (var x = low.x; x <= high.x; x++) {
            let weight = joining_weight(x, fine.x, last.x, taps) * joining_weight(y, fine.y, last.y, taps);
            if weight != 0.0 {
                sum += weight * scratch[at(coarser.level, plane, vec2(x, y))];
            }
        }
    }
    return sum;
}

// One of another step's planes, filtered to a pixel of this step's level.
fn filtered(step: Step, other: Step, plane: i32, pixel: vec2i, taps: Filter) -> vec4f {
    if other.level.halvings < step.level.halvings {
        return from_finer(other, plane, pixel, taps);
    }
    return from_coarser(other, plane, step.level, pixel, taps);
}

fn resample(step: Step, read: Step, taps: Filter) {
    let area = area_of(step);
    for (var job = thread; job < pixel_count(area); job += THREADS) {
        let pixel = pixel_of(area, job);
        for (var group = 0; group < step.outputs; group++) {
            let value = filtered(step, read, read.activated + group, pixel, taps);
            scratch[at(step.level, step.activated + group, pixel)] = value;
        }
    }
}

// As `backward`, for a reader that resamples.
fn backward_through_filter(step: Step, reader: Step, usage: Use, taps: Filter) {
    let area = area_of(step);
    for (var job = thread; job < pixel_count(area); job += THREADS) {
        let pixel = pixel_of(area, job);
        for (var group = 0; group < step.outputs; group++) {
            add_gradient(step, usage, group, pixel, filtered(step, reader, reader.sums + group, pixel, taps));
        }
    }
}
