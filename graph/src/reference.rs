//! The node table, for people.

use crate::{
    Type,
    fault::list,
    language::{DefaultValue, Definition, Rule, Socket},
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

    /// What other editors call it.
    #[doc(hidden)]
    pub fn aliases(self) -> &'static [String] {
        &self.0.aliases
    }

    /// Whether its nodes have a line of text.
    pub fn has_text(self) -> bool {
        self.0.text_role.is_some()
    }

    /// The types that its nodes can be told to work at.
    pub fn types(self) -> &'static [Type] {
        self.0.type_choices()
    }
}

const INTRODUCTION: &str = "\
# Nodes

`scumble graph nodes` writes this page from the node table. A socket with no type takes the one that the node works at:
floats of any width, or the types named under the node. `floats` keeps the width that it is given. An input with no
default is 0. Numbers are SparkEngine's ids.
";

const TABLE_HEAD: &str = "| node | inputs | outputs | does |\n| --- | --- | --- | --- |\n";

/// A page of Markdown that describes every kind of node, with its sockets and their defaults.
pub fn node_reference() -> String {
    let mut page = String::from(INTRODUCTION);
    let mut section = "";
    for kind in LIBRARY.nodes() {
        if kind.section != section {
            section = kind.section;
            page += &format!("\n## {section}\n\n{TABLE_HEAD}");
        }
        page += &table_row(kind);
    }
    page
}

fn table_row(kind: &Definition) -> String {
    let name = kind.name;
    let spark_id = kind.spark_id.map_or(String::new(), |id| format!(" ({id})"));
    let types = describe_other_types(kind);
    let inputs = describe_sockets(&kind.inputs);
    let outputs = describe_sockets(kind.wirable_outputs());
    let mut help = kind.help.replace('|', "\\|");
    if !kind.aliases.is_empty() {
        help += &format!(" *Also called {}.*", kind.aliases.join(", "));
    }
    format!("| **{name}**{spark_id}{types} | {inputs} | {outputs} | {help} |\n")
}

/// The types that it works at that are not floats.
fn describe_other_types(kind: &Definition) -> String {
    let others: Vec<Type> = kind.types.iter().copied().filter(|ty| !ty.is_float()).collect();
    if others.is_empty() {
        return String::new();
    }
    let word = if others.len() == kind.types.len() { "only" } else { "also" };
    format!("<br>{word} {}", list(&others))
}

fn describe_sockets(sockets: &[Socket]) -> String {
    let described: Vec<String> = sockets.iter().map(describe_socket).collect();
    described.join(", ")
}

fn describe_socket(socket: &Socket) -> String {
    let ty = match socket.rule {
        Rule::Shared => String::new(),
        Rule::Free => ": floats".into(),
        Rule::Fixed(ty) => format!(": {ty}"),
    };
    let default = match socket.default {
        DefaultValue::Call(definition) => format!(" = {}", LIBRARY.definitions[definition].name),
        DefaultValue::Value(value) => match value.numbers() {
            [0.0] => String::new(),
            [number] => format!(" = {number}"),
            numbers => format!(" = {numbers:?}"),
        },
    };
    format!("{}{ty}{default}", socket.name)
}
