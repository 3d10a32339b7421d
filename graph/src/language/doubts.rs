//! What an expression may mean, or may be a slip for. Each gets a warning.

use thiserror::Error;

use super::tokens::{END, Tokens};

#[derive(Debug, Error)]
pub(crate) enum Doubt {
    #[error("{whole},{fraction} is read as two arguments; write {whole}.{fraction}, or put a space after the comma")]
    DecimalComma { whole: String, fraction: String },
    #[error("// {0} is read as a comment; to divide and round down, write floor(x / {0})")]
    FloorDivision(String),
    #[error("{written} is a float, and is rounded to {rounded}; write {written}u for a whole number")]
    RoundedNumber { written: u32, rounded: f64 },
}

/// The doubts about an expression that has been read without an error.
pub(crate) fn doubts(text: &str) -> Vec<Doubt> {
    let mut doubts = decimal_commas(text);
    doubts.extend(text.lines().filter_map(floor_division));
    let mut tokens = Tokens::new(text);
    while tokens.peek() != END {
        doubts.extend(rounded_number(tokens.next()));
    }
    doubts
}

/// The commas so far of one call.
#[derive(Default)]
struct Commas {
    is_any_spaced: bool,
    between_digits: Vec<Doubt>,
}

/// `vec3(0,5, 1)` is doubtful and `vec3(0,5,1)` is not, since only the first spaces its commas in two ways.
fn decimal_commas(text: &str) -> Vec<Doubt> {
    let mut doubts = Vec::new();
    let mut open_calls: Vec<Commas> = Vec::new();
    let mut tokens = Tokens::new(text);
    let mut previous = "";
    while tokens.peek() != END {
        let token = tokens.next();
        if token == "(" {
            open_calls.push(Commas::default());
        } else if token == ")" {
            let closed = open_calls.pop().unwrap_or_default();
            if closed.is_any_spaced {
                doubts.extend(closed.between_digits);
            }
        } else if let Some(commas) = open_calls.last_mut().filter(|_| token == ",") {
            if !tokens.consumed().ends_with(',') {
                commas.is_any_spaced = true;
            } else if is_digits(previous) && is_digits(tokens.peek()) {
                commas
                    .between_digits
                    .push(Doubt::DecimalComma { whole: previous.into(), fraction: tokens.peek().into() });
            }
        }
        previous = token;
    }
    doubts
}

pub(super) fn is_digits(token: &str) -> bool {
    !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_digit())
}

/// Python's `x // 2`.
fn floor_division(line: &str) -> Option<Doubt> {
    let (code, comment) = line.split_once("//")?;
    let follows_operand = code.trim_end().ends_with(|last: char| last.is_alphanumeric() || last == ')');
    let divisor = comment.trim();
    let is_number = divisor.parse::<f32>().is_ok_and(f32::is_finite);
    (follows_operand && is_number).then(|| Doubt::FloorDivision(divisor.into()))
}

/// A mask or a hash's factor with more bits than a float has.
fn rounded_number(token: &str) -> Option<Doubt> {
    let written: u32 = token.parse().ok()?;
    let rounded = f64::from(written as f32);
    (rounded != f64::from(written)).then_some(Doubt::RoundedNumber { written, rounded })
}
