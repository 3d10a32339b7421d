// Sums PARTS gradients of VECTORS vectors, each times its factor. A workgroup takes 8 vectors, in 16 slices.
@group(0) @binding(0) var<storage, read_write> gradients: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> factors: array<f32>;
@group(0) @binding(2) var<storage, read_write> total: array<vec4f>;

var<workgroup> sums: array<array<vec4f, 8>, 16>;

@compute @workgroup_size(8, 16)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_id) local: vec3u) {
    let vector = min(id.x, VECTORS - 1);
    var sum = vec4(0.0);
    for (var part = local.y; part < PARTS; part += 16) {
        sum += factors[part] * gradients[part * VECTORS + vector];
    }
    sums[local.y][local.x] = sum;
    workgroupBarrier();
    if local.y == 0 && id.x < VECTORS {
        for (var slice = 1; slice < 16; slice++) {
            sum += sums[slice][local.x];
        }
        total[vector] = sum;
    }
}
