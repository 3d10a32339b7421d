// The code that every compact shader has, before minifying. The emitter adds the constants in capitals.
//
// A network is a straight list of calls whose arguments are the weights. Once a driver has inlined them, every index is
// a constant, the arrays are registers, and the unpacking is folded away.

alias Value = vec4f;
alias Triple = mat3x4f;
alias Word = u32;

// Where the current layer is being worked out, and the picture's bottom right pixel.
var<private> pixel: vec2i;
var<private> last: vec2i;
// Those of the four outputs that are being worked out.
var<private> sum: Value;
var<private> steps: Value;
// Nine values for a layer to read: the rows of a window, or what a cell sees.
var<private> top: Triple;
var<private> middle: Triple;
var<private> bottom: Triple;
// How many values the current layer's weights can take.
var<private> levels: Word;

// The four digits of `a` in base `b`, lowest first, with the upper half of the digits standing for negative numbers.
fn digits(a: Word, b: Word) -> Value {
    return Value((a / vec4(1, b, b * b, b * b * b) + b / 2) % b) - f32(b / 2);
}

fn add_row(a: Word, x: f32) {
    sum += digits(a, levels) * steps * x;
}

// `add`, for three values.
fn add_three(x: Triple, a: Word, b: Word, c: Word, d: Word, e: Word, f: Word, g: Word, h: Word, i: Word, j: Word, k: Word, l: Word) {
    add(x[0], a, b, c, d);
    add(x[1], e, f, g, h);
    add(x[2], i, j, k, l);
}
