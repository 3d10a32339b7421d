struct Sun {
    shadow_projection: mat4x4f,
    direction: vec3f,
    shadow_texel: f32,
    light: vec3f,
}

@group(0) @binding(20) var<uniform> sun: Sun;

