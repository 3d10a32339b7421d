float sun_reaches(vec2 texel, float depth) {
    vec2 last = vec2(textureSize(SAMPLED(tex14), 0)) - 1.0;
    return step(depth, texelFetch(SAMPLED(tex14), ivec2(clamp(texel, vec2(0.0), last)), 0).x);
}

// The share of the sun that reaches a point, blended from the four nearest texels.
float sun_shadow(vec3 point, vec3 facing) {
    vec3 at = (ShadowProjection * vec4(point + (2.5 * facing + ToSun) * ShadowTexel, 1.0)).xyz;
    vec2 texel = (at.xy * vec2(0.5, -0.5) + 0.5) * vec2(textureSize(SAMPLED(tex14), 0)) - 0.5;
    float depth = clamp(at.z, 0.0, 1.0);
    float top = mix(sun_reaches(texel, depth), sun_reaches(texel + vec2(1.0, 0.0), depth), fract(texel.x));
    float bottom = mix(sun_reaches(texel + vec2(0.0, 1.0), depth), sun_reaches(texel + 1.0, depth), fract(texel.x));
    float mapped = sign(ShadowTexel) * step(max(abs(at.x), abs(at.y)), 1.0);
    return mix(1.0, mix(top, bottom, fract(texel.y)), mapped);
}

