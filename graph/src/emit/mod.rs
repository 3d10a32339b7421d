//! From a graph to the text of its shaders.

mod body;
mod pattern;
mod source;
mod syntax;

use self::syntax::Files;
pub use self::syntax::Target;
pub(crate) use self::{pattern::fill, source::Source};
use crate::{Graph, Options, Parameter, Problem, Purpose, Texture, library::HelperSet, lower::lower};

/// A graph's shaders, and what they read. `docs/graphs.md` gives their bindings.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Compiled {
    /// The vertex stage. In WGSL it is the one module that holds both stages, `vs_main` and `fs_main`.
    pub vertex: String,
    /// The pixel stage, or that same module.
    pub pixel: String,
    /// By slot.
    pub textures: Vec<Texture>,
    /// In the order of the parameter buffer. With none, there is no such buffer.
    pub parameters: Vec<Parameter>,
    /// Whether it draws three vertices with no buffers over the whole frame, in place of a mesh.
    pub is_screen: bool,
    pub(crate) target: Target,
}

impl Compiled {
    /// The name and the text of each file that holds its shaders.
    pub fn files(&self) -> Vec<(&'static str, &str)> {
        match self.target.syntax().files {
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
        let lowered = lower(self, options)?;
        let is_screen = self.purpose() == Purpose::Screen;
        let syntax = target.syntax();
        let stages = if is_screen { &syntax.screen } else { &syntax.mesh };

        let expected_bytes = 12_288 + 48 * lowered.function.instructions.len();
        let mut source = Source::with_capacity(target, expected_bytes);
        source.header(&self.name, stages.varyings);
        let separate_vertex = match syntax.files {
            Files::Module(_) => {
                source.text.push_str(stages.vertex);
                None
            }
            Files::Separate { .. } => Some([&source.text, stages.vertex].concat()),
        };
        source.pixel_stage(&lowered, stages.pixel, is_screen, HelperSet::EMPTY);

        Ok(Compiled {
            vertex: separate_vertex.unwrap_or_else(|| source.text.clone()),
            pixel: source.text,
            textures: lowered.textures,
            parameters: lowered.parameters,
            is_screen,
            target,
        })
    }
}
