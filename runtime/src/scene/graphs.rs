//! Shader graphs as a scene's materials and screen passes.

use std::path::Path;

use scumble_graph::{
    Compiled, Graph, Hosted, Needs, Options, Parameter, Problem, Problems, Purpose, Target, Texture, Transparency, Type,
};
use scumble_model::pictures::PictureError;

use super::{
    Loader, SceneError,
    file::Parameters,
    material::{AlphaMode, Content, Material, Program, Sampling, TextureSlot, white_texture},
};

/// The inputs of an output node that take colours.
const COLOUR_INPUTS: [&str; 3] = ["Albedo", "Color", "Emissive"];

/// Why a scene can't use a graph.
#[derive(Debug, thiserror::Error)]
pub(super) enum GraphError {
    #[error(transparent)]
    Load(#[from] Problems),
    #[error(transparent)]
    Compile(#[from] Problem),
    #[error("a material ends with a SurfaceOutput or an UnlitOutput; a screen graph goes in [[post]]")]
    NotAMaterial,
    #[error("this is not a screen graph; end it with a ScreenOutput")]
    NotAScreenGraph,
    #[error("the graph uses no parameter {name:?}; it uses {}", quoted_list(.known))]
    UnknownParameter { name: String, known: Vec<String> },
    #[error("the parameter {name:?} is a {ty}, and is given {count} numbers")]
    ParameterWidth { name: String, ty: Type, count: usize },
    #[error(transparent)]
    Texture(#[from] PictureError),
}

fn quoted_list(names: &[String]) -> String {
    if names.is_empty() {
        return "none".into();
    }
    let quoted: Vec<_> = names.iter().map(|name| format!("{name:?}")).collect();
    quoted.join(", ")
}

/// A graph, and how a scene wants it compiled.
pub(super) struct GraphUse<'a> {
    pub graph: &'a Graph,
    /// Its file, beside which its textures lie.
    pub path: &'a Path,
    pub options: &'a Options,
}

/// A compiled graph, which any number of materials or passes share, each with its own values.
pub(super) struct Template {
    /// With no parameters yet.
    program: Program,
    parameters: Vec<Parameter>,
    graph: Graph,
    moves_vertices: bool,
}

pub(super) fn load_material(loader: &mut Loader, path: &Path) -> Result<Template, SceneError> {
    let graph = load(loader, path)?;
    if !matches!(graph.purpose(), Purpose::Surface | Purpose::Unlit) {
        return Err(SceneError::in_file(path, GraphError::NotAMaterial));
    }
    GraphUse { graph: &graph, path, options: &Options::default() }.compile(loader)
}

pub(super) fn load_screen_pass(loader: &mut Loader, path: &Path) -> Result<Template, SceneError> {
    let graph = load(loader, path)?;
    if graph.purpose() != Purpose::Screen {
        return Err(SceneError::in_file(path, GraphError::NotAScreenGraph));
    }
    GraphUse { graph: &graph, path, options: &Options::default() }.compile(loader)
}

fn load(loader: &mut Loader, path: &Path) -> Result<Graph, SceneError> {
    loader.watch(path);
    Graph::load(path).map_err(|problems| SceneError::in_file(path, GraphError::Load(problems)))
}

impl GraphUse<'_> {
    pub fn compile(&self, loader: &mut Loader) -> Result<Template, SceneError> {
        self.template(loader).map_err(|cause| SceneError::in_file(self.path, cause))
    }

    fn template(&self, loader: &mut Loader) -> Result<Template, GraphError> {
        let (mut shader, needs) = self.shader(self.graph)?;
        if self.graph.transparency() == Transparency::Clipped {
            shader.wgsl += include_str!("draw/wgsl/graph_mask.wgsl");
        }
        let textures = self.texture_slots(loader, &shader.textures)?;
        let program =
            Program { file: self.path.into(), wgsl: shader.wgsl.into(), parameters: Vec::new(), textures, needs };
        Ok(Template {
            program,
            parameters: shader.parameters,
            graph: self.graph.clone(),
            moves_vertices: shader.moves_vertices,
        })
    }

    fn shader(&self, graph: &Graph) -> Result<(Hosted, Needs), Problem> {
        if graph.purpose() != Purpose::Screen {
            return Ok((graph.compile_hosted(self.options)?, Needs::default()));
        }
        let mut options = self.options.clone();
        options.scene_normals = true;
        let Compiled { pixel: wgsl, textures, parameters, needs, .. } = graph.compile(Target::Wgsl, &options)?;
        Ok((Hosted { wgsl, textures, parameters, moves_vertices: false }, needs))
    }

    /// The slots that name files. The renderer fills the others.
    fn texture_slots(&self, loader: &mut Loader, textures: &[Texture]) -> Result<Vec<TextureSlot>, GraphError> {
        let files: Vec<_> = textures.iter().filter(|texture| matches!(texture, Texture::File(_))).collect();
        if files.is_empty() {
            return Ok(Vec::new());
        }
        let colours = self.colour_textures()?;
        let mut slots = Vec::new();
        for texture in files {
            let picture = match texture.file(self.path) {
                Some(file) => loader.picture(&file)?,
                None => white_texture(),
            };
            let content = if colours.contains(texture) { Content::EncodedColour } else { Content::Data };
            slots.push(TextureSlot { picture, content, sampling: Sampling::default() });
        }
        Ok(slots)
    }

    /// The textures that the graph still reads when only the colours of its output are wired.
    fn colour_textures(&self) -> Result<Vec<Texture>, Problem> {
        let output = self.graph.output();
        let mut colours_alone = self.graph.clone();
        for input in output.inputs().filter(|input| !COLOUR_INPUTS.contains(input)) {
            colours_alone.disconnect(output.id(), input)?;
        }
        Ok(self.shader(&colours_alone)?.0.textures)
    }
}

impl Template {
    /// `values` replace the parameters' own. One for a Parameter node that is not wired only adds to `warnings`.
    pub fn program(&self, values: &Parameters, warnings: &mut Vec<String>) -> Result<Program, SceneError> {
        let file = &self.program.file;
        let mut parameters = self.parameters.clone();
        for (name, numbers) in values {
            match set_parameter(&mut parameters, name, &numbers.0) {
                Err(GraphError::UnknownParameter { .. }) if self.graph.has_parameter(name) => {
                    let warning = format!(
                        "{}: the parameter {name:?} doesn't reach the output, so its value does nothing",
                        file.display()
                    );
                    if !warnings.contains(&warning) {
                        warnings.push(warning);
                    }
                }
                result => result.map_err(|cause| SceneError::in_file(file, cause))?,
            }
        }
        let parameters = parameters.iter().map(|parameter| parameter.value).collect();
        Ok(Program { parameters, ..self.program.clone() })
    }

    pub fn material(&self, values: &Parameters, warnings: &mut Vec<String>) -> Result<Material, SceneError> {
        let alpha_mode = match self.graph.transparency() {
            Transparency::Blended => AlphaMode::Blend,
            Transparency::Clipped => AlphaMode::Mask,
            _ => AlphaMode::Opaque,
        };
        Ok(Material {
            program: self.program(values, warnings)?,
            moves_vertices: self.moves_vertices,
            alpha_mode,
            is_two_sided: alpha_mode != AlphaMode::Blend,
        })
    }
}

/// Sets every parameter of a name. One number fills all components, and three leave a colour's alpha as it was.
fn set_parameter(parameters: &mut [Parameter], name: &str, numbers: &[f32]) -> Result<(), GraphError> {
    if !parameters.iter().any(|parameter| parameter.name == name) {
        let known = parameters.iter().map(|parameter| parameter.name.clone()).collect();
        return Err(GraphError::UnknownParameter { name: name.into(), known });
    }
    let count = numbers.len();
    for parameter in parameters.iter_mut().filter(|parameter| parameter.name == name) {
        let width = parameter.ty.width();
        if count == 1 {
            parameter.value = [numbers[0]; 4];
        } else if count == width || (count == 3 && width == 4) {
            parameter.value[..count].copy_from_slice(numbers);
        } else {
            return Err(GraphError::ParameterWidth { name: name.into(), ty: parameter.ty, count });
        }
    }
    Ok(())
}
