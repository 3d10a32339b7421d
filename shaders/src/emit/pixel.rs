//! A pass as a function of one pixel, in any language.

use std::collections::HashMap;

use scumble_model::{
    Style,
    plan::{Activation, Convolution, Operation, Plan, QuantisedMatrix, Value, perceived_taps},
};

use super::{
    float_list, levels, list,
    syntax::{Syntax, Type},
};
use crate::schedule::{Handed, Pass, Slot};

/// How a host reads the textures that a pass is handed: the expression for one of them, from its index and a pixel.
pub(crate) type Load<'a> = &'a dyn Fn(Handed, usize, &str) -> String;

/// A function with this name that gives the first of these slots at `pixel`, and leaves each other one in a
/// [variable](further_slot). A pass may have a window only in its first step.
///
/// It calls `cnn_neighbour(pixel, dx, dy)`, the [functions](super::formulas) of its sources and activations, and those
/// [of its level](levels::functions).
pub(crate) fn function(name: &str, style: &Style, pass: &Pass, slots: &[Slot], syntax: &Syntax, load: Load) -> String {
    let mut writer = Writer { style, pass, syntax, load, statements: Vec::new(), variables: HashMap::new() };
    let results = Vec::from_iter(slots.iter().map(|&slot| writer.read(Read { slot, dx: 0, dy: 0 })));
    let mut globals = String::new();
    for (index, result) in results.iter().enumerate().skip(1) {
        put!(globals, "{}", syntax.global(Type::Float4, &further_slot(name, index)));
        writer.statements.push(format!("{} = {result};", further_slot(name, index)));
    }
    writer.statements.push(format!("return {};", results[0]));
    globals + &syntax.function(name, &[(Type::Int2, "pixel")], Type::Float4, &writer.statements)
}

/// The variable in which a function leaves its slot with this index.
pub(crate) fn further_slot(function: &str, index: usize) -> String {
    format!("{function}_{index}")
}

/// The activations whose functions a pass calls.
pub(crate) fn activations(plan: &Plan, pass: &Pass) -> Vec<Activation> {
    let mut activations = Vec::new();
    for value in [pass.on_demand(plan), pass.steps.clone()].concat() {
        match &plan.step(value).operation {
            Operation::Source(_) | Operation::Resample(_) | Operation::Perceive(_) => {}
            Operation::Convolve(Convolution { activation, .. }) => {
                if *activation != Activation::Linear && !activations.contains(activation) {
                    activations.push(*activation);
                }
            }
        }
    }
    activations
}

/// A slot, so many pixels to the right and down.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Read {
    slot: Slot,
    dx: i32,
    dy: i32,
}

struct Writer<'a> {
    style: &'a Style,
    pass: &'a Pass,
    syntax: &'a Syntax,
    load: Load<'a>,
    statements: Vec<String>,
    /// What has been read or computed so far.
    variables: HashMap<Read, String>,
}

impl Writer<'_> {
    /// The variable that holds a read. Writes the statements for it, the first time.
    fn read(&mut self, read: Read) -> String {
        if let Some(variable) = self.variables.get(&read) {
            return variable.clone();
        }
        let Read { slot, dx, dy } = read;
        let is_here = dx == 0 && dy == 0;
        let neighbour = levels::neighbour_function(self.pass.level);
        let at = if is_here { "pixel".into() } else { format!("{neighbour}(pixel, {dx}, {dy})") };
        let variable = if let Some(texture) = self.pass.texture_of(Handed::Own, slot) {
            self.fetch(&(self.load)(Handed::Own, texture, &at))
        } else {
            let step = self.style.network().plan().step(slot.value);
            match &step.operation {
                Operation::Source(source) => self.fetch(&levels::source_call(*source, step.level, &at, self.syntax)),
                Operation::Perceive(perceived) => self.perceive(*perceived, slot.group),
                Operation::Resample(_) => self.fetch(&format!("{}({at})", levels::resampled_function(slot))),
                Operation::Convolve(convolution) => {
                    assert!(is_here, "the schedule starts a pass at each window");
                    self.convolve(convolution, slot.value, slot.group)
                }
            }
        };
        self.variables.insert(read, variable.clone());
        variable
    }

    fn fetch(&mut self, expression: &str) -> String {
        let variable = format!("x{}", self.variables.len());
        self.statements.push(self.syntax.variable(Type::Float4, &variable, expression));
        variable
    }

    fn perceive(&mut self, perceived: Value, group: usize) -> String {
        let groups = self.style.network().plan().step(perceived).groups;
        let slot = Slot { value: perceived, group: group % groups };
        let mut terms = Vec::new();
        for tap in perceived_taps(group / groups) {
            terms.push(format!("{:?} * {}", tap.weight, self.read(Read { slot, dx: tap.dx, dy: tap.dy })));
        }
        self.fetch(&terms.join(" + "))
    }

    /// Sums in whole steps, which keeps the weights short, and then multiplies by the step sizes.
    fn convolve(&mut self, convolution: &Convolution, value: Value, group: usize) -> String {
        let plan = self.style.network().plan();
        let weights = &self.style.quantised()[convolution.matrix.index()];
        let mut inputs = Vec::new();
        for block in plan.blocks(&convolution.reads) {
            let slot = Slot { value: block.value, group: block.group };
            inputs.push(self.read(Read { slot, dx: block.dx, dy: block.dy }));
        }

        let sum = format!("sum{}_{group}", value.index());
        let vector = self.syntax.name(Type::Float4);
        let biases = weights.row(convolution.bias_row, group);
        self.statements.push(self.syntax.variable(Type::Float4, &sum, &format!("{vector}({})", list(biases))));
        for (block, input) in inputs.iter().enumerate() {
            let numbers = list((4 * block..4 * block + 4).flat_map(|row| weights.row(row, group)));
            self.statements.push(format!("{sum} += {};", (self.syntax.product)(&numbers, input)));
        }
        let steps = weights.scale_codes(group).map(QuantisedMatrix::step);
        self.statements.push(format!("{sum} *= {vector}({});", float_list(steps)));
        if let Some(added) = convolution.reads.added {
            let added = self.read(Read { slot: Slot { value: added, group }, dx: 0, dy: 0 });
            self.statements.push(format!("{sum} += {added};"));
        }
        if convolution.activation != Activation::Linear {
            self.statements.push(format!("{sum} = cnn_{}({sum});", convolution.activation.name()));
        }
        sum
    }
}
