// The entry of effect.wgsl that runs all layers at full size.
//
// A workgroup walks down a strip of the picture, an invocation to a column. A 3×3 layer lags its input by its dilation.
// The network's statements leave the change in `c`. After each window they open a block that waits for the window to
// fill, and those all end after the result has been written.

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) a: vec3u, @builtin(local_invocation_index) b: Word) {
    BEGIN
    last = vec2i(DIMENSIONS) - 1;
    // `a.z` is 0. FXC would run through a loop whose start it knows, which takes a minute.
    for (var row = a.z; row < END_ROW; row++) {
        pixel = vec2i(CORNER * vec2(COLUMNS, ROWS) + vec2(b, row)) - RADIUS;
        NETWORK
        let x = COLOUR;
        if b - RADIUS < COLUMNS && all(pixel <= last) {
            WRITE
        }
        ENDS
    }
}
