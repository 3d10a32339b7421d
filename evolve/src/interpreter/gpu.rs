//! Scoring many graphs in one dispatch of an interpreter on the GPU.

use scumble_graph::flat::{Code, Native, noise_wgsl};
use scumble_runtime::offscreen::{Gpu, GpuError};
use wgpu::BufferUsages;

use super::{
    Address, LANES, Program,
    program::{FIRST_RESULT, Op, U, V},
};
use crate::loss::Target;

/// Of each thread.
const REGISTERS: u8 = 64;

const OP_CONSTANT: u32 = 0;
const OP_VALUE_NOISE: u32 = 1;
const OP_GRADIENT_NOISE: u32 = 2;
const OP_CELLS: u32 = 3;
/// The native operations have the opcodes from here on, in their own order.
const OP_FIRST_NATIVE: u32 = 4;

/// A program with its numbers, as `gpu.wgsl` reads it.
pub(crate) struct Bytecode {
    instructions: Vec<[u32; 4]>,
    /// The register that each channel ends up in.
    outputs: [u8; 4],
    has_alpha: bool,
}

impl Bytecode {
    /// There is none if the program needs more registers than a thread has.
    pub fn new(program: &Program, numbers: &[f32]) -> Option<Self> {
        let mut registers = RegisterAllocator::new(program);
        let mut instructions = Vec::new();
        // Depth first, so that a constant is loaded just before it is first read, and few are held at once.
        let mut stack = program.outputs.clone();
        while let Some(&address) = stack.last() {
            if registers.holding(address).is_some() {
                stack.pop();
                continue;
            }
            let op = &program.ops[address as usize - FIRST_RESULT];
            let missing = op.used_operands().iter().filter(|&&operand| registers.holding(operand).is_none());
            match missing.max() {
                Some(&operand) => stack.push(operand),
                None => instructions.push(encode(op, numbers, &mut registers)?),
            }
        }
        let mut outputs = [0; 4];
        for (register, &address) in outputs.iter_mut().zip(&program.outputs) {
            *register = registers.holding(address).expect("every output has been worked out");
        }
        Some(Self { instructions, outputs, has_alpha: program.outputs.len() == 4 })
    }
}

/// The instruction for an operation whose operands are all in registers, if one is left for its result.
fn encode(op: &Op, numbers: &[f32], registers: &mut RegisterAllocator) -> Option<[u32; 4]> {
    // An operand that the operation doesn't take may be any register.
    let [a, b, c] = op.operands.map(|operand| registers.holding(operand).unwrap_or(0));
    for &operand in op.used_operands() {
        registers.count_read(operand);
    }
    let result = registers.allocate(op.result)?;
    let (opcode, immediate) = match op.code {
        Code::Place | Code::Outside => (OP_CONSTANT, 0),
        Code::Constant(bits) => (OP_CONSTANT, bits),
        Code::Number(index) => (OP_CONSTANT, numbers[index as usize].to_bits()),
        Code::ValueNoise => (OP_VALUE_NOISE, 0),
        Code::GradientNoise => (OP_GRADIENT_NOISE, 0),
        Code::Cells(component) => (OP_CELLS, component.into()),
        Code::Native(native) => (OP_FIRST_NATIVE + native as u32, 0),
    };
    Some([opcode, u32::from_le_bytes([result, a, b, c]), immediate, 0])
}

/// Gives each value a register, which is free again after the value's last read.
struct RegisterAllocator {
    /// By address.
    assigned: Vec<Option<u8>>,
    reads_left: Vec<u32>,
    free: Vec<u8>,
}

impl RegisterAllocator {
    fn new(program: &Program) -> Self {
        let mut reads_left = vec![0; program.address_count()];
        let operands = program.ops.iter().flat_map(Op::used_operands);
        for &address in operands.chain(&program.outputs) {
            reads_left[address as usize] += 1;
        }
        let mut assigned = vec![None; program.address_count()];
        assigned[U as usize] = Some(0);
        assigned[V as usize] = Some(1);
        Self { assigned, reads_left, free: (2..REGISTERS).rev().collect() }
    }

    fn holding(&self, address: Address) -> Option<u8> {
        self.assigned[address as usize]
    }

    fn count_read(&mut self, address: Address) {
        self.reads_left[address as usize] -= 1;
        if self.reads_left[address as usize] == 0 {
            self.free.extend(self.holding(address));
        }
    }

    fn allocate(&mut self, address: Address) -> Option<u8> {
        let register = self.free.pop()?;
        self.assigned[address as usize] = Some(register);
        Some(register)
    }
}

/// `gpu.wgsl`, after the constants and functions that it takes from here and from the node table.
fn shader() -> String {
    let mut native_cases = String::new();
    for (opcode, native) in (OP_FIRST_NATIVE..).zip(Native::ALL) {
        native_cases += &format!("        case {opcode}u: {{ return {}; }}\n", native.wgsl());
    }
    let declarations = format!(
        "
const LANES = {LANES}u;
const REGISTERS = {REGISTERS}u;
const OP_CONSTANT = {OP_CONSTANT}u;
const OP_VALUE_NOISE = {OP_VALUE_NOISE}u;
const OP_GRADIENT_NOISE = {OP_GRADIENT_NOISE}u;
const OP_CELLS = {OP_CELLS}u;

fn run_native(opcode: u32, a: u32, b: u32, c: u32) -> u32 {{
    switch opcode {{
{native_cases}        default: {{ return 0u; }}
    }}
}}
"
    );
    noise_wgsl() + &declarations + include_str!("gpu.wgsl")
}

/// The target's pixels on a GPU, and the interpreter that scores graphs against them by the pixel loss.
pub(crate) struct GpuScorer {
    gpu: Gpu,
    pipeline: wgpu::ComputePipeline,
    pixels: wgpu::Buffer,
    batches: usize,
    channels: usize,
}

impl GpuScorer {
    pub fn new(gpu: &Gpu, target: &Target) -> Self {
        let mut pixels = Vec::new();
        for batch in &target.batches {
            let block = &batch.blocks[0];
            for lane in 0..LANES {
                let uv = [block.u[lane], block.v[lane], 0.0, 0.0];
                let wanted = batch.wanted.each_ref().map(|channel| channel[lane]);
                pixels.push([uv, wanted]);
            }
        }
        Self {
            gpu: gpu.clone(),
            pipeline: gpu.compute_pipeline(&shader()),
            pixels: gpu.filled(&pixels, BufferUsages::STORAGE),
            batches: target.batches.len(),
            channels: target.channels,
        }
    }

    /// Each program's mean squared error.
    pub fn errors(&self, programs: &[&Bytecode]) -> Result<Vec<f32>, GpuError> {
        if programs.is_empty() {
            return Ok(Vec::new());
        }
        let mut headers = Vec::new();
        let mut instructions = Vec::new();
        for program in programs {
            let start = programs.len() + instructions.len();
            let end = start + program.instructions.len();
            headers.push([start as u32, end as u32, u32::from_le_bytes(program.outputs), program.has_alpha.into()]);
            instructions.extend_from_slice(&program.instructions);
        }
        let bytecode = self.gpu.filled(&[headers, instructions].concat(), BufferUsages::STORAGE);
        let sums = self.gpu.compute(&self.pipeline, &[&bytecode, &self.pixels], [self.batches, programs.len()])?;
        let samples = (self.batches * LANES * self.channels) as f32;
        Ok(sums.chunks(self.batches).map(|sums| sums.iter().sum::<f32>() / samples).collect())
    }
}
