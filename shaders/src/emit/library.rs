//! Functions that are written once, in a part of WGSL, and spelled for any language as far as a shader calls them.

use std::collections::HashMap;

use scumble_model::plan::tokens;

use super::syntax::{Syntax, Type};

#[derive(Clone, Debug, Default)]
pub(crate) struct Library {
    /// The text of each function and global variable, by its name.
    items: HashMap<String, String>,
}

impl Library {
    /// Adds functions and variables, which replace any of the same name. Each starts at the start of a line, and ends at
    /// a blank one.
    pub fn add(&mut self, wgsl: &str) {
        let lines = Vec::from_iter(wgsl.lines().filter(|line| !line.trim_start().starts_with("//")));
        for item in lines.split(|line| line.is_empty()).filter(|item| !item.is_empty()) {
            let name = tokens(item[0]).into_iter().find(|token| token.starts_with("cnn_"));
            self.items.insert(name.expect("an item's name is on its first line").into(), item.join("\n"));
        }
    }

    /// All that `user` calls, directly or not, each before its callers.
    pub fn needed_by(&self, user: &str, syntax: &Syntax) -> String {
        let mut needed = Vec::new();
        self.gather(user, &mut Vec::new(), &mut needed);
        needed.into_iter().map(|item| spell(item, syntax) + "\n\n").collect()
    }

    fn gather<'a>(&'a self, text: &str, seen: &mut Vec<&'a str>, needed: &mut Vec<&'a str>) {
        for token in tokens(text).into_iter().filter(|token| token.starts_with("cnn_")) {
            if let Some((name, item)) = self.items.get_key_value(token)
                && !seen.contains(&name.as_str())
            {
                seen.push(name);
                self.gather(item, seen, needed);
                needed.push(item);
            }
        }
    }
}

/// The library is a constant, so a type that the tables lack is a fault of ours.
fn kind(wgsl: &str) -> Type {
    Type::from_wgsl(wgsl).unwrap_or_else(|| panic!("the syntax tables have no type '{wgsl}'"))
}

fn spell(item: &str, syntax: &Syntax) -> String {
    let (first_line, body) = item.split_once('\n').unwrap_or((item, ""));
    if let Some(global) = first_line.strip_prefix("var<private> ") {
        let (name, type_name) = global.trim_end_matches(';').split_once(": ").expect("a variable has a type");
        return syntax.global(kind(type_name), name);
    }
    let signature = first_line.strip_prefix("fn ").and_then(|rest| rest.strip_suffix(" {"));
    let (call, result) = signature.and_then(|it| it.split_once(") -> ")).expect("a function gives something");
    let (name, parameters) = call.split_once('(').expect("a function has brackets");
    let parameters = parameters.split(", ").filter_map(|it| it.split_once(": ")).map(|(name, it)| (kind(it), name));
    format!("{} {{\n{}", syntax.signature(name, &Vec::from_iter(parameters), kind(result)), statements(body, syntax))
}

fn statements(wgsl: &str, syntax: &Syntax) -> String {
    let tokens = tokens(wgsl);
    let mut rest = &tokens[..];
    let mut text = String::new();
    loop {
        let (spelled, length) = match *rest {
            [] => return text,
            [keyword @ ("let" | "var"), " ", name, ":", " ", type_name, ..] => {
                (syntax.local(keyword, kind(type_name), name), 6)
            }
            [vector, "(", number, ")", ..] if vector.starts_with("vec") && number.starts_with(char::is_numeric) => {
                (syntax.splat(kind(vector), number), 4)
            }
            [callee, "(", ..] => (syntax.callee(callee).unwrap_or(callee).to_owned(), 1),
            [other, ..] => (other.to_owned(), 1),
        };
        text += &spelled;
        rest = &rest[length..];
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::emit::syntax::{HLSL, WGSL};

    #[test]
    fn what_is_called_comes_first_in_the_language_of_its_caller() {
        let mut library = Library::default();
        library.add(
            "fn cnn_outer(x: f32, at: vec2i) -> vec4f {\n  let y: vec4f = cnn_inner();\n  return mix(y, vec4f(0.5), x);\n}\n\n\
             fn cnn_inner() -> vec4f {\n  return vec4f(0.0);\n}\n\n\
             // Nothing calls it.\nvar<private> cnn_spare: vec2i;\n",
        );
        library.add("fn cnn_inner() -> vec4f {\n  return vec4f(1.0);\n}");
        assert_eq!(
            library.needed_by("cnn_outer(a, b)", &HLSL),
            "float4 cnn_inner() {\n  return float4(1.0, 1.0, 1.0, 1.0);\n}\n\n\
             float4 cnn_outer(float x, int2 at) {\n  float4 y = cnn_inner();\n  \
             return lerp(y, float4(0.5, 0.5, 0.5, 0.5), x);\n}\n\n"
        );
        assert_eq!(library.needed_by("cnn_spare", &WGSL), "var<private> cnn_spare: vec2i;\n\n");
    }
}
