//! The graphs of ENIGMA's visual shader editor, as protobuf's binary or JSON.

use rustc_hash::FxHashMap;

pub(super) use self::generated::Shader;
use self::generated::{compare::Cond, node::Kind};
use super::{Draft, schema, spark::socket_name};
use crate::{Node, NodeId, Problem, Type, language::Rule, library::LIBRARY};

#[allow(clippy::all, reason = "generated")]
mod generated {
    include!(concat!(env!("OUT_DIR"), "/enigma.rs"));
    include!(concat!(env!("OUT_DIR"), "/enigma.serde.rs"));
}

/// Names of operations that are not ours too.
const RENAMED: [(&str, &str); 12] = [
    ("SUB", "Subtract"),
    ("MUL", "Multiply"),
    ("DIV", "Divide"),
    ("MOD", "Modulo"),
    ("POW", "Power"),
    ("CROSS", "CrossProduct"),
    ("GREATER_THAN", "Greater"),
    ("GREATER_THAN_EQUAL", "GreaterEqual"),
    ("LESS_THAN", "Less"),
    ("LESS_THAN_EQUAL", "LessEqual"),
    ("TYPE_UV", "UVCoords"),
    ("TYPE_TIME", "Time"),
];

/// One of their nodes as one of ours.
#[derive(Default)]
struct Twin {
    kind: &'static str,
    ty: Option<Type>,
    /// By socket. Their other inputs are 0 without a wire.
    values: Vec<(&'static str, Vec<f64>)>,
    /// Our output for their first.
    output: &'static str,
}

/// The double with the same shortest spelling, so that 0.1 stays 0.1 in our files.
fn widened(numbers: &[f32]) -> Vec<f64> {
    numbers.iter().map(|number| number.to_string().parse().unwrap_or(f64::NAN)).collect()
}

fn twin(kind: &Kind) -> Twin {
    use Type::*;
    let plain = |kind, ty| Twin { kind, ty, ..Default::default() };
    let operation = |name: &'static str, ty| {
        let name = name.split_once('_').map_or(name, |(_, rest)| rest);
        plain(RENAMED.iter().find(|(theirs, _)| *theirs == name).map_or(name, |(_, ours)| ours), ty)
    };
    let constant = |kind, numbers| Twin { values: vec![("Value", numbers)], ..plain(kind, None) };
    let noise = |kind, values| Twin { values, output: "Color", ..plain(kind, None) };
    let port = |number: i32| [Float, Int, Uint, Vec2, Vec3, Vec4, Bool].get((number as usize).wrapping_sub(1)).copied();
    let floats = |number| port(number).map(|ty| if ty.is_float() { ty } else { Float });
    let width = |number: i32| (1..=3).contains(&number).then(|| Type::floats(number as usize + 1));
    match kind {
        Kind::Input(it) => operation(it.r#type().as_str_name(), None),
        Kind::Output(_) => plain("UnlitOutput", None),
        Kind::FloatConstant(it) => constant("ConstantFloat", widened(&[it.value])),
        Kind::IntConstant(it) => constant("ConstantInt", vec![it.value.into()]),
        Kind::UintConstant(it) => constant("ConstantUint", vec![it.value.into()]),
        Kind::BooleanConstant(it) => constant("ConstantBool", vec![it.value.into()]),
        Kind::ColorConstant(it) => constant("ConstantColor", widened(&[it.r, it.g, it.b, it.a])),
        Kind::Vec2Constant(it) => constant("ConstantVec2", widened(&[it.x, it.y])),
        Kind::Vec3Constant(it) => constant("ConstantVec3", widened(&[it.x, it.y, it.z])),
        Kind::Vec4Constant(it) => constant("ConstantVec4", widened(&[it.x, it.y, it.z, it.w])),
        Kind::FloatOp(it) => operation(it.op().as_str_name(), Some(Float)),
        Kind::IntOp(it) => operation(it.op().as_str_name(), Some(Int)),
        Kind::UintOp(it) => operation(it.op().as_str_name(), Some(Uint)),
        Kind::VectorOp(it) if it.op().as_str_name() == "OP_CROSS" => plain("CrossProduct", None),
        Kind::VectorOp(it) => operation(it.op().as_str_name(), width(it.r#type)),
        Kind::FloatFunc(it) => operation(it.func().as_str_name(), Some(Float)),
        Kind::IntFunc(it) => operation(it.func().as_str_name(), Some(Int)),
        Kind::UintFunc(it) => operation(it.func().as_str_name(), Some(Uint)),
        Kind::VectorFunc(it) => operation(it.func().as_str_name(), width(it.r#type)),
        Kind::ValueNoise(it) => noise("ValueNoise", vec![("Scale", widened(&[it.scale]))]),
        Kind::PerlinNoise(it) => noise("PerlinNoise", vec![("Scale", widened(&[it.scale]))]),
        Kind::VoronoiNoise(it) => {
            noise("Voronoi", vec![("Scale", widened(&[it.cell_density])), ("Angle", widened(&[it.angle_offset]))])
        }
        Kind::DotProduct(_) => plain("DotProduct", Some(Vec3)),
        Kind::VectorLen(it) => plain("Length", width(it.r#type).or(Some(Vec3))),
        Kind::VectorDistance(_) => plain("Distance", Some(Vec3)),
        Kind::Clamp(it) => plain("Clamp", port(it.r#type).map(|ty| if ty == Bool { Int } else { ty })),
        Kind::Step(it) => plain("Step", floats(it.r#type)),
        Kind::SmoothStep(it) => plain("SmoothStep", floats(it.r#type)),
        Kind::Mix(it) => plain("Lerp", floats(it.r#type)),
        Kind::Vector2dCompose(_) => plain("CombineVec2", None),
        Kind::Vector3dCompose(_) => plain("CombineVec3", None),
        Kind::Vector4dCompose(_) => plain("CombineVector", None),
        Kind::Vector2dDecompose(_) | Kind::Vector3dDecompose(_) | Kind::Vector4dDecompose(_) => {
            plain("SplitVector", None)
        }
        Kind::IfNode(_) => plain("If", Some(Vec3)),
        Kind::SwitchNode(it) => plain("Switch", port(it.r#type)),
        Kind::Is(it) => operation(it.func().as_str_name(), None),
        Kind::Compare(it) => {
            let output = if it.cond() == Cond::Any { "Any" } else { "" };
            Twin { output, ..operation(it.func().as_str_name(), port(it.r#type)) }
        }
    }
}

/// How many inputs and outputs their node has, where its twin has more.
fn ports(kind: &Kind) -> [usize; 2] {
    match kind {
        Kind::Output(_) | Kind::ValueNoise(_) | Kind::PerlinNoise(_) | Kind::VoronoiNoise(_) => [1, 1],
        Kind::Vector2dDecompose(_) => [1, 2],
        Kind::Vector3dDecompose(_) => [1, 3],
        Kind::Compare(_) => [3, 1],
        _ => [usize::MAX; 2],
    }
}

pub(super) fn draft(shader: Shader) -> Draft {
    let mut draft = Draft::imported(String::new());
    let (nodes, problems) = (&mut draft.graph.nodes, &mut draft.problems);
    let (mut known, mut limits) = (FxHashMap::default(), FxHashMap::default());
    for node in &shader.nodes {
        let (id, mut twin) = (node.id.cast_unsigned(), node.kind.as_ref().map(twin).unwrap_or_default());
        let entry = LIBRARY.node(twin.kind).unwrap_or_else(|| {
            problems.push(Problem::on(id, "its kind or its operation is not set; choose one"));
            twin.ty = None;
            &LIBRARY.definitions[LIBRARY.index("Remap")]
        });
        let value =
            |name: &str| twin.values.iter().find(|(socket, _)| *socket == name).map(|(_, numbers)| numbers.clone());
        let input = |name: &String| schema::Input {
            socket: name.clone(),
            value: value(name).unwrap_or(vec![0.0]),
            ..Default::default()
        };
        let inputs =
            entry.inputs.iter().map(|socket| &socket.name).filter(|name| *name != "Alpha").map(input).collect();
        let (kind, r#type) = (entry.name.into(), twin.ty.map_or("", Type::name).into());
        let probe = Node { forced: twin.ty, ..Node::new(id, entry.name, "", |_| None).expect("it is in the table") };
        known.entry(id).or_insert((nodes.len(), probe, twin.output));
        limits.entry(id).or_insert(node.kind.as_ref().map_or([usize::MAX; 2], ports));
        nodes.push(schema::Node {
            id,
            kind,
            r#type,
            inputs,
            text: String::new(),
            x: node.x_coordinate,
            y: node.y_coordinate,
        });
    }
    let mut spare_ids = (0..=NodeId::MAX).filter(|id| !known.contains_key(id));
    for connection in &shader.connections {
        let (from, to) = (connection.from_node_id.cast_unsigned(), connection.to_node_id.cast_unsigned());
        let (input, port) = (connection.to_port_index as usize, connection.from_port_index as usize);
        let Some((place, target, _)) = known.get(&to) else {
            problems.push(Problem::on(to, format!("there is no such node, but node {from} is wired to it")));
            continue;
        };
        let ends = [(to, input, 0, "input"), (from, port, 1, "output")];
        let beyond =
            ends.into_iter().find(|&(id, port, side, _)| limits.get(&id).is_some_and(|ports| port >= ports[side]));
        if let Some((id, port, _, side)) = beyond {
            problems.push(Problem::at(id, &port.to_string(), format!("ENIGMA's node has no such {side}")));
            continue;
        }
        // Their comparisons all have a tolerance, which only equality uses.
        if input == 2 && target.inputs.len() == 2 && target.kind.outputs[0].rule == Rule::Fixed(Type::Bool) {
            continue;
        }
        let source = known.get(&from);
        let output = match source {
            Some((_, _, first)) if port == 0 => (*first).into(),
            _ => socket_name(source.map(|(_, source, _)| &source.kind.outputs[..]), port),
        };
        let socket = socket_name(Some(&target.kind.inputs), input);
        let mut wire = schema::Input { socket, from: Some(from), output, value: Vec::new() };
        // There, a float above 0 is true.
        let gives_floats = source
            .is_some_and(|(_, source, _)| source.output(&wire.output).is_ok_and(|output| source.gives_floats(output)));
        if gives_floats
            && input < target.inputs.len()
            && target.takes_conditions(input)
            && let Some(id) = spare_ids.next()
        {
            let inputs = vec![schema::Input { socket: "A".into(), ..wire.clone() }];
            let (x, y) = (nodes[*place].x - 120.0, nodes[*place].y - 120.0);
            nodes.push(schema::Node {
                id,
                kind: "Greater".into(),
                r#type: "float".into(),
                inputs,
                x,
                y,
                ..Default::default()
            });
            wire = schema::Input { from: Some(id), output: String::new(), ..wire };
        }
        nodes[*place].inputs.push(wire);
    }
    draft
}
