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

// What a scene is made of.
mod camera;
mod error;
mod material;
mod mesh;
mod object;
mod styling;
mod view;

// Reading one. `loader` opens the files, `file` parses the TOML, and `builder` turns its tables into a `Scene`.
mod builder;
mod file;
mod graphs;
mod loader;
mod march;
mod model;
mod read;
mod shapes;
mod values;
mod watch;

// Drawing one.
mod draw;
mod pairs;

// What the studio and the command line need beyond the public API.
mod internal;

use std::{path::Path, sync::Arc};

use scumble_model::{Controls, Style};

#[doc(hidden)]
pub use self::loader::Loader;
use self::{camera::Camera, march::MarchShader, material::Program, mesh::Bounds, object::Object, styling::StylePass};
pub use self::{
    draw::{PassTime, Renderer},
    error::SceneError,
    pairs::{Pair, PairFolder, PairRenderer},
    styling::Styling,
    view::View,
};

/// A scene with everything that it names read in. A clone shares the meshes and textures.
#[derive(Clone, Debug)]
pub struct Scene {
    camera: Camera,
    /// Looks see near/z times this.
    depth_scale: f32,
    sky: file::Sky,
    sun: file::Sun,
    lamps: Vec<file::Lamp>,
    /// It is drawn in place of the sky.
    march: Option<MarchShader>,
    objects: Vec<Object>,
    /// Round all objects but the floor.
    bounds: Bounds,
    /// The chain, in the order in which it runs.
    post: Vec<PostPass>,
    /// Whether its normals are wanted, even if its chain doesn't read them.
    keeps_normals: bool,
    warnings: Vec<String>,
}

/// One pass of a scene's chain.
#[derive(Clone, Debug)]
enum PostPass {
    Graph(Arc<Program>),
    Style(StylePass),
}

impl Scene {
    /// Reads a scene's TOML file, a ray-marched WGSL file, or a glTF model.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, SceneError> {
        Loader::default().scene(Some(path.as_ref()))
    }

    /// An island village.
    pub fn builtin() -> Self {
        Loader::default().scene(None).expect("the built-in scene is valid")
    }

    /// What was left out of its models, or is doubtful about its guides and parameters, for people.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Where its camera is at a time in seconds.
    pub fn view(&self, time: f32) -> View {
        self.camera.view_at(time)
    }

    /// Has its normals drawn with each frame, for [`Renderer::normals`].
    pub fn keep_normals(&mut self) {
        self.keeps_normals = true;
    }

    fn draws_normals(&self) -> bool {
        let reads_normals = |pass: &PostPass| match pass {
            PostPass::Graph(program) => program.needs.scene_normals,
            PostPass::Style(style) => style.reads_normals(),
        };
        self.keeps_normals || self.post.iter().any(reads_normals)
    }

    /// Whether a screen graph works out places from depth, which must then not stop at 1.
    fn needs_uncapped_depth(&self) -> bool {
        self.post.iter().any(|pass| matches!(pass, PostPass::Graph(program) if program.needs.view_projection))
    }

    /// Ends its chain with a style.
    pub fn push_style(&mut self, name: &str, style: Style, controls: Controls) {
        self.push_style_with(name, style, Styling::new(controls));
    }

    /// The same as [`Scene::push_style`], with what changes over time or across the frame.
    pub fn push_style_with(&mut self, name: &str, style: Style, styling: Styling) {
        self.post.push(PostPass::Style(StylePass::new(name, style, styling)));
    }

    /// Ends its chain with the screen graph in a file.
    pub fn push_graph(&mut self, path: impl AsRef<Path>) -> Result<(), SceneError> {
        Loader::default().push_graph(self, path.as_ref())
    }
}
