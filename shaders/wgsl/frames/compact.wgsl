// The code of effect.wgsl, before minifying. The emitter adds the constants in capitals, `network`, and a function
// for each source, activation and dilation. Locals share the names a, b, c and x, since only 52 names are one letter.
//
// A workgroup walks down a strip of the picture, an invocation to a column, and runs every layer on every row. A 3×3
// layer lags its input by its dilation: it remembers the rows above, and gets the columns beside it from its
// neighbours. So all layers at full size are one pass.
//
// `network` is a straight list of calls whose arguments are the weights. Once a driver has inlined them, every index
// here is a constant, the arrays are registers, and the unpacking is folded away.

alias Value = vec4f;
alias Word = u32;
alias Picture = texture_2d<f32>;

@group(0) @binding(0) var colour: Picture;
@group(0) @binding(1) var depth: Picture;
@group(0) @binding(2) var result: texture_storage_2d<rgba8unorm, write>;
@group(0) @binding(3) var<uniform> controls: Value;

// Where the current layer is being worked out, and the picture's bottom right pixel.
var<private> pixel: vec2i;
var<private> last: vec2i;
// Every value is written at `top`, and read at `cursor`. A layer's inputs lie just before its outputs.
var<private> tape: array<Value, TAPE>;
var<private> top = 0;
var<private> cursor = 0;
// Rows above, for the 3×3 layers, and how many of them this row has used.
var<private> history: array<Value, HISTORY>;
var<private> kept = 0;
// Values that are read again later than by the next layer.
var<private> saved: array<Value, SAVED>;
var<private> sum: Value;
// How many values the current layer's weights can take.
var<private> levels: Word;
var<workgroup> columns: array<mat3x4f, LANES>;

fn push(x: Value) {
    tape[top % TAPE] = x;
    top++;
}

fn take() -> Value {
    cursor++;
    return tape[(cursor - 1) % TAPE];
}

fn texel(x: Picture) -> Value {
    return textureLoad(x, clamp(pixel, vec2(0), last), 0);
}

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

// The four digits of `a` in base `b`, lowest first, with the upper half of the digits standing for negative numbers.
fn digits(a: Word, b: Word) -> Value {
    return Value((a / vec4(1, b, b * b, b * b * b) + b / 2) % b) - f32(b / 2);
}

// Adds the next value on the tape, times a matrix.
fn add(a: Word, b: Word, c: Word, d: Word) {
    let x = take();
    sum = sum + digits(a, levels) * x.x + digits(b, levels) * x.y + digits(c, levels) * x.z + digits(d, levels) * x.w;
}

// Ends four outputs with the biases `a` and the scales `b`, and steps back `c` values to read them again.
fn finish(a: Word, b: Word, c: i32) -> Value {
    let x = (sum + digits(a, levels)) * exp2(digits(b, 100) / 4 - 8);
    sum = Value();
    cursor -= c;
    return x;
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) a: vec3u, @builtin(local_invocation_index) b: Word) {
    last = vec2i(textureDimensions(colour)) - 1;
    for (var row = -RADIUS; row < END_ROW; row++) {
        pixel = vec2i(a.xy) * vec2(COLUMNS, ROWS) + vec2(i32(b) - RADIUS, row);
        top = 0;
        cursor = 0;
        kept = 0;
        levels = FIRST_LEVELS;
        // The change, and the colour before it.
        let c = network();
        let x = saturate(texel(colour));
        if row >= RADIUS && b - RADIUS < COLUMNS && all(pixel <= last) {
            textureStore(result, pixel, FINISHED);
        }
    }
}
