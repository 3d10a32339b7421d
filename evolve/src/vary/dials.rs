//! Drawing some of a graph's numbers anew, and redrawing only what depends on them.

use super::prior::Knob;
use crate::{
    context::Context,
    genome::Genome,
    loss::{Detail, Group},
    machine::{LANES, Machine, Program, Variation},
};

pub(super) struct Dials<'a> {
    pub knobs: Vec<Knob>,
    /// For each knob, where its wired neighbour is read while varying.
    besides: Vec<Option<u32>>,
    pub variation: Variation,
    pub machines: Vec<Machine<'a>>,
    kept: Vec<f32>,
}

impl<'a> Dials<'a> {
    /// Knobs that the program doesn't read are left out.
    pub fn new(program: &'a Program, numbers: &[f32], knobs: &[Knob], groups: &[Group]) -> Self {
        let placed = |(number, place)| Some((*knobs.iter().find(|knob| knob.number == number)?, place));
        let (knobs, places): (Vec<_>, Vec<_>) = program.numbers().filter_map(placed).unzip();
        let (variation, moved) = program.vary(&places);
        let beside = |knob: &Knob| Some(moved[program.place(knob.beside?)? as usize]);
        let machine = |group: &Group| {
            let mut machine = Machine::new(program, numbers);
            machine.draw(&group.blocks[0]);
            (0..knobs.len()).for_each(|index| machine.fill(&variation, index, numbers[knobs[index].number]));
            machine
        };
        let (besides, kept) =
            (knobs.iter().map(beside).collect(), knobs.iter().map(|knob| numbers[knob.number]).collect());
        Self { machines: groups.iter().map(machine).collect(), besides, kept, knobs, variation }
    }

    /// Draws the knobs that are `chosen`, in order, so that an edge is drawn from what now comes to it.
    pub fn draw(&mut self, context: &mut Context, values: &mut [f32], chosen: impl Fn(usize) -> bool) {
        let (machine, ops, mut done, mut pixel) = (&mut self.machines[0], &self.variation.ops[..], 0, 0);
        for (index, (knob, beside)) in self.knobs.iter().zip(&self.besides).enumerate() {
            if knob.component == 0 {
                pixel = context.rng.usize(..LANES);
            }
            if chosen(index) {
                let needed = ops.partition_point(|op| Some(op.to) <= *beside).max(done);
                machine.redraw(&ops[std::mem::replace(&mut done, needed)..needed]);
                values[index] = knob.draw(context, self.kept[index], beside.map(|place| machine.get(place)), pixel);
            }
            machine.fill(&self.variation, index, values[index]);
        }
    }

    pub fn values(&self) -> Vec<f32> {
        self.kept.clone()
    }

    pub fn write(&self, values: &[f32], numbers: &mut [f32]) {
        self.knobs.iter().zip(values).for_each(|(knob, &value)| numbers[knob.number] = value);
    }
}

/// Sets the knobs to the best of so many draws by the loss itself, after `adjust` has had its say on each.
pub(super) fn scatter(
    genome: &mut Genome,
    context: &mut Context,
    knobs: &[Knob],
    draws: usize,
    mut adjust: impl FnMut(&mut Genome, &mut Context),
) {
    let (groups, program) = (context.sample(Detail::Coarse), genome.program.clone());
    let mut dials = Dials::new(&program, &genome.flat.numbers, knobs, &groups[..1]);
    let (mut machine, mut values) = (Machine::new(&program, &genome.flat.numbers), dials.values());
    let mut best = (f32::INFINITY, genome.flat.numbers.clone());
    for _ in 0..draws {
        dials.draw(context, &mut values, |_| true);
        dials.write(&values, &mut genome.flat.numbers);
        adjust(genome, context);
        machine.set(&genome.flat.numbers);
        let error = context.target.error(&mut machine, groups);
        if error < best.0 {
            best = (error, genome.flat.numbers.clone());
        }
    }
    context.evaluations += draws as u64;
    genome.flat.numbers = best.1;
}
