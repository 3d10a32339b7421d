// Before on the left and after on the right, premultiplied for the canvas.
#include <fullscreen>

@group(0) @binding(0) var before: texture_2d<f32>;
@group(0) @binding(1) var after: texture_2d<f32>;
// Its x is the column of the split.
@group(0) @binding(2) var<uniform> split: vec4f;

@fragment
fn show(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = vec2i(position.xy);
    let colour = select(textureLoad(after, pixel, 0), textureLoad(before, pixel, 0), position.x < split.x);
    return vec4(colour.rgb * colour.a, colour.a);
}
