//! Formulas: small pieces of arithmetic that are written once for every shader language.

/// The body of a function that gives a `vec4f`, in the part of WGSL that every host's language can spell.
///
/// A number without a suffix is a float, and one that ends in `u` is unsigned. Only a few types and functions may be
/// used: those in the emitter's syntax tables, which refuse any other word. Each formula has a twin in Rust beside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Formula {
    /// Statements of the form `let NAME: TYPE = EXPRESSION;`.
    pub statements: &'static [&'static str],
    /// The expression that is returned.
    pub result: &'static str,
}

impl Formula {
    /// A formula with no statements.
    pub const fn new(result: &'static str) -> Self {
        Self { statements: &[], result }
    }

    /// How often a name is used.
    pub fn mentions(self, name: &str) -> usize {
        let lines = self.statements.iter().copied().chain([self.result]);
        lines.flat_map(tokens).filter(|&token| token == name).count()
    }

    /// The body as WGSL.
    pub fn wgsl(self) -> String {
        format!("{} return {};", self.statements.join(" "), self.result)
    }
}

/// Cuts shader text into names, numbers and single other characters, spaces included. Joined, they are the text again.
pub fn tokens(text: &str) -> Vec<&str> {
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let mut tokens = Vec::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let length = if first.is_ascii_digit() {
            rest.find(|c| !is_in_name(c) && c != '.').unwrap_or(rest.len())
        } else if is_in_name(first) {
            rest.find(|c| !is_in_name(c)).unwrap_or(rest.len())
        } else {
            first.len_utf8()
        };
        let (token, after) = rest.split_at(length);
        tokens.push(token);
        rest = after;
    }
    tokens
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_numbers_are_whole_tokens() {
        assert_eq!(tokens("log2(a_b.x)>>0.25 8u"), ["log2", "(", "a_b", ".", "x", ")", ">", ">", "0.25", " ", "8u"]);
        assert_eq!(Formula::new("uv * uv + uvw").mentions("uv"), 2);
    }
}
