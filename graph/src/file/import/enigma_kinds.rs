//! Which of our nodes each of ENIGMA's is.

use super::enigma::generated::{compare::Cond, node::Kind, vector_op};
use crate::Type::{self, Bool, Float, Int, Uint, Vec2, Vec3, Vec4};

/// One of their nodes as one of ours.
#[derive(Default)]
pub(super) struct Equivalent {
    pub kind: &'static str,
    pub ty: Option<Type>,
    /// Our name for their first output, or nothing if it is our first too.
    pub first_output: &'static str,
    /// By socket.
    values: Vec<(&'static str, Vec<f64>)>,
    /// It is set where their node has fewer than ours.
    ports: Option<Ports>,
}

#[derive(Clone, Copy)]
struct Ports {
    inputs: usize,
    outputs: usize,
}

impl Equivalent {
    pub fn of(theirs: &Kind) -> Self {
        match theirs {
            Kind::Input(node) => Self::operation(node.r#type().as_str_name(), None),
            Kind::Output(_) => Self::plain("UnlitOutput", None).with_ports(Ports { inputs: 1, outputs: 1 }),
            Kind::FloatConstant(node) => Self::constant("ConstantFloat", doubles(&[node.value])),
            Kind::IntConstant(node) => Self::constant("ConstantInt", vec![node.value.into()]),
            Kind::UintConstant(node) => Self::constant("ConstantUint", vec![node.value.into()]),
            Kind::BooleanConstant(node) => Self::constant("ConstantBool", vec![node.value.into()]),
            Kind::ColorConstant(node) => Self::constant("ConstantColor", doubles(&[node.r, node.g, node.b, node.a])),
            Kind::Vec2Constant(node) => Self::constant("ConstantVec2", doubles(&[node.x, node.y])),
            Kind::Vec3Constant(node) => Self::constant("ConstantVec3", doubles(&[node.x, node.y, node.z])),
            Kind::Vec4Constant(node) => Self::constant("ConstantVec4", doubles(&[node.x, node.y, node.z, node.w])),
            Kind::FloatOp(node) => Self::operation(node.op().as_str_name(), Some(Float)),
            Kind::IntOp(node) => Self::operation(node.op().as_str_name(), Some(Int)),
            Kind::UintOp(node) => Self::operation(node.op().as_str_name(), Some(Uint)),
            Kind::VectorOp(node) if node.op() == vector_op::Op::Cross => Self::plain("CrossProduct", None),
            Kind::VectorOp(node) => Self::operation(node.op().as_str_name(), vector_type(node.r#type)),
            Kind::FloatFunc(node) => Self::operation(node.func().as_str_name(), Some(Float)),
            Kind::IntFunc(node) => Self::operation(node.func().as_str_name(), Some(Int)),
            Kind::UintFunc(node) => Self::operation(node.func().as_str_name(), Some(Uint)),
            Kind::VectorFunc(node) => Self::operation(node.func().as_str_name(), vector_type(node.r#type)),
            Kind::ValueNoise(node) => Self::noise("ValueNoise", &[("Scale", node.scale)]),
            Kind::PerlinNoise(node) => Self::noise("PerlinNoise", &[("Scale", node.scale)]),
            Kind::VoronoiNoise(node) => {
                Self::noise("Voronoi", &[("Scale", node.cell_density), ("Angle", node.angle_offset)])
            }
            Kind::DotProduct(_) => Self::plain("DotProduct", Some(Vec3)),
            Kind::VectorLen(node) => Self::plain("Length", vector_type(node.r#type).or(Some(Vec3))),
            Kind::VectorDistance(_) => Self::plain("Distance", Some(Vec3)),
            Kind::Clamp(node) => Self::plain("Clamp", number_type(node.r#type)),
            Kind::Step(node) => Self::plain("Step", float_type(node.r#type)),
            Kind::SmoothStep(node) => Self::plain("SmoothStep", float_type(node.r#type)),
            Kind::Mix(node) => Self::plain("Lerp", float_type(node.r#type)),
            Kind::Vector2dCompose(_) => Self::plain("CombineVec2", None),
            Kind::Vector3dCompose(_) => Self::plain("CombineVec3", None),
            Kind::Vector4dCompose(_) => Self::plain("CombineVector", None),
            Kind::Vector2dDecompose(_) => Self::plain("SplitVector", None).with_ports(Ports { inputs: 1, outputs: 2 }),
            Kind::Vector3dDecompose(_) => Self::plain("SplitVector", None).with_ports(Ports { inputs: 1, outputs: 3 }),
            Kind::Vector4dDecompose(_) => Self::plain("SplitVector", None),
            Kind::IfNode(_) => Self::plain("If", Some(Vec3)),
            Kind::SwitchNode(node) => Self::plain("Switch", port_type(node.r#type)),
            Kind::Is(node) => Self::operation(node.func().as_str_name(), None),
            Kind::Compare(node) => Self {
                first_output: if node.cond() == Cond::Any { "Any" } else { "" },
                ports: Some(Ports { inputs: 3, outputs: 1 }),
                ..Self::operation(node.func().as_str_name(), port_type(node.r#type))
            },
        }
    }

    /// Their inputs are 0 without a wire, whatever our defaults are.
    pub fn value(&self, socket: &str) -> Vec<f64> {
        let given = self.values.iter().find(|(name, _)| *name == socket);
        given.map_or(vec![0.0], |(_, numbers)| numbers.clone())
    }

    /// A port that ours lacks too is left for checking to find.
    pub fn has_input_port(&self, port: usize) -> bool {
        self.ports.is_none_or(|ports| port < ports.inputs)
    }

    pub fn has_output_port(&self, port: usize) -> bool {
        self.ports.is_none_or(|ports| port < ports.outputs)
    }

    fn plain(kind: &'static str, ty: Option<Type>) -> Self {
        Self { kind, ty, ..Self::default() }
    }

    fn with_ports(self, ports: Ports) -> Self {
        Self { ports: Some(ports), ..self }
    }

    fn constant(kind: &'static str, numbers: Vec<f64>) -> Self {
        Self { kind, values: vec![("Value", numbers)], ..Self::default() }
    }

    fn noise(kind: &'static str, settings: &[(&'static str, f32)]) -> Self {
        let values = settings.iter().map(|&(socket, number)| (socket, doubles(&[number]))).collect();
        Self { kind, ty: None, first_output: "Color", values, ports: Some(Ports { inputs: 1, outputs: 1 }) }
    }

    /// From the name of a value of one of their enums, such as `OP_SUB`. Without its prefix, most are our names too.
    fn operation(name: &'static str, ty: Option<Type>) -> Self {
        let unprefixed = name.split_once('_').map_or(name, |(_, rest)| rest);
        let kind = match unprefixed {
            "SUB" => "Subtract",
            "MUL" => "Multiply",
            "DIV" => "Divide",
            "MOD" => "Modulo",
            "POW" => "Power",
            "GREATER_THAN" => "Greater",
            "GREATER_THAN_EQUAL" => "GreaterEqual",
            "LESS_THAN" => "Less",
            "LESS_THAN_EQUAL" => "LessEqual",
            "TYPE_UV" => "UVCoords",
            "TYPE_TIME" => "Time",
            same => same,
        };
        Self::plain(kind, ty)
    }
}

/// The doubles with the same shortest spellings, so that 0.1 stays 0.1 in our files.
fn doubles(numbers: &[f32]) -> Vec<f64> {
    numbers.iter().map(|number| number.to_string().parse().unwrap_or(f64::NAN)).collect()
}

/// From their `Width`.
fn vector_type(width: i32) -> Option<Type> {
    match width {
        1 => Some(Vec2),
        2 => Some(Vec3),
        3 => Some(Vec4),
        _ => None,
    }
}

/// From their `Port` or `Operand`, which are numbered alike.
fn port_type(port: i32) -> Option<Type> {
    match port {
        1 => Some(Float),
        2 => Some(Int),
        3 => Some(Uint),
        4 => Some(Vec2),
        5 => Some(Vec3),
        6 => Some(Vec4),
        7 => Some(Bool),
        _ => None,
    }
}

/// The same, for a node of ours that takes no `bool`.
fn number_type(port: i32) -> Option<Type> {
    port_type(port).map(|ty| if ty == Bool { Int } else { ty })
}

/// The same, for one that takes only floats.
fn float_type(port: i32) -> Option<Type> {
    port_type(port).map(Type::as_floats)
}
