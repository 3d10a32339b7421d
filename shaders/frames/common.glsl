//: tap
// A neighbour, right and down. Beyond the picture, its edge repeats.
ivec2 cnn_tap(ivec2 pixel, int x, int y) {
    return clamp(pixel + ivec2(x, y * cnn_down()), ivec2(0, 0), cnn_size() - 1);
}

//: input
vec4 cnn_input(ivec2 at) {
    return vec4(2.0 * cnn_picture(at).rgb - 1.0, 0.0);
}

//: input with depth
vec4 cnn_input(ivec2 at) {
    float depth = clamp($0.x * cnn_controls.y, 0.0, 1.0);
    return vec4(2.0 * cnn_picture(at).rgb - 1.0, 0.5 * log2(depth + 0.0625) + 1.0);
}

//: position
vec4 cnn_position(ivec2 pixel) {
    vec2 along = ((2.0 * vec2(pixel) + 1.0) / vec2(cnn_size()) - 1.0) * vec2(1, cnn_down());
    return vec4(along, along * along);
}

//: leaky
vec4 cnn_leaky(vec4 x) {
    return max(x, 0.125 * x);
}

//: silu
vec4 cnn_silu(vec4 x) {
    return x / (1.0 + exp2(-1.442695 * x));
}

//: gate
vec4 cnn_gate(vec4 x) {
    return x / (1.0 + exp2(-5.77078 * x.wxyz));
}

//: hidden
    return $0;
}

//: result
    vec4 before = cnn_picture(pixel);
    return clamp(before + cnn_controls.x * (clamp(before + $0, 0.0, 1.0) - before), 0.0, 1.0);
}

