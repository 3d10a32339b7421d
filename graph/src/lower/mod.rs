//! From a graph's nodes to one function.

mod channels;
mod nodes;
mod resources;

pub use self::resources::{Parameter, Texture};
pub(crate) use self::{
    channels::{Channel, Channels, Colours, lower_channels},
    nodes::MAX_INSTRUCTIONS,
    resources::MAX_TEXTURES,
};
use self::{nodes::Lowering, resources::Resources};
use crate::{
    Graph, NodeId, Problem, Purpose, Transparency, Type,
    build::{Builder, StandIns},
    ir::{Attribute, Function, Id},
    types::Value,
};

/// How much wider the shorter side of a preview is than its sphere.
const SPHERE_MARGIN: f64 = 1.1;

/// Choices about compiling.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// Shows one output of one node, unlit, in place of the graph's own. An output with no name is the first.
    pub node: Option<(NodeId, String)>,
    /// Makes the float values of the graph's own nodes uniforms, so that they can change without compiling. Those
    /// beyond [`Options::MOST_UNIFORMS`] stay constants.
    pub live: bool,
    /// Draws a sphere on a backdrop, on a quad whose width is this many times its height.
    pub sphere: Option<f32>,
    /// A screen graph reads the scene's normals from a texture, and doesn't work them out from its depth.
    pub scene_normals: bool,
}

impl Options {
    /// The most parameters and live values together. They fill the 16 KiB that OpenGL promises for a uniform block.
    pub const MOST_UNIFORMS: usize = 1024;
}

/// The function that gives a pixel's colour, and what it reads.
pub(crate) struct Lowered {
    pub function: Function,
    pub textures: Vec<Texture>,
    pub parameters: Vec<Parameter>,
    /// The value that moves each vertex, if it does. One node's picture and a drawn sphere have none.
    pub offset: Option<Id>,
    /// For a clipped graph, the value that is 1 where a pixel is kept and 0 where it is dropped.
    pub kept: Option<Id>,
}

pub(crate) fn lower(graph: &Graph, options: &Options) -> Result<Lowered, Problem> {
    let mut lowering = begin(graph, options)?;
    let uv = lowering.builder.attribute(Attribute::Uv);
    let aspect = options.sphere.filter(|_| graph.purpose() != Purpose::Screen);
    let sphere_coverage = aspect.map(|aspect| place_on_sphere(&mut lowering.builder, uv, aspect));
    let shown = lower_shown(&mut lowering, graph, options)?;

    let is_on_mesh = options.node.is_none() && sphere_coverage.is_none();
    let offset = vertex_offset(&lowering, graph).filter(|_| is_on_mesh);
    let mut kept = kept_share(&mut lowering, graph);
    let Lowering { mut builder, resources, .. } = lowering;
    let mut color = finite_color(&mut builder, shown);
    if let Some(kept) = kept {
        [color] = builder.apply("clipped", &[color, kept]);
    }
    if let Some(coverage) = sphere_coverage {
        [color] = builder.apply("over_backdrop", &[color, coverage, uv]);
        kept = None;
    }
    builder.function.result = color;
    let Resources { textures, parameters, .. } = resources;
    Ok(Lowered { function: builder.function, textures, parameters, offset, kept })
}

/// Sets out what a graph of its purpose can read.
fn begin<'a>(graph: &'a Graph, options: &Options) -> Result<Lowering<'a>, Problem> {
    let mut lowering = Lowering::new(graph, Resources::new(graph, options.live));
    if graph.purpose() == Purpose::Screen {
        lowering.resources.textures = vec![Texture::SceneColor, Texture::SceneDepth];
        lowering.builder.has_normals = options.scene_normals;
        place_in_scene(&mut lowering.builder);
    } else if let Some(node) = graph.nodes.iter().find(|node| node.kind.reads_scene) {
        // A subgraph may hold such a node, but by itself it is drawn as an unlit material.
        node.check_belongs_in(Purpose::Unlit)?;
    }
    Ok(lowering)
}

/// Lowers the node that the options show, or else the output node, and gives its value.
fn lower_shown<'a>(lowering: &mut Lowering<'a>, graph: &'a Graph, options: &Options) -> Result<Id, Problem> {
    let (root, output) = match &options.node {
        Some((id, output)) => (*id, graph.get(*id)?.shown_output_index(output)?),
        None => (graph.output, 0),
    };
    let outputs = lowering.nodes(graph, &graph.dependency_order([root]), None)?;
    lowering.builder.node = None;
    lowering.mistake.take().map_or(Ok(outputs[output]), Err)
}

/// The value at an input of the output node, if that node has been lowered and has such an input.
fn output_input(lowering: &Lowering, graph: &Graph, name: &str) -> Option<Id> {
    let index = graph.output().inputs().position(|input| input == name)?;
    lowering.output_inputs.get(index).copied()
}

fn vertex_offset(lowering: &Lowering, graph: &Graph) -> Option<Id> {
    output_input(lowering, graph, "Offset").filter(|&id| !lowering.builder.is_known(id, |number| number == 0.0))
}

fn kept_share(lowering: &mut Lowering, graph: &Graph) -> Option<Id> {
    let clip = output_input(lowering, graph, "Clip").filter(|_| graph.transparency() == Transparency::Clipped)?;
    let alpha = output_input(lowering, graph, "Alpha")?;
    let [kept] = lowering.builder.apply("Step", &[clip, alpha]);
    Some(kept)
}

/// Every node of a graph on a flat quad, with live values. The output node's own code is left out.
pub(crate) struct Traced {
    pub function: Function,
    pub parameters: Vec<Parameter>,
    /// The nodes' indices, each after those that it reads.
    pub order: Vec<usize>,
    /// For each of them in turn, the values at its inputs and then at its outputs.
    pub sockets: Vec<Id>,
    /// The first that an expression makes, or would with other values.
    pub mistake: Option<Problem>,
}

pub(crate) fn trace(graph: &Graph) -> Result<Traced, Problem> {
    let mut lowering = Lowering::new(graph, Resources::new(graph, true));
    lowering.traced_sockets = Some(Vec::new());
    let uv = lowering.builder.attribute(Attribute::Uv);
    place_on_quad(&mut lowering.builder, uv);
    let order = graph.dependency_order(graph.nodes.iter().map(|node| node.id));
    lowering.nodes(graph, &order, None)?;
    Ok(Traced {
        function: lowering.builder.function,
        parameters: lowering.resources.parameters,
        order,
        sockets: lowering.traced_sockets.unwrap_or_default(),
        mistake: lowering.mistake,
    })
}

/// Any value as a `vec4` with no NaN or infinity. A scalar becomes an opaque grey.
fn finite_color(builder: &mut Builder, mut value: Id) -> Id {
    if !builder.ty(value).is_vector() {
        value = builder.convert(value, Type::Vec3);
    }
    let color = builder.convert(value, Type::Vec4);
    let [finite] = builder.apply("finite", &[color]);
    finite
}

/// Makes the position and the normal those of a quad that faces the camera.
fn place_on_quad(builder: &mut Builder, uv: Id) {
    let [position] = builder.apply("on_quad", &[uv]);
    let normal = constant(builder, &[0.0, 0.0, 1.0]);
    place_unpainted(builder, None, position, normal);
}

/// Makes them those of what a screen graph's pixel shows.
fn place_in_scene(builder: &mut Builder) {
    let [position] = builder.apply("ScenePosition", &[]);
    let [normal] = builder.apply("SceneNormal", &[]);
    place_unpainted(builder, None, position, normal);
}

fn place_unpainted(builder: &mut Builder, uv: Option<Id>, position: Id, normal: Id) {
    let white = constant(builder, &[1.0; 4]);
    builder.stand_ins = StandIns { uv, position: Some(position), normal: Some(normal), color: Some(white) };
}

/// Makes every attribute that of a unit sphere, and gives the share of the pixel that it covers.
fn place_on_sphere(builder: &mut Builder, uv: Id, aspect: f32) -> Id {
    // This way round, NaN gets the least too.
    let aspect = if aspect > 1e-6 { f64::from(aspect.min(1e6)) } else { 1e-6 };
    let shorter_side = aspect.min(1.0);
    let reach = constant(builder, &[SPHERE_MARGIN * aspect / shorter_side, SPHERE_MARGIN / shorter_side]);
    let [sphere_uv, position, coverage] = builder.apply("on_sphere", &[uv, reach]);
    place_unpainted(builder, Some(sphere_uv), position, position);
    coverage
}

fn constant(builder: &mut Builder, numbers: &[f64]) -> Id {
    let value = Value::new(numbers).expect("they are few and finite");
    builder.value(value, value.ty())
}
