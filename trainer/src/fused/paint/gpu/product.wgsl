// Many products of matrices at once: `left` is rows × depth, and `right` is depth × columns. If TRANSPOSED is 1, `left`
// is stored as depth × rows. All are row-major. Columns are a multiple of 64, and what is stored along a row of 4.
//
// A workgroup makes 128 rows by 64 columns of one product, and each thread 8 by 8 of those. It takes 16 of the depth at a
// time through workgroup memory, while the next 16 are on their way.

struct Sizes {
    rows: i32,
    columns: i32,
    depth: i32,
    // Where the first of `right` starts, and the vectors from each to the next.
    right_start: i32,
    right_stride: i32,
    // Where the first result starts, in vectors.
    result_start: i32,
    unused: vec2i,
}

@group(0) @binding(0) var<storage, read_write> left: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> right: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> result: array<vec4f>;
@group(0) @binding(3) var<uniform> sizes: Sizes;

// For each four of the depth, a vector for each row. The two spare ones keep stores off each other's banks.
var<workgroup> left_tile: array<array<vec4f, 130>, 4>;
var<workgroup> right_tile: array<array<vec4f, 16>, 16>;

var<private> thread: i32;
var<private> corner: vec2i;
var<private> left_start: i32;
var<private> right_start: i32;

// This thread's share of the tiles that start at some depth.
struct Share {
    left: mat4x4f,
    right: mat2x4f,
}

fn load(depth: i32) -> Share {
    var share = Share();
    for (var index = 0; index < 4; index++) {
        if TRANSPOSED == 1 {
            let row = corner.y + thread % 32 * 4;
            let at = depth + thread / 32 * 4 + index;
            if row < sizes.rows && at < sizes.depth {
                share.left[index] = left[left_start + (at * sizes.rows + row) / 4];
            }
        } else {
            let row = corner.y + thread / 4 + 32 * index;
            let at = depth + thread % 4 * 4;
            if row < sizes.rows && at < sizes.depth {
                share.left[index] = left[left_start + (row * sizes.depth + at) / 4];
            }
        }
    }
    for (var index = 0; index < 2; index++) {
        let at = depth + thread / 16 + 8 * index;
        if at < sizes.depth {
            share.right[index] = right[right_start + (at * sizes.columns + corner.x) / 4 + thread % 16];
        }
    }
    return share;
}

fn store(share: Share) {
    for (var index = 0; index < 4; index++) {
        if TRANSPOSED == 1 {
            left_tile[thread / 32][thread % 32 * 4 + index] = transpose(share.left)[index];
        } else {
            left_tile[thread % 4][thread / 4 + 32 * index] = share.left[index];
        }
    }
    right_tile[thread / 16][thread % 16] = share.right[0];
    right_tile[thread / 16 + 8][thread % 16] = share.right[1];
}

@compute @workgroup_size(128)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) index: u32) {
    let product = i32(id.z);
    thread = i32(index % 128u);
    corner = vec2i(id.xy) * vec2(64, 128);
    left_start = product * (sizes.rows * sizes.depth / 4);
    right_start = sizes.right_start + product * sizes.right_stride;
    // Its rows are 16 apart, and its two vectors of columns 8.
    let row = i32(index / 8u);
    let column = i32(index % 8u);

    var first: array<vec4f, 8>;
    var second: array<vec4f, 8>;
    var next = load(0);
    for (var depth = 0; depth < sizes.depth; depth += 16) {
        workgroupBarrier();
        store(next);
        workgroupBarrier();
        next = load(depth + 16);
        for (var four = 0; four < 4; four++) {
            var near: mat4x4f;
            var far: mat4x4f;
            for (var at = 0; at < 4; at++) {
                near[at] = right_tile[4 * four + at][column];
                far[at] = right_tile[4 * four + at][column + 8];
            }
            for (var own = 0; own < 8; own++) {
                let x = left_tile[four][row + 16 * own];
                for (var at = 0; at < 4; at++) {
                    first[own] = fma(near[at], vec4(x[at]), first[own]);
                    second[own] = fma(far[at], vec4(x[at]), second[own]);
                }
            }
        }
    }

    let start = sizes.result_start + product * (sizes.rows * sizes.columns / 4) + corner.x / 4 + column;
    for (var own = 0; own < 8; own++) {
        let y = corner.y + row + 16 * own;
        if y < sizes.rows {
            result[start + y * (sizes.columns / 4)] = first[own];
            result[start + y * (sizes.columns / 4) + 8] = second[own];
        }
    }
}
