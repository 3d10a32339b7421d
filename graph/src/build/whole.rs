//! Which floats are sure to be whole numbers, and so whether a user's operator does what was meant.
//!
//! Types can't tell: `2` is a float, and so is each input of a Custom node.

use rustc_hash::FxHashMap;

use super::Builder;
use crate::{
    Type,
    ir::{Id, Instruction, Op},
    language::Mistake,
    native::Native,
    types::Bits,
};

/// Why a value is a whole number. A sum or a product takes the later of its operands'.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Whole {
    /// It is a constant or a uniform that happens to be one.
    ByChance,
    /// It comes from `floor` or the like.
    Rounded,
    /// It comes from an `int`, a `uint` or a `bool`.
    ByType,
    /// It may not be.
    No,
}

#[derive(Default)]
pub(super) struct WholeNumbers {
    /// For each of the first so many values. It is extended only when an operator asks.
    derived: Vec<Whole>,
    /// For uniforms and folded constants, whose instructions don't show it.
    noted: FxHashMap<Id, Whole>,
}

fn of_floats(bits: Bits) -> Whole {
    if bits.iter().all(|&bits| f32::from_bits(bits).fract() == 0.0) { Whole::ByChance } else { Whole::No }
}

/// For an operation whose result is whole whatever its operands are.
fn made_by(op: Op) -> Option<Whole> {
    use Native::*;
    match op {
        Op::Native(IntToFloat | UintToFloat | BoolToFloat) => Some(Whole::ByType),
        Op::Native(Floor | Ceil | Trunc | RoundEven | Sign | Step) => Some(Whole::Rounded),
        _ => None,
    }
}

impl Builder<'_> {
    /// Whether the operator that is about to run on the top of the stack makes this mistake.
    pub(super) fn makes(&mut self, mistake: Mistake) -> bool {
        match (mistake, &self.stack[..]) {
            (Mistake::CaretForPower { is_float_literal, .. }, &[.., left, right]) => {
                let mut sides = [self.as_bit_operand(left), self.as_bit_operand(right)];
                // Equal constants are one value, so a literal would be taken for a `floor` that folded to the same.
                if is_float_literal && sides[1] != Whole::No {
                    sides[1] = Whole::ByChance;
                }
                // `2^3` and `floor(x)^2` are whole, and are powers all the same.
                let is_exclusive_or = sides.contains(&Whole::ByType) || sides == [Whole::Rounded; 2];
                sides.contains(&Whole::No) || !is_exclusive_or
            }
            (Mistake::BitsOfVectors { .. }, &[.., left, right]) => {
                self.loses_components(left) || self.loses_components(right)
            }
            (Mistake::TildeForNot, &[.., operand]) => self.ty(operand) == Type::Bool || self.loses_components(operand),
            (Mistake::ChainedComparison, &[.., right]) => self.ty(right) != Type::Bool,
            _ => true,
        }
    }

    /// Takes the uniform that was read as `id` to be whole if its value is.
    pub(super) fn note_uniform(&mut self, id: Id, value: Bits) {
        self.whole_numbers.noted.insert(id, of_floats(value));
    }

    /// Keeps what is known of an instruction that has been folded into the constant `id`.
    pub(super) fn note_folded(&mut self, id: Id, instruction: &Instruction) {
        let noted = &self.whole_numbers.noted;
        let reads_noted = instruction.operands().iter().any(|operand| noted.contains_key(operand));
        if reads_noted || made_by(instruction.op).is_some() {
            let whole = self.derive(instruction);
            if matches!(whole, Whole::Rounded | Whole::ByType) {
                self.whole_numbers.noted.insert(id, whole);
            }
        }
    }

    fn loses_components(&mut self, id: Id) -> bool {
        self.ty(id).is_vector() && self.as_bit_operand(id) == Whole::No
    }

    /// A bit operator drops all but the first component of a vector. That is meant only for a padded constant.
    fn as_bit_operand(&mut self, id: Id) -> Whole {
        for next in self.whole_numbers.derived.len()..=id as usize {
            let whole = self.derive(&self.function.instructions[next]);
            self.whole_numbers.derived.push(whole);
        }
        let whole = self.known(id);
        if self.ty(id).is_vector() && whole != Whole::ByChance { Whole::No } else { whole }
    }

    /// For a constant, or a value that has been derived.
    fn known(&self, id: Id) -> Whole {
        let WholeNumbers { derived, noted } = &self.whole_numbers;
        let found = noted.get(&id).or(derived.get(id as usize));
        found.copied().unwrap_or_else(|| self.derive(self.function.instruction(id)))
    }

    fn derive(&self, instruction: &Instruction) -> Whole {
        use Native::*;
        if !instruction.ty.is_float() {
            return Whole::ByType;
        }
        let operands = instruction.operands();
        let latest = |operands: &[Id]| operands.iter().map(|&id| self.known(id)).max().unwrap_or(Whole::No);
        // As in C, `int(x) / 2` counts as whole, since the bit operator rounds it as C's division would.
        let quotient = || if self.known(operands[0]) == Whole::ByType { latest(operands) } else { Whole::No };
        match instruction.op {
            Op::Constant => of_floats(instruction.arguments),
            Op::Swizzle(_) | Op::Vector | Op::Dot => latest(operands),
            Op::Native(Add | Subtract | Multiply | Negate | Min | Max | Abs | Saturate | Exp2) => latest(operands),
            Op::Native(Select) => latest(&operands[..2]),
            Op::Native(Divide) => quotient(),
            Op::Call(helper) if self.library.helper(helper).name == "sg_quotient" => quotient(),
            other => made_by(other).unwrap_or(Whole::No),
        }
    }
}
