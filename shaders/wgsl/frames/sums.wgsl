// How a compact shader sums in 32-bit floats.

// Adds a value times a matrix.
fn add(x: Value, a: Word, b: Word, c: Word, d: Word) {
    add_row(a, x.x);
    add_row(b, x.y);
    add_row(c, x.z);
    add_row(d, x.w);
}

// Ends four outputs with the biases `a`, and starts the next four with the scales `b`.
fn linear(a: Word, b: Word) -> Value {
    add_row(a, 1);
    let x = sum;
    sum = Value();
    steps = exp2(digits(b, 100) / 4 - 8);
    return x;
}
