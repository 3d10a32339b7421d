//! Reading the library's definitions. `nodes/table.nodes` describes their form.

use super::{
    DefaultValue, Definition, Form, Names, Rule, Socket, TextRole,
    error::{Expected, SyntaxError, TableError},
    expression::Parser,
    tokens::{END, Tokens},
};
use crate::{Type, types::Value};

const KEYWORDS: [&str; 3] = ["node", "inline", "fn"];

pub(crate) fn definitions(text: &'static str) -> Result<(Names, Vec<Definition>), TableError> {
    // Names come first, since code may call what is defined after it.
    let names = Names::new(text.lines().filter_map(defined_name));
    let mut reader = Reader { tokens: Tokens::new(text), names: &names, section: "" };
    let mut definitions = Vec::new();
    while reader.tokens.peek() != END {
        if reader.tokens.eat("section") {
            reader.section = reader.tokens.rest_of_line();
        } else {
            let definition = reader.definition(&definitions)?;
            definitions.push(definition);
        }
    }
    Ok((names, definitions))
}

/// The name that a line defines, if it starts a definition.
fn defined_name(line: &str) -> Option<&str> {
    let mut words = line.split(' ');
    let keyword = words.next()?;
    if KEYWORDS.contains(&keyword) { words.next() } else { None }
}

/// The words between a definition's sockets and its code.
#[derive(Default)]
struct Flags {
    /// Types beside the floats that it works at.
    extra_types: Vec<Type>,
    whole: bool,
    each: bool,
    text: bool,
    output: bool,
    hidden: bool,
}

impl Flags {
    /// The types that a definition with shared sockets works at.
    fn types(&self, form: Form) -> Vec<Type> {
        if self.whole {
            return vec![Type::Int, Type::Uint];
        }
        // An `fn` for whole numbers overloads another of its name, which has the floats.
        let is_overload = form.is_function() && !self.extra_types.is_empty();
        let works_at = |ty: &Type| if ty.is_float() { !is_overload } else { self.extra_types.contains(ty) };
        Type::ALL.into_iter().filter(works_at).collect()
    }
}

struct Reader<'a> {
    tokens: Tokens<'static>,
    names: &'a Names,
    section: &'static str,
}

impl Reader<'_> {
    fn definition(&mut self, earlier: &[Definition]) -> Result<Definition, TableError> {
        let (help, aliases) = self.help();
        if !KEYWORDS.contains(&self.tokens.peek()) {
            return Err(self.tokens.unexpected(Expected::Keyword).into());
        }
        let keyword = self.tokens.next();
        let name = self.tokens.next();
        let spark_id = self.number();

        self.tokens.expect("(")?;
        let inputs = if self.tokens.peek() == ")" { Vec::new() } else { self.sockets()? };
        self.tokens.expect(")")?;
        let outputs = if self.tokens.eat("->") { self.sockets()? } else { vec![implied_output(keyword)] };

        let flags = self.flags()?;
        let form = match keyword {
            "node" => Form::Node,
            "inline" => Form::Inline,
            _ if flags.each => Form::ComponentFunction,
            _ => Form::Function,
        };
        let is_generic = inputs.iter().any(|input| input.rule == Rule::Shared);
        let types = if is_generic { flags.types(form) } else { vec![Type::Float] };
        let text_role = if flags.text { Some(text_role(name)?) } else { None };
        let body = Parser::for_library(&mut self.tokens, self.names, &inputs).body(&outputs, "}")?;
        Ok(Definition {
            name,
            form,
            section: self.section,
            help,
            aliases,
            spark_id,
            inputs,
            outputs,
            types,
            text_role,
            is_output: flags.output,
            is_hidden: form.is_function() || flags.hidden || flags.text || flags.output,
            reads_scene: body.reads_scene(earlier),
            body,
        })
    }

    /// The `///` lines just before the next token, as one line, and the other names that they end with.
    fn help(&self) -> (String, Vec<String>) {
        let backwards = self.tokens.consumed().lines().rev();
        let mut lines: Vec<&str> = backwards.map_while(|line| line.strip_prefix("/// ")).collect();
        lines.reverse();
        let text = lines.join(" ");
        match text.split_once(" Also called ") {
            Some((help, names)) => (help.into(), names.trim_end_matches('.').split(", ").map(String::from).collect()),
            None => (text, Vec::new()),
        }
    }

    /// Takes the next token if it is a number.
    fn number<T: std::str::FromStr>(&mut self) -> Option<T> {
        let number = self.tokens.peek().parse().ok()?;
        self.tokens.next();
        Some(number)
    }

    /// Up to and with the `{`.
    fn flags(&mut self) -> Result<Flags, SyntaxError> {
        let mut flags = Flags::default();
        while !self.tokens.eat("{") {
            match self.tokens.peek() {
                "int" => flags.extra_types.push(Type::Int),
                "uint" => flags.extra_types.push(Type::Uint),
                "bool" => flags.extra_types.push(Type::Bool),
                "whole" => flags.whole = true,
                "each" => flags.each = true,
                "text" => flags.text = true,
                "output" => flags.output = true,
                "hidden" => flags.hidden = true,
                _ => return Err(self.tokens.unexpected(Expected::Flag)),
            }
            self.tokens.next();
        }
        Ok(flags)
    }

    /// One or more, with commas between.
    fn sockets(&mut self) -> Result<Vec<Socket>, TableError> {
        let mut sockets = vec![self.socket()?];
        while self.tokens.eat(",") {
            sockets.push(self.socket()?);
        }
        Ok(sockets)
    }

    /// `const Name: type = default`, of which only the name is needed.
    fn socket(&mut self) -> Result<Socket, TableError> {
        let is_constant = self.tokens.eat("const");
        let is_optional = self.tokens.eat("optional");
        let name = self.tokens.next().into();
        let rule = if !self.tokens.eat(":") {
            Rule::Shared
        } else if self.tokens.eat("free") {
            Rule::Free
        } else {
            Rule::Fixed(Type::named(self.tokens.next())?)
        };
        let default = if self.tokens.eat("=") { self.default_value()? } else { DefaultValue::Value(Value::ZERO) };
        Ok(Socket { name, rule, default, is_constant, is_optional })
    }

    /// A definition's name, a number, or numbers in parentheses.
    fn default_value(&mut self) -> Result<DefaultValue, TableError> {
        if let Some(definition) = self.names.find(self.tokens.peek()) {
            self.tokens.next();
            return Ok(DefaultValue::Call(definition));
        }
        let is_vector = self.tokens.eat("(");
        let mut numbers = vec![self.default_number()?];
        if is_vector {
            while self.tokens.eat(",") {
                numbers.push(self.default_number()?);
            }
            self.tokens.expect(")")?;
        }
        Ok(DefaultValue::Value(Value::new(&numbers)?))
    }

    fn default_number(&mut self) -> Result<f64, SyntaxError> {
        self.number().ok_or_else(|| self.tokens.unexpected(Expected::Default))
    }
}

/// The output of a definition that names none.
fn implied_output(keyword: &str) -> Socket {
    let rule = if keyword == "node" { Rule::Shared } else { Rule::Free };
    Socket {
        name: "Out".into(),
        rule,
        default: DefaultValue::Value(Value::ZERO),
        is_constant: false,
        is_optional: false,
    }
}

fn text_role(kind: &'static str) -> Result<TextRole, TableError> {
    match kind {
        "ColorRamp" => Ok(TextRole::Ramp),
        "Curve" => Ok(TextRole::Curve),
        "Comment" | "Frame" => Ok(TextRole::Note),
        "TextureSample" | "Triplanar" => Ok(TextRole::TexturePath),
        "Custom" => Ok(TextRole::Expression),
        "Parameter" => Ok(TextRole::ParameterName),
        "Subgraph" => Ok(TextRole::SubgraphName),
        "SubgraphInput" => Ok(TextRole::InputName),
        _ => Err(TableError::UnknownTextRole(kind)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mistyped_keyword_or_flag_is_refused() {
        assert!(definitions("node Same (V) int { V }").is_ok());
        for (text, culprit) in [("nod Same (V) { V }", "\"nod\""), ("node Same (V) itn { V }", "\"itn\"")] {
            let message = definitions(text).err().expect("it is mistyped").to_string();
            assert!(message.contains(culprit), "{message}");
        }
    }
}
