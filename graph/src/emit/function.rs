//! A graph as a function, for an engine's own shader or Unity's Custom Function node.

use super::{
    Compiled, Source, Target,
    access::{self, Access},
    fill,
    source::{parameter_identifier, push_quoted, words},
    whole::describe_texture,
};
use crate::{
    Graph, Type,
    ir::{Attribute, Id, Read, SCENE_NORMALS},
    library::LIBRARY,
    lower::Channels,
};

const CONVENTIONS: &str = "\
//
// Places and directions are in world space. Colours that come out are linear light. Those of parameters and textures go
// in as they are stored, sRGB-encoded.
";

/// What a function can be given, in the order of its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Input {
    Uv,
    Position,
    Normal,
    VertexColor,
    Camera,
    Time,
    ToSun,
    Sunlight,
    Shadow,
    Size,
    ViewProjection,
    Parameter(u16),
    Texture(u8),
}

impl Input {
    fn of(read: Read) -> Self {
        match read {
            Read::Attribute(Attribute::Uv) => Self::Uv,
            Read::Attribute(Attribute::Position) => Self::Position,
            Read::Attribute(Attribute::Normal) => Self::Normal,
            Read::Attribute(Attribute::Color) => Self::VertexColor,
            Read::Camera => Self::Camera,
            Read::Time => Self::Time,
            Read::ToSun => Self::ToSun,
            Read::Sunlight => Self::Sunlight,
            Read::Shadow => Self::Shadow,
            Read::Size => Self::Size,
            Read::ViewRow(_) => Self::ViewProjection,
            Read::Uniform(index) => Self::Parameter(index),
            Read::Sample(slot) | Read::Load(slot) => Self::Texture(slot),
            Read::SceneNormal => Self::Texture(SCENE_NORMALS),
        }
    }
}

/// One function's arguments and results.
pub(super) struct Signature {
    pub inputs: Vec<Input>,
    pub outputs: Vec<(&'static str, Id)>,
}

impl Signature {
    pub fn for_pixels(channels: &Channels) -> Self {
        Self::new(channels, channels.pixel.iter().map(|&(channel, id)| (channel.name(), id)).collect())
    }

    /// It is `None` unless the graph moves its vertices.
    pub fn for_vertices(channels: &Channels) -> Option<Self> {
        let mut signature = Self::new(channels, vec![("offset", channels.offset?)]);
        signature.inputs.retain(|&input| input != Input::Shadow);
        Some(signature)
    }

    fn new(channels: &Channels, outputs: Vec<(&'static str, Id)>) -> Self {
        let function = &channels.function;
        let uses = function.uses_for(outputs.iter().map(|(_, id)| *id));
        let mut inputs: Vec<Input> = function.reads(&uses).into_iter().map(Input::of).collect();
        inputs.sort();
        inputs.dedup();
        Self { inputs, outputs }
    }
}

/// How a language declares what is no [`Type`]. Each is a pattern of the name.
struct Dialect {
    file: &'static str,
    access: Access,
    matrix: &'static str,
    texture: &'static str,
}

const GLSL: Dialect =
    Dialect { file: "function.glsl", access: access::GLSL_FUNCTION, matrix: "mat4 $0", texture: "sampler2D $0" };

fn dialect(target: Target) -> Dialect {
    match target {
        Target::Wgsl => Dialect {
            file: "function.wgsl",
            access: access::WGSL_FUNCTION,
            matrix: "$0: mat4x4f",
            texture: "$0: texture_2d<f32>, $0_sampler: sampler",
        },
        Target::Hlsl => Dialect {
            file: "function.hlsl",
            access: access::HLSL_FUNCTION,
            matrix: "float4x4 $0",
            texture: "SG_TEXTURE($0)",
        },
        Target::Glsl => GLSL,
        Target::Godot => Dialect { file: "function.gdshaderinc", ..GLSL },
    }
}

pub(super) fn compile(graph: &Graph, channels: Channels, target: Target) -> Compiled {
    let Dialect { file, access, .. } = dialect(target);
    let [pixel_name, vertex_name] = function_names(&graph.name, target);
    let function = &channels.function;
    let helpers = function.helpers(&LIBRARY, &function.uses_for(channels.values()));
    let has_preprocessor = target != Target::Wgsl;

    let mut source = Source::new(target);
    source.title(&graph.name);
    source.text.push_str(CONVENTIONS);
    source.text.push('\n');
    if has_preprocessor {
        source.text.push_str(&format!("#ifndef SG_HAS_{pixel_name}\n#define SG_HAS_{pixel_name}\n\n"));
        if target == Target::Hlsl {
            source.text.push_str(include_str!("../../frames/hlsl/function.hlsl"));
        }
        source.guarded_helpers(helpers);
    } else {
        source.helpers(helpers);
    }
    source.function(&pixel_name, &channels, &Signature::for_pixels(&channels), &access);
    if let Some(signature) = Signature::for_vertices(&channels) {
        source.text.push_str("\n// For the vertex stage: add the offset to the vertex's position.\n");
        source.function(&vertex_name, &channels, &signature, &access.for_vertices());
    }
    if has_preprocessor {
        source.text.push_str("\n#endif\n");
    }
    Compiled::of_channels(file, source.text, channels)
}

/// For pixels and for vertices. Their endings keep them apart from keywords.
fn function_names(graph_name: &str, target: Target) -> [String; 2] {
    let mut words: Vec<String> = words(graph_name).map(str::to_lowercase).collect();
    let is_usable = |first: &String| first.starts_with(char::is_alphabetic) && !["gl", "sg"].contains(&first.as_str());
    if !words.first().is_some_and(is_usable) {
        words.insert(0, "graph".into());
    }
    if target == Target::Hlsl {
        let name: String = words.iter().map(|word| word[..1].to_uppercase() + &word[1..]).collect();
        [format!("{name}_float"), format!("{name}Offset_float")]
    } else {
        let name = words.join("_");
        [format!("{name}_material"), format!("{name}_offset")]
    }
}

impl Source {
    /// Defines a function with an argument to a line. WGSL returns a structure, and the others have `out` arguments.
    pub(super) fn function(&mut self, name: &str, channels: &Channels, signature: &Signature, access: &Access) {
        let target = self.target;
        let function = &channels.function;
        let uniforms: Vec<String> =
            channels.parameters.iter().enumerate().map(|(index, it)| parameter_identifier(index, &it.name)).collect();
        let typed = |name: &str, id: Id| declare(target, target.syntax().argument, function.instruction(id).ty, name);
        let mut arguments: Vec<Argument> =
            signature.inputs.iter().map(|&input| Argument::new(input, target, channels, &uniforms)).collect();

        let mut results = Vec::new();
        if target == Target::Wgsl {
            let members =
                String::from_iter(signature.outputs.iter().map(|&(it, id)| format!("    {},\n", typed(it, id))));
            self.text.push_str(&format!("struct {name}_result {{\n{members}}}\n\n"));
            self.text.push_str(&format!("fn {name}({}) -> {name}_result {{\n", list(&arguments)));
            self.text.push_str(&format!("    var result: {name}_result;\n"));
            results.extend(signature.outputs.iter().map(|&(it, id)| (format!("    result.{it} = $0;\n"), id)));
            results.last_mut().expect("a function has a result").0.push_str("    return result;\n");
        } else {
            for &(output, id) in &signature.outputs {
                let declaration = format!("out {}", typed(&format!("out_{output}"), id));
                arguments.push(Argument { declaration, comment: String::new() });
                results.push((format!("    out_{output} = $0;\n"), id));
            }
            self.text.push_str(&format!("void {name}({}) {{\n", list(&arguments)));
        }
        self.body(access, function, &uniforms, &results);
    }
}

struct Argument {
    declaration: String,
    comment: String,
}

impl Argument {
    fn new(input: Input, target: Target, channels: &Channels, uniforms: &[String]) -> Self {
        let argument = |pattern, ty, name: &str, comment: &str| Self {
            declaration: declare(target, pattern, ty, name),
            comment: comment.into(),
        };
        let plain = |ty, name: &str, comment: &str| argument(target.syntax().argument, ty, name, comment);
        match input {
            Input::Uv => plain(Type::Vec2, "in_uv", "The texture coordinates"),
            Input::Position => plain(Type::Vec3, "in_position", "The point being shaded"),
            Input::Normal => plain(Type::Vec3, "in_normal", "The mesh's normal"),
            Input::VertexColor => plain(Type::Vec4, "in_color", "The mesh's colour, as it stores it"),
            Input::Camera => plain(Type::Vec3, "in_camera", "The camera's position"),
            Input::Time => plain(Type::Float, "in_time", "In seconds"),
            Input::ToSun => plain(Type::Vec3, "in_to_sun", "The unit vector towards the main light"),
            Input::Sunlight => plain(Type::Vec3, "in_sunlight", "The main light's linear colour, times its strength"),
            Input::Shadow => plain(Type::Float, "in_shadow", "0 in the main light's shadow, and 1 outside it"),
            Input::Size => plain(Type::Vec2, "in_size", "The frame's, in pixels"),
            Input::ViewProjection => {
                argument(dialect(target).matrix, Type::Vec4, "in_view_projection", "With y up, and depth within 0..1")
            }
            Input::Parameter(index) => {
                let parameter = &channels.parameters[usize::from(index)];
                let mut comment = String::new();
                push_quoted(&mut comment, &parameter.name);
                comment += &format!(", by default {:?}", &parameter.value[..parameter.ty.width()]);
                plain(parameter.ty, &uniforms[usize::from(index)], &comment)
            }
            Input::Texture(slot) => {
                let texture = channels.textures.get(usize::from(slot));
                let comment = texture.map_or("The scene's normals, in the camera's space".into(), describe_texture);
                argument(dialect(target).texture, Type::Vec4, &format!("in_texture{slot}"), &comment)
            }
        }
    }
}

fn declare(target: Target, pattern: &str, ty: Type, name: &str) -> String {
    let mut text = String::new();
    fill(&mut text, pattern, Some(target.type_name(ty)), &[name]);
    text
}

/// What goes between a function's parentheses.
fn list(arguments: &[Argument]) -> String {
    let mut text = String::from("\n");
    for (index, Argument { declaration, comment }) in arguments.iter().enumerate() {
        let comma = if index + 1 < arguments.len() { "," } else { "" };
        let slashes = if comment.is_empty() { "" } else { " // " };
        text += &format!("    {declaration}{comma}{slashes}{comment}\n");
    }
    text
}
