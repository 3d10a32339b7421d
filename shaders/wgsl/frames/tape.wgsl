// The code that every shader of calls has, before minifying. The emitter adds the constants in capitals. Locals share the
// names a, b, c and x, since only 52 names are one letter.
//
// A network is a straight list of calls whose arguments are the weights. Once a driver has inlined them, every index
// here is a constant, the arrays are registers, and the unpacking is folded away.

alias Value = vec4f;
alias Word = u32;

// Where the current layer is being worked out, and the picture's bottom right pixel.
var<private> pixel: vec2i;
var<private> last: vec2i;
// Every value is written at `top`, and read at `cursor`. A layer's inputs lie just before its outputs.
var<private> tape: array<Value, TAPE>;
var<private> top = 0;
var<private> cursor = 0;
var<private> sum: Value;
// How many values the current layer's weights can take.
var<private> levels: Word;

fn push(x: Value) {
    tape[top % TAPE] = x;
    top++;
}

fn take() -> Value {
    cursor++;
    return tape[(cursor - 1) % TAPE];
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
