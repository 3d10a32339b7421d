@fragment
fn fs_main(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let size = vec2f(textureDimensions(tex0));
    let uv = pixel.xy / size;
