fn cnn_linear(x: vec4f) -> vec4f {
    return x;
}

fn cnn_leaky(x: vec4f) -> vec4f {
    return max(x, 0.125 * x);
}

fn cnn_silu(x: vec4f) -> vec4f {
    return x / (1.0 + exp2(-1.442695 * x));
}

// Each channel is gated by its neighbour.
fn cnn_gate(x: vec4f) -> vec4f {
    return x / (1.0 + exp2(-5.77078 * x.wxyz));
}
