//! From a graph's nodes to one function.

mod nodes;
mod resources;

pub use self::resources::{Parameter, Texture};
use self::{nodes::Lowering, resources::Resources};
pub(crate) use self::{nodes::MAX_INSTRUCTIONS, resources::MAX_TEXTURES};
use crate::{
    Graph, NodeId, Problem, Purpose, Type,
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
}

pub(crate) fn lower(graph: &Graph, options: &Options) -> Result<Lowered, Problem> {
    let (root, output) = match &options.node {
        Some((id, output)) => (*id, graph.get(*id)?.shown_output_index(output)?),
        None => (graph.output, 0),
    };
    let is_screen = graph.purpose() == Purpose::Screen;
    let mut resources = Resources::new(graph, options.live);
    if is_screen {
        resources.textures = vec![Texture::SceneColor, Texture::SceneDepth];
    } else if let Some(node) = graph.nodes.iter().find(|node| node.kind.reads_scene) {
        // A subgraph may hold such a node, but by itself it is drawn as an unlit material.
        node.check_belongs_in(Purpose::Unlit)?;
    }
    let mut lowering = Lowering::new(graph, resources);

    let uv = lowering.builder.attribute(Attribute::Uv);
    let mut sphere_coverage = None;
    if is_screen {
        place_on_quad(&mut lowering.builder, uv);
    } else if let Some(aspect) = options.sphere {
        sphere_coverage = Some(place_on_sphere(&mut lowering.builder, uv, aspect));
    }
    let outputs = lowering.nodes(graph, &graph.dependency_order([root]), None)?;

    let Lowering { mut builder, resources, mistake, .. } = lowering;
    if let Some(mistake) = mistake {
        return Err(mistake);
    }
    builder.node = None;
    let mut color = finite_color(&mut builder, outputs[output]);
    if let Some(coverage) = sphere_coverage {
        [color] = builder.apply("over_backdrop", &[color, coverage, uv]);
    }
    builder.function.result = color;
    Ok(Lowered { function: builder.function, textures: resources.textures, parameters: resources.parameters })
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
    builder.stand_ins = StandIns { uv: None, position: Some(position), normal: Some(normal) };
}

/// Makes every attribute that of a unit sphere, and gives the share of the pixel that it covers.
fn place_on_sphere(builder: &mut Builder, uv: Id, aspect: f32) -> Id {
    // This way round, NaN gets the least too.
    let aspect = if aspect > 1e-6 { f64::from(aspect.min(1e6)) } else { 1e-6 };
    let shorter_side = aspect.min(1.0);
    let reach = constant(builder, &[SPHERE_MARGIN * aspect / shorter_side, SPHERE_MARGIN / shorter_side]);
    let [sphere_uv, position, coverage] = builder.apply("on_sphere", &[uv, reach]);
    builder.stand_ins = StandIns { uv: Some(sphere_uv), position: Some(position), normal: Some(position) };
    coverage
}

fn constant(builder: &mut Builder, numbers: &[f64]) -> Id {
    let value = Value::new(numbers).expect("they are few and finite");
    builder.value(value, value.ty())
}
