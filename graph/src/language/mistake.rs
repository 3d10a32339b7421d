//! Expressions that can be read, and don't do what their author meant.
//!
//! Most mistakes depend on what is wired to the node, so they are found as it is compiled. A graph that has one still
//! opens, and can be corrected in an editor.

use super::{error::ExpressionError, expression::excerpt};

/// Some bytes of an expression, which is short enough for 16 bits.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Span {
    pub start: u16,
    pub end: u16,
}

impl Span {
    /// It runs to the next token, so it may end with a comment, which is left out.
    pub fn of(self, text: &str) -> String {
        let part = &text[self.start.into()..self.end.into()];
        excerpt(part.split_once("//").map_or(part, |(code, _)| code).trim_end())
    }
}

/// What the parser suspects. The builder looks at the operands, and decides.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Mistake {
    /// `^` between anything but whole numbers. `is_float_literal` is said of the right operand.
    CaretForPower { base: Span, exponent: Span, is_float_literal: bool },
    /// Another bit operator of two operands, on a vector.
    BitsOfVectors { sign: Span },
    /// `~` on a vector or a condition.
    TildeForNot,
    /// `a < b < c`, which compares a condition with a number.
    ChainedComparison,
    /// A function that has no defaults, or that is used as if it were a variable.
    MissingArguments { function: Span },
    /// `0,05`, whose second part is nobody's way to write a number.
    DecimalComma { fraction: Span },
}

impl Mistake {
    /// The error for the expression that it was found in.
    pub fn in_expression(self, text: &str) -> ExpressionError {
        ExpressionError::Mistake { excerpt: excerpt(text), advice: self.advice(text) }
    }

    fn advice(self, text: &str) -> String {
        match self {
            Self::CaretForPower { base, exponent, .. } => {
                let base = base.of(text);
                let exponent = exponent.of(text);
                let product = if exponent == "2" { format!(" or {base}*{base}") } else { String::new() };
                format!(
                    "^ is the exclusive or of whole numbers, and not a power; write pow({base}, {exponent}){product}, \
                     or put int() round each side"
                )
            }
            Self::BitsOfVectors { sign } => {
                let sign = sign.of(text);
                format!("{sign} works on the bits of single whole numbers; take one component, such as .x")
            }
            Self::TildeForNot => {
                "~ flips the bits of a single whole number; write ~int(x), or ! before a condition, or 1 - x".into()
            }
            Self::ChainedComparison => "comparisons don't chain; write a < b < c as a < b && b < c".into(),
            Self::MissingArguments { function } => {
                let function = function.of(text);
                format!("{function} is a function, and lacks arguments; give them all, as {function}(…)")
            }
            Self::DecimalComma { fraction } => {
                let fraction = fraction.of(text);
                format!("a comma separates arguments; write the decimal ,{fraction} as .{fraction}")
            }
        }
    }
}
