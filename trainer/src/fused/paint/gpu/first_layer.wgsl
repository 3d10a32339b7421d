// VGG's first layer, which has too few inputs for Winograd's method to pay. If FORWARD is 1, it turns `picture` into `map`.
// Otherwise it turns the gradient of the map's sums into that of the picture. Sixteen threads share each pixel.

// Red, green and blue, as the network reads them.
@group(0) @binding(0) var<storage, read_write> picture: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> map: array<vec4f>;
// [tap][input][output], and then the biases.
@group(0) @binding(2) var<storage, read_write> weights: array<vec4f>;

const VECTORS = 16;

var<workgroup> shares: array<vec3f, 256>;

fn tap_weights(tap: i32, vector: i32) -> mat3x4f {
    let first = 3 * tap * VECTORS + vector;
    return mat3x4(weights[first], weights[first + VECTORS], weights[first + 2 * VECTORS]);
}

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let vector = i32(id.x % VECTORS);
    let pixel = vec2i(vec2(id.x / VECTORS, id.y));
    let first = i32(id.z) * SIDE * SIDE;
    var sum = weights[27 * VECTORS + vector];
    var gradient = vec3(0.0);
    for (var tap = 0; tap < 9; tap++) {
        let other = pixel + (2 * FORWARD - 1) * vec2(tap % 3 - 1, tap / 3 - 1);
        let inside = clamp(other, vec2(0), vec2(SIDE - 1));
        let index = first + inside.y * SIDE + inside.x;
        let weight = f32(all(inside == other));
        if FORWARD == 1 {
            sum += tap_weights(tap, vector) * (weight * picture[index].rgb);
        } else {
            gradient += weight * map[index * VECTORS + vector] * tap_weights(tap, vector);
        }
    }
    let index = first + pixel.y * SIDE + pixel.x;
    if FORWARD == 1 {
        map[index * VECTORS + vector] = max(sum, vec4(0.0));
        return;
    }
    shares[thread] = gradient;
    workgroupBarrier();
    if vector == 0 {
        for (var other = 1u; other < VECTORS; other++) {
            gradient += shares[thread + other];
        }
        picture[index] = vec4(gradient, 0.0);
    }
}
