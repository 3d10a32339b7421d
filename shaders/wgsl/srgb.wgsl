// Linear light to the sRGB encoding that networks work in. Alpha is left as it is.
fn cnn_encode_srgb(colour: vec4f) -> vec4f {
    let curved = 1.055 * pow(colour.rgb, vec3(1.0 / 2.4)) - 0.055;
    return vec4(select(12.92 * colour.rgb, curved, colour.rgb > vec3(0.0031308)), colour.a);
}

// sRGB-encoded colour to linear light.
fn cnn_decode_srgb(colour: vec4f) -> vec4f {
    let curved = pow((colour.rgb + 0.055) / 1.055, vec3(2.4));
    return vec4(select(colour.rgb / 12.92, curved, colour.rgb > vec3(0.04045)), colour.a);
}
