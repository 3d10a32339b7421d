//! Scoring a whole generation on all of the target's pixels.

use rayon::prelude::*;
use scumble_graph::{Graph, Problem};
use scumble_runtime::offscreen::Gpu;

use crate::{
    EvolveError,
    genome::Genome,
    interpreter::{Bytecode, GpuScorer},
    loss::Target,
};

pub(crate) struct Scorer<'a> {
    pub target: &'a Target,
    gpu: Option<GpuScorer>,
}

/// A graph after the CPU has done its part.
enum Prepared {
    Scored(f32),
    ForGpu(Bytecode),
}

impl<'a> Scorer<'a> {
    /// The texture loss is always worked out on the CPU.
    pub fn new(target: &'a Target, gpu: Option<&Gpu>) -> Self {
        let gpu = gpu.filter(|_| !target.is_texture());
        Self { target, gpu: gpu.map(|gpu| GpuScorer::new(gpu, target)) }
    }

    pub fn errors(&self, graphs: &[&Graph]) -> Result<Vec<f32>, EvolveError> {
        let prepared = graphs.par_iter().map(|graph| self.prepare(graph)).collect::<Result<Vec<_>, _>>()?;
        let mut errors = vec![0.0; graphs.len()];
        let mut gpu_indices = Vec::new();
        let mut gpu_programs = Vec::new();
        for (index, graph) in prepared.iter().enumerate() {
            match graph {
                Prepared::Scored(error) => errors[index] = *error,
                Prepared::ForGpu(bytecode) => {
                    gpu_indices.push(index);
                    gpu_programs.push(bytecode);
                }
            }
        }
        if let Some(gpu) = &self.gpu {
            for (index, error) in gpu_indices.into_iter().zip(gpu.errors(&gpu_programs)?) {
                errors[index] = error;
            }
        }
        Ok(errors)
    }

    fn prepare(&self, graph: &Graph) -> Result<Prepared, Problem> {
        let genome = Genome::new(graph.clone(), self.target)?;
        if self.gpu.is_some()
            && let Some(bytecode) = Bytecode::new(&genome.program, &genome.flat.numbers)
        {
            return Ok(Prepared::ForGpu(bytecode));
        }
        Ok(Prepared::Scored(self.target.error(&mut genome.evaluator(), &self.target.batches)))
    }
}
