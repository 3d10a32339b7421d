//! Giving textures their slots, and parameters their places in the buffer.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use crate::{
    Graph, Node, NodeId, Options, Problem, Type,
    fault::Fault,
    language::TextRole,
    types::{Bits, Value},
};

/// With the scene's three and a shadow map, they stay within WebGPU's default of 16.
pub(crate) const MAX_TEXTURES: usize = 12;

/// What a texture slot holds.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Texture {
    /// The scene's sRGB-encoded colour.
    SceneColor,
    /// The scene's near/z, in the red channel.
    SceneDepth,
    /// A picture, by its path from the graph's file, with forward slashes.
    File(String),
}

impl Texture {
    /// The file that a node's text names.
    pub(crate) fn named(text: &str) -> Self {
        Self::File(text.trim().replace('\\', "/"))
    }

    /// Where its picture is, for a graph that was read from `graph_file`. The scene has no file, and neither has a
    /// texture whose path is empty, which previews draw as white.
    pub fn file(&self, graph_file: &Path) -> Option<PathBuf> {
        match self {
            Self::File(path) if !path.is_empty() => Some(graph_file.parent().unwrap_or(graph_file).join(path)),
            Self::File(_) | Self::SceneColor | Self::SceneDepth => None,
        }
    }
}

/// One `vec4` of the parameter buffer.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Parameter {
    /// A Parameter node's name, or for a live value its socket's.
    pub name: String,
    /// For a live value, its node.
    pub node: Option<NodeId>,
    /// How many of the four floats are read.
    pub ty: Type,
    /// What to fill it with, until it is changed.
    pub value: [f32; 4],
}

/// Parameter nodes that are alike in all of this are one uniform.
#[derive(PartialEq, Eq, Hash)]
struct ParameterKey<'a> {
    name: &'a str,
    ty: Type,
    value: Bits,
}

pub(super) struct Resources<'a> {
    pub textures: Vec<Texture>,
    pub parameters: Vec<Parameter>,
    named_parameters: FxHashMap<ParameterKey<'a>, u16>,
    /// How many more values may become uniforms. Room is kept for every Parameter node.
    live_values_left: usize,
}

impl<'a> Resources<'a> {
    pub fn new(graph: &Graph, is_live: bool) -> Self {
        let live_values_left = if is_live { Options::MOST_UNIFORMS.saturating_sub(parameter_nodes(graph)) } else { 0 };
        Self { textures: Vec::new(), parameters: Vec::new(), named_parameters: FxHashMap::default(), live_values_left }
    }

    /// The uniform of a Parameter node.
    pub fn named_parameter(&mut self, node: &'a Node, value: Value, ty: Type) -> Result<u16, Problem> {
        let key = ParameterKey { name: &node.text, ty, value: value.bits(ty) };
        if let Some(&index) = self.named_parameters.get(&key) {
            return Ok(index);
        }
        let parameter = Parameter { name: node.text.clone(), node: None, ty, value: key.value.map(f32::from_bits) };
        let index = self.add_parameter(node, parameter)?;
        self.named_parameters.insert(key, index);
        Ok(index)
    }

    /// A uniform for the value at a node's input, or `None` if it stays a constant.
    pub fn live_value(&mut self, node: &Node, input: usize, value: Value, ty: Type) -> Result<Option<u16>, Problem> {
        let is_left_alone = node.kind.inputs[input].is_optional && node.inputs[input].value.is_none();
        if self.live_values_left == 0 || !ty.is_float() || is_left_alone {
            return Ok(None);
        }
        self.live_values_left -= 1;
        let name = node.kind.inputs[input].name.clone();
        let parameter = Parameter { name, node: Some(node.id), ty, value: value.bits(ty).map(f32::from_bits) };
        self.add_parameter(node, parameter).map(Some)
    }

    fn add_parameter(&mut self, node: &Node, parameter: Parameter) -> Result<u16, Problem> {
        let index = self.parameters.len();
        if index == Options::MOST_UNIFORMS {
            return Err(Problem::on_node(node.id, Fault::TooManyParameters));
        }
        self.parameters.push(parameter);
        Ok(index as u16)
    }

    /// Nodes that name one file share its slot. Each that names none has its own, for the host to fill.
    pub fn texture_slot(&mut self, node: &Node) -> Result<u8, Problem> {
        let texture = Texture::named(&node.text);
        if !node.text.trim().is_empty()
            && let Some(slot) = self.textures.iter().position(|other| *other == texture)
        {
            return Ok(slot as u8);
        }
        let files = self.textures.iter().filter(|other| matches!(other, Texture::File(_))).count();
        if files == MAX_TEXTURES {
            return Err(Problem::on_node(node.id, Fault::TooManyTextures));
        }
        self.textures.push(texture);
        Ok(self.textures.len() as u8 - 1)
    }
}

/// In a graph and its subgraphs. They are at least as many as its named parameters.
fn parameter_nodes(graph: &Graph) -> usize {
    let own = graph.nodes.iter().filter(|node| node.has_text_role(TextRole::ParameterName)).count();
    let nested: usize = graph.subgraphs.iter().map(|subgraph| parameter_nodes(&subgraph.graph)).sum();
    own + nested
}
