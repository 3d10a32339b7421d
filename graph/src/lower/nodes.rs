//! Running each node's code on the values that its wires bring.

use super::resources::Resources;
use crate::{
    Graph, Node, Problem, Type,
    build::Builder,
    fault::Fault,
    ir::{Id, Origin},
    language::{Body, Rule, TextRole, same_name},
    library::LIBRARY,
};

pub(crate) const MAX_INSTRUCTIONS: usize = 2_000_000;

/// On the stack, an input that has no wire, until it is given its value.
const UNWIRED: Id = Id::MAX;

/// The values at a node's outputs, and then zeros.
type Outputs = [Id; 4];

/// The Subgraph node that is being written out, with the values at its inputs.
#[derive(Clone, Copy)]
pub(super) struct Caller<'a> {
    node: &'a Node,
    arguments: &'a [Id],
}

impl Caller<'_> {
    /// What it passes to a node of the subgraph, if that is a SubgraphInput.
    fn argument_for(self, inner: &Node) -> Option<Id> {
        if !inner.has_text_role(TextRole::InputName) {
            return None;
        }
        let index = self.node.inputs().position(|name| same_name(name, &inner.text))?;
        Some(self.arguments[index])
    }
}

pub(super) struct Lowering<'a> {
    pub builder: Builder<'static>,
    pub resources: Resources<'a>,
    /// While tracing, the values at the outermost graph's sockets so far.
    pub traced_sockets: Option<Vec<Id>>,
    /// The first in any node's expression. Lowering goes on past it, so that an editor still learns every type.
    pub mistake: Option<Problem>,
    /// The values at the inputs of the outermost graph's output node, once it is reached.
    pub output_inputs: Vec<Id>,
}

impl<'a> Lowering<'a> {
    pub fn new(graph: &Graph, resources: Resources<'a>) -> Self {
        let expected_instructions = 96 + 2 * graph.nodes.len();
        let builder = Builder::with_capacity(&LIBRARY, expected_instructions);
        Self { builder, resources, traced_sockets: None, mistake: None, output_inputs: Vec::new() }
    }

    /// Lowers the nodes with these indices in turn, and gives the outputs of the last. The outermost graph has no
    /// `caller`.
    pub fn nodes(&mut self, graph: &'a Graph, order: &[usize], caller: Option<Caller>) -> Result<Outputs, Problem> {
        let mut outputs: Vec<Outputs> = vec![[0; 4]; graph.nodes.len()];
        for &index in order {
            let node = &graph.nodes[index];
            let base = self.builder.stack.len();
            self.builder.stack.extend(node.inputs.iter().map(|input| match input.wire {
                Some(wire) => outputs[graph.index_of(wire.node)][usize::from(wire.output)],
                None => UNWIRED,
            }));
            outputs[index] = if caller.is_some() {
                self.complete_inputs(node, base, caller)?;
                self.run(node, base)?
            } else {
                self.outermost_node(node, base)?
            };
            if let Some(mistake) = self.builder.mistake.take()
                && self.mistake.is_none()
            {
                let problem = Problem::on_node(node.id, mistake.in_expression(&node.text));
                self.mistake = Some(if caller.is_some() { problem.in_subgraph(&graph.name) } else { problem });
            }
            if self.builder.function.instructions.len() > MAX_INSTRUCTIONS {
                return Err(Problem::new(Fault::TooManyInstructions));
            }
        }
        let last = *order.last().expect("a graph has its output node at the least");
        Ok(outputs[last])
    }

    /// Lowers a node that the user can see, so its values are named after it and are traced.
    fn outermost_node(&mut self, node: &'a Node, base: usize) -> Result<Outputs, Problem> {
        self.builder.node = Some(node.id);
        self.complete_inputs(node, base, None)?;
        if node.kind.is_output {
            self.output_inputs = self.builder.stack[base..].to_vec();
        }
        if let Some(sockets) = &mut self.traced_sockets {
            sockets.extend(&self.builder.stack[base..]);
            if node.kind.wirable_outputs().is_empty() {
                self.builder.stack.truncate(base);
                return Ok([0; 4]);
            }
        }
        let outputs = self.run(node, base)?;
        let values = &outputs[..node.kind.outputs.len()];
        if let Some(sockets) = &mut self.traced_sockets {
            sockets.extend(values);
        }
        for (output, &id) in (0..).zip(values) {
            let origin = &mut self.builder.function.origins[id as usize];
            if origin.output.is_none() {
                *origin = Origin { node: Some(node.id), output: Some(output) };
            }
        }
        Ok(outputs)
    }

    /// Gives the inputs on the stack their types, and values to those with no wire.
    fn complete_inputs(&mut self, node: &'a Node, base: usize, caller: Option<Caller>) -> Result<(), Problem> {
        let working_type = self.working_type(node, base);
        let passed = caller.and_then(|caller| caller.argument_for(node));
        for (index, socket) in node.kind.inputs.iter().enumerate() {
            let wanted = match socket.rule {
                Rule::Shared => Some(working_type),
                Rule::Fixed(ty) => Some(ty),
                Rule::Free => node.forced_type,
            };
            let mut id = passed.unwrap_or(self.builder.stack[base + index]);
            if id == UNWIRED {
                id = self.unwired_input(node, index, wanted, caller)?;
            }
            let ty = wanted.unwrap_or_else(|| self.builder.ty(id).as_floats());
            self.builder.stack[base + index] = self.builder.convert(id, ty);
        }
        Ok(())
    }

    /// The type of a node's shared sockets. Only wires count towards it, and not values.
    fn working_type(&self, node: &Node, base: usize) -> Type {
        if let Some(forced) = node.forced_type {
            return forced;
        }
        let inputs = self.builder.stack[base..].iter().zip(&node.kind.inputs);
        let shared_wires = inputs.filter(|(id, socket)| **id != UNWIRED && socket.rule == Rule::Shared);
        let mut wired_types = shared_wires.map(|(&id, _)| self.builder.ty(id));
        let usual = node.kind.types[0];
        if usual.is_float() {
            Type::narrowest(wired_types)
        } else if wired_types.next() == Some(Type::Uint) {
            Type::Uint
        } else {
            usual
        }
    }

    /// A uniform, a constant, or the code of the socket's default.
    fn unwired_input(
        &mut self,
        node: &'a Node,
        input: usize,
        wanted: Option<Type>,
        caller: Option<Caller>,
    ) -> Result<Id, Problem> {
        let Some(&value) = node.value_at(input) else {
            return Ok(self.builder.default_value(&node.kind.inputs[input], wanted));
        };
        let ty = wanted.unwrap_or(value.ty());
        let uniform = if node.has_text_role(TextRole::ParameterName) {
            Some(self.resources.named_parameter(node, value, ty)?)
        } else if caller.is_none() {
            self.resources.live_value(node, input, value, ty)?
        } else {
            None
        };
        // A graph is traced so that its values can be tuned.
        let lasting_value = self.traced_sockets.is_none().then_some(value);
        Ok(match uniform {
            Some(index) => self.builder.uniform(index, ty, lasting_value),
            None => self.builder.value(value, ty),
        })
    }

    /// Takes a node's inputs from the stack, and gives its outputs.
    fn run(&mut self, node: &'a Node, base: usize) -> Result<Outputs, Problem> {
        if let Body::Subgraph { graph, .. } = &node.kind.body {
            let arguments = self.builder.stack.split_off(base);
            let order = graph.dependency_order([graph.output]);
            return self.nodes(graph, &order, Some(Caller { node, arguments: &arguments }));
        }
        if node.has_text_role(TextRole::TexturePath) {
            self.builder.texture_slot = self.resources.texture_slot(node)?;
        }
        self.builder.run(&node.kind, base);
        let mut outputs = [0; 4];
        for (index, socket) in node.kind.outputs.iter().enumerate() {
            let id = self.builder.stack[base + index];
            outputs[index] = match socket.rule {
                Rule::Shared => id,
                Rule::Fixed(ty) => self.builder.convert(id, ty),
                Rule::Free => self.builder.convert(id, self.builder.ty(id).as_floats()),
            };
        }
        self.builder.stack.truncate(base);
        Ok(outputs)
    }
}
