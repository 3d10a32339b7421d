// One triangle that covers the target. Draw three vertices, with no buffers.
@vertex
fn cnn_fullscreen(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4(f32(index & 1u) * 4.0 - 1.0, f32(index >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}
