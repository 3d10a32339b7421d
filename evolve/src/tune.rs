//! Tuning a graph's numbers by damped least squares (Levenberg-Marquardt).
//!
//! Slopes are differences, so every node has them. A number that moves a hard edge is nudged both ways, far enough for
//! the edge to cross about as many pixels as are wrong: the step then comes out as the distance that the edge is off.

use crate::{
    context::Context,
    genome::Genome,
    loss::{Group, POOLED, ROUNDING, Target},
    machine::{LANES, Lanes, Machine, Variation},
    system::System,
};

/// Solving takes the cube of this.
const MOST_NUMBERS: usize = 96;
/// Beyond this, cards' sines and ours part ways.
pub(crate) const LARGEST: f32 = 4096.0;

/// About how far a number can move before the picture is another one.
pub(crate) fn scale(number: f32) -> f32 {
    number.abs() + 0.3
}

struct Probe {
    number: usize,
    place: u32,
    variation: Variation,
    /// If it moves a hard edge: how far it must go for the edge to cross every pixel.
    reach: Option<f32>,
}

impl Probe {
    /// The share of the block that a nudge takes across a hard edge.
    fn crossed(&self, machine: &mut Machine, by: f32) -> f32 {
        machine.nudge(&self.variation, self.place, by);
        let count = |&(before, after, wraps): &(u32, u32, bool)| {
            let differs =
                |(a, b): &(&f32, &f32)| if wraps { (*a - *b).abs() > 0.5 } else { a.to_bits() != b.to_bits() };
            machine.get(before).iter().zip(machine.get(after).iter()).filter(differs).count()
        };
        self.variation.jumps.iter().map(count).max().unwrap_or(0) as f32 / LANES as f32
    }

    fn find_reach(&mut self, machine: &mut Machine, number: f32, evaluations: &mut u64) {
        let mut by = 0.03 * scale(number);
        for _ in 0..4 {
            let share = self.crossed(machine, by);
            *evaluations += 1;
            self.reach = (share > 0.0).then(|| by / share);
            if (0.03..0.2).contains(&share) || by > 0.2 * scale(number) {
                return;
            }
            by *= (0.08 / share).clamp(0.1, 4.0);
        }
    }

    /// How far to go up and down. `band` is the share of pixels for an edge to cross.
    fn nudges(&self, target: &Target, number: f32, band: f32) -> [f32; 2] {
        let by = match self.reach {
            // A short step would only show how the statistics jitter as the pattern shifts.
            _ if target.is_texture() => 0.1 * number.abs() + 0.02,
            Some(reach) => (reach * band).min(0.25 * scale(number)),
            None => return [3e-4 * scale(number), 0.0],
        };
        [by, -by]
    }

    fn touches(&self, channel: usize) -> bool {
        self.variation.roots[channel] >= self.variation.first
    }
}

struct Tuner<'a> {
    target: &'a Target,
    groups: &'a [Group],
    machine: Machine<'a>,
    probes: Vec<Probe>,
    /// The drawing as it is, and two for each probe.
    sheets: Vec<Vec<Lanes>>,
    slopes: Vec<Lanes>,
}

impl Tuner<'_> {
    fn linearise(&mut self, nudges: &[[f32; 2]]) -> System {
        let (target, mut system) = (self.target, System::new(self.probes.len()));
        let (mut residual, mut lower, mut unknowns) = (Lanes::ZERO, Lanes::ZERO, Vec::new());
        let mut pooled: Vec<Lanes> = bytemuck::zeroed_vec(usize::from(target.is_texture()) * (1 + nudges.len()));
        for group in self.groups {
            self.draw(group, nudges);
            for part in 0..target.parts() {
                target.residual(group, &self.sheets[0], part, &mut residual);
                unknowns.clear();
                unknowns.extend((0..nudges.len()).filter(|&at| target.is_texture() || self.probes[at].touches(part)));
                for (&index, slope) in unknowns.iter().zip(&mut self.slopes) {
                    let [up, down] = nudges[index];
                    target.residual(group, &self.sheets[1 + 2 * index], part, slope);
                    if down != 0.0 {
                        target.residual(group, &self.sheets[2 + 2 * index], part, &mut lower);
                    }
                    let (lower, steepness) = (if down == 0.0 { &residual } else { &lower }, 1.0 / (up - down));
                    wide!(each!(slope, |lane| (slope[lane] - lower[lane]) * steepness));
                }
                pooled.iter_mut().zip([&residual].into_iter().chain(&self.slopes)).for_each(|(sum, it)| sum.add(it));
                system.add(&unknowns, &self.slopes, &residual);
            }
        }
        let weight = (POOLED / self.groups.len() as f32).sqrt();
        pooled.iter_mut().flat_map(|lanes| lanes.iter_mut()).for_each(|it| *it *= weight);
        if let Some((residual, slopes)) = pooled.split_first() {
            system.add(&unknowns, slopes, residual);
        }
        system
    }

    fn draw(&mut self, group: &Group, nudges: &[[f32; 2]]) {
        let (target, machine) = (self.target, &mut self.machine);
        let (plain, nudged) = self.sheets.split_first_mut().expect("the first is always there");
        for (index, block) in group.blocks.iter().enumerate() {
            machine.draw(block);
            for (channel, &root) in machine.program.roots.iter().enumerate() {
                target.keep(machine.get(root), plain, channel, index);
            }
            for ((probe, nudges), sheets) in self.probes.iter().zip(nudges).zip(nudged.chunks_mut(2)) {
                for (&by, sheet) in nudges.iter().zip(sheets).filter(|(by, _)| **by != 0.0) {
                    sheet.resize(plain.len(), Lanes::ZERO);
                    machine.nudge(&probe.variation, probe.place, by);
                    for channel in (0..target.channels).filter(|&it| target.is_texture() || probe.touches(it)) {
                        target.keep(machine.get(probe.variation.roots[channel]), sheet, channel, index);
                    }
                }
            }
        }
    }
}

/// Takes up to so many steps on the numbers that are `free`, and gives the error on those groups.
pub(crate) fn tune(
    genome: &mut Genome,
    context: &mut Context,
    groups: &[Group],
    steps: usize,
    free: impl Fn(usize) -> bool,
) -> f32 {
    let (target, program, numbers) = (context.target, &genome.program, &mut genome.flat.numbers);
    let mut chosen: Vec<_> = program.numbers().filter(|&(number, _)| free(number)).collect();
    while chosen.len() > if target.is_texture() { MOST_NUMBERS / 4 } else { MOST_NUMBERS } {
        chosen.remove(context.rng.usize(..chosen.len()));
    }
    let probe =
        |&(number, place): &(usize, u32)| Probe { number, place, variation: program.vary(&[place]).0, reach: None };
    let mut sheets = vec![Vec::new(); 1 + 2 * chosen.len()];
    sheets[0] = target.sheet();
    let (machine, slopes) = (Machine::new(program, numbers), bytemuck::zeroed_vec(chosen.len()));
    let mut tuner = Tuner { target, groups, machine, probes: chosen.iter().map(probe).collect(), sheets, slopes };
    let mut error = target.error(&mut tuner.machine, groups);
    context.evaluations += 1;
    for probe in tuner.probes.iter_mut().filter(|probe| !probe.variation.jumps.is_empty() && !target.is_texture()) {
        probe.find_reach(&mut tuner.machine, numbers[probe.number], &mut context.evaluations);
    }

    let (pixels, has_edges) = ((groups.len() * LANES) as f32, tuner.probes.iter().any(|probe| probe.reach.is_some()));
    let (mut damping, mut widening) = (0.01, context.magnitude(0.15, 1.0));
    for step in 0..if chosen.is_empty() { 0 } else { steps } {
        let band = (widening * error / target.variance).min(0.1).max(4.0 / pixels);
        let nudges: Vec<_> =
            tuner.probes.iter().map(|probe| probe.nudges(target, numbers[probe.number], band)).collect();
        context.evaluations += nudges.as_flattened().iter().filter(|&&by| by != 0.0).count() as u64;
        tuner.machine.set(numbers);
        let (system, before) = (tuner.linearise(&nudges), error);
        // A number that hardly shows would otherwise be sent far away for a sliver of gain.
        let toll = f64::from(0.02 * error * pixels);
        for _ in 0..4 {
            let scale = |index: usize| f64::from(scale(numbers[chosen[index].0]));
            let moves = system
                .solve(|index, diagonal| diagonal * (1.0 + damping) + toll * (0.1 + damping) / scale(index).powi(2));
            let mut trial = numbers.clone();
            for (&(number, _), by) in chosen.iter().zip(moves).filter(|(_, by)| by.is_finite()) {
                trial[number] = (trial[number] - by as f32).clamp(-LARGEST, LARGEST);
            }
            tuner.machine.set(&trial);
            let found = target.error(&mut tuner.machine, groups);
            context.evaluations += 1;
            if found < error {
                (*numbers, error, damping) = (trial, found, (damping * 0.15).max(1e-6));
                break;
            }
            damping = (damping * 8.0).max(0.003);
        }
        if error > 0.985 * before {
            if !has_edges || widening < 0.05 || (step > 0 && steps < 10) {
                break;
            }
            (widening, damping) = (0.25 * widening, 0.01);
        }
        if error < 0.5 * ROUNDING {
            break;
        }
    }
    error
}
