// The frame of a fused pass. The emitter adds the constants in capitals, `cnn_pass_size`, `cnn_begin_phase` and
// `cnn_walk`.
//
// A workgroup walks down a strip of the picture, an invocation to a column. Each keeps the rows above it that a 3×3 layer
// reads in registers, and gets the columns beside it through workgroup memory. So a strip works out its halo once, however
// tall it is.

struct CnnStrip {
    // This invocation, its column of the picture, and whether that lies outside the halo.
    lane: u32,
    x: i32,
    writes: bool,
    // The first column and row that are read.
    first: vec2i,
    // The picture's last column and row.
    last: vec2i,
}

// Where the column `dx` to the right lies in a row of workgroup memory. In the halo it may be a wrong place.
fn cnn_lane(strip: CnnStrip, dx: i32) -> u32 {
    return min(u32(clamp(strip.x + dx, 0, strip.last.x) - strip.first.x), LANES - 1u);
}

// Four 16-bit floats as two words. NVIDIA's driver would give each of a vec4h that is kept a register of its own.
fn cnn_packed(x: vec4f) -> vec2u {
    return vec2(pack2x16float(x.xy), pack2x16float(x.zw));
}

fn cnn_unpacked(x: vec2u) -> vec4f {
    return vec4(unpack2x16float(x.x), unpack2x16float(x.y));
}

@compute @workgroup_size(LANES)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    cnn_begin_phase(i32(group.z));
    let rows = (vec2i(0, 1) + i32(group.y)) * cnn_pass_size().y / i32(groups.y);
    let first = vec2(i32(group.x) * COLUMNS, rows[0]) - RADIUS;
    let x = first.x + i32(lane);
    let writes = lane - RADIUS < COLUMNS && x < cnn_pass_size().x;
    // The count of rows bounds a loop with barriers in it, so it must be uniform, and no part of the struct is.
    cnn_walk(CnnStrip(lane, x, writes, first, cnn_pass_size() - 1), rows[1] - rows[0] + 2 * RADIUS);
}
