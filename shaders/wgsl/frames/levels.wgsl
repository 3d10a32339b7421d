// What effect.wgsl needs besides compact.wgsl if the plan has levels. Each pass at a level is an entry of its own, which
// works out a pixel in each invocation, and keeps what later passes need in `scratch`.
//
// A level is named by how many of the frame's pixels one of its own spans: 1, 2, 4 and so on. Each four channels that
// are kept have a region of `scratch`, named by where it would start for a frame of 64×64.

alias Id = vec3u;

@group(0) @binding(4) var<storage, read_write> scratch: array<Value>;

var<private> level = 1;

// The bottom right pixel of level `a`.
fn last_of(a: i32) -> vec2i {
    return (vec2i(textureDimensions(colour)) - 5 + 4 * a) / a;
}

// The index in `scratch` of pixel `c` of region `b`, which is of level `a`.
fn place(a: i32, b: i32, c: vec2i) -> i32 {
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
    level = b;
    last = last_of(b);
    pixel = clamp(vec2i(a.xy), vec2(0), last);
    top = 0;
    cursor = 0;
    return all(vec2u(pixel) == a.xy);
}

// Pushes region `b` at this pixel or, with a dilation `c`, at the nine taps round it, column by column. The region is of
// a level with `a` pixels for each of this one's: 2, 1 or 0.5. All three are read through a tent.
fn gather(a: f32, b: i32, c: i32) {
    let radius = ceil(a);
    let side = 2 * i32(radius);
    for (var row = 0; row <= 8 * min(c, 1); row++) {
        let centre = a * vec2f(clamp(pixel + c * vec2(row / 3, row % 3) - c, vec2(0), last)) + 1.5 - 1.5 * a;
        for (var d = 0; d < side * side; d++) {
            let x = vec2i(floor(centre + 1 - radius)) + vec2(d % side, d / side);
            let tent = (radius - abs(vec2f(x) - centre)) / radius / radius;
            sum += tent.x * tent.y * scratch[place(i32(f32(level) / a), b, x)];
        }
        push(sum);
        sum = Value();
    }
}

// Takes a value from the tape, and keeps it in region `a`.
fn keep(a: i32) {
    scratch[place(level, a, pixel)] = take();
}
