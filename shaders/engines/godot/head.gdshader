// Strength, depth scale, 0 and marks seed.
uniform vec4 cnn_controls;
uniform vec2 target_size;
// Whether the game's viewport holds linear light.
uniform bool is_linear;

// In 8 bits, as looks are learned from. A viewport may have 10 or 16.
vec4 from_viewport(vec4 x) {
    vec3 encoded = min(12.92 * x.rgb, 1.055 * pow(max(x.rgb, vec3(0.0031308)), vec3(0.41666667)) - 0.055);
    return vec4(round(255.0 * (is_linear ? encoded : x.rgb)) / 255.0, x.a);
}

vec4 to_viewport(vec4 x) {
    if (!is_linear) return x;
    return vec4(mix(x.rgb / 12.92, pow((x.rgb + 0.055) / 1.055, vec3(2.4)), step(vec3(0.04045), x.rgb)), x.a);
}

// A viewport holds 16-bit floats, and some drivers cut a number short where others round it.
vec4 to_half(vec4 x) {
    return uintBitsToFloat((floatBitsToUint(x) + uvec4(4096u)) & uvec4(4294959104u));
}

// What needs 32 bits is split, in a viewport that is twice as wide. The right half holds what rounding took off the left.
vec4 to_split(vec4 x, bool is_right) {
    return to_half(is_right ? 1024.0 * (x - to_half(x)) : x);
}

vec4 fetch(sampler2D picture, ivec2 at, bool is_split) {
    vec4 x = texelFetch(picture, at, 0);
    return is_split ? x + texelFetch(picture, at + ivec2(textureSize(picture, 0).x / 2, 0), 0) / 1024.0 : x;
}

