// SOAP's step, with two workgroups to a layer: one moves the weights, and one updates the covariances. gpu.rs adds the
// constants in capitals, and `block`.

// Offsets are in vectors.
struct Block {
    rows: u32,
    // Columns, in fours.
    groups: u32,
    weights: u32,
    mean: u32,
    square: u32,
    column_covariance: u32,
    column_basis: u32,
    row_covariance: u32,
    row_basis: u32,
    spare: u32,
}

struct Update {
    first_layer: u32,
    rate: f32,
    unused: vec2u,
}

@group(0) @binding(0) var<storage, read_write> weights: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> gradient: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> state: array<f32>;
@group(0) @binding(3) var<storage, read_write> result: array<vec4f>;
@group(0) @binding(4) var<uniform> update: Update;

fn load(vector: u32) -> vec4f {
    return vec4(state[4 * vector], state[4 * vector + 1], state[4 * vector + 2], state[4 * vector + 3]);
}

fn store(vector: u32, value: vec4f) {
    for (var c = 0u; c < 4; c++) {
        state[4 * vector + c] = value[c];
    }
}

fn update_covariances(it: Block, thread: u32) {
    for (var job = thread; job < it.rows * it.rows; job += THREADS) {
        let rows = it.weights + vec2(job / it.rows, job % it.rows) * it.groups;
        var sum = 0.0;
        for (var group = 0u; group < it.groups; group++) {
            sum += dot(gradient[rows.x + group], gradient[rows.y + group]);
        }
        state[4 * it.row_covariance + job] = mix(sum, state[4 * it.row_covariance + job], MEMORY);
    }
    for (var job = THREADS - 1 - thread; job < 4 * it.groups * it.groups; job += THREADS) {
        let column = job / it.groups;
        var sum = vec4(0.0);
        for (var row = it.weights; row < it.weights + it.rows * it.groups; row += it.groups) {
            sum += gradient[row + column / 4][column % 4] * gradient[row + job % it.groups];
        }
        store(it.column_covariance + job, mix(sum, load(it.column_covariance + job), MEMORY));
    }
}

// A job is four columns of one row. The four stages take turns with the two spare matrices.
fn move_weights(it: Block, thread: u32) {
    let jobs = it.rows * it.groups;
    let other = it.spare + jobs;
    for (var job = thread; job < jobs; job += THREADS) {
        var sum = vec4(0.0);
        for (var k = 0u; k < it.rows; k++) {
            sum += state[4 * it.row_basis + k * it.rows + job / it.groups] * gradient[it.weights + k * it.groups + job % it.groups];
        }
        store(it.spare + job, sum);
    }
    storageBarrier();
    for (var job = thread; job < jobs; job += THREADS) {
        let group = job % it.groups;
        var rotated = vec4(0.0);
        for (var k = 0u; k < 4 * it.groups; k++) {
            rotated += state[4 * (it.spare + job - group) + k] * load(it.column_basis + k * it.groups + group);
        }
        let mean = mix(rotated, load(it.mean + job), MOMENTUM);
        let square = mix(rotated * rotated, load(it.square + job), MEMORY);
        store(it.mean + job, mean);
        store(it.square + job, square);
        store(other + job, mean / (sqrt(square) + EPSILON));
    }
    storageBarrier();
    for (var job = thread; job < jobs; job += THREADS) {
        let group = job % it.groups;
        var sum = vec4(0.0);
        for (var k = 0u; k < it.groups; k++) {
            let basis = it.column_basis + 4 * group * it.groups + k;
            let rows = mat4x4(load(basis), load(basis + it.groups), load(basis + 2 * it.groups), load(basis + 3 * it.groups));
            sum += load(other + job - group + k) * rows;
        }
        store(it.spare + job, sum);
    }
    storageBarrier();
    for (var job = thread; job < jobs; job += THREADS) {
        var sum = vec4(0.0);
        for (var k = 0u; k < it.rows; k++) {
            sum += state[4 * it.row_basis + job / it.groups * it.rows + k] * load(it.spare + k * it.groups + job % it.groups);
        }
        result[it.weights + job] = weights[it.weights + job] - update.rate * sum;
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let task = id.x;
    let it = block(task / 2);
    if task / 2 < update.first_layer {
        for (var job = thread; task % 2 == 0 && job < it.rows * it.groups; job += THREADS) {
            result[it.weights + job] = weights[it.weights + job];
        }
    } else if task % 2 == 0 {
        move_weights(it, thread);
    } else {
        update_covariances(it, thread);
    }
}
