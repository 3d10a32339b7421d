// Each activation of the sums `x`, and what turns the gradient of its outputs into that of `x`.

// The clamp keeps infinities out of the gradients.
fn sigmoid(x: vec4f) -> vec4f {
    return 1.0 / (1.0 + exp(-clamp(x, vec4(-20.0), vec4(20.0))));
}

fn identity(x: vec4f) -> vec4f {
    return x;
}

fn identity_gradient(x: vec4f, gradient: vec4f) -> vec4f {
    return gradient;
}

fn leaky(x: vec4f) -> vec4f {
    return max(x, 0.125 * x);
}

fn leaky_gradient(x: vec4f, gradient: vec4f) -> vec4f {
    return select(gradient, 0.125 * gradient, x < vec4(0.0));
}

fn silu(x: vec4f) -> vec4f {
    return x * sigmoid(x);
}

fn silu_gradient(x: vec4f, gradient: vec4f) -> vec4f {
    let gate = sigmoid(x);
    return gradient * gate * (1.0 + x * (1.0 - gate));
}

fn gated(x: vec4f) -> vec4f {
    return x * sigmoid(4.0 * x.wxyz);
}

fn gated_gradient(x: vec4f, gradient: vec4f) -> vec4f {
    let gate = sigmoid(4.0 * x.wxyz);
    return gradient * gate + (4.0 * gradient * x * gate * (1.0 - gate)).yzwx;
}

fn limited(x: vec4f) -> vec4f {
    return clamp(x, vec4(-4.0), vec4(4.0));
}

fn limited_gradient(x: vec4f, gradient: vec4f) -> vec4f {
    return select(vec4(0.0), gradient, abs(x) < vec4(4.0));
}
