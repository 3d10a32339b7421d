//! SOAP's step on the GPU, as one dispatch.

use burn::backend::{
    Cube,
    wgpu::{CubeTensor, into_contiguous},
};

use super::{Block, EPSILON, Layout, MEMORY, MOMENTUM, SoapStep, Update};
use crate::launch::{Program, empty, most_threads};

fn program(layout: &Layout, threads: usize) -> Program {
    let case = |(index, block): (usize, &Block)| {
        let starts = Block::sizes(block.rows, block.columns).into_iter().scan(block.state.start, |start, size| {
            *start += size;
            Some(*start - size)
        });
        let vectors: String = [block.columns, block.weights.start]
            .into_iter()
            .chain(starts)
            .map(|floats| format!(", {}", floats / 4))
            .collect();
        format!("if layer == {index} {{ return Block({}{vectors}); }}\n", block.rows)
    };
    let cases: String = layout.blocks.iter().enumerate().map(case).collect();
    let wgsl = format!(
        "const MOMENTUM = {MOMENTUM:e};\nconst MEMORY = {MEMORY:e};\nconst EPSILON = {EPSILON:e};\n{}\nfn block(layer: u32) -> Block {{\n{cases}return Block();\n}}\n",
        include_str!("step.wgsl")
    );
    Program::new(&wgsl, &[("THREADS", threads)])
}

impl SoapStep for Cube {
    fn soap_step(
        weights: CubeTensor,
        gradient: CubeTensor,
        moments: CubeTensor,
        update: Update,
    ) -> (CubeTensor, CubeTensor) {
        let (weights, gradient, layout) = (into_contiguous(weights), into_contiguous(gradient), &update.layout);
        let result = empty(&weights, layout.blocks.last().map_or(0, |block| block.weights.end));
        let buffers = [&weights.handle, &gradient.handle, &moments.handle, &result.handle];
        let uniforms = [update.first_layer as u32, update.rate.to_bits(), 0, 0];
        let program = layout.program.get_or_init(|| program(layout, most_threads(&weights.client)));
        program.launch(&weights.client, 2 * layout.blocks.len(), &buffers, Some(uniforms));
        (result, moments)
    }
}
