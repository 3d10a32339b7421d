//! Finding the numbers of a part of a graph that least squares can't slide to: a noise's scale, a wave's direction.
//!
//! The part is judged alone, by how well it follows what some wire would have to carry for the picture to be right.
//! That costs only the part's own steps, and doesn't depend on gains and colours that are yet to be tuned.

use scumble_graph::flat::Register;

use super::{dials::Dials, prior::Knob};
use crate::{
    context::Context,
    genome::Genome,
    loss::{Detail, Group},
    machine::{Lanes, Machine, Program, within},
    tune::scale,
};

/// For one component of a wire and one block: how much each pixel feels a change, and that times the change it wants.
struct Want {
    weight: Lanes,
    pull: Lanes,
    totals: [f32; 2],
}

/// What a wire should carry, to first order.
pub(super) struct Wish<'a> {
    groups: &'a [Group],
    /// By block, and then by component.
    wants: Vec<Vec<Want>>,
    /// The squared error now, and with the best constant on the wire.
    pub energy: f32,
    rest: f32,
}

/// The best `gain * feature + offset` for each component of the wire.
pub(super) struct Fit {
    pub lines: Vec<[f32; 2]>,
    /// The error that it promises, as a share of the error now.
    pub promise: f32,
}

impl<'a> Wish<'a> {
    /// The registers `wire` are nudged by `by` each way. The wish is for a change to them, or if the registers
    /// `instead_of` are given, for a value to replace those.
    pub fn new(
        genome: &Genome,
        context: &mut Context<'a>,
        wire: &[Register],
        by: f32,
        instead_of: &[Register],
    ) -> Option<Self> {
        let detail = if context.chance(0.15) { Detail::Fine } else { Detail::Medium };
        let (target, groups, program) = (context.target, context.sample(detail), &genome.program);
        let varied = |&register: &Register| program.place(register).map(|place| (place, program.vary(&[place]).0));
        let (nudges, mut machine) =
            (wire.iter().map(varied).collect::<Vec<_>>(), Machine::new(program, &genome.flat.numbers));
        let (mut sheet, mut residuals, mut ends) = (target.sheet(), target.sheet(), [Lanes::ZERO; 2]);
        let mut wish = Self { groups, wants: Vec::new(), energy: 0.0, rest: 0.0 };
        context.evaluations += 1 + 2 * wire.len() as u64;
        for group in groups {
            machine.draw(&group.blocks[0]);
            for (channel, residual) in residuals.iter_mut().enumerate() {
                target.keep(machine.get(program.roots[channel]), &mut sheet, channel, 0);
                target.residual(group, &sheet, channel, residual);
                wish.energy += residual.energy();
            }
            let mut wants = Vec::new();
            for (component, nudge) in nudges.iter().enumerate() {
                let (mut weight, mut pull) = (Lanes::ZERO, Lanes::ZERO);
                if let Some((place, variation)) = nudge {
                    let mut sheets = [target.sheet(), target.sheet()];
                    let touched: Vec<_> =
                        (0..target.channels).filter(|&it| variation.roots[it] >= variation.first).collect();
                    for (sheet, by) in sheets.iter_mut().zip([by, -by]) {
                        machine.nudge(variation, *place, by);
                        touched.iter().for_each(|&it| target.keep(machine.get(variation.roots[it]), sheet, it, 0));
                    }
                    for channel in touched {
                        ends.iter_mut()
                            .zip(&sheets)
                            .for_each(|(end, sheet)| target.residual(group, sheet, channel, end));
                        let ([up, down], residual, steepness) = (&ends, &residuals[channel], 0.5 / by);
                        wide!(each!(weight, |at| {
                            let slope = (up[at] - down[at]) * steepness;
                            pull[at] -= slope * residual[at];
                            weight[at] + slope * slope
                        }));
                    }
                }
                if let Some(now) = instead_of.get(component).and_then(|&it| program.place(it)).map(|it| machine.get(it))
                {
                    wish.rest += total!(|at| now[at] * (weight[at] * now[at] + 2.0 * pull[at]));
                    each!(pull, |at| pull[at] + weight[at] * now[at]);
                }
                wants.push(Want { totals: Lanes::ONE.dots([&weight, &pull]), weight, pull });
            }
            wish.wants.push(wants);
        }
        let sum =
            |component: usize, which: usize| wish.wants.iter().map(|wants| wants[component].totals[which]).sum::<f32>();
        let (felt, constant) = (0..wire.len())
            .fold((0.0, 0.0), |(felt, gain), it| (felt + sum(it, 0), gain + sum(it, 1).powi(2) / (sum(it, 0) + 1e-20)));
        wish.rest += wish.energy - constant;
        (felt > 1e-12 && wish.rest.is_finite()).then_some(wish)
    }
}

impl Dials<'_> {
    /// How much of the wish the first root meets on the first so many blocks, and how.
    fn meet(&mut self, wish: &Wish, values: &[f32], blocks: usize, mut line: impl FnMut([f32; 2])) -> f32 {
        let (mut sums, mut origin, [mut feature, mut square]) = ([[0.0; 5]; 4], None, [Lanes::ZERO; 2]);
        for (machine, wants) in self.machines.iter_mut().zip(&wish.wants).take(blocks) {
            values.iter().enumerate().for_each(|(index, &value)| machine.fill(&self.variation, index, value));
            machine.redraw(&self.variation.ops);
            let drawn = machine.get(self.variation.roots[0]);
            let origin = *origin.get_or_insert(drawn[0]);
            wide!({
                each!(feature, |at| within(drawn[at] - origin, -1e6, 1e6));
                each!(square, |at| feature[at] * feature[at]);
            });
            for (sums, Want { weight, pull, totals }) in sums.iter_mut().zip(wants) {
                let ([first, joint], [second]) = (feature.dots([weight, pull]), square.dots([weight]));
                sums.iter_mut().zip([totals[0], totals[1], first, second, joint]).for_each(|(sum, term)| *sum += term);
            }
        }
        let met = |&[weight, pull, first, second, joint]: &[f32; 5]| {
            let mean = first / (weight + 1e-20);
            let covariance = joint - pull * mean;
            let gain = covariance / (1.0001 * second - first * mean + 1e-7 * weight + 1e-20);
            line([gain, pull / (weight + 1e-20) - gain * (mean + origin.unwrap_or(0.0))]);
            gain * covariance
        };
        Some(sums[..wish.wants[0].len()].iter().map(met).sum::<f32>()).filter(|met| met.is_finite()).unwrap_or(0.0)
    }
}

/// Sets the knobs to where the register `feature` meets a wish best: the best few of many draws on few pixels are
/// tried on more, and the best of those climbs.
pub(super) fn aim(genome: &mut Genome, context: &mut Context, wish: &Wish, feature: Register, knobs: &[Knob]) -> Fit {
    let program = Program::new(&genome.flat, &[feature]);
    let (mut dials, all) = (Dials::new(&program, &genome.flat.numbers, knobs, wish.groups), wish.groups.len());
    let (count, mut values) = (dials.knobs.len(), dials.values());
    let draws = (context.magnitude(0.3, 2.0) * [0.0, 30.0, 90.0, 160.0, 220.0][count.min(4)]) as usize;
    let mut leaders = vec![(0.0, values.clone()); 4];
    for _ in 0..draws {
        dials.draw(context, &mut values, |_| true);
        let met = dials.meet(wish, &values, all / 4, drop);
        if met > leaders[3].0 {
            leaders[3] = (met, values.clone());
            leaders.sort_by(|a, b| b.0.total_cmp(&a.0));
        }
    }
    leaders.truncate(1 + draws.min(3));
    leaders.iter_mut().for_each(|(met, values)| *met = dials.meet(wish, values, all, drop));
    context.evaluations += (draws + leaders.len()) as u64;
    let (mut most, mut best) = leaders.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).expect("there is one at least");

    // It goes on while it gains, and longer once it is on to something.
    let (mut patience, mut moves) = (2 * count, vec![0.0; count]);
    for _ in 0..50 * count {
        let Some(left) = patience.checked_sub(1) else { break };
        values.copy_from_slice(&best);
        let (one, other) = (context.rng.usize(..count), context.rng.usize(..2 * count));
        if moves.iter().all(|&by| by == 0.0) {
            if context.chance(0.2) {
                dials.draw(context, &mut values, |index| index == one);
            } else {
                for index in [one, other].into_iter().filter(|&index| index < count) {
                    moves[index] = context.sign() * context.magnitude(0.008, 0.2) * scale(best[index]);
                }
            }
        }
        values.iter_mut().zip(&moves).for_each(|(value, by)| *value += by);
        let met = dials.meet(wish, &values, all, drop);
        context.evaluations += 1;
        patience = if met > 1.02 * most { count * if met > 0.04 * wish.rest { 7 } else { 2 } } else { left };
        moves.iter_mut().for_each(|by| *by *= if met > most { 1.5 } else { 0.0 });
        if met > most {
            most = met;
            best.copy_from_slice(&values);
        }
    }
    let mut lines = Vec::new();
    let met = dials.meet(wish, &best, all, |line| lines.push(line));
    dials.write(&best, &mut genome.flat.numbers);
    Fit { lines, promise: (wish.rest - met) / wish.energy }
}
