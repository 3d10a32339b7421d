// What effect.wgsl needs besides tape.wgsl to run layers at full size. The emitter adds `network`, and a function for
// each source, activation and dilation.
//
// A workgroup walks down a strip of the picture, an invocation to a column, and runs every layer on every row. A 3×3
// layer lags its input by its dilation: it remembers the rows above, and gets the columns beside it from its
// neighbours. So all layers at full size are one pass.

// Rows above, for the 3×3 layers, and how many of them this row has used.
var<private> history: array<Value, HISTORY>;
var<private> kept = 0;
// Values that are read again later than by the next layer.
var<private> saved: array<Value, SAVED>;
var<workgroup> columns: array<mat3x4f, LANES>;

// The next value on the tape. Below the picture, the last row repeats.
fn below() -> Value {
    return select(take(), history[kept], pixel.y > last.y);
}

// What `x` was a row ago. Above the picture, the first row repeats.
fn above(x: Value) -> Value {
    let a = select(history[kept], x, pixel.y < 1);
    history[kept] = x;
    kept++;
    return a;
}

fn push_column(x: i32) {
    let a = columns[clamp(pixel.x + x, 0, last.x) & LAST_LANE];
    push(a[0]);
    push(a[1]);
    push(a[2]);
}

// Shares this column's three taps, and pushes all nine, column by column. `x` is the dilation.
fn push_window(a: Value, b: Value, c: Value, x: i32) {
    workgroupBarrier();
    columns[pixel.x & LAST_LANE] = mat3x4(a, b, c);
    workgroupBarrier();
    push_column(-x);
    push_column(0);
    push_column(x);
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) a: vec3u, @builtin(local_invocation_index) b: Word) {
    BEGIN
    last = vec2i(DIMENSIONS) - 1;
    for (var row = -RADIUS; row < END_ROW; row++) {
        pixel = CORNER * vec2(COLUMNS, ROWS) + vec2(i32(b) - RADIUS, row);
        top = 0;
        cursor = 0;
        kept = 0;
        levels = FIRST_LEVELS;
        // The change, and the colour before it.
        let c = network();
        let x = COLOUR;
        if row >= RADIUS && b - RADIUS < COLUMNS && all(pixel <= last) {
            WRITE
        }
    }
}
