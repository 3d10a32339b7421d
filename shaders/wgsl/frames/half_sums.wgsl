// In place of sums.wgsl, where some layers work in 16-bit floats. products.rs gives the reasons for each form.
//
// Values are passed as 32-bit floats all the same. A driver drops each conversion that the next one undoes.

alias Half = vec4h;

var<private> is_half: bool;
// What the weights are multiplied by, to make up for the gains of what they read and make.
var<private> gain: f32;
// A pair for each output.
var<private> half_sums: mat4x2h;

// Four 16-bit floats as two words, whose pairs a driver can't take apart.
fn packed(x: Value) -> vec2u {
    return vec2(pack2x16float(x.xy), pack2x16float(x.zw));
}

fn unpacked(x: vec2u) -> Value {
    return Value(unpack2x16float(x.x), unpack2x16float(x.y));
}

// `x`, by way of a 0 that no driver can see. Cells work most of their inputs out in 32 bits, and it would pair those badly.
fn pinned(x: Value) -> Value {
    return unpacked(packed(x) | vec2(u32(last.x) >> 31u));
}

fn half_row(a: Word) -> Half {
    return Half(digits(a, levels) * steps * gain + NEARLY_ZERO);
}

fn add(x: Value, a: Word, b: Word, c: Word, d: Word) {
    if is_half {
        let e = half_row(a);
        let f = half_row(b);
        let g = half_row(c);
        let h = half_row(d);
        let i = Half(INPUT);
        half_sums[0] = fma(vec2(g.x, h.x), i.zw, fma(vec2(e.x, f.x), i.xy, half_sums[0]));
        half_sums[1] = fma(vec2(g.y, h.y), i.zw, fma(vec2(e.y, f.y), i.xy, half_sums[1]));
        half_sums[2] = fma(vec2(g.z, h.z), i.zw, fma(vec2(e.z, f.z), i.xy, half_sums[2]));
        half_sums[3] = fma(vec2(g.w, h.w), i.zw, fma(vec2(e.w, f.w), i.xy, half_sums[3]));
    } else {
        add_row(a, x.x * gain);
        add_row(b, x.y * gain);
        add_row(c, x.z * gain);
        add_row(d, x.w * gain);
    }
}

fn linear(a: Word, b: Word) -> Value {
    add_row(a, gain);
    let one = Half(f16(min(last.x + 1, 1)));
    let halves = transpose(half_sums);
    let c = fma(halves[1], one, halves[0]) + half_row(a);
    let x = select(sum, Value(c), is_half);
    sum = Value();
    half_sums = mat4x2h();
    steps = exp2(digits(b, 100) / 4 - 8);
    return x;
}

// From twice the sums, four times the outputs.
fn gate(a: Word, b: Word) -> Value {
    let x = linear(a, b);
    let c = Half(x);
    return select(2 * x / (1 + exp(-2 * x.wxyz)), Value(fma(c, tanh(c.wxyz), c)), is_half);
}
