//! Shader graphs as a scene's materials and screen passes.

use std::{path::Path, sync::Arc};

use scumble_graph::{Compiled, Graph, Options, Parameter, Problem, Problems, Purpose, Target, Texture, Type};
use scumble_model::{Frame, pictures::PictureError};

use super::{
    Loader, SceneError,
    file::Parameters,
    material::{AlphaMode, Material, Program, Sampling, white_texture},
};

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
    /// These replace its parameters' own values.
    pub values: &'a Parameters,
    pub options: &'a Options,
}

pub(super) fn load_material(loader: &mut Loader, path: &Path, values: &Parameters) -> Result<Material, SceneError> {
    let graph = load(loader, path)?;
    if !matches!(graph.purpose(), Purpose::Surface | Purpose::Unlit) {
        return Err(SceneError::in_file(path, GraphError::NotAMaterial));
    }
    let graph_use = GraphUse { graph: &graph, path, values, options: &Options::default() };
    graph_use.material(loader).map_err(|cause| SceneError::in_file(path, cause))
}

pub(super) fn load_screen_pass(loader: &mut Loader, path: &Path, values: &Parameters) -> Result<Program, SceneError> {
    let graph = load(loader, path)?;
    if graph.purpose() != Purpose::Screen {
        return Err(SceneError::in_file(path, GraphError::NotAScreenGraph));
    }
    let graph_use = GraphUse { graph: &graph, path, values, options: &Options::default() };
    graph_use.screen_pass(loader).map_err(|cause| SceneError::in_file(path, cause))
}

fn load(loader: &mut Loader, path: &Path) -> Result<Graph, SceneError> {
    loader.watch(path);
    Graph::load(path).map_err(|problems| SceneError::in_file(path, GraphError::Load(problems)))
}

impl GraphUse<'_> {
    pub fn material(&self, loader: &mut Loader) -> Result<Material, GraphError> {
        let compiled = self.graph.compile_hosted(self.options)?;
        let program = self.program(loader, compiled)?;

        let output = self.graph.output();
        let alpha_is_wired = output.source("Alpha").is_some();
        let is_blended = alpha_is_wired || output.value("Alpha").is_some_and(|alpha| alpha[0] < 1.0);
        let alpha_mode = if is_blended { AlphaMode::Blend } else { AlphaMode::Opaque };
        Ok(Material { program, alpha_mode, is_two_sided: !is_blended })
    }

    pub fn screen_pass(&self, loader: &mut Loader) -> Result<Program, GraphError> {
        let compiled = self.graph.compile(Target::Wgsl, self.options)?;
        self.program(loader, compiled)
    }

    fn program(&self, loader: &mut Loader, mut compiled: Compiled) -> Result<Program, GraphError> {
        for (name, numbers) in self.values {
            set_parameter(&mut compiled.parameters, name, &numbers.0)?;
        }
        Ok(Program {
            file: self.path.into(),
            textures: self.pictures(loader, &compiled.textures)?,
            parameters: compiled.parameters.iter().map(|parameter| parameter.value).collect(),
            wgsl: compiled.pixel,
            sampling: Sampling::default(),
        })
    }

    /// The pictures of the slots that name files. The renderer fills the others.
    fn pictures(&self, loader: &mut Loader, slots: &[Texture]) -> Result<Vec<Arc<Frame>>, PictureError> {
        let folder = self.path.parent().unwrap_or(self.path);
        let mut pictures = Vec::new();
        for slot in slots {
            let Texture::File(name) = slot else { continue };
            let picture = if name.is_empty() { white_texture() } else { loader.picture(&folder.join(name))? };
            pictures.push(picture);
        }
        Ok(pictures)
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
