// The nearest of a pixel's samples, from the scene's own depth buffer.

@group(0) @binding(1) var samples: texture_depth_multisampled_2d;

fn nearest(pixel: vec2u) -> f32 {
    var found = 0.0;
    for (var index = 0u; index < textureNumSamples(samples); index++) {
        found = max(found, textureLoad(samples, pixel, index));
    }
    return found;
}
