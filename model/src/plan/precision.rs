//! Which steps of a plan work in 16-bit floats.

use super::{Given, Plan, Value};

/// The floats in which a shader multiplies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    /// 32 bits throughout.
    Full,
    /// 16 bits from the [layer](Plan::layer_of) with this index on.
    HalfFrom(usize),
}

impl Precision {
    /// Whether a step works in 16-bit floats. One that first reads depth never does, since rounding depth before it has
    /// been differenced moves outlines.
    pub fn is_half(self, plan: &Plan, value: Value) -> bool {
        let Self::HalfFrom(first) = self else { return false };
        let first_operand = plan.step(value).operation.operands().first().copied();
        let first_source = first_operand.and_then(|operand| plan.source(operand.value));
        plan.layer_of(value) >= first && !first_source.is_some_and(|source| source.needs(Given::Depth))
    }

    /// The same, unless 16-bit floats are not at hand.
    pub fn if_offered(self, has_half: bool) -> Self {
        if has_half { self } else { Self::Full }
    }
}
