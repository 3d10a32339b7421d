//! From a graph to the text of its shaders.

mod access;
mod body;
mod frame;
mod function;
mod godot;
mod pattern;
mod source;
mod syntax;
mod whole;

pub use self::syntax::Target;
pub(crate) use self::{
    access::{Access, WGSL as WGSL_ACCESS},
    frame::WGSL as WGSL_FRAME,
    pattern::fill,
    source::{RETURN, Source},
};
use crate::{
    Graph, Options, Parameter, Problem, Purpose, Texture,
    ir::{Attribute, Read},
    lower::{Channels, Colours, lower, lower_channels},
};

/// A graph's shaders, and what they read. `docs/exporting.md` gives their bindings.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Compiled {
    /// The vertex stage. In WGSL it is the one module that holds both stages, `vs_main` and `fs_main`. A Godot
    /// shader or a function is one text too.
    pub vertex: String,
    /// The pixel stage, or that same module.
    pub pixel: String,
    /// By slot.
    pub textures: Vec<Texture>,
    /// In the order of the parameter buffer. With none, there is no such buffer.
    pub parameters: Vec<Parameter>,
    /// Whether it draws three vertices with no buffers over the whole frame, in place of a mesh.
    pub is_screen: bool,
    /// What else it reads.
    pub needs: Needs,
    files: Files,
}

/// What only some graphs read, and so only their hosts must supply.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Needs {
    /// A colour for each vertex.
    pub vertex_color: bool,
    /// The sun's uniform.
    pub sun: bool,
    /// Its shadow map.
    pub shadow_map: bool,
    /// A screen graph's view-projection.
    pub view_projection: bool,
    /// The texture of [`Options::scene_normals`].
    pub scene_normals: bool,
}

impl Needs {
    fn of(reads: &[Read]) -> Self {
        Self {
            vertex_color: reads.contains(&Read::Attribute(Attribute::Color)),
            sun: reads.iter().any(Read::is_of_sun),
            shadow_map: reads.contains(&Read::Shadow),
            view_projection: reads.iter().any(|read| matches!(read, Read::ViewRow(_))),
            scene_normals: reads.contains(&Read::SceneNormal),
        }
    }
}

/// How the stages are divided between files, and what those are called.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Files {
    Module(&'static str),
    Separate { vertex: &'static str, pixel: &'static str },
}

impl Compiled {
    /// The name and the text of each file that holds its shaders.
    pub fn files(&self) -> Vec<(&'static str, &str)> {
        match self.files {
            Files::Module(name) => vec![(name, &self.pixel)],
            Files::Separate { vertex, pixel } => vec![(pixel, &self.pixel), (vertex, &self.vertex)],
        }
    }

    /// The first name that several of its parameters have, because their nodes differ in type or value.
    pub fn repeated_parameter_name(&self) -> Option<&str> {
        let named = self.parameters.iter().filter(|parameter| parameter.node.is_none());
        let mut seen = rustc_hash::FxHashSet::default();
        named.map(|parameter| parameter.name.as_str()).find(|&name| !seen.insert(name))
    }
}

impl Graph {
    /// Writes its shaders. It fails for a node or an output in `options` that isn't there, for a mistake in an expression
    /// such as `uv.x^2`, or beyond a limit.
    pub fn compile(&self, target: Target, options: &Options) -> Result<Compiled, Problem> {
        let frame = match target {
            Target::Wgsl => &frame::WGSL,
            Target::Hlsl => &frame::HLSL,
            Target::Glsl => &frame::GLSL,
            Target::Godot => {
                let options = Options { scene_normals: false, ..options.clone() };
                return Ok(godot::compile(self, lower_channels(self, &options, Colours::Linear)?));
            }
        };
        Ok(whole::compile(self, lower(self, options)?, target, frame))
    }

    /// Writes it as one function from inputs to the channels of its output, with no lights, bindings or entry point.
    /// A second function gives any vertex offset. It fails where [`Graph::compile`] does.
    pub fn compile_function(&self, target: Target, options: &Options) -> Result<Compiled, Problem> {
        Ok(function::compile(self, lower_channels(self, options, Colours::Linear)?, target))
    }
}

impl Compiled {
    /// One text for both stages, which was written from a graph's channels.
    fn of_channels(file: &'static str, text: String, channels: Channels) -> Self {
        let function = &channels.function;
        let needs = Needs::of(&function.reads(&function.uses_for(channels.values())));
        Self {
            vertex: text.clone(),
            pixel: text,
            is_screen: channels.purpose == Purpose::Screen,
            textures: channels.textures,
            parameters: channels.parameters,
            needs,
            files: Files::Module(file),
        }
    }
}
