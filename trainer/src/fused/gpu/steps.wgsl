// Reading the table that table.rs writes.

@group(0) @binding(TABLE_BINDING) var<storage, read_write> table: array<vec4i>;

// A step that is no convolution has only a level, a reach, outputs and planes.
struct Step {
    level: Level,
    // Where its matrix starts, in vectors.
    weights: i32,
    // The row of that matrix which holds its biases.
    bias_row: i32,
    // The groups of four channels that it reads, over all taps, and that it makes.
    blocks: i32,
    outputs: i32,
    activation: i32,
    // How many pixels away its value can still change the output.
    reach: i32,
    dilation: i32,
    // The groups that it reads at each tap: 0 if it has no window.
    window_groups: i32,
    // The table's row for its first block.
    first_block: i32,
    // Whether a value is added to its sums, and the first plane of that.
    has_added: bool,
    added: i32,
    // Whether its value gets the noise that stands for rounding.
    is_shaken: bool,
    // The first planes of its sums, which their gradients later replace, and of its value.
    sums: i32,
    activated: i32,
    // The first plane in which its value's gradient is added up, if it has more than one use.
    partial_gradient: i32,
}

// One place where a later step reads a value.
struct Use {
    is_windowed: bool,
    // The first block of the reader's matrix that multiplies the value.
    first_block: i32,
    // Among the value's uses.
    is_first: bool,
    is_last: bool,
}

// Where a block of four of a convolution's inputs lies.
struct Block {
    offset: vec2i,
    plane: i32,
}

struct Call {
    kind: i32,
    step: Step,
    // The step that it reads or, going backwards, the one that reads it.
    other: Step,
    usage: Use,
    taps: Filter,
}

// A copy of its first rows, if there is room for them. Every pass starts by waiting for some.
var<workgroup> held_rows: array<vec4i, max(HELD_ROWS, 1)>;

fn hold_rows() {
    for (var row = thread; row < HELD_ROWS; row += THREADS) {
        held_rows[row] = table[row];
    }
}

fn row_at(row: i32) -> vec4i {
    if HELD_ROWS > 0 {
        return held_rows[row];
    }
    return table[row];
}

fn step_at(index: i32) -> Step {
    let a = row_at(STEP_ROWS * index);
    let b = row_at(STEP_ROWS * index + 1);
    let c = row_at(STEP_ROWS * index + 2);
    let d = row_at(STEP_ROWS * index + 3);
    let e = row_at(STEP_ROWS * index + 4);
    let level = Level(a.x, a.y, u32(a.z), HAS_LEVELS == 0 || a.w == 1);
    return Step(level, b.x, b.y, b.z, b.w, c.x, c.y, c.z, c.w, d.x, d.y == 1, d.z, d.w == 1, e.x, e.y, e.z);
}

fn block_of(step: Step, index: i32) -> Block {
    let row = row_at(step.first_block + index);
    return Block(row.xy, row.z);
}

fn call_at(row: i32) -> Call {
    let a = row_at(row);
    let b = row_at(row + 1);
    let taps = Filter(bitcast<vec4f>(row_at(row + 2)), a.w == 1);
    return Call(a.x, step_at(a.y), step_at(a.z), Use(b.x == 1, b.y, b.z == 1, b.w == 1), taps);
}

fn area_of(step: Step) -> Area {
    return area_within(step.level, step.reach);
}
