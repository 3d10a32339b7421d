// What each crop is held to. After the crops comes one more, of which only `factors` counts: the batch's.
struct Aim {
    // For each map, what the length of its gap is multiplied by.
    factors: vec4f,
    // What the error from the guide counts for, at each size of block. The last of `hue` is for the overshoot.
    brightness: vec4f,
    hue: vec4f,
    swatches: vec4i,
    swatch_in_batch: i32,
    // The pool's texel at the crop's top left, and the texels from one row to the next.
    first_texel: i32,
    stride: i32,
    unused: i32,
}

@group(0) @binding(0) var<storage, read_write> aims: array<Aim>;
