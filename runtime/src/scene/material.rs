//! Shaders with the values and pictures that they read: graphs, and the standard material.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, LazyLock},
};

use glam::Vec3;
use scumble_graph::{Compiled, Graph, Options, Purpose, Target, Texture};
use scumble_model::Frame;

use super::{Loader, Post, Scene, SceneError, file::Parameters};

static WHITE: LazyLock<Arc<Frame>> = LazyLock::new(|| Arc::new(Frame::from_fn(1, 1, |_, _| [255; 4])));

/// WGSL that has a compiled graph's bindings.
#[derive(Debug)]
pub(super) struct Program {
    pub file: PathBuf,
    pub wgsl: String,
    pub parameters: Vec<[f32; 4]>,
    /// By slot, after a screen graph's two.
    pub textures: Vec<Arc<Frame>>,
    pub sampling: Sampling,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Sampling {
    pub wrap: [wgpu::AddressMode; 2],
    pub is_blocky: bool,
}

impl Default for Sampling {
    fn default() -> Self {
        Self { wrap: [wgpu::AddressMode::Repeat; 2], is_blocky: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Alpha {
    Opaque,
    /// Pixels are kept or dropped, in shadows too.
    Cut,
    /// It writes no depth, and casts no shadow.
    Blended,
}

/// Its program defines `fn material(input: Varyings) -> vec4f`.
#[derive(Debug)]
pub(super) struct Material {
    pub program: Program,
    pub alpha: Alpha,
    pub is_two_sided: bool,
}

/// glTF's metallic-roughness material, in linear light. `standard.wgsl` draws it.
pub(super) struct Standard {
    pub colour: [f32; 4],
    pub emissive: Vec3,
    pub roughness: f32,
    pub metalness: f32,
    /// 0 without a map.
    pub normal_scale: f32,
    pub occlusion: f32,
    pub cutoff: f32,
    pub is_unlit: bool,
    /// Colour, roughness and metalness, normals, occlusion, and emission.
    pub textures: [Option<Arc<Frame>>; 5],
    pub sampling: Sampling,
}

impl Standard {
    pub fn material(self, file: &Path, alpha: Alpha, is_two_sided: bool) -> Material {
        let parameters = vec![
            self.colour,
            self.emissive.extend(self.is_unlit.into()).to_array(),
            [self.roughness, self.metalness, self.normal_scale, self.occlusion],
            [self.cutoff; 4],
        ];
        let (is_cut, has_maps) = (alpha == Alpha::Cut, self.textures[1..].iter().any(Option::is_some));
        let textures = self.textures.map(|texture| texture.unwrap_or_else(|| WHITE.clone())).into();
        let wgsl = format!(
            "const IS_CUT = {is_cut};\nconst HAS_MAPS = {has_maps};\n{}",
            include_str!("draw/wgsl/standard.wgsl")
        );
        Material {
            program: Program { file: file.into(), wgsl, parameters, textures, sampling: self.sampling },
            alpha,
            is_two_sided,
        }
    }
}

impl Loader {
    fn graph(&mut self, path: &Path) -> Result<Graph, SceneError> {
        self.note(path);
        Graph::load(path).map_err(|problems| SceneError::of(path, problems))
    }

    pub(super) fn graph_material(&mut self, path: &Path, values: &Parameters) -> Result<Material, SceneError> {
        let graph = self.graph(path)?;
        if !matches!(graph.purpose(), Purpose::Surface | Purpose::Unlit) {
            return Err(SceneError::of(
                path,
                "a material ends with a SurfaceOutput or an UnlitOutput; a screen graph goes in [[post]]",
            ));
        }
        self.material_of(&graph, path, values, &Options::default())
    }

    fn material_of(
        &mut self,
        graph: &Graph,
        path: &Path,
        values: &Parameters,
        options: &Options,
    ) -> Result<Material, SceneError> {
        let compiled = graph.compile_hosted(options).map_err(|problem| SceneError::of(path, problem))?;
        let output = graph.output();
        let is_clear = output.source("Alpha").is_some() || output.value("Alpha").is_some_and(|alpha| alpha[0] < 1.0);
        let alpha = if is_clear { Alpha::Blended } else { Alpha::Opaque };
        Ok(Material { program: self.program(path, compiled, values)?, alpha, is_two_sided: !is_clear })
    }

    pub(super) fn screen_graph(&mut self, path: &Path, values: &Parameters) -> Result<Program, SceneError> {
        let graph = self.graph(path)?;
        if graph.purpose() != Purpose::Screen {
            return Err(SceneError::of(path, "this is not a screen graph; end it with a ScreenOutput"));
        }
        let compiled =
            graph.compile(Target::Wgsl, &Options::default()).map_err(|problem| SceneError::of(path, problem))?;
        self.program(path, compiled, values)
    }

    /// The [showroom](Scene::showroom) with a graph as its material or its screen effect. The graph's values are
    /// uniforms, and its textures lie beside `path`.
    pub fn dress(&mut self, showroom: &Scene, graph: &Graph, path: &Path) -> Result<Scene, SceneError> {
        let (mut scene, mut options, values) = (showroom.clone(), Options::default(), Parameters::new());
        options.live = true;
        self.start();
        if graph.purpose() == Purpose::Screen {
            let compiled = graph.compile(Target::Wgsl, &options).map_err(SceneError::part)?;
            scene.post.push(Post::Graph(Arc::new(self.program(path, compiled, &values)?)));
        } else {
            let material = Arc::new(self.material_of(graph, path, &values, &options)?);
            scene.objects.iter_mut().skip(1).for_each(|object| object.material = material.clone());
        }
        Ok(scene)
    }

    fn program(&mut self, path: &Path, mut compiled: Compiled, values: &Parameters) -> Result<Program, SceneError> {
        for (name, numbers) in values {
            if !compiled.parameters.iter().any(|parameter| parameter.name == *name) {
                let names: Vec<_> =
                    compiled.parameters.iter().map(|parameter| format!("{:?}", parameter.name)).collect();
                let names = if names.is_empty() { "none".into() } else { names.join(", ") };
                return Err(SceneError::of(path, format!("the graph uses no parameter {name:?}; it uses {names}")));
            }
            for parameter in compiled.parameters.iter_mut().filter(|parameter| parameter.name == *name) {
                match (&numbers.0[..], parameter.ty.width()) {
                    (&[number], _) => parameter.value = [number; 4],
                    (all, width) if all.len() == width || all.len() == 3 && width == 4 => {
                        parameter.value[..all.len()].copy_from_slice(all)
                    }
                    (all, _) => {
                        let (ty, count) = (parameter.ty, all.len());
                        return Err(SceneError::of(
                            path,
                            format!("the parameter {name:?} is a {ty}, and is given {count} numbers"),
                        ));
                    }
                }
            }
        }
        let mut textures = Vec::new();
        for texture in &compiled.textures {
            match texture {
                Texture::File(name) if name.is_empty() => textures.push(WHITE.clone()),
                Texture::File(name) => {
                    let picture = self.picture(&path.parent().unwrap_or(path).join(name));
                    textures.push(picture.map_err(|error| SceneError::of(path, error))?);
                }
                _ => {}
            }
        }
        let parameters = compiled.parameters.iter().map(|parameter| parameter.value).collect();
        Ok(Program { file: path.into(), wgsl: compiled.pixel, parameters, textures, sampling: Sampling::default() })
    }
}
