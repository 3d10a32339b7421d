//! The plan's formulas as functions, in any language.

use scumble_model::plan::{Activation, Formula, Given, Source, surround, tokens};

use super::{
    list,
    syntax::{Syntax, Type},
};

/// One statement of a formula.
pub(super) struct Statement {
    pub name: &'static str,
    pub kind: Type,
    pub value: &'static str,
}

impl Statement {
    /// Formulas are constants, and a test spells every one, so one that is badly formed is a panic.
    pub fn all_of(formula: Formula) -> impl Iterator<Item = Self> {
        formula.statements.iter().map(|text| {
            Self::parse(text).unwrap_or_else(|| panic!("'{text}' is not of the form 'let NAME: TYPE = VALUE;'"))
        })
    }

    fn parse(text: &'static str) -> Option<Self> {
        let (name, rest) = text.strip_prefix("let ")?.strip_suffix(';')?.split_once(": ")?;
        let (kind, value) = rest.split_once(" = ")?;
        Some(Self { name, kind: Type::from_wgsl(kind)?, value })
    }
}

/// `cnn_NAME(x)`.
pub(crate) fn activation(activation: Activation, syntax: &Syntax) -> String {
    let name = format!("cnn_{}", activation.name());
    syntax.function(&name, &[(Type::Float4, "x")], Type::Float4, &body(activation.formula(), syntax))
}

/// The call of a source's function at a pixel.
pub(super) fn source_call(source: Source, at: &str, syntax: &Syntax) -> String {
    match source.constants() {
        None => format!("cnn_{}({at})", source.name()),
        Some(constants) => format!("cnn_{}({at}, {})", source.name(), unsigned_vector(constants, syntax)),
    }
}

pub(super) fn unsigned_vector(numbers: [u32; 4], syntax: &Syntax) -> String {
    format!("{}({})", syntax.name(Type::Uint4), list(numbers.map(|number| format!("{number}u"))))
}

/// `cnn_NAME(at)`, or `cnn_NAME(at, constants)`, with zeros in unused channels. It calls `cnn_GIVEN_at(at)` for
/// whatever the source needs.
pub(crate) fn source(source: Source, syntax: &Syntax) -> String {
    let mut statements = Vec::new();
    for given in Given::ALL.into_iter().filter(|&given| source.needs(given)) {
        statements.push(syntax.variable(given_type(given), given.name(), &format!("cnn_{}_at(at)", given.name())));
    }
    let formula = source.formula();
    statements.extend(declarations(formula, syntax));
    let mut result = expression(formula.result, syntax);
    let used = source.channels();
    if used < 4 {
        let zeros = ", 0.0".repeat(4 - used);
        result = format!("{}(({result}).{}{zeros})", syntax.name(Type::Float4), &"xyzw"[..used]);
    }
    statements.push(format!("return {result};"));
    let mut parameters = vec![(Type::Int2, "at")];
    parameters.extend(source.constants().map(|_| (Type::Uint4, Source::CONSTANTS)));
    syntax.function(&format!("cnn_{}", source.name()), &parameters, Type::Float4, &statements)
}

/// `cnn_finish(before, change, strength)`.
pub(crate) fn finish(syntax: &Syntax) -> String {
    let parameters = [(Type::Float4, "before"), (Type::Float4, "change"), (Type::Float, "strength")];
    syntax.function("cnn_finish", &parameters, Type::Float4, &body(surround::FINISH, syntax))
}

fn given_type(given: Given) -> Type {
    Type::from_wgsl(given.type_name()).expect("the syntax tables have the type of everything that is given")
}

fn body(formula: Formula, syntax: &Syntax) -> Vec<String> {
    let mut statements = declarations(formula, syntax);
    statements.push(format!("return {};", expression(formula.result, syntax)));
    statements
}

fn declarations(formula: Formula, syntax: &Syntax) -> Vec<String> {
    let declare = |it: Statement| syntax.variable(it.kind, it.name, &expression(it.value, syntax));
    Statement::all_of(formula).map(declare).collect()
}

/// A formula's expression in a language's own words.
fn expression(wgsl: &str, syntax: &Syntax) -> String {
    let tokens = tokens(wgsl);
    let mut text = String::new();
    for (index, &token) in tokens.iter().enumerate() {
        let is_call = token.starts_with(char::is_alphabetic) && tokens.get(index + 1) == Some(&"(");
        if is_call {
            text += syntax.callee(token).unwrap_or_else(|| panic!("the syntax tables have no word for '{token}'"));
        } else if token.chars().all(|c| c.is_ascii_digit()) {
            // WebGL 2 doesn't convert integers.
            text += &format!("{token}.0");
        } else {
            text += token;
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::emit::syntax::{GLSL, HLSL, WGSL};

    #[test]
    fn words_and_numbers_are_spelled_for_the_language() {
        let wgsl = "mix(vec4f(vec4u(a >> 8u)), x.wxyz / 8, 0.5)";
        assert_eq!(expression(wgsl, &GLSL), "mix(vec4(uvec4(a >> 8u)), x.wxyz / 8.0, 0.5)");
        assert_eq!(expression(wgsl, &HLSL), "lerp(float4(uint4(a >> 8u)), x.wxyz / 8.0, 0.5)");
    }

    #[test]
    fn every_formula_can_be_spelled_in_every_language() {
        for syntax in [&WGSL, &GLSL, &HLSL] {
            let sources = Source::all().map(|it| source(it, syntax));
            let activations = Activation::ALL.map(|it| activation(it, syntax));
            for function in sources.chain(activations).chain([finish(syntax)]) {
                assert!(function.contains("return "), "{function}");
            }
        }
    }

    #[test]
    #[should_panic(expected = "no word for 'fract'")]
    fn a_word_that_a_language_may_lack_is_refused() {
        expression("fract(x)", &HLSL);
    }
}
