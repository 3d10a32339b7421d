// How a walk gets the nine taps of a window. It remembers the rows above, and gets the columns beside it from its
// neighbours, a row at a time: FXC takes very long to clear more workgroup memory than that.
//
// There is a copy of this for each precision, with its own type and the conversions to that and back. The emitter adds a
// function for each dilation.

var<private> history: array<KEPT, HISTORY>;
var<workgroup> columns: array<KEPT, LANES>;

// What `x` was a row ago. Above the picture, the first row repeats.
fn above(x: Value, a: Word) -> Value {
    let b = select(history[a], NARROW(x), pixel.y < 1);
    history[a] = NARROW(x);
    return WIDEN(b);
}

fn beside(a: i32) -> Value {
    return WIDEN(columns[clamp(pixel.x + a, 0, last.x) & LAST_LANE]);
}

// `x` between its neighbours, which are `a` columns away.
fn share(x: Value, a: i32) -> Triple {
    workgroupBarrier();
    columns[pixel.x & LAST_LANE] = NARROW(x);
    workgroupBarrier();
    return Triple(beside(-a), x, beside(a));
}
