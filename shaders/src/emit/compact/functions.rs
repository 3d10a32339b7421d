//! The functions that the calls need besides the frame: one for each source, activation and dilation.

use scumble_model::plan::{Activation, Formula, Given, Source};

use super::access::Access;
use crate::emit::{formulas::Statement, substitute};

/// `window_N(x, a)`, which sets `top`, `middle` and `bottom` to the taps of the window whose bottom row has `x`, and
/// moves `pixel` up to its centre. Its history starts at the place `a`. Below the picture, the last row repeats.
pub(super) fn window_function(dilation: usize) -> String {
    let rows_above = |value: &str, first: usize| {
        let place = |index: usize| if index == 0 { "a".into() } else { format!("a + {index}") };
        (first..first + dilation).fold(value.to_owned(), |value, index| format!("above({value}, {})", place(index)))
    };
    format!(
        "fn window_{dilation}(x: Value, a: Word) {{
            bottom = share(WIDEN(select(NARROW(x), history[a], pixel.y > last.y)), {dilation});
            middle = share({}, {dilation});
            top = share({}, {dilation});
            pixel.y -= {dilation};
        }}\n",
        rows_above("bottom[1]", 0),
        rows_above("middle[1]", dilation),
    )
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

/// As `linear`, with the activation.
pub(super) fn activation_function(activation: Activation) -> String {
    let sums = Argument { name: "x", expression: "linear(a, b)", variable: "x" };
    format!("fn {}(a: Word, b: Word) -> Value {{ {} }}\n", activation.name(), body(activation.formula(), &[sums]))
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
    format!("fn {}({parameters}) -> Value {{ {} }}\n", source.name(), body(source.formula(), &arguments))
}

/// `grain(a)`, for the level whose pixels each span `a` of the frame's. It takes the expressions for what is given.
pub(super) fn grain_function(pixel: &'static str, seed: &'static str) -> String {
    let arguments = [
        Argument { name: Given::Pixel.name(), expression: pixel, variable: "c" },
        Argument { name: Given::Seed.name(), expression: seed, variable: "b" },
        Argument { name: Source::CONSTANTS, expression: "vec2u(Pixel(a))", variable: "x" },
    ];
    format!("fn grain(a: i32) -> Value {{ {} }}\n", body(Source::Grain(1).formula(), &arguments))
}

/// Statements that return a formula's result. An argument that is used once is written in its place.
fn body(formula: Formula, arguments: &[Argument]) -> String {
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
    put!(text, "return {};", substitute(formula.result, &replacements));
    text
}
