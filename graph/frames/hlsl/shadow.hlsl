float sun_reaches(float2 texel, float2 size, float depth) {
    return step(depth, tex14.Load(int3(int2(clamp(texel, 0.0, size - 1.0)), 0)).x);
}

// The share of the sun that reaches a point, blended from the four nearest texels.
float sun_shadow(float3 place, float3 facing) {
    float3 at = mul(float4(place + (2.5 * facing + ToSun) * ShadowTexel, 1.0), ShadowProjection).xyz;
    uint width, height;
    tex14.GetDimensions(width, height);
    float2 size = float2(width, height);
    float2 texel = (at.xy * float2(0.5, -0.5) + 0.5) * size - 0.5;
    float depth = saturate(at.z);
    float top = lerp(sun_reaches(texel, size, depth), sun_reaches(texel + float2(1.0, 0.0), size, depth), frac(texel.x));
    float bottom = lerp(sun_reaches(texel + float2(0.0, 1.0), size, depth), sun_reaches(texel + 1.0, size, depth), frac(texel.x));
    float mapped = sign(ShadowTexel) * step(max(abs(at.x), abs(at.y)), 1.0);
    return lerp(1.0, lerp(top, bottom, frac(texel.y)), mapped);
}

