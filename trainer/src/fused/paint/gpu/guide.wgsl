// The loss's work on pixels. If FORWARD is 1, it turns the look's results into the picture that VGG reads. Otherwise it
// replaces them by their gradient, from that of the picture and the pull of the guide. A workgroup takes the largest block.

@group(0) @binding(1) var<storage, read_write> results: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> picture: array<vec4f>;
// As in patches.wgsl. The target is the guide.
@group(0) @binding(3) var<storage, read_write> texels: array<u32>;
@group(0) @binding(4) var<storage, read_write> shifts: array<vec2u>;
// One for each workgroup.
@group(0) @binding(5) var<storage, read_write> block_losses: array<f32>;

var<workgroup> errors: array<array<vec3f, 16>, 16>;
var<workgroup> means: array<array<vec3f, 4>, 4>;
var<workgroup> losses: array<f32, 256>;

fn pull_of(aim: Aim, size: i32, mean: vec3f) -> vec3f {
    let brightness = (mean.r + mean.g + mean.b) / 3.0;
    return aim.brightness[size] * brightness + aim.hue[size] * (mean - brightness);
}

@compute @workgroup_size(16, 16)
fn main(
    @builtin(global_invocation_id) id: vec3u,
    @builtin(local_invocation_id) local: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let aim = aims[id.z];
    let index = (id.z * SIDE + id.y) * SIDE + id.x;
    let texel = aim.first_texel + i32(id.y) * aim.stride + i32(id.x);
    let result = results[index].rgb;
    let clamped = saturate(result);
    if FORWARD == 1 {
        let shift = vec3(unpack2x16snorm(shifts[texel].x), unpack2x16snorm(shifts[texel].y).x);
        picture[index] = vec4((clamped + shift - INPUT_MEAN) / INPUT_DEVIATION, 0.0);
        return;
    }

    let error = clamped - vec3(unpack2x16unorm(texels[5 * texel + 2]), unpack2x16unorm(texels[5 * texel + 3]).x);
    errors[local.y][local.x] = error;
    workgroupBarrier();
    if thread < 16u {
        var sum = vec3(0.0);
        for (var other = 0u; other < 16u; other++) {
            sum += errors[thread / 4u * 4u + other / 4u][thread % 4u * 4u + other % 4u];
        }
        means[thread / 4u][thread % 4u] = sum / 16.0;
    }
    workgroupBarrier();
    var sum = vec3(0.0);
    for (var other = 0u; other < 16u; other++) {
        sum += means[other / 4u][other % 4u];
    }
    let pull = pull_of(aim, 0, error) + pull_of(aim, 1, means[local.y / 4u][local.x / 4u]) + pull_of(aim, 2, sum / 16.0);
    let outwards = aim.hue.w * (result - clamped);
    results[index] = vec4(picture[index].rgb / INPUT_DEVIATION + 2.0 * (pull + outwards), 0.0);

    losses[thread] = dot(pull, error) + dot(outwards, result - clamped);
    workgroupBarrier();
    if thread == 0u {
        var total = 0.0;
        for (var other = 0; other < 256; other++) {
            total += losses[other];
        }
        block_losses[(id.z * SIDE + id.y) / 16u * (SIDE / 16) + id.x / 16u] = total;
    }
}
