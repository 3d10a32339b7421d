//! A node, and the rules that files and edits both keep.

use std::{ops::Deref, sync::Arc};

use super::{NodeId, Purpose, Subgraph};
use crate::{
    Problem, Type,
    language::{self, Body, Default, Definition, Rule, Socket, same_name},
    library::LIBRARY,
    types::Value,
};

/// A node's entry in the table, or the one that its text makes.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Kind {
    Table(&'static Definition),
    Own(Arc<Definition>),
}

impl Deref for Kind {
    type Target = Definition;

    fn deref(&self) -> &Definition {
        match self {
            Self::Table(definition) => definition,
            Self::Own(definition) => definition,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Wire {
    pub node: NodeId,
    pub output: u8,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Input {
    pub wire: Option<Wire>,
    /// Used while there is no wire.
    pub value: Option<Value>,
}

/// One node of a [`Graph`](crate::Graph). Names of kinds and sockets are read whatever their case, spaces and
/// underscores.
#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub(crate) id: NodeId,
    pub(crate) kind: Kind,
    pub(crate) inputs: Vec<Input>,
    pub(crate) forced: Option<Type>,
    pub(crate) text: String,
    pub(crate) position: [f64; 2],
}

impl Node {
    pub(crate) const MOST_INPUTS: usize = 64;

    /// Its number.
    pub fn id(&self) -> NodeId {
        self.id
    }

    /// The name of its kind.
    pub fn kind(&self) -> &'static str {
        self.kind.name
    }

    /// Its texture's path, its expression, or the name of its parameter, subgraph or input.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The type that it has been told to work at.
    pub fn forced_type(&self) -> Option<Type> {
        self.forced
    }

    /// Where an editor shows it.
    pub fn position(&self) -> [f64; 2] {
        self.position
    }

    /// The names of its inputs.
    pub fn inputs(&self) -> impl ExactSizeIterator<Item = &str> {
        self.kind.inputs.iter().map(|socket| socket.name.as_str())
    }

    /// The names of its outputs.
    pub fn outputs(&self) -> impl ExactSizeIterator<Item = &str> {
        self.kind.outputs[..if self.kind.is_output { 0 } else { self.kind.outputs.len() }]
            .iter()
            .map(|socket| socket.name.as_str())
    }

    /// The node that is wired to an input, and the place of that output among its own.
    pub fn source(&self, input: &str) -> Option<(NodeId, usize)> {
        self.inputs[self.input(input).ok()?].wire.map(|wire| (wire.node, wire.output.into()))
    }

    /// The numbers that an input takes without a wire. Some inputs default to the pixel's UV or normal instead.
    pub fn value(&self, input: &str) -> Option<&[f64]> {
        self.setting(self.input(input).ok()?).map(Value::numbers)
    }

    /// Whether an input only holds a value, and takes no wire.
    pub fn is_constant(&self, input: &str) -> bool {
        self.input(input).is_ok_and(|index| self.kind.inputs[index].is_constant)
    }

    pub(crate) fn setting(&self, index: usize) -> Option<&Value> {
        match &self.kind.inputs[index].default {
            Default::Value(default) => self.inputs[index].value.as_ref().or(Some(default)),
            Default::Call(_) => self.inputs[index].value.as_ref(),
        }
    }

    /// `subgraphs` finds one by name.
    pub(crate) fn new<'a>(
        id: NodeId,
        kind: &str,
        text: &str,
        subgraphs: impl FnOnce(&str) -> Option<&'a Subgraph>,
    ) -> Result<Self, Problem> {
        let fault = |message: String| Problem::on(id, message);
        let entry = LIBRARY.node(kind).ok_or_else(|| {
            fault(format!("there is no kind of node called {kind:?}; `scumble graph nodes` lists them"))
        })?;
        let kind = match entry.name {
            name if !entry.has_text && !text.is_empty() => {
                return Err(fault(format!("a {name} has no text; remove it")));
            }
            _ if !entry.has_text => Kind::Table(entry),
            "Custom" => Kind::Own(Arc::new(language::custom(entry, text).map_err(fault)?)),
            "Subgraph" => {
                let missing =
                    || fault(format!("there is no subgraph called {text:?}; one must come before those that use it"));
                Kind::Own(subgraphs(text).ok_or_else(missing)?.definition.clone())
            }
            name @ ("Parameter" | "SubgraphInput") if text.trim().is_empty() => {
                return Err(fault(format!("a {name} needs a name as its text")));
            }
            _ => Kind::Table(entry),
        };
        Ok(Self {
            id,
            inputs: vec![Input::default(); kind.inputs.len()],
            kind,
            forced: None,
            text: text.into(),
            position: [0.0; 2],
        })
    }

    pub(crate) fn size(&self) -> usize {
        match (&self.kind, &self.kind.body) {
            (_, Body::Subgraph { size, .. }) => 1 + size,
            // A long expression is as much work as many nodes.
            (Kind::Own(_), Body::Code { steps, .. }) => 1 + steps.len() / 32,
            _ => 1,
        }
    }

    pub(crate) fn belongs(&self, purpose: Purpose) -> Result<(), Problem> {
        let message = match purpose {
            Purpose::Surface | Purpose::Unlit if self.kind.reads_scene => {
                "reads the scene, which only a screen graph can; end the graph with a ScreenOutput"
            }
            _ if purpose != Purpose::Subgraph && self.kind.name == "SubgraphInput" => {
                "belongs in a subgraph; use a Parameter"
            }
            _ => return Ok(()),
        };
        Err(Problem::on(self.id, format!("this {} {message}", self.kind.name)))
    }

    pub(crate) fn force(&mut self, forced: Option<Type>) -> Result<(), Problem> {
        let allowed = self.kind.choices();
        if let Some(ty) = forced.filter(|ty| !allowed.contains(ty)) {
            let names: Vec<_> = allowed.iter().map(|ty| ty.name()).collect();
            let remedy = if names.is_empty() {
                "leave its type out".into()
            } else {
                format!("choose from {}", names.join(", "))
            };
            return Err(Problem::on(self.id, format!("a {} can't work at the type {ty}; {remedy}", self.kind.name)));
        }
        self.forced = forced;
        Ok(())
    }

    pub(crate) fn place(&mut self, position: [f64; 2]) -> Result<(), Problem> {
        let is_finite = position.iter().all(|coordinate| coordinate.is_finite());
        is_finite.then(|| self.position = position).ok_or_else(|| Problem::on(self.id, "its position is not finite"))
    }

    pub(crate) fn input(&self, name: &str) -> Result<usize, Problem> {
        self.find(&self.kind.inputs, "input", name)
    }

    /// No name means the first.
    pub(crate) fn output(&self, name: &str) -> Result<usize, Problem> {
        match self.outputs().len() {
            1.. if name.is_empty() => Ok(0),
            count => self.find(&self.kind.outputs[..count], "output", name),
        }
    }

    fn find(&self, sockets: &[Socket], side: &str, name: &str) -> Result<usize, Problem> {
        let exact = sockets.iter().position(|socket| socket.name == name);
        exact.or_else(|| sockets.iter().position(|socket| same_name(&socket.name, name))).ok_or_else(|| {
            let names: Vec<_> = sockets.iter().map(|socket| socket.name.escape_debug().to_string()).collect();
            let names = if names.is_empty() { "none".into() } else { names.join(", ") };
            Problem::at(self.id, name, format!("a {} has no such {side}; it has {names}", self.kind.name))
        })
    }

    /// The type of a socket if it is not floats, which doesn't depend on any wire.
    fn discrete(&self, socket: &Socket) -> Option<Type> {
        let ty = match socket.rule {
            Rule::Fixed(ty) => ty,
            Rule::Shared => self.forced.unwrap_or(self.kind.types[0]),
            Rule::Free => Type::Float,
        };
        (!ty.is_float()).then_some(ty)
    }

    /// Whether an output of this node gives floats.
    pub(crate) fn gives_floats(&self, output: usize) -> bool {
        self.discrete(&self.kind.outputs[output]).is_none()
    }

    /// Whether an input takes conditions, and so no floats.
    pub(crate) fn takes_conditions(&self, input: usize) -> bool {
        self.discrete(&self.kind.inputs[input]) == Some(Type::Bool)
    }

    /// The wire from another node's output into an input, if their types allow one.
    pub(crate) fn wire(&self, input: usize, from: &Self, output: usize) -> Result<Wire, Problem> {
        let socket = &self.kind.inputs[input];
        let message = match () {
            _ if socket.is_constant => "it holds a value and takes no wire; wire past this node".into(),
            _ if self.takes_conditions(input) && from.gives_floats(output) => {
                format!(
                    "it takes a condition, and node {} gives floats; put a comparison such as Greater between",
                    from.id
                )
            }
            _ => return Ok(Wire { node: from.id, output: output as u8 }),
        };
        Err(Problem::at(self.id, &socket.name, message))
    }
}
