//! Scoring many graphs in one dispatch of an interpreter on the GPU.

use scumble_graph::flat::{Code, Native, noise_wgsl};
use scumble_runtime::offscreen::{Gpu, GpuError};
use wgpu::BufferUsages;

use super::{LANES, Op, Program};
use crate::loss::Target;

const REGISTERS: usize = 64;
/// The codes before it are a constant and the three noises.
const FIRST_NATIVE: u32 = 4;

pub(crate) struct Card {
    gpu: Gpu,
    pipeline: wgpu::ComputePipeline,
    pixels: wgpu::Buffer,
    groups: usize,
    channels: usize,
}

impl Card {
    /// For a target with the pixel loss.
    pub fn new(gpu: &Gpu, target: &Target) -> Self {
        let case = |(code, native): (u32, &Native)| format!("case {code}u: {{ result = {}; }}\n", native.wgsl());
        let natives: String = (FIRST_NATIVE..).zip(Native::ALL).map(case).collect();
        let wgsl = include_str!("card.wgsl").replace("NATIVES", &natives).replace("REGISTERS", &REGISTERS.to_string());
        let pixels = target.groups.iter().flat_map(|group| {
            let [u, v] = &group.blocks[0];
            (0..LANES).map(move |at| [[u[at], v[at], 0.0, 0.0], group.wanted.each_ref().map(|lanes| lanes[at])])
        });
        Self {
            pipeline: gpu.compute_pipeline(&(noise_wgsl() + &wgsl)),
            pixels: gpu.filled(&pixels.collect::<Vec<_>>(), BufferUsages::STORAGE),
            gpu: gpu.clone(),
            groups: target.groups.len(),
            channels: target.channels,
        }
    }

    /// A program's operations and then its entry, as `card.wgsl` reads them, if it fits the registers. A constant is
    /// loaded just before it is first read, so that few are held at once.
    pub fn listing(program: &Program, numbers: &[f32]) -> Option<Vec<[u32; 4]>> {
        let mut reads = vec![0_u32; program.size()];
        let operands = program.ops.iter().flat_map(Op::operands);
        operands.chain(&program.roots).for_each(|&place| reads[place as usize] += 1);
        let (mut registers, mut listing) = (vec![None; program.size()], Vec::new());
        let mut free: Vec<_> = (2..REGISTERS as u8).rev().collect();
        registers[..2].copy_from_slice(&[Some(0), Some(1)]);
        let mut waiting = program.roots.clone();
        while let Some(&place) = waiting.last() {
            if registers[place as usize].is_some() {
                waiting.pop();
                continue;
            }
            let op = &program.ops[place as usize - 2];
            let operands = op.operands();
            if let Some(&missing) = operands.iter().filter(|&&it| registers[it as usize].is_none()).max() {
                waiting.push(missing);
                continue;
            }
            let [a, b, c] = op.from.map(|place| registers[place as usize].unwrap_or(0));
            for &operand in operands {
                reads[operand as usize] -= 1;
                free.extend(registers[operand as usize].filter(|_| reads[operand as usize] == 0));
            }
            let (code, bits) = match op.code {
                Code::Place | Code::Outside => (0, 0),
                Code::Constant(bits) => (0, bits),
                Code::Number(index) => (0, numbers[index as usize].to_bits()),
                Code::ValueNoise => (1, 0),
                Code::GradientNoise => (2, 0),
                Code::Cells(component) => (3, component.into()),
                Code::Native(native) => (FIRST_NATIVE + native as u32, 0),
            };
            let result = *registers[place as usize].insert(free.pop()?);
            listing.push([code, u32::from_le_bytes([result, a, b, c]), bits, 0]);
        }
        let roots = std::array::from_fn(|at| program.roots.get(at).and_then(|&it| registers[it as usize]).unwrap_or(0));
        listing.push([0, 0, u32::from_le_bytes(roots), u32::from(program.roots.len() == 4)]);
        Some(listing)
    }

    /// Each one's mean squared error.
    pub fn errors(&self, listings: &[&[[u32; 4]]]) -> Result<Vec<f32>, GpuError> {
        if listings.is_empty() {
            return Ok(Vec::new());
        }
        let mut words = vec![[0; 4]; listings.len()];
        for (index, listing) in listings.iter().enumerate() {
            let ([_, _, roots, has_alpha], ops) = listing.split_last().expect("it has an entry");
            words[index] = [words.len() as u32, (words.len() + ops.len()) as u32, *roots, *has_alpha];
            words.extend_from_slice(ops);
        }
        let inputs = [&self.gpu.filled(&words, BufferUsages::STORAGE), &self.pixels];
        let sums = self.gpu.compute(&self.pipeline, &inputs, [self.groups, listings.len()])?;
        let count = (self.groups * LANES * self.channels) as f32;
        Ok(sums.chunks(self.groups).map(|sums| sums.iter().sum::<f32>() / count).collect())
    }
}
