// The frame of a fused pass. The emitter adds the constants in capitals, and `cnn_walk`.
//
// A workgroup walks down a strip of the picture, an invocation to a column. Each row of a 3×3 layer's input crosses
// workgroup memory once, and is scattered into running sums for the three rows of output that it touches. So a strip
// works out its halo once, however tall it is.

struct CnnStrip {
    lane: i32,
    // This invocation's column.
    x: i32,
    // The first row that is read, and how many are.
    first: i32,
    count: i32,
    // The picture's last column and row.
    last: vec2i,
    // Whether this column is written.
    writes: bool,
}

// The lane that holds the column `dx` to the right, clamped to the picture. In the halo it may be a wrong one.
fn cnn_lane(strip: CnnStrip, dx: i32) -> u32 {
    return min(u32(strip.lane + clamp(strip.x + dx, 0, strip.last.x) - strip.x), LANES - 1u);
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let size = cnn_size();
    let corner = vec2i(group.xy) * vec2(COLUMNS, ROWS);
    let x = corner.x + i32(lane) - RADIUS;
    let count = min(ROWS, size.y - corner.y) + 2 * RADIUS;
    let writes = x >= corner.x && x < min(corner.x + COLUMNS, size.x);
    cnn_walk(CnnStrip(i32(lane), x, corner.y - RADIUS, count, size - 1, writes));
}
