//! Scenes: their files, and drawing them with their chain of looks. `docs/scenes.md` describes the files.
//!
//! ```
//! use scumble_runtime::{offscreen::Gpu, scene::{Renderer, Scene}};
//!
//! let scene = Scene::builtin();
//! let mut renderer = Renderer::new(&Gpu::new()?, &scene)?;
//! renderer.draw([32, 18], 0.0, scene.view(0.0))?;
//! assert!(renderer.picture()?.depth.is_some());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod camera;
mod draw;
mod file;
mod load;
mod material;
mod mesh;
mod model;
mod reading;
mod shapes;
mod sources;
mod values;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use glam::Mat4;
use scumble_model::{Controls, Style};

#[doc(hidden)]
pub use self::sources::Loader;
use self::{
    camera::Camera,
    material::{Material, Program},
    mesh::{Bounds, Mesh},
};
pub use self::{camera::View, draw::Renderer};
use crate::offscreen::GpuError;

/// Why a scene can't be read or drawn.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SceneError {
    /// A fault of this file.
    #[error("{}: {}", .0.display(), .1)]
    File(PathBuf, String),
    /// A fault whose message names its own place.
    #[error("{0}")]
    Part(String),
    /// A fault of the adapter.
    #[error(transparent)]
    Gpu(#[from] GpuError),
}

impl SceneError {
    fn of(path: &Path, cause: impl ToString) -> Self {
        Self::File(path.into(), cause.to_string())
    }

    fn part(cause: impl ToString) -> Self {
        Self::Part(cause.to_string())
    }
}

/// A scene with everything that it names read in. A clone shares the meshes and textures.
#[derive(Clone, Debug)]
pub struct Scene {
    camera: Camera,
    depth_scale: f32,
    sky: file::Sky,
    sun: file::Sun,
    lamps: Vec<file::Lamp>,
    /// The whole shader, with the file that it came from.
    march: Option<(PathBuf, Arc<str>)>,
    objects: Vec<Object>,
    /// Round all objects but the floor.
    bounds: Bounds,
    post: Vec<Post>,
    warnings: Vec<String>,
}

/// One mesh with one material, in one or more places.
#[derive(Clone, Debug)]
struct Object {
    mesh: Arc<Mesh>,
    material: Arc<Material>,
    /// For each copy, where it stands. It spins there, about its own vertical.
    places: Vec<Mat4>,
    /// Its rotation and scale.
    pose: Mat4,
    /// Radians a second.
    spin: f32,
}

#[derive(Clone, Debug)]
enum Post {
    Graph(Arc<Program>),
    Style { name: String, style: Arc<Style>, controls: Controls },
}

impl Scene {
    /// Reads a scene's TOML file, a ray-marched WGSL file, or a glTF model.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, SceneError> {
        Loader::default().scene(Some(path.as_ref()))
    }

    /// An island village.
    pub fn builtin() -> Self {
        Loader::default().scene(None).expect("tests draw it")
    }

    /// What was left out of its models, for people.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Where its camera is at a time in seconds.
    pub fn view(&self, time: f32) -> View {
        self.camera.at(time)
    }

    /// One of an endless series of times and views that spread evenly along the camera's path and round it.
    #[doc(hidden)]
    pub fn varied_view(&self, index: usize) -> (f32, View) {
        self.camera.varied(index)
    }

    /// The number of passes in its chain.
    #[doc(hidden)]
    pub fn passes(&self) -> usize {
        self.post.len()
    }

    /// Ends its chain with a style.
    pub fn push_style(&mut self, name: &str, style: Style, controls: Controls) {
        self.post.push(Post::Style { name: name.into(), style: Arc::new(style), controls });
    }
}
