// SOAP's step, with two workgroups to a matrix: one moves the weights, and one updates the covariances. gpu.rs adds the
// constants in capitals, and `matrix_layout`. cpu.rs is the twin.

// A matrix's shape, and where its weights and moments start. Those offsets are in vectors of four floats.
struct MatrixLayout {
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
    scratch: u32,
}

struct Update {
    first_matrix: u32,
    rate: f32,
    unused: vec2u,
}

@group(0) @binding(0) var<storage, read_write> weights: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> gradient: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> moments: array<f32>;
@group(0) @binding(3) var<storage, read_write> result: array<vec4f>;
@group(0) @binding(4) var<uniform> update: Update;

const SLICES = 4;

var<workgroup> shares: array<vec4f, THREADS>;

fn load(vector: u32) -> vec4f {
    return vec4(moments[4 * vector], moments[4 * vector + 1], moments[4 * vector + 2], moments[4 * vector + 3]);
}

fn store(vector: u32, value: vec4f) {
    for (var c = 0u; c < 4; c++) {
        moments[4 * vector + c] = value[c];
    }
}

// A job is one entry: the product of two rows of the gradient.
fn update_row_covariance(at: MatrixLayout, thread: u32) {
    for (var job = thread; job < at.rows * at.rows; job += THREADS) {
        let first = at.weights + job / at.rows * at.groups;
        let second = at.weights + job % at.rows * at.groups;
        var sum = 0.0;
        for (var group = 0u; group < at.groups; group++) {
            sum += dot(gradient[first + group], gradient[second + group]);
        }
        let entry = 4 * at.row_covariance + job;
        moments[entry] = mix(sum, moments[entry], MEMORY);
    }
}

// A job is four entries. The last threads take the first jobs, since they had the least to do for the rows.
fn update_column_covariance(at: MatrixLayout, thread: u32) {
    for (var job = THREADS - 1 - thread; job < 4 * at.groups * at.groups; job += THREADS) {
        let column = job / at.groups;
        let group = job % at.groups;
        var sum = vec4(0.0);
        for (var row = at.weights; row < at.weights + at.rows * at.groups; row += at.groups) {
            sum += gradient[row + column / 4][column % 4] * gradient[row + group];
        }
        store(at.column_covariance + job, mix(sum, load(at.column_covariance + job), MEMORY));
    }
}

// Rotates the gradient into the rows' basis and leaves it in scratch, or rotates scratch back and moves the weights by it.
// These sums are long, so SLICES threads share each.
fn rotate_rows(at: MatrixLayout, thread: u32, is_gradient: bool) {
    let vectors = at.rows * at.groups;
    let batch = u32(THREADS / SLICES);
    for (var first = 0u; first < vectors; first += batch) {
        let vector = first + thread % batch;
        let row = vector / at.groups;
        let group = vector % at.groups;
        var sum = vec4(0.0);
        for (var k = select(at.rows, thread / batch, vector < vectors); k < at.rows; k += SLICES) {
            if is_gradient {
                sum += moments[4 * at.row_basis + k * at.rows + row] * gradient[at.weights + k * at.groups + group];
            } else {
                sum += moments[4 * at.row_basis + row * at.rows + k] * load(at.scratch + k * at.groups + group);
            }
        }
        workgroupBarrier();
        shares[thread] = sum;
        workgroupBarrier();
        if thread < batch && vector < vectors {
            for (var slice = 1u; slice < SLICES; slice++) {
                sum += shares[slice * batch + thread];
            }
            if is_gradient {
                store(at.scratch + vector, sum);
            } else {
                result[at.weights + vector] = weights[at.weights + vector] - update.rate * sum;
            }
        }
    }
}

// Each of the next two gives one vector of a product with the columns' basis: one group of one row. `input` is where the
// matrix that is multiplied starts in `moments`.

fn rotate_columns(at: MatrixLayout, input: u32, row: u32, group: u32) -> vec4f {
    var sum = vec4(0.0);
    for (var k = 0u; k < 4 * at.groups; k++) {
        sum += moments[4 * (input + row * at.groups) + k] * load(at.column_basis + k * at.groups + group);
    }
    return sum;
}

fn unrotate_columns(at: MatrixLayout, input: u32, row: u32, group: u32) -> vec4f {
    var sum = vec4(0.0);
    for (var k = 0u; k < at.groups; k++) {
        let basis = at.column_basis + 4 * group * at.groups + k;
        let stride = at.groups;
        let block = mat4x4(load(basis), load(basis + stride), load(basis + 2 * stride), load(basis + 3 * stride));
        sum += load(input + row * at.groups + k) * block;
    }
    return sum;
}

// Takes one vector of the rotated gradient into its mean and mean square, and gives Adam's direction.
fn adam(at: MatrixLayout, vector: u32, rotated: vec4f) -> vec4f {
    let mean = mix(rotated, load(at.mean + vector), MOMENTUM);
    let square = mix(rotated * rotated, load(at.square + vector), MEMORY);
    store(at.mean + vector, mean);
    store(at.square + vector, square);
    return mean / (sqrt(square) + EPSILON);
}

// A job is one vector of the matrix. The four stages take turns with the two matrices of scratch.
fn move_weights(at: MatrixLayout, thread: u32) {
    let jobs = at.rows * at.groups;
    let first = at.scratch;
    let second = at.scratch + jobs;
    rotate_rows(at, thread, true);
    storageBarrier();
    for (var job = thread; job < jobs; job += THREADS) {
        let rotated = rotate_columns(at, first, job / at.groups, job % at.groups);
        store(second + job, adam(at, job, rotated));
    }
    storageBarrier();
    for (var job = thread; job < jobs; job += THREADS) {
        store(first + job, unrotate_columns(at, second, job / at.groups, job % at.groups));
    }
    storageBarrier();
    rotate_rows(at, thread, false);
}

fn keep_weights(at: MatrixLayout, thread: u32) {
    for (var job = thread; job < at.rows * at.groups; job += THREADS) {
        result[at.weights + job] = weights[at.weights + job];
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let index = id.x / 2;
    let writes_weights = id.x % 2 == 0;
    let at = matrix_layout(index);
    if index < update.first_matrix {
        if writes_weights {
            keep_weights(at, thread);
        }
    } else if writes_weights {
        move_weights(at, thread);
    } else {
        update_row_covariance(at, thread);
        update_column_covariance(at, thread);
    }
}
