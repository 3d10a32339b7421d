//! Weights as the arguments of calls.

use crate::emit::list;

/// The base in which scale codes are written.
pub(super) const SCALE_LEVELS: u32 = 100;

/// Four numbers as the digits of one, lowest first. Zeros stay zeros, so unused weights take little room.
pub(super) fn digits(numbers: [i32; 4], base: u32) -> u32 {
    numbers.iter().rev().fold(0, |word, number| word * base + number.rem_euclid(base as i32) as u32)
}

/// Appends a call, and gives the bytes that it takes once it is minified and its function's name is one letter.
pub(super) fn put_call(text: &mut String, function: &str, arguments: &[impl ToString]) -> usize {
    let rest = format!("({});", list(arguments.iter().map(ToString::to_string)).replace(' ', ""));
    put!(text, "{function}{rest}");
    1 + rest.len()
}
