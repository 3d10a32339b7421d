// Runs each graph's listing for each pixel, and sums the squared errors of a workgroup's pixels. The operations' cases
// are filled in from the graph crate's table, so all the threads of a group take the same one.

struct Pixel { uv: vec4f, wanted: vec4f }

// First an entry for each graph: where its operations begin and end, and its channels' registers in one word. An
// operation is its code, its result's and operands' registers in one word, and a constant's bits.
@group(0) @binding(0) var<storage> listings: array<vec4u>;
@group(0) @binding(1) var<storage> pixels: array<Pixel>;
@group(0) @binding(2) var<storage, read_write> sums: array<f32>;

var<workgroup> errors: array<f32, 256>;

fn unit(bits: u32) -> f32 {
    return select(saturate(bitcast<f32>(bits)), 0.0, (bits & 0x7fffffffu) > 0x7f800000u);
}

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) lane: u32) {
    let entry = listings[group.y];
    let pixel = pixels[256 * group.x + lane];
    var registers: array<u32, REGISTERS>;
    registers[0] = bitcast<u32>(pixel.uv.x);
    registers[1] = bitcast<u32>(pixel.uv.y);
    for (var at = entry.x; at < entry.y; at++) {
        let op = listings[at];
        let places = unpack4xU8(op.y);
        let a = registers[places.y];
        let b = registers[places.z];
        let c = registers[places.w];
        var result = op.z;
        switch op.x {
            case 1u: { result = bitcast<u32>(sg_value_noise(bitcast<vec2f>(vec2(a, b)))); }
            case 2u: { result = bitcast<u32>(sg_gradient_noise(bitcast<vec2f>(vec2(a, b)))); }
            case 3u: { result = bitcast<u32>(sg_cells(bitcast<vec2f>(vec2(a, b)), bitcast<f32>(c))[op.z]); }
            NATIVES
            default: {}
        }
        registers[places.x] = result;
    }
    let roots = unpack4xU8(entry.z);
    let drawn = vec4(unit(registers[roots.x]), unit(registers[roots.y]), unit(registers[roots.z]), unit(registers[roots.w]));
    let residual = (drawn - pixel.wanted) * vec4(pixel.wanted.www, f32(entry.w));
    errors[lane] = dot(residual, residual);
    for (var half = 128u; half > 0; half /= 2) {
        workgroupBarrier();
        if lane < half {
            errors[lane] += errors[lane + half];
        }
    }
    if lane == 0 {
        sums[group.y * groups.x + group.x] = errors[0];
    }
}
