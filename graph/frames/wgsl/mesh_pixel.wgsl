@fragment
fn fs_main(input: Varyings) -> @location(0) vec4f {
