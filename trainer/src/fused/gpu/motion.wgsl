// A patch's inputs in the frames before and after it, as motion.rs makes them on the CPU.

// Each is from ten of the bits.
fn uniform_numbers(bits: u32) -> vec3f {
    return vec3f((vec3(bits) >> vec3(0u, 10u, 20u)) & vec3(1023u)) / 511.5 - 1.0;
}

fn slide() -> vec2f {
    return SLIDE * uniform_numbers(hash(drawn.key ^ 1u)).xy * f32(moment());
}

// Beyond the context, its edge repeats.
fn texel_beside(pixel: vec2i, offset: vec2i) -> i32 {
    let first = -drawn.context_before;
    return texel_index(drawn, clamp(pixel + offset, first, first + drawn.context_size - 1));
}

// The texel in which a pixel now finds its depth and its guide.
fn stepped_texel(pixel: vec2i) -> i32 {
    if moment() == 0 { return texel_index(drawn, pixel); }
    return texel_beside(pixel, vec2i(floor(slide() + 0.499 * uniform_numbers(hash(drawn.key ^ 2u)).xy + 0.5)));
}

// How a pixel's colour changes along an axis.
fn slope(pixel: vec2i, axis: vec2i) -> vec3f {
    return 0.5 * (unpack_colour(5 * texel_beside(pixel, axis)) - unpack_colour(5 * texel_beside(pixel, -axis))).rgb;
}

fn moved_colour(pixel: vec2i) -> vec4f {
    let texel = texel_index(drawn, pixel);
    let own = unpack_colour(5 * texel);
    if moment() == 0 { return own; }
    let grain = uniform_numbers(hash(hash(drawn.key + u32(3 * moment())) ^ u32(texel))).x;
    let colour = own.rgb + GRAIN * grain + slide().x * slope(pixel, vec2(1, 0)) + slide().y * slope(pixel, vec2(0, 1));
    return vec4(floor(65535.0 * saturate(colour) + 0.5) / 65535.0, own.a);
}
