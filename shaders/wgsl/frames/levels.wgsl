// What effect.wgsl needs if the plan has levels. Each pass at a level is an entry of its own, which works out a pixel in
// each invocation, and keeps what later passes need in `scratch`.
//
// A level is named by how many of the frame's pixels one of its own spans: 1, 2, 4 and so on. Each four channels that
// are kept have a region of `scratch`, named by where it would start for a frame of 64×64.
//
// Nothing here loops. wgpu counts every loop's turns, which stops drivers from unrolling it.

alias Id = vec3u;
alias Pixel = vec2i;

@group(0) @binding(4) var<storage, read_write> scratch: array<KEPT_TYPE>;

var<private> level = 1;

// The bottom right pixel of level `a`.
fn last_of(a: i32) -> Pixel {
    return (Pixel(DIMENSIONS) - 5 + 4 * a) / a;
}

// The index in `scratch` of pixel `c` of region `b`, which is of level `a`.
fn place(a: i32, b: i32, c: Pixel) -> i32 {
    let x = last_of(a);
    let d = last_of(1) / 64 + 1;
    return b * d.x * d.y + dot(clamp(c, vec2(0), x), vec2(1, x.x + 1));
}

// Starts on pixel `a` of level `b`, and says whether there is such a pixel.
fn begin(a: Id, b: i32) -> bool {
    // Every entry then has all bindings, also in a layout that is derived from the shader.
    _ = depth;
    _ = result;
    _ = controls;
    USE_BINDINGS
    level = b;
    last = last_of(b);
    pixel = clamp(Pixel(a.xy), vec2(0), last);
    return all(vec2u(pixel) == a.xy);
}

fn load(a: i32, b: i32, c: Pixel) -> Value {
    return KEPT;
}

// Pixel `c` of region `b` at level `a`, blended 3 to 1 with its neighbours in the direction `d`.
fn blend(a: i32, b: i32, c: Pixel, d: Pixel) -> Value {
    return (9 * load(a, b, c) + 3 * load(a, b, c + vec2(d.x, 0)) + 3 * load(a, b, c + vec2(0, d.y)) + load(a, b, c + d)) / 16;
}

// Region `a` of the coarser level.
fn double(a: i32) -> Value {
    return blend(level * 2, a, pixel / 2 + 1, pixel % 2 * 2 - 1);
}

// One of the four finer pixels under this one, blended outwards.
fn corner(a: i32, b: i32, c: i32) -> Value {
    return blend(level / 2, a, 2 * pixel - 2 + vec2(b, c), 2 * vec2(b, c) - 1);
}

// Region `a` of the finer level.
fn halve(a: i32) -> Value {
    return (corner(a, 0, 0) + corner(a, 0, 1) + corner(a, 1, 0) + corner(a, 1, 1)) / 4;
}

// Region `a` of this level, `b` pixels to the right and `c` down.
fn fetch(a: i32, b: i32, c: i32) -> Value {
    return load(level, a, pixel + vec2(b, c));
}

// Its three taps `c` pixels down. `b` is the dilation.
fn fetch_row(a: i32, b: i32, c: i32) -> Triple {
    return Triple(fetch(a, -b, c), fetch(a, 0, c), fetch(a, b, c));
}

// Keeps `x` in region `a`.
fn keep(a: i32, x: Value) {
    KEEP
}
