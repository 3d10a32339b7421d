// A cell's sums that have no weights to learn: its fixed filters, and the gradient of adding to its state.
// generate.rs declares PERCEPTION, which has the four filters' weights for each tap.

fn perceive(step: Step, read: Step) {
    let area = area_of(step);
    for (var job = thread; job < pixel_count(area); job += THREADS) {
        let pixel = pixel_of(area, job);
        for (var group = 0; group < read.outputs; group++) {
            var sums = mat4x4f();
            for (var tap = 0; tap < TAPS; tap++) {
                let neighbour = clamp(pixel + tap_offset(1, tap), vec2(0), size_of(step.level) - 1);
                let x = scratch[at(step.level, read.activated + group, neighbour)];
                let weights = PERCEPTION[tap];
                sums += mat4x4(x * weights.x, x * weights.y, x * weights.z, x * weights.w);
            }
            for (var index = 0; index < 4; index++) {
                scratch[at(step.level, step.activated + index * read.outputs + group, pixel)] = sums[index];
            }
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

// As `backward`, for a reader that perceives.
fn backward_through_perception(step: Step, reader: Step, usage: Use) {
    let area = area_of(step);
    let reader_area = area_of(reader);
    for (var job = thread; job < pixel_count(area); job += THREADS) {
        let pixel = pixel_of(area, job);
        for (var group = 0; group < step.outputs; group++) {
            var gradient = vec4(0.0);
            // Adding a 0 that a compiler cannot see stops it unrolling this, which takes long and gains nothing.
            for (var tap = 0; tap < TAPS + min(size.x, 0); tap++) {
                for (var index = 0; index < 4; index++) {
                    let plane = reader.sums + index * step.outputs + group;
                    gradient += PERCEPTION[tap][index] * sum_over_readers(step.level, plane, reader_area, pixel, tap_offset(1, tap));
                }
            }
            add_gradient(step, usage, group, pixel, gradient);
        }
    }
}

// As `backward`, for a reader that adds the step's first groups to its sums.
fn backward_through_addition(step: Step, reader: Step, usage: Use) {
    let area = area_of(step);
    for (var job = thread; job < pixel_count(area); job += THREADS) {
        let pixel = pixel_of(area, job);
        for (var group = 0; group < step.outputs; group++) {
            var share = vec4(0.0);
            if group < reader.outputs && holds(area_of(reader), pixel) {
                share = scratch[at(step.level, reader.sums + group, pixel)];
            }
            add_gradient(step, usage, group, pixel, share);
        }
    }
}
