// The frame of a fused pass. The emitter adds the constants in capitals, and `cnn_walk`.
//
// A workgroup walks down a strip of the picture, with EACH columns to an invocation. Each row of a 3×3 layer's input
// crosses workgroup memory once, and is scattered into running sums for the three rows of output that it touches. So a
// strip works out its halo once, however tall it is.

struct CnnStrip {
    lane: u32,
    // The first column and row that are read, and how many rows are.
    first: vec2i,
    count: i32,
    // The picture's last column and row.
    last: vec2i,
}

// One of this invocation's columns of the picture, when they lie `spacing` apart.
fn cnn_column(strip: CnnStrip, spacing: u32, side: u32) -> i32 {
    return strip.first.x + i32((strip.lane / spacing * EACH + side) * spacing + strip.lane % spacing);
}

// Where a column lies in a row of workgroup memory: in the order of the lanes that read it, so that they use different
// banks. In the halo it may be a wrong place.
fn cnn_slot(strip: CnnStrip, spacing: u32, x: i32) -> u32 {
    let column = min(u32(x - strip.first.x), EACH * LANES - 1u);
    return column / spacing % EACH * LANES + column / spacing / EACH * spacing + column % spacing;
}

fn cnn_writes(strip: CnnStrip, x: i32) -> bool {
    return u32(x - strip.first.x - RADIUS) < COLUMNS && x <= strip.last.x;
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let corner = vec2i(group.xy) * vec2(COLUMNS, ROWS);
    cnn_walk(CnnStrip(lane, corner - RADIUS, min(ROWS, cnn_size().y - corner.y) + 2 * RADIUS, cnn_size() - 1));
}
