// Where effect.wgsl keeps the state of cells.

// Even and odd rounds write alternate rows.
@group(0) @binding(4) var<storage, read_write> scratch: array<KEPT_TYPE>;

// The count of rounds, which says which row of each two this one writes.
var<private> side = 0;

// The index in `scratch` of pixel `a`, as this round writes it or, if `b` is 1, as the last one did.
fn place(a: Pixel, b: i32) -> i32 {
    return (2 * a.y + (side + b) % 2) * (Pixel(DIMENSIONS).x / 2 + 3) + a.x;
}
