//! From a graph's nodes to one function.

use rustc_hash::FxHashMap;

use crate::{
    Graph, Node, NodeId, Problem, Purpose, Type,
    build::Builder,
    ir::{Function, Id},
    language::{Body, Rule, same_name},
    library::LIBRARY,
    types::Value,
};

/// With the scene's two and a shadow map, they stay within WebGPU's default of 16.
const MAX_TEXTURES: usize = 12;
const MAX_UNIFORMS: usize = Options::MOST_UNIFORMS;
const MAX_INSTRUCTIONS: usize = 2_000_000;

/// Choices about compiling.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// Shows one output of one node, unlit, in place of the graph's own. An output with no name is the first.
    pub node: Option<(NodeId, String)>,
    /// Makes the float values of the graph's own nodes uniforms, so that they can change without compiling. Those
    /// beyond the first 1,024 stay constants.
    pub live: bool,
    /// Draws a sphere on a backdrop, on a quad whose width is this many times its height.
    pub sphere: Option<f32>,
}

impl Options {
    /// Parameters and live values together. They fill the 16 KiB that OpenGL promises for a uniform block.
    #[doc(hidden)]
    pub const MOST_UNIFORMS: usize = 1024;
}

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

pub(crate) struct Lowered {
    pub function: Function,
    pub textures: Vec<Texture>,
    pub parameters: Vec<Parameter>,
}

struct Lowering<'a> {
    builder: Builder<'static>,
    textures: Vec<Texture>,
    parameters: Vec<Parameter>,
    /// Parameter nodes that are alike in everything are one uniform.
    named: FxHashMap<(&'a str, Type, [u32; 4]), u16>,
    /// How many more values may become uniforms.
    live: usize,
    /// While tracing, the values at the sockets so far.
    sockets: Option<Vec<Id>>,
}

/// Every node of a graph on a flat quad, with live values. The output node's own code is left out.
pub(crate) struct Traced {
    pub function: Function,
    pub parameters: Vec<Parameter>,
    /// The nodes' places, each after those that it reads.
    pub order: Vec<usize>,
    /// For each of them in turn, the values at its inputs and then at its outputs.
    pub sockets: Vec<Id>,
}

/// A subgraph's inputs, by name.
type Arguments<'a> = Option<(&'a Node, &'a [Id])>;

pub(crate) fn lower(graph: &Graph, options: &Options) -> Result<Lowered, Problem> {
    let (root, output) = match &options.node {
        Some((id, output)) if *id != graph.output => (*id, graph.get(*id)?.output(output)?),
        _ => (graph.output, 0),
    };
    let textures =
        if graph.purpose() == Purpose::Screen { vec![Texture::SceneColor, Texture::SceneDepth] } else { vec![] };
    if textures.is_empty()
        && let Some(node) = graph.nodes.iter().find(|node| node.kind.reads_scene)
    {
        node.belongs(Purpose::Unlit)?;
    }
    let mut lowering = Lowering::new(graph, textures, options.live);

    let builder = &mut lowering.builder;
    let uv = builder.attribute(0);
    let mut cover = None;
    if graph.purpose() == Purpose::Screen {
        lie_flat(builder, uv);
    } else if let Some(aspect) =
        options.sphere.map(|aspect| if aspect > 1e-6 { f64::from(aspect.min(1e6)) } else { 1e-6 })
    {
        let reach = builder.value(numbers(&[aspect, 1.0].map(|side| 1.1 * side / aspect.min(1.0))), Type::Vec2);
        let [on_sphere, position, covered] = builder.apply("on_sphere", &[uv, reach]);
        (builder.attributes, cover) = ([on_sphere, position, position].map(Some), Some(covered));
    }

    let value = lowering.graph(graph, &graph.ordered([root]), None)?[output];
    let Lowering { mut builder, textures, parameters, .. } = lowering;
    builder.node = None;
    let value = if builder.ty(value).width() == 1 { builder.convert(value, Type::Vec3) } else { value };
    let value = builder.convert(value, Type::Vec4);
    let [value] = builder.apply("finite", &[value]);
    [builder.function.result] = cover.map_or([value], |cover| builder.apply("over_backdrop", &[value, cover, uv]));
    Ok(Lowered { function: builder.function, textures, parameters })
}

pub(crate) fn trace(graph: &Graph) -> Result<Traced, Problem> {
    let mut lowering = Lowering { sockets: Some(Vec::new()), ..Lowering::new(graph, Vec::new(), true) };
    let uv = lowering.builder.attribute(0);
    lie_flat(&mut lowering.builder, uv);
    let order = graph.ordered(graph.nodes.iter().map(|node| node.id));
    lowering.graph(graph, &order, None)?;
    let Lowering { builder, parameters, sockets, .. } = lowering;
    Ok(Traced { function: builder.function, parameters, order, sockets: sockets.unwrap_or_default() })
}

fn lie_flat(builder: &mut Builder, uv: Id) {
    let [position] = builder.apply("on_quad", &[uv]);
    builder.attributes = [None, Some(position), Some(builder.value(numbers(&[0.0, 0.0, 1.0]), Type::Vec3))];
}

fn numbers(numbers: &[f64]) -> Value {
    Value::new(numbers).expect("they are few and finite")
}

impl Graph {
    /// At least as many as its named parameters.
    fn parameter_nodes(&self) -> usize {
        let own = self.nodes.iter().filter(|node| node.kind() == "Parameter").count();
        own + self.subgraphs.iter().map(|subgraph| subgraph.graph.parameter_nodes()).sum::<usize>()
    }
}

impl<'a> Lowering<'a> {
    fn new(graph: &Graph, textures: Vec<Texture>, is_live: bool) -> Self {
        let builder = Builder::with_capacity(&LIBRARY, 96 + 2 * graph.nodes.len());
        let live = if is_live { MAX_UNIFORMS.saturating_sub(graph.parameter_nodes()) } else { 0 };
        Self { builder, textures, parameters: Vec::new(), named: Default::default(), live, sockets: None }
    }

    /// Works out the nodes at these places in turn, and gives the outputs of the last.
    fn graph(&mut self, graph: &'a Graph, order: &[usize], arguments: Arguments) -> Result<[Id; 4], Problem> {
        let mut outputs = vec![[0; 4]; graph.nodes.len()];
        for &place in order {
            let (node, base) = (&graph.nodes[place], self.builder.stack.len());
            if arguments.is_none() {
                self.builder.node = Some(node.id);
            }
            let wired = node
                .inputs
                .iter()
                .map(|input| input.wire.map(|wire| outputs[graph.place(wire.node)][usize::from(wire.output)]));
            self.builder.stack.extend(wired.map(|id| id.unwrap_or(Id::MAX)));
            self.fill_inputs(node, base, arguments)?;
            if let Some(sockets) = self.sockets.as_mut().filter(|_| arguments.is_none()) {
                sockets.extend(&self.builder.stack[base..]);
                if node.kind.is_output {
                    self.builder.stack.truncate(base);
                    continue;
                }
            }
            outputs[place] = self.node(node, base)?;
            if let Some(sockets) = self.sockets.as_mut().filter(|_| arguments.is_none()) {
                sockets.extend(&outputs[place][..node.kind.outputs.len()]);
            }
            for (index, &id) in (0..).zip(&outputs[place][..node.kind.outputs.len()]).filter(|_| arguments.is_none()) {
                let origin = &mut self.builder.function.origins[id as usize];
                if origin.output.is_none() {
                    (origin.node, origin.output) = (Some(node.id), Some(index));
                }
            }
            if self.builder.function.instructions.len() > MAX_INSTRUCTIONS {
                return Err(Problem::new(format!(
                    "the graph comes to more than {MAX_INSTRUCTIONS} operations; simplify it"
                )));
            }
        }
        Ok(outputs[order[order.len() - 1]])
    }

    /// Gives the inputs on the stack their types, and values to those with no wire.
    fn fill_inputs(&mut self, node: &'a Node, base: usize, arguments: Arguments) -> Result<(), Problem> {
        let shared = self.builder.stack[base..]
            .iter()
            .zip(&node.kind.inputs)
            .filter(|(id, socket)| **id != Id::MAX && socket.rule == Rule::Shared);
        let mut wired = shared.map(|(&id, _)| self.builder.ty(id));
        let working = node.forced.unwrap_or_else(|| match node.kind.types[0] {
            ty if ty.is_float() => Type::narrowest(wired),
            ty => wired.next().filter(|&first| first == Type::Uint).unwrap_or(ty),
        });
        for (index, socket) in node.kind.inputs.iter().enumerate() {
            let wanted = match socket.rule {
                Rule::Shared => Some(working),
                Rule::Fixed(ty) => Some(ty),
                Rule::Free => node.forced,
            };
            let passed = arguments.filter(|_| node.kind() == "SubgraphInput").and_then(|(caller, ids)| {
                caller.inputs().position(|name| same_name(name, &node.text)).map(|index| ids[index])
            });
            let id = match (passed.unwrap_or(self.builder.stack[base + index]), node.setting(index)) {
                (Id::MAX, Some(&value)) => {
                    let ty = wanted.unwrap_or(value.ty());
                    let uniform = self.uniform(node, index, value, ty, arguments.is_none())?;
                    self.builder.setting(value, ty, uniform)
                }
                (Id::MAX, None) => self.builder.default(socket, wanted),
                (id, _) => id,
            };
            self.builder.stack[base + index] = self.builder.convert(id, wanted.unwrap_or(floats(self.builder.ty(id))));
        }
        Ok(())
    }

    fn uniform(
        &mut self,
        node: &'a Node,
        index: usize,
        value: Value,
        ty: Type,
        is_outermost: bool,
    ) -> Result<Option<u16>, Problem> {
        let (slot, bits) = (self.parameters.len() as u16, value.bits(ty));
        let (name, owner) = if node.kind() == "Parameter" {
            let known = *self.named.entry((&node.text, ty, bits)).or_insert(slot);
            if known < slot {
                return Ok(Some(known));
            }
            (&node.text, None)
        } else if self.live > 0 && is_outermost && ty.is_float() {
            self.live -= 1;
            (&node.kind.inputs[index].name, Some(node.id))
        } else {
            return Ok(None);
        };
        if self.parameters.len() == MAX_UNIFORMS {
            return Err(Problem::on(
                node.id,
                format!("a graph has at most {MAX_UNIFORMS} parameters; make some constants"),
            ));
        }
        self.parameters.push(Parameter { name: name.clone(), node: owner, ty, value: bits.map(f32::from_bits) });
        Ok(Some(slot))
    }

    /// Takes a node's inputs from the stack, and gives its outputs.
    fn node(&mut self, node: &'a Node, base: usize) -> Result<[Id; 4], Problem> {
        if let Body::Subgraph { graph, .. } = &node.kind.body {
            let inputs = self.builder.stack.split_off(base);
            return self.graph(graph, &graph.ordered([graph.output]), Some((node, &inputs)));
        }
        if node.kind() == "TextureSample" {
            self.builder.texture = self.slot(node)?;
        }
        self.builder.run(&node.kind, base);
        let mut outputs = [0; 4];
        for (index, (output, socket)) in outputs.iter_mut().zip(&node.kind.outputs).enumerate() {
            let id = self.builder.stack[base + index];
            *output = match socket.rule {
                Rule::Shared => id,
                Rule::Fixed(ty) => self.builder.convert(id, ty),
                Rule::Free => self.builder.convert(id, floats(self.builder.ty(id))),
            };
        }
        self.builder.stack.truncate(base);
        Ok(outputs)
    }

    /// Nodes that name one file share its slot. Each that names none has its own, for the host to fill.
    fn slot(&mut self, node: &Node) -> Result<u8, Problem> {
        let texture = Texture::File(node.text.trim().replace('\\', "/"));
        let known = self.textures.iter().position(|other| *other == texture && !node.text.trim().is_empty());
        if known.is_none() && self.textures.iter().filter(|it| matches!(it, Texture::File(_))).count() == MAX_TEXTURES {
            return Err(Problem::on(
                node.id,
                format!("a graph reads at most {MAX_TEXTURES} textures; pack some together"),
            ));
        }
        self.textures.extend(known.is_none().then_some(texture));
        Ok(known.unwrap_or(self.textures.len() - 1) as u8)
    }
}

fn floats(ty: Type) -> Type {
    Type::floats(ty.width())
}
