struct PerObject {
    world: mat4x4f,
    world_inverse_transpose: mat4x4f,
}

@group(0) @binding(1) var<uniform> object: PerObject;

@vertex
fn vs_main(@location(0) position: vec3f, @location(1) normal: vec3f, @location(2) uv: vec2f$0) -> Varyings {
    let world = object.world * vec4(position, 1.0);
    let world_normal = (object.world_inverse_transpose * vec4(normal, 0.0)).xyz;
    var output = Varyings(frame.view_projection * world, world.xyz, normalize(world_normal), uv$1);
$2    return output;
}

