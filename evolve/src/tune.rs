//! Tuning a graph's numbers by damped least squares (Levenberg-Marquardt).
//!
//! Slopes are finite differences, so every node has them. A number that moves a hard edge is stepped both ways, far
//! enough for the edge to cross about as many pixels as are wrong: the solution then comes out as the distance that the
//! edge is off.

use crate::{
    context::Context,
    genome::Genome,
    interpreter::{Edge, Evaluator, ForwardSlice, LANES, Lanes, Number, Program},
    least_squares::NormalEquations,
    loss::{Batch, Drawing, POOLED_WEIGHT, ROUNDING_ERROR, Target},
};

/// The most that are tuned at once. Solving takes the cube of this.
const MOST_NUMBERS: usize = 96;
/// No number gets larger. Beyond it, a GPU's sines and ours part ways.
pub(crate) const LARGEST_NUMBER: f32 = 4096.0;
const FIRST_DAMPING: f64 = 0.01;

/// About how far a number can move before the picture is another one.
pub(crate) fn natural_scale(number: f32) -> f32 {
    number.abs() + 0.3
}

/// Takes up to so many steps on the numbers whose indices are free, and gives the error on those batches.
pub(crate) fn tune(
    genome: &mut Genome,
    context: &mut Context,
    batches: &[Batch],
    iterations: usize,
    is_free: impl Fn(usize) -> bool,
) -> f32 {
    let target = context.target;
    let mut chosen: Vec<_> = genome.program.numbers().filter(|number| is_free(number.index)).collect();
    let most = if target.is_texture() { MOST_NUMBERS / 4 } else { MOST_NUMBERS };
    while chosen.len() > most {
        chosen.remove(context.rng.usize(..chosen.len()));
    }
    let edge_width = context.log_uniform(0.15, 1.0);

    let mut tuner = Tuner::new(target, batches, &genome.program, &mut genome.flat.numbers, &chosen);
    for probe in &mut tuner.probes {
        probe.is_bounded = genome.bounded.contains(&probe.number.index);
    }
    if !chosen.is_empty() {
        tuner.run(iterations, edge_width);
    }
    context.evaluations += tuner.evaluations;
    tuner.error
}

/// Measures how the picture changes with one number.
struct Probe {
    number: Number,
    /// Whether it must stay within 0..1.
    is_bounded: bool,
    slice: ForwardSlice,
    /// If the number moves a hard edge: how far it must go for the edge to cross every pixel.
    edge_travel: Option<f32>,
    step: f32,
    /// The drawing with the step added.
    above: Drawing,
    /// For a central difference, the drawing with the step taken away.
    below: Option<Drawing>,
}

impl Probe {
    fn new(target: &Target, program: &Program, number: Number) -> Self {
        Self {
            number,
            is_bounded: false,
            slice: program.forward_slice(&[number.address]),
            edge_travel: None,
            step: 0.0,
            above: target.blank_drawing(),
            below: None,
        }
    }

    /// Searches for a step that takes an edge across about 8% of the block that was last drawn. Gives the number of
    /// evaluations that it took.
    fn measure_edge_travel(&mut self, evaluator: &mut Evaluator, value: f32) -> u64 {
        const TRIES: u64 = 4;
        let mut step = 0.03 * natural_scale(value);
        for tries in 1..=TRIES {
            evaluator.redraw_moved(&self.slice, self.number.address, step);
            let crossed = self.slice.edges.iter().map(|edge| pixels_crossed(evaluator, edge)).max().unwrap_or(0);
            let share = crossed as f32 / LANES as f32;
            self.edge_travel = (share > 0.0).then(|| step / share);
            if (0.03..0.2).contains(&share) || step > 0.2 * natural_scale(value) {
                return tries;
            }
            step *= (0.08 / share).clamp(0.1, 4.0);
        }
        TRIES
    }

    /// `edge_share` is the share of the pixels for an edge to cross.
    fn choose_step(&mut self, target: &Target, value: f32, edge_share: f32) {
        self.step = if target.is_texture() {
            // A short step would only show how the statistics jitter as the pattern shifts.
            0.1 * value.abs() + 0.02
        } else if let Some(travel) = self.edge_travel {
            (travel * edge_share).min(0.25 * natural_scale(value))
        } else if self.is_bounded && value > 0.5 {
            // Above 1, the picture is cut off and shows no slope.
            -3e-4 * natural_scale(value)
        } else {
            3e-4 * natural_scale(value)
        };
    }

    /// Redraws the block that the evaluator has just drawn.
    fn draw(&mut self, target: &Target, evaluator: &mut Evaluator, block: usize) {
        let mut draw_moved = |drawing: &mut Drawing, step: f32| {
            evaluator.redraw_moved(&self.slice, self.number.address, step);
            for (channel, &address) in self.slice.outputs.iter().enumerate() {
                // Statistics mix the channels, so they need even those that are as they were.
                if target.is_texture() || self.slice.affects(channel) {
                    drawing.store(channel, block, evaluator.value(address));
                }
            }
        };
        draw_moved(&mut self.above, self.step);
        if let Some(below) = &mut self.below {
            draw_moved(below, -self.step);
        }
    }
}

/// How many pixels are on the other side of an edge in the slice than in the program.
fn pixels_crossed(evaluator: &Evaluator, edge: &Edge) -> usize {
    let pairs = evaluator.value(edge.original).iter().zip(evaluator.value(edge.copy).iter());
    if edge.is_fract {
        pairs.filter(|&(before, after)| (before - after).abs() > 0.5).count()
    } else {
        pairs.filter(|&(before, after)| before.to_bits() != after.to_bits()).count()
    }
}

struct Tuner<'a> {
    target: &'a Target,
    batches: &'a [Batch],
    evaluator: Evaluator<'a>,
    /// All of the graph's, as they are best so far, and their error.
    numbers: &'a mut Vec<f32>,
    error: f32,
    damping: f64,
    evaluations: u64,
    /// One for each unknown.
    probes: Vec<Probe>,
    /// Room for the drawing with no number moved, and for a block of the Jacobian.
    drawing: Drawing,
    slopes: Vec<Lanes>,
}

impl<'a> Tuner<'a> {
    fn new(
        target: &'a Target,
        batches: &'a [Batch],
        program: &'a Program,
        numbers: &'a mut Vec<f32>,
        unknowns: &[Number],
    ) -> Self {
        let mut evaluator = Evaluator::new(program, numbers);
        let error = target.error(&mut evaluator, batches);
        let mut evaluations = 1;
        let mut probes = Vec::with_capacity(unknowns.len());
        for &number in unknowns {
            let mut probe = Probe::new(target, program, number);
            if !target.is_texture() && !probe.slice.edges.is_empty() {
                evaluations += probe.measure_edge_travel(&mut evaluator, numbers[number.index]);
            }
            if target.is_texture() || probe.edge_travel.is_some() {
                probe.below = Some(target.blank_drawing());
            }
            probes.push(probe);
        }
        Self {
            target,
            batches,
            evaluator,
            numbers,
            error,
            damping: FIRST_DAMPING,
            evaluations,
            probes,
            drawing: target.blank_drawing(),
            slopes: bytemuck::zeroed_vec(unknowns.len()),
        }
    }

    fn pixels(&self) -> f32 {
        (self.batches.len() * LANES) as f32
    }

    /// `edge_width` is how many pixels an edge is stepped across, as a share of those that seem to be wrong.
    fn run(&mut self, iterations: usize, mut edge_width: f32) {
        let has_edges = self.probes.iter().any(|probe| probe.edge_travel.is_some());
        for iteration in 0..iterations {
            let error_before = self.error;
            self.choose_steps(edge_width);
            let equations = self.linearise();
            self.descend(&equations);

            let has_stalled = self.error > 0.985 * error_before;
            if has_stalled {
                // Edges may yet move with finer steps. A short run tries that only at its start.
                let tries_finer = has_edges && edge_width >= 0.05 && (iteration == 0 || iterations >= 10);
                if !tries_finer {
                    break;
                }
                edge_width *= 0.25;
                self.damping = FIRST_DAMPING;
            }
            if self.error < 0.5 * ROUNDING_ERROR {
                break;
            }
        }
    }

    fn choose_steps(&mut self, edge_width: f32) {
        let edge_share = (edge_width * self.error / self.target.variance).min(0.1).max(4.0 / self.pixels());
        for probe in &mut self.probes {
            probe.choose_step(self.target, self.numbers[probe.number.index], edge_share);
            self.evaluations += if probe.below.is_some() { 2 } else { 1 };
        }
    }

    fn linearise(&mut self) -> NormalEquations {
        let target = self.target;
        self.evaluator.set_numbers(self.numbers);
        let mut equations = NormalEquations::new(self.probes.len());
        let mut pooled = target.is_texture().then(|| PooledStatistics::new(self.probes.len()));
        let mut residual = Lanes::ZERO;
        let mut unknowns = Vec::new();
        for batch in self.batches {
            self.draw(batch);
            for part in 0..target.residual_parts() {
                target.residual(batch, &self.drawing, part, &mut residual);
                unknowns.clear();
                let affects_part = |&index: &usize| target.is_texture() || self.probes[index].slice.affects(part);
                unknowns.extend((0..self.probes.len()).filter(affects_part));
                self.find_slopes(batch, part, &residual, &unknowns);
                equations.add(&unknowns, &self.slopes, &residual);
                if let Some(pooled) = &mut pooled {
                    pooled.add(&residual, &self.slopes);
                }
            }
        }
        if let Some(mut pooled) = pooled {
            pooled.scale((POOLED_WEIGHT / self.batches.len() as f32).sqrt());
            equations.add(&unknowns, &pooled.slopes, &pooled.residual);
        }
        equations
    }

    /// Draws a batch as it is, and with each number moved.
    fn draw(&mut self, batch: &Batch) {
        for (index, block) in batch.blocks.iter().enumerate() {
            self.evaluator.draw(block);
            self.drawing.store_outputs(index, &self.evaluator);
            for probe in &mut self.probes {
                probe.draw(self.target, &mut self.evaluator, index);
            }
        }
    }

    /// Fills the first of `slopes` with the derivatives of one part's residual by some unknowns.
    fn find_slopes(&mut self, batch: &Batch, part: usize, residual: &Lanes, unknowns: &[usize]) {
        let mut residual_below = Lanes::ZERO;
        for (&unknown, slope) in unknowns.iter().zip(&mut self.slopes) {
            let probe = &self.probes[unknown];
            self.target.residual(batch, &probe.above, part, slope);
            let (baseline, distance) = match &probe.below {
                Some(below) => {
                    self.target.residual(batch, below, part, &mut residual_below);
                    (&residual_below, 2.0 * probe.step)
                }
                None => (residual, probe.step),
            };
            let per_distance = 1.0 / distance;
            vectorised!(set_lanes!(slope, |lane| (slope[lane] - baseline[lane]) * per_distance));
        }
    }

    /// Solves with more and more damping, until the solution lowers the error.
    fn descend(&mut self, equations: &NormalEquations) {
        for _ in 0..4 {
            let trial = self.propose(equations);
            self.evaluator.set_numbers(&trial);
            let error = self.target.error(&mut self.evaluator, self.batches);
            self.evaluations += 1;
            if error < self.error {
                *self.numbers = trial;
                self.error = error;
                self.damping = (self.damping * 0.15).max(1e-6);
                return;
            }
            self.damping = (self.damping * 8.0).max(0.003);
        }
    }

    /// The numbers after one step at the present damping.
    fn propose(&self, equations: &NormalEquations) -> Vec<f32> {
        // Without it, a number that hardly shows would be sent far away for a sliver of gain.
        let ridge = f64::from(0.02 * self.error * self.pixels());
        let value = |unknown: usize| self.numbers[self.probes[unknown].number.index];
        let solve = |held: &[usize]| {
            equations.solve(|unknown, diagonal| {
                let scale = f64::from(natural_scale(value(unknown)));
                let damped = diagonal * (1.0 + self.damping) + ridge * (0.1 + self.damping) / scale.powi(2);
                if held.contains(&unknown) { f64::INFINITY } else { damped }
            })
        };
        let mut excesses = solve(&[]);
        // A number that presses on its bound is held there, so that the others make up for it.
        let presses = |&unknown: &usize| {
            let is_at_bound = if excesses[unknown] > 0.0 { value(unknown) <= 0.0 } else { value(unknown) >= 1.0 };
            self.probes[unknown].is_bounded && is_at_bound
        };
        let held: Vec<usize> = (0..self.probes.len()).filter(presses).collect();
        if !held.is_empty() {
            excesses = solve(&held);
        }
        let mut trial = self.numbers.clone();
        for (probe, excess) in self.probes.iter().zip(excesses) {
            if excess.is_finite() {
                let (least, most) = if probe.is_bounded { (0.0, 1.0) } else { (-LARGEST_NUMBER, LARGEST_NUMBER) };
                let number = &mut trial[probe.number.index];
                *number = (*number - excess as f32).clamp(least, most);
            }
        }
        trial
    }
}

/// The texture loss's residuals and slopes, summed over the batches.
struct PooledStatistics {
    residual: Lanes,
    slopes: Vec<Lanes>,
}

impl PooledStatistics {
    fn new(unknowns: usize) -> Self {
        Self { residual: Lanes::ZERO, slopes: bytemuck::zeroed_vec(unknowns) }
    }

    fn add(&mut self, residual: &Lanes, slopes: &[Lanes]) {
        self.residual.add(residual);
        for (sum, slope) in self.slopes.iter_mut().zip(slopes) {
            sum.add(slope);
        }
    }

    fn scale(&mut self, factor: f32) {
        for sum in self.slopes.iter_mut().chain([&mut self.residual]) {
            set_lanes!(sum, |lane| sum[lane] * factor);
        }
    }
}
