// Between Bevy's textures and a look's. frame.rs defines `Depth` and `Guide`, which may be multisampled.

struct Settings {
    view_from_clip: mat4x4f,
    view_from_world: mat4x4f,
    viewport: vec4f,
    is_encoded: f32,
    // 0 for none, 1 for the prepass's normals, and 2 for a picture.
    guide: f32,
}

@group(0) @binding(0) var colour: texture_2d<f32>;
@group(0) @binding(1) var depth: Depth;
@group(0) @binding(2) var guide: Guide;
@group(0) @binding(3) var<uniform> settings: Settings;

@vertex
fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4(4.0 * vec2f(vec2(index & 1, index >> 1)) - 1.0, 0.0, 1.0);
}

fn distance_at(stored: f32) -> f32 {
    let point = settings.view_from_clip * vec4(0.0, 0.0, stored, 1.0);
    return -point.z / point.w;
}

fn near_over_z(stored: f32) -> f32 {
    // An orthographic camera's near plane may be at 0 or behind it.
    let near = select(0.1, distance_at(1.0), distance_at(1.0) > 1e-4);
    return select(0.0, near / max(distance_at(stored), near), stored > 0.0);
}

struct Gathered {
    @location(0) colour: vec4f,
    @location(1) depth: f32,
    @location(2) guide: vec4f,
}

@fragment
fn gather(@builtin(position) position: vec4f) -> Gathered {
    let at = vec2i(position.xy + settings.viewport.xy);
    var seen = saturate(textureLoad(colour, at, 0));
    if settings.is_encoded == 0.0 {
        seen = vec4(min(12.92 * seen.rgb, 1.055 * pow(max(seen.rgb, vec3(0.0031308)), vec3(1.0 / 2.4)) - 0.055), seen.a);
    }
    let stored = textureLoad(depth, at, 0).x;
    var guided = vec4(0.0, 0.0, 0.0, 1.0);
    if settings.guide == 1.0 && stored > 0.0 {
        let normal = settings.view_from_world * vec4(2.0 * textureLoad(guide, at, 0).xyz - 1.0, 0.0);
        guided = vec4(0.5 * normalize(normal.xyz) + 0.5, 1.0);
    } else if settings.guide == 2.0 {
        guided = textureLoad(guide, vec2i(position.xy / settings.viewport.zw * vec2f(textureDimensions(guide))), 0);
    }
    return Gathered(seen, near_over_z(stored), guided);
}

@fragment
fn put_back(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let x = textureLoad(colour, vec2i(position.xy - settings.viewport.xy), 0);
    let light = select(x.rgb / 12.92, pow((x.rgb + 0.055) / 1.055, vec3(2.4)), x.rgb > vec3(0.04045));
    return select(x, vec4(light, x.a), settings.is_encoded == 0.0);
}
