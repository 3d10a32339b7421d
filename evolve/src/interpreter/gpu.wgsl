// A workgroup runs one program on one batch of pixels, and sums their squared errors. All its threads take the same
// branches. `gpu.rs` declares the constants, the noises and `run_native`.

struct Pixel { uv: vec4f, wanted: vec4f }

// First a header for each program, and then all their instructions.
//   A header:       where its instructions start, where they end, its channels' four registers, whether alpha counts.
//   An instruction: its opcode, the four registers of its result and operands, an immediate value, nothing.
@group(0) @binding(0) var<storage> bytecode: array<vec4u>;
@group(0) @binding(1) var<storage> pixels: array<Pixel>;
@group(0) @binding(2) var<storage, read_write> sums: array<f32>;

var<workgroup> errors: array<f32, LANES>;

// As a picture would hold it: from 0 to 1, and 0 for NaN.
fn channel(bits: u32) -> f32 {
    let is_nan = (bits & 0x7fffffffu) > 0x7f800000u;
    return select(saturate(bitcast<f32>(bits)), 0.0, is_nan);
}

// Values of every type are held as their bits.
fn execute(opcode: u32, immediate: u32, a: u32, b: u32, c: u32) -> u32 {
    let point = bitcast<vec2f>(vec2(a, b));
    switch opcode {
        case OP_CONSTANT: { return immediate; }
        case OP_VALUE_NOISE: { return bitcast<u32>(sg_value_noise(point)); }
        case OP_GRADIENT_NOISE: { return bitcast<u32>(sg_gradient_noise(point)); }
        case OP_CELLS: { return bitcast<u32>(sg_cells(point, bitcast<f32>(c))[immediate]); }
        default: { return run_native(opcode, a, b, c); }
    }
}

fn draw(header: vec4u, uv: vec2f) -> vec4f {
    var registers: array<u32, REGISTERS>;
    registers[0] = bitcast<u32>(uv.x);
    registers[1] = bitcast<u32>(uv.y);
    for (var at = header.x; at < header.y; at++) {
        let instruction = bytecode[at];
        let used = unpack4xU8(instruction.y);
        registers[used.x] = execute(instruction.x, instruction.z, registers[used.y], registers[used.z], registers[used.w]);
    }
    let outputs = unpack4xU8(header.z);
    return vec4(
        channel(registers[outputs.x]),
        channel(registers[outputs.y]),
        channel(registers[outputs.z]),
        channel(registers[outputs.w]),
    );
}

@compute @workgroup_size(LANES)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let batch = group.x;
    let program = group.y;
    let header = bytecode[program];
    let pixel = pixels[LANES * batch + lane];

    // Colour counts as far as the target is opaque.
    let weights = vec4(pixel.wanted.aaa, f32(header.w));
    let residual = (draw(header, pixel.uv.xy) - pixel.wanted) * weights;
    errors[lane] = dot(residual, residual);

    for (var half = LANES / 2; half > 0; half /= 2) {
        workgroupBarrier();
        if lane < half {
            errors[lane] += errors[lane + half];
        }
    }
    if lane == 0 {
        sums[program * groups.x + batch] = errors[0];
    }
}
