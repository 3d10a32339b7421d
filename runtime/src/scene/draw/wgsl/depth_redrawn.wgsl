// The nearest of a pixel's samples, from a depth buffer that each of them was drawn into.

// It is bound as floats, since GLSL can't load from a depth texture.
@group(0) @binding(1) var redrawn: texture_2d<f32>;

fn nearest(pixel: vec2u) -> f32 {
    return textureLoad(redrawn, pixel, 0).x;
}
