// Winograd's transform of a layer's products, Aᵀ m A.
//
// If FORWARD is 1, the result plus `other`, the biases, goes through ReLU into `map`. Otherwise it is the gradient of what
// the layer read, which is `other`, and `map` gets the gradient of that before its ReLU. If POOLED is 1, both are twice as
// large. If KEPT is 1, `map` holds the gradient from the Gram matrix already.

@group(0) @binding(0) var<storage, read_write> points: array<f32>;
@group(0) @binding(1) var<storage, read_write> map: array<f32>;
@group(0) @binding(2) var<storage, read_write> other: array<f32>;
@group(0) @binding(3) var<uniform> sizes: Sizes;

fn transform(m: array<f32, 6>) -> vec4f {
    let sums = vec2(m[1] + m[2], m[3] + m[4]);
    let gaps = vec2(m[1] - m[2], m[3] - m[4]);
    return vec4(m[0] + sums.x + sums.y, gaps.x + 2.0 * gaps.y, sums.x + 4.0 * sums.y, gaps.x + 8.0 * gaps.y + m[5]);
}

// Four pixels of a row of the map that is written, from `first` on.
fn write_gradients(job: Job, side: i32, first: vec2i, gradients: vec4f) {
    if first.y >= side {
        return;
    }
    // All loads come before the stores, so that they are under way together.
    var sums = gradients;
    var values: vec4f;
    for (var x = 0; x < 4; x++) {
        let index = map_index(job, side, vec2(min(first.x + x, side - 1), first.y));
        values[x] = other[index];
        if KEPT == 1 {
            sums[x] += map[index];
        }
    }
    for (var x = 0; x < 4; x++) {
        if first.x + x < side {
            map[map_index(job, side, first + vec2(x, 0))] = select(0.0, sums[x], values[x] > 0.0);
        }
    }
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let job = job_of(id);
    var columns: array<vec4f, 6>;
    for (var x = 0; x < 6; x++) {
        var column: array<f32, 6>;
        for (var y = 0; y < 6; y++) {
            column[y] = points[point_index(job, 6 * y + x)];
        }
        columns[x] = transform(column);
    }
    var bias = 0.0;
    if FORWARD == 1 {
        bias = other[job.channel];
    }
    for (var y = 0; y < 4; y++) {
        let row = transform(array(columns[0][y], columns[1][y], columns[2][y], columns[3][y], columns[4][y], columns[5][y]));
        let first = job.corner + vec2(0, y);
        if FORWARD == 1 {
            for (var x = 0; x < 4; x++) {
                if all(first + vec2(x, 0) < vec2(sizes.side)) {
                    map[map_index(job, sizes.side, first + vec2(x, 0))] = max(row[x] + bias, 0.0);
                }
            }
        } else if POOLED == 1 {
            for (var below = 0; below < 2; below++) {
                write_gradients(job, 2 * sizes.side, 2 * first + vec2(0, below), 0.25 * row.xxyy);
                write_gradients(job, 2 * sizes.side, 2 * first + vec2(4, below), 0.25 * row.zzww);
            }
        } else {
            write_gradients(job, sizes.side, first, row);
        }
    }
}
