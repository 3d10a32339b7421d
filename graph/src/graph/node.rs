//! A node, and the rules that files and edits both keep.

use std::{ops::Deref, sync::Arc};

use super::{NodeId, Purpose, Subgraph};
use crate::{
    Problem, Type,
    fault::Fault,
    language::{self, Body, DefaultValue, Definition, Rule, Socket, TextRole, same_name},
    library::LIBRARY,
    types::Value,
};

/// A long expression is as much work as many nodes, so it counts as one more for each so many steps.
const STEPS_PER_NODE: usize = 32;

/// A node's entry in the table, or the one that its text makes.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Kind {
    Table(&'static Definition),
    Own(Arc<Definition>),
}

impl Kind {
    fn new<'a>(
        name: &str,
        text: &str,
        find_subgraph: impl FnOnce(&str) -> Option<&'a Subgraph>,
    ) -> Result<Self, Fault> {
        let entry = LIBRARY.node(name).ok_or_else(|| Fault::UnknownKind(name.into()))?;
        match entry.text_role {
            Some(TextRole::Expression) => Ok(Self::Own(Arc::new(language::custom(entry, text)?))),
            Some(TextRole::Ramp | TextRole::Curve) => Ok(Self::Own(Arc::new(language::with_stops(entry, text)?))),
            Some(TextRole::SubgraphName) => {
                let subgraph = find_subgraph(text).ok_or_else(|| Fault::UnknownSubgraph(text.into()))?;
                Ok(Self::Own(Arc::clone(&subgraph.definition)))
            }
            Some(TextRole::ParameterName | TextRole::InputName) if text.trim().is_empty() => {
                Err(Fault::Unnamed { kind: entry.name })
            }
            None if !text.is_empty() => Err(Fault::UnwantedText { kind: entry.name }),
            Some(TextRole::ParameterName | TextRole::InputName | TextRole::TexturePath | TextRole::Note) | None => {
                Ok(Self::Table(entry))
            }
        }
    }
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

/// Where an input's wire comes from.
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
    /// One for each input of its kind.
    pub(crate) inputs: Vec<Input>,
    pub(crate) forced_type: Option<Type>,
    pub(crate) text: String,
    pub(crate) label: String,
    pub(crate) position: [f64; 2],
}

impl Node {
    pub(crate) const MAX_INPUTS: usize = 64;

    /// Its number.
    pub fn id(&self) -> NodeId {
        self.id
    }

    /// The name of its kind.
    pub fn kind(&self) -> &'static str {
        self.kind.name
    }

    /// Its texture's path, its expression, its stops, its note, or the name of its parameter, subgraph or input.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// What an editor calls it in place of its kind, unless this is empty.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// The type that it has been told to work at.
    pub fn forced_type(&self) -> Option<Type> {
        self.forced_type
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
        self.kind.wirable_outputs().iter().map(|socket| socket.name.as_str())
    }

    /// The node that is wired to an input, and the place of that output among its own.
    pub fn source(&self, input: &str) -> Option<(NodeId, usize)> {
        let index = find_socket(&self.kind.inputs, input)?;
        let wire = self.inputs[index].wire?;
        Some((wire.node, wire.output.into()))
    }

    /// The numbers that an input takes without a wire. Some inputs default to the pixel's UV or normal instead.
    pub fn value(&self, input: &str) -> Option<&[f64]> {
        let index = find_socket(&self.kind.inputs, input)?;
        self.value_at(index).map(Value::numbers)
    }

    /// Whether an input only holds a value, and takes no wire.
    pub fn is_constant(&self, input: &str) -> bool {
        find_socket(&self.kind.inputs, input).is_some_and(|index| self.kind.inputs[index].is_constant)
    }

    /// `find_subgraph` is asked for the one that a Subgraph node names.
    pub(crate) fn new<'a>(
        id: NodeId,
        kind: &str,
        text: &str,
        find_subgraph: impl FnOnce(&str) -> Option<&'a Subgraph>,
    ) -> Result<Self, Problem> {
        let kind = Kind::new(kind, text, find_subgraph).map_err(|fault| Problem::on_node(id, fault))?;
        Ok(Self::of_kind(id, kind, text))
    }

    /// A node of a kind that needs no text.
    pub(crate) fn plain(id: NodeId, definition: &'static Definition) -> Self {
        Self::of_kind(id, Kind::Table(definition), "")
    }

    fn of_kind(id: NodeId, kind: Kind, text: &str) -> Self {
        let inputs = vec![Input::default(); kind.inputs.len()];
        Self { id, kind, inputs, forced_type: None, text: text.into(), label: String::new(), position: [0.0; 2] }
    }

    /// It, with another's place, type and label, and with those of its inputs that it has under their `new_name`.
    pub(super) fn in_place_of<'a>(mut self, old: &'a Self, new_name: impl Fn(&'a str) -> &'a str) -> Self {
        self.forced_type = old.forced_type;
        self.position = old.position;
        self.label = old.label.clone();
        for (name, input) in old.inputs().zip(&old.inputs) {
            if let Ok(index) = self.input_index(new_name(name)) {
                self.inputs[index] = *input;
            }
        }
        self
    }

    pub(crate) fn has_text_role(&self, role: TextRole) -> bool {
        self.kind.text_role == Some(role)
    }

    /// An input's own value, or else its default if that is numbers.
    pub(crate) fn value_at(&self, input: usize) -> Option<&Value> {
        let own = self.inputs[input].value.as_ref();
        match &self.kind.inputs[input].default {
            DefaultValue::Value(default) => Some(own.unwrap_or(default)),
            DefaultValue::Call(_) => own,
        }
    }

    /// How many nodes it counts as, towards a graph's limit.
    pub(crate) fn size(&self) -> usize {
        match &self.kind.body {
            Body::Subgraph { size, .. } => 1 + size,
            Body::Code { steps, .. } if matches!(self.kind, Kind::Own(_)) => 1 + steps.len() / STEPS_PER_NODE,
            Body::Code { .. } => 1,
        }
    }

    pub(crate) fn check_belongs_in(&self, purpose: Purpose) -> Result<(), Problem> {
        let is_material = matches!(purpose, Purpose::Surface | Purpose::Unlit);
        if is_material && self.kind.reads_scene {
            return Err(Problem::on_node(self.id, Fault::SceneOutsideScreen { kind: self.kind() }));
        }
        if purpose != Purpose::Subgraph && self.has_text_role(TextRole::InputName) {
            return Err(Problem::on_node(self.id, Fault::InputOutsideSubgraph));
        }
        Ok(())
    }

    pub(crate) fn force_type(&mut self, forced_type: Option<Type>) -> Result<(), Problem> {
        let choices = self.kind.type_choices();
        if let Some(ty) = forced_type
            && !choices.contains(&ty)
        {
            let kind = self.kind();
            let fault = match choices {
                [] => Fault::TypeIsFixed { kind, ty },
                _ => Fault::TypeNotAllowed { kind, ty, choices: choices.to_vec() },
            };
            return Err(Problem::on_node(self.id, fault));
        }
        self.forced_type = forced_type;
        Ok(())
    }

    pub(crate) fn move_to(&mut self, position: [f64; 2]) -> Result<(), Problem> {
        if !position.iter().all(|coordinate| coordinate.is_finite()) {
            return Err(Problem::on_node(self.id, Fault::PositionNotFinite));
        }
        self.position = position;
        Ok(())
    }

    pub(crate) fn input_index(&self, name: &str) -> Result<usize, Problem> {
        find_socket(&self.kind.inputs, name).ok_or_else(|| {
            let inputs = self.inputs().map(String::from).collect();
            Problem::on_socket(self.id, name, Fault::NoSuchInput { kind: self.kind(), inputs })
        })
    }

    /// No name means the first.
    pub(crate) fn output_index(&self, name: &str) -> Result<usize, Problem> {
        self.find_output(self.kind.wirable_outputs(), name)
    }

    /// The same for a preview, which can show an output node's result too.
    pub(crate) fn shown_output_index(&self, name: &str) -> Result<usize, Problem> {
        self.find_output(if self.kind.is_output { &self.kind.outputs } else { self.kind.wirable_outputs() }, name)
    }

    fn find_output(&self, sockets: &[Socket], name: &str) -> Result<usize, Problem> {
        if name.is_empty() && !sockets.is_empty() {
            return Ok(0);
        }
        find_socket(sockets, name).ok_or_else(|| {
            let outputs = sockets.iter().map(|socket| socket.name.clone()).collect();
            Problem::on_socket(self.id, name, Fault::NoSuchOutput { kind: self.kind(), outputs })
        })
    }

    /// The type of a socket's components, which no wire can turn from floats to anything else.
    fn scalar_type(&self, socket: &Socket) -> Type {
        match socket.rule {
            Rule::Fixed(ty) => ty.scalar(),
            Rule::Shared => self.forced_type.unwrap_or(self.kind.types[0]).scalar(),
            Rule::Free => Type::Float,
        }
    }

    pub(crate) fn gives_floats(&self, output: usize) -> bool {
        self.scalar_type(&self.kind.outputs[output]) == Type::Float
    }

    pub(crate) fn takes_condition(&self, input: usize) -> bool {
        self.scalar_type(&self.kind.inputs[input]) == Type::Bool
    }

    /// The wire from another node's output into an input, if their types allow one.
    pub(crate) fn check_wire(&self, input: usize, source: &Self, output: usize) -> Result<Wire, Problem> {
        let socket = &self.kind.inputs[input];
        if socket.is_constant {
            return Err(Problem::on_socket(self.id, &socket.name, Fault::WireIntoConstant));
        }
        if self.takes_condition(input) && source.gives_floats(output) {
            return Err(Problem::on_socket(self.id, &socket.name, Fault::FloatsIntoCondition { from: source.id }));
        }
        Ok(Wire { node: source.id, output: output as u8 })
    }
}

/// An exact match wins over one that is spelled differently.
fn find_socket(sockets: &[Socket], name: &str) -> Option<usize> {
    let exact = sockets.iter().position(|socket| socket.name == name);
    exact.or_else(|| sockets.iter().position(|socket| same_name(&socket.name, name)))
}
