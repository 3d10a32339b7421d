// The bindings of effect.wgsl.

alias Picture = texture_2d<f32>;

@group(0) @binding(0) var colour: Picture;
@group(0) @binding(1) var depth: Picture;
@group(0) @binding(2) var result: texture_storage_2d<RESULT_FORMAT, write>;
@group(0) @binding(3) var<uniform> controls: Value;
@group(0) @binding(7) var guide: Picture;

fn texel(x: Picture) -> Value {
    return textureLoad(x, clamp(pixel, vec2(0), last), 0);
}
