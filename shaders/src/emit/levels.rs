//! What a pass needs where a plan has levels, in any language: its own size, and the values that it resamples.

use scumble_model::{
    Style,
    plan::{Filter, Level, Resampling, Source},
};

use super::{
    formulas,
    pixel::{self, Load},
    syntax::{Syntax, Type},
};
use crate::schedule::{self, Handed, Pass, Slot};

/// How a level's width or height follows from the frame's: `(side + add) / divide`, rounded down.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SizeRule {
    pub add: usize,
    pub divide: usize,
}

impl SizeRule {
    /// The same as [`Level::size`], with no loop.
    pub fn of(level: Level) -> Self {
        let divide = 1 << level.halvings();
        Self { add: 5 * (divide - 1), divide }
    }
}

/// The expression for a level's size.
pub(crate) fn size(level: Level) -> String {
    match SizeRule::of(level) {
        SizeRule { divide: 1, .. } => "cnn_size()".into(),
        SizeRule { add, divide } => format!("(cnn_size() + {add}) / {divide}"),
    }
}

/// The function that gives a pixel's neighbour at a level.
pub(super) fn neighbour_function(level: Level) -> &'static str {
    if level == Level::Full { "cnn_neighbour" } else { "cnn_level_neighbour" }
}

/// The expression for a step that is a source, at a pixel of its level.
pub(super) fn source_call(source: Source, level: Level, at: &str, syntax: &Syntax) -> String {
    let at = if level.halvings() == 0 { at.to_owned() } else { format!("{at} * {}", 1 << level.halvings()) };
    formulas::source_call(source, &at, syntax)
}

/// The function that gives a slot of a step that resamples, at a pixel.
pub(super) fn resampled_function(slot: Slot) -> String {
    format!("cnn_resampled{}_{}", slot.value.index(), slot.group)
}

/// For a step that doubles, the function that gives the coarser row above (0) or below (1) a pixel, at its column.
pub(super) fn row_function(slot: Slot) -> String {
    format!("cnn_row{}_{}", slot.value.index(), slot.group)
}

/// The share of the second of two coarser pixels, from a column or a row.
pub(super) fn second_share(index: &str, syntax: &Syntax) -> String {
    format!("0.75 - 0.5 * {}({index} - {index} / 2 * 2)", syntax.name(Type::Float))
}

/// Those functions, as far as a pass needs them. They call those of the stem's sources and activations.
pub(crate) fn functions(style: &Style, pass: &Pass, syntax: &Syntax, load: Load) -> String {
    let plan = style.network().plan();
    let writer = Writer { style, pass, syntax, load };
    let resamplings = pass.resamplings(plan);
    let mut text = String::new();
    if pass.level != Level::Full {
        text += &writer.neighbour();
    }
    if resamplings.iter().any(|(_, resampling)| resampling.filter != Filter::Double) {
        let finer = pass.level.finer().expect("what is halved has a finer level");
        text += &writer.tap("cnn_finer_tap", finer, &format!("2 * at - {}", Filter::LEAD));
    }
    if resamplings.iter().any(|(_, resampling)| resampling.filter == Filter::Double) {
        text += &writer.tap("cnn_coarser_tap", Level::Halved(pass.level.halvings() + 1), "(at + 1) / 2");
    }
    for (value, resampling) in resamplings {
        for slot in schedule::slots(plan, value) {
            text += &writer.resampled(slot, resampling);
        }
    }
    text
}

struct Writer<'a> {
    style: &'a Style,
    pass: &'a Pass,
    syntax: &'a Syntax,
    load: Load<'a>,
}

const PIXEL_AND_OFFSET: [(Type, &str); 3] = [(Type::Int2, "at"), (Type::Int, "x"), (Type::Int, "y")];

impl Writer<'_> {
    fn neighbour(&self) -> String {
        let int2 = self.syntax.name(Type::Int2);
        let body = format!("return clamp(at + {int2}(x, y), {int2}(0, 0), {} - 1);", size(self.pass.level));
        self.syntax.function(neighbour_function(self.pass.level), &PIXEL_AND_OFFSET, Type::Int2, &[body])
    }

    /// A function that gives one of a pixel's taps in another level, counting from the `first`.
    fn tap(&self, name: &str, other: Level, first: &str) -> String {
        let int2 = self.syntax.name(Type::Int2);
        let body = format!("return clamp({first} + {int2}(x, y), {int2}(0, 0), {} - 1);", size(other));
        self.syntax.function(name, &PIXEL_AND_OFFSET, Type::Int2, &[body])
    }

    fn resampled(&self, slot: Slot, resampling: Resampling) -> String {
        let read = Slot { value: resampling.value, group: slot.group };
        let load = |handed: Handed, at: &str| {
            let texture = self.pass.texture_of(handed, read).expect("the schedule keeps what a later pass resamples");
            (self.load)(handed, texture, at)
        };
        let mut text = String::new();
        let statements = match resampling.filter {
            Filter::Mean => {
                let stem = format!("cnn_stem{}_{}", read.value.index(), read.group);
                text += &pixel::function(&stem, self.style, self.pass, &[read], self.syntax, self.load);
                self.halving(Filter::Mean, |at| format!("{stem}({at})"))
            }
            Filter::Average | Filter::Halve => self.halving(resampling.filter, |at| load(Handed::Finer, at)),
            Filter::Double => {
                text += &self.coarser_row(slot, |at| load(Handed::Coarser, at));
                let row = row_function(slot);
                let share = second_share("at.y", self.syntax);
                vec![format!("return {}({row}(at, 0), {row}(at, 1), {share});", self.syntax.mix)]
            }
        };
        text + &self.syntax.function(&resampled_function(slot), &[(Type::Int2, "at")], Type::Float4, &statements)
    }

    fn halving(&self, filter: Filter, read: impl Fn(&str) -> String) -> Vec<String> {
        let taps = || filter.weights().into_iter().enumerate().filter(|&(_, weight)| weight != 0.0);
        let mut terms = Vec::new();
        for (y, row_weight) in taps() {
            for (x, column_weight) in taps() {
                terms.push(format!(
                    "{} * {}",
                    row_weight * column_weight,
                    read(&format!("cnn_finer_tap(at, {x}, {y})"))
                ));
            }
        }
        vec![format!("return {};", terms.join("\n        + "))]
    }

    fn coarser_row(&self, slot: Slot, read: impl Fn(&str) -> String) -> String {
        let [left, right] = [0, 1].map(|x| read(&format!("cnn_coarser_tap(at, {x}, y)")));
        let body = format!("return {}({left}, {right}, {});", self.syntax.mix, second_share("at.x", self.syntax));
        self.syntax.function(&row_function(slot), &[(Type::Int2, "at"), (Type::Int, "y")], Type::Float4, &[body])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rule_gives_each_levels_size() {
        for level in (1..=Level::MOST_HALVINGS).map(Level::Halved) {
            let SizeRule { add, divide } = SizeRule::of(level);
            for side in 1..300 {
                assert_eq!(level.size([side; 2]), [(side + add) / divide; 2]);
            }
        }
    }
}
