//! The node table, for people.

use std::fmt::Write;

use crate::{
    Type,
    language::{Default, Definition, Rule, Socket},
    library::LIBRARY,
};

/// An entry of the node table.
#[derive(Clone, Copy, Debug)]
pub struct NodeKind(pub(crate) &'static Definition);

impl NodeKind {
    /// Every kind, section by section.
    pub fn all() -> impl Iterator<Item = Self> {
        LIBRARY.nodes().map(Self)
    }

    /// What [`Graph::add`](crate::Graph::add) and files call it.
    pub fn name(self) -> &'static str {
        self.0.name
    }

    /// The heading that it goes under.
    pub fn section(self) -> &'static str {
        self.0.section
    }

    /// What it does.
    pub fn help(self) -> &'static str {
        &self.0.help
    }

    /// Whether its nodes have a line of text.
    pub fn has_text(self) -> bool {
        self.0.has_text
    }

    /// The types that its nodes can be told to work at.
    pub fn types(self) -> &'static [Type] {
        self.0.choices()
    }
}

fn describe(socket: &Socket, is_input: bool) -> String {
    let mut text = socket.name.clone();
    _ = match socket.rule {
        Rule::Shared => Ok(()),
        Rule::Free => write!(text, ": floats"),
        Rule::Fixed(ty) => write!(text, ": {ty}"),
    };
    _ = match socket.default {
        Default::Call(index) => write!(text, " = {}", LIBRARY.definitions[index].name),
        Default::Value(value) => match value.numbers() {
            [number] if *number == 0.0 || !is_input => Ok(()),
            [number] => write!(text, " = {number}"),
            numbers => write!(text, " = {numbers:?}"),
        },
    };
    text
}

/// The page `docs/nodes.md`.
#[doc(hidden)]
pub fn node_reference() -> String {
    let mut page = String::from(
        "# Nodes\n\n`scumble graph nodes` writes this page from the node table. A socket with no type takes the one that \
         the node works at:\nfloats of any width, or the types named under the node. `floats` keeps the width that it is \
         given. An input with no\ndefault is 0. Numbers are SparkEngine's ids.\n",
    );
    let mut section = "";
    for NodeKind(kind) in NodeKind::all() {
        if std::mem::replace(&mut section, kind.section) != section {
            _ = writeln!(page, "\n## {section}\n\n| node | inputs | outputs | does |\n| --- | --- | --- | --- |");
        }
        let list = |sockets: &[Socket], is_input| {
            sockets.iter().map(|it| describe(it, is_input)).collect::<Vec<_>>().join(", ")
        };
        let number = kind.number.map_or(String::new(), |number| format!(" ({number})"));
        let whole: Vec<_> = kind.types.iter().filter(|ty| !ty.is_float()).map(|ty| ty.name()).collect();
        let types = match (&whole[..], kind.types[0].is_float()) {
            ([], _) => String::new(),
            (_, true) => format!("<br>also {}", whole.join(", ")),
            (_, false) => format!("<br>only {}", whole.join(", ")),
        };
        let outputs = if kind.is_output { String::new() } else { list(&kind.outputs, false) };
        let (name, inputs, help) = (kind.name, list(&kind.inputs, true), kind.help.replace('|', "\\|"));
        _ = writeln!(page, "| **{name}**{number}{types} | {inputs} | {outputs} | {help} |");
    }
    page
}
