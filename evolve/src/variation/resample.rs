//! Drawing some of a graph's numbers from their priors, and working out again only what depends on them.

use super::prior::Gene;
use crate::{
    context::Context,
    genome::Genome,
    interpreter::{Address, Evaluator, ForwardSlice, LANES, Lanes, Program},
    loss::{Batch, SampleSize},
};

/// Tries values for some genes. A list of values has one for each gene that the program reads, in the order of reading.
pub(super) struct Resampler<'a> {
    genes: Vec<Gene>,
    /// For each gene, where the slice has the signal that it is combined with.
    signals: Vec<Option<Address>>,
    pub original_values: Vec<f32>,
    /// Its sources are the genes.
    slice: ForwardSlice,
    /// One for each batch, which has drawn that batch's first block.
    evaluators: Vec<Evaluator<'a>>,
}

impl<'a> Resampler<'a> {
    pub fn new(program: &'a Program, numbers: &[f32], candidates: &[Gene], batches: &[Batch]) -> Self {
        let mut genes = Vec::new();
        let mut sources = Vec::new();
        for number in program.numbers() {
            if let Some(gene) = candidates.iter().find(|gene| gene.number == number.index) {
                genes.push(*gene);
                sources.push(number.address);
            }
        }
        let slice = program.forward_slice(&sources);
        let signal_address = |gene: &Gene| Some(slice.address(program.address(gene.signal?)?));
        let signals = genes.iter().map(signal_address).collect();
        let original_values: Vec<_> = genes.iter().map(|gene| numbers[gene.number]).collect();

        let mut evaluators = Vec::new();
        for batch in batches {
            let mut evaluator = Evaluator::new(program, numbers);
            evaluator.draw(&batch.blocks[0]);
            for (index, &value) in original_values.iter().enumerate() {
                evaluator.set_source(&slice, index, value);
            }
            evaluators.push(evaluator);
        }
        Self { genes, signals, original_values, slice, evaluators }
    }

    /// Draws the `chosen` values anew, in order, so that an edge is drawn from the signal that now comes to it.
    pub fn resample(&mut self, context: &mut Context, values: &mut [f32], chosen: impl Fn(usize) -> bool) {
        let evaluator = &mut self.evaluators[0];
        let mut pending_ops = &self.slice.ops[..];
        let mut lane = 0;
        for (index, (gene, &signal)) in self.genes.iter().zip(&self.signals).enumerate() {
            if gene.component == 0 {
                lane = context.rng.usize(..LANES);
            }
            if chosen(index) {
                if let Some(signal) = signal {
                    let (needed, later) = pending_ops.split_at(pending_ops.partition_point(|op| op.result <= signal));
                    evaluator.redraw(needed);
                    pending_ops = later;
                }
                let signal = signal.map(|address| evaluator.value(address));
                values[index] = gene.draw(context, self.original_values[index], signal, lane);
            }
            evaluator.set_source(&self.slice, index, values[index]);
        }
    }

    /// The program's first output on one of the batches, with these values.
    pub fn evaluate(&mut self, batch: usize, values: &[f32]) -> &Lanes {
        let evaluator = &mut self.evaluators[batch];
        for (index, &value) in values.iter().enumerate() {
            evaluator.set_source(&self.slice, index, value);
        }
        evaluator.redraw(&self.slice.ops);
        evaluator.value(self.slice.outputs[0])
    }

    /// Puts values among all of the graph's numbers.
    pub fn write(&self, values: &[f32], numbers: &mut [f32]) {
        for (gene, &value) in self.genes.iter().zip(values) {
            numbers[gene.number] = value;
        }
    }
}

/// Sets the genes to the best of so many draws, by the loss itself.
pub(super) fn random_search(genome: &mut Genome, context: &mut Context, genes: &[Gene], draws: usize) {
    random_search_with(genome, context, genes, draws, |_, _| {});
}

/// The same, with `adjust` setting other numbers to suit each draw before it is scored.
pub(super) fn random_search_with(
    genome: &mut Genome,
    context: &mut Context,
    genes: &[Gene],
    draws: usize,
    mut adjust: impl FnMut(&mut Genome, &mut Context),
) {
    let batches = context.sample(SampleSize::Small);
    let program = genome.program.clone();
    let mut resampler = Resampler::new(&program, &genome.flat.numbers, genes, &batches[..1]);
    let mut evaluator = Evaluator::new(&program, &genome.flat.numbers);
    let mut values = resampler.original_values.clone();
    let mut best_error = f32::INFINITY;
    let mut best_numbers = genome.flat.numbers.clone();
    for _ in 0..draws {
        resampler.resample(context, &mut values, |_| true);
        resampler.write(&values, &mut genome.flat.numbers);
        adjust(genome, context);
        evaluator.set_numbers(&genome.flat.numbers);
        let error = context.target.error(&mut evaluator, batches);
        if error < best_error {
            best_error = error;
            best_numbers.clone_from(&genome.flat.numbers);
        }
    }
    context.evaluations += draws as u64;
    genome.flat.numbers = best_numbers;
}
