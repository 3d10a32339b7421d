// Turns the gradient of the last map into that of its sums.

@group(0) @binding(0) var<storage, read_write> gradients: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> map: array<vec4f>;

@compute @workgroup_size(128)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) count: vec3u) {
    let index = id.y * count.x * 128u + id.x;
    gradients[index] = select(vec4(0.0), gradients[index], map[index] > vec4(0.0));
}
