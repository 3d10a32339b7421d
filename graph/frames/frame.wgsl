//: uniforms
struct PerFrame {
    view_projection: mat4x4f,
    camera_position: vec3f,
    time: f32,
}

@group(0) @binding(0) var<uniform> frame: PerFrame;

//: mesh varyings
struct Varyings {
    @builtin(position) pixel: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
}

//: mesh vertex
struct PerObject {
    world: mat4x4f,
    world_inverse_transpose: mat4x4f,
}

@group(0) @binding(1) var<uniform> object: PerObject;

@vertex
fn vs_main(@location(0) position: vec3f, @location(1) normal: vec3f, @location(2) uv: vec2f) -> Varyings {
    let world = object.world * vec4(position, 1.0);
    let world_normal = (object.world_inverse_transpose * vec4(normal, 0.0)).xyz;
    return Varyings(frame.view_projection * world, world.xyz, normalize(world_normal), uv);
}

//: mesh pixel
@fragment
fn fs_main(input: Varyings) -> @location(0) vec4f {
//: screen vertex
@vertex
fn vs_main(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4(f32(index / 2u) * 4.0 - 1.0, f32(index % 2u) * 4.0 - 1.0, 0.0, 1.0);
}

//: screen pixel
@fragment
fn fs_main(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let size = vec2f(textureDimensions(tex0));
    let uv = pixel.xy / size;
//: sampler
@group(0) @binding(3) var linear_sampler: sampler;
//: texture
@group(0) @binding($1) var tex$0: texture_2d<f32>;
//: parameters
struct Parameters {
$0}

@group(0) @binding(2) var<uniform> parameters: Parameters;

