//! The functions that the calls need besides the frame: one for each source, activation and dilation.

use scumble_model::plan::{Activation, Formula, Given, Source};

use super::access::Access;
use crate::emit::{formulas::Statement, substitute};

/// What an expression was so many rows ago.
pub(super) fn rows_above(value: &str, rows: usize) -> String {
    format!("{}{value}{}", "above(".repeat(rows), ")".repeat(rows))
}

/// `window_N()`, which takes a value from the tape and pushes its nine taps.
pub(super) fn window_function(dilation: usize) -> String {
    let middle = rows_above("c", dilation);
    let top = rows_above("b", dilation);
    format!("fn window_{dilation}() {{ let c = below(); let b = {middle}; push_window({top}, b, c, {dilation}); }}\n")
}

/// A name that a formula uses, with its expression in the frame and a short name that is free to hold it.
struct Argument {
    name: &'static str,
    expression: &'static str,
    variable: &'static str,
}

impl Argument {
    /// Whether the expression is a single call, and so needs no brackets wherever it stands.
    fn is_one_call(&self) -> bool {
        let mut depth = 0;
        self.expression.chars().all(|c| {
            depth += i32::from(c == '(') - i32::from(c == ')');
            depth > 0 || c == ')' || c.is_ascii_alphanumeric()
        })
    }
}

pub(super) fn activation_function(activation: Activation) -> String {
    let sums = Argument { name: "x", expression: "finish(a, b, c)", variable: "x" };
    format!(
        "fn {}(a: Word, b: Word, c: i32) {{ {} }}\n",
        activation.name(),
        push_formula(activation.formula(), &[sums])
    )
}

pub(super) fn source_function(source: Source, access: &Access) -> String {
    let arguments = Given::ALL.map(|given| {
        let variable = match given {
            Given::Colour | Given::Guide => "a",
            Given::Depth => "b",
            Given::Uv => "x",
            Given::Pixel => "c",
            Given::Seed => "seed",
        };
        Argument { name: given.name(), expression: access.given(given), variable }
    });
    let constants = Argument { name: Source::CONSTANTS, expression: "vec4(a, b, x, d)", variable: "row" };
    let parameters = if source.constants().is_some() { "a: Word, b: Word, x: Word, d: Word" } else { "" };
    let arguments = Vec::from_iter(arguments.into_iter().chain([constants]));
    format!("fn {}({parameters}) {{ {} }}\n", source.name(), push_formula(source.formula(), &arguments))
}

/// `push_grain(a)`, for the level whose pixels each span `a` of the frame's. It takes the expressions for what is given.
pub(super) fn grain_function(pixel: &'static str, seed: &'static str) -> String {
    let arguments = [
        Argument { name: Given::Pixel.name(), expression: pixel, variable: "c" },
        Argument { name: Given::Seed.name(), expression: seed, variable: "b" },
        Argument { name: Source::CONSTANTS, expression: "vec2u(Pixel(a))", variable: "x" },
    ];
    format!("fn push_grain(a: i32) {{ {} }}\n", push_formula(Source::Grain(1).formula(), &arguments))
}

/// Statements that push a formula's result. An argument that is used once is written in its place.
fn push_formula(formula: Formula, arguments: &[Argument]) -> String {
    let mut text = String::new();
    let mut replacements = vec![("vec4f", "Value")];
    for argument in arguments {
        match formula.mentions(argument.name) {
            0 => {}
            1 if argument.is_one_call() => replacements.push((argument.name, argument.expression)),
            _ => {
                put!(text, "let {} = {};", argument.variable, argument.expression);
                replacements.push((argument.name, argument.variable));
            }
        }
    }
    for statement in Statement::all_of(formula) {
        put!(text, "let {} = {};", statement.name, substitute(statement.value, &replacements));
    }
    put!(text, "push({});", substitute(formula.result, &replacements));
    text
}
