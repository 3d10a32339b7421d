// A cell's sums that have no weights to learn: its fixed filters, and the gradient of adding to its state.
// generate.rs declares PERCEPTION, which has the four filters' weights for each tap.

fn perceive(step: Step, read: Step) {
    let area = area_of(step);
    for (var job = thread; job < pixel_count(area); job += THREADS) {
        let pixel = pixel_of(area, job);
        for (var group = 0; group < read.outputs; group++) {
            var sums = mat4x4f();
            for (var tap = 0; tap < TAPS; tap++) {
                let x = read_block(step.level, Block(tap_offset(1, tap), read.activated + group), pixel);
                let weights = PERCEPTION[tap];
                sums += mat4x4(x * weights.x, x * weights.y, x * weights.z, x * weights.w);
            }
            for (var index = 0; index < 4; index++) {
                scratch[at(step.level, step.activated + index * read.outputs + group, pixel)] = sums[index];
            }
        }
    }
}

// As `backward`, for a reader that perceives.
fn backward_through_perception(step: Step, reader: Step, usage: Use) {
    let area = area_of(step);
    let reader_area = area_of(reader);
    for (var job = thread; job < pixel_count(area); job += THREADS) {
        let pixel = pixel_of(area, job);
        var gradients: array<vec4f, MOST_GROUPS>;
        // As in `backward`, this is not to be unrolled.
        for (var tap = 0; tap < TAPS + min(size.x, 0); tap++) {
            for (var output = 0; output < reader.outputs; output++) {
                let x = sum_over_readers(step.level, reader.sums + output, reader_area, pixel, tap_offset(1, tap));
                gradients[output % step.outputs] += PERCEPTION[tap][output / step.outputs] * x;
            }
        }
        for (var group = 0; group < step.outputs; group++) {
            add_gradient(step, usage, group, pixel, gradients[group]);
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
