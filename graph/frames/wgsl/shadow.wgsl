fn sun_reaches(texel: vec2f, depth: f32) -> f32 {
    let last = vec2f(textureDimensions(tex14)) - 1.0;
    return step(depth, textureLoad(tex14, vec2i(clamp(texel, vec2(0.0), last)), 0).x);
}

// The share of the sun that reaches a point, blended from the four nearest texels.
// It has no branch: one on a uniform crashes lavapipe 22.
fn sun_shadow(point: vec3f, facing: vec3f) -> f32 {
    let at = (sun.shadow_projection * vec4(point + (2.5 * facing + sun.direction) * sun.shadow_texel, 1.0)).xyz;
    let texel = (at.xy * vec2(0.5, -0.5) + 0.5) * vec2f(textureDimensions(tex14)) - 0.5;
    let depth = saturate(at.z);
    let top = mix(sun_reaches(texel, depth), sun_reaches(texel + vec2(1.0, 0.0), depth), fract(texel.x));
    let bottom = mix(sun_reaches(texel + vec2(0.0, 1.0), depth), sun_reaches(texel + 1.0, depth), fract(texel.x));
    let is_mapped = (sun.shadow_texel != 0.0) & (max(abs(at.x), abs(at.y)) <= 1.0);
    return select(1.0, mix(top, bottom, fract(texel.y)), is_mapped);
}

