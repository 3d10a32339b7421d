struct PerFrame {
    view_projection: mat4x4f,
    camera_position: vec3f,
    time: f32,
}

@group(0) @binding(0) var<uniform> frame: PerFrame;

