//! What the studio needs of scenes beyond the public API. These items and [`Loader`] may change in any release.

use std::{path::Path, sync::Arc};

use scumble_graph::{Graph, Options, Purpose};
use wgpu::Texture;

use super::{Loader, PostPass, Renderer, Scene, SceneError, View, file::Parameters, graphs::GraphUse};
use crate::offscreen::GpuError;

impl Scene {
    /// A few shapes on a floor, to show a graph on.
    #[doc(hidden)]
    pub fn showroom() -> Self {
        let scene = Loader::default().scene_in_toml(Path::new("the showroom"), include_str!("showroom.toml"));
        scene.expect("the showroom is valid")
    }
}

impl Loader {
    /// The [showroom](Scene::showroom) with a graph as its material or its screen effect. The graph's values are
    /// uniforms, and its textures lie beside `path`.
    pub fn dress(&mut self, showroom: &Scene, graph: &Graph, path: &Path) -> Result<Scene, SceneError> {
        self.begin_scene();
        let mut options = Options::default();
        options.live = true;
        let template = GraphUse { graph, path, options: &options }.compile(self)?;

        let mut scene = showroom.clone();
        if graph.purpose() == Purpose::Screen {
            let program = template.program(&Parameters::new())?;
            scene.post.push(PostPass::Graph(Arc::new(program)));
        } else {
            let material = Arc::new(template.material(&Parameters::new())?);
            // The first object is the floor.
            for object in scene.objects.iter_mut().skip(1) {
                object.material = material.clone();
            }
        }
        Ok(scene)
    }
}

impl Renderer {
    /// How many pipelines and styles it has compiled.
    #[doc(hidden)]
    pub fn compiled(&self) -> usize {
        self.resources.pipelines.compiled() + self.chain.compiled_styles()
    }

    /// The WGSL of its render pipelines, for other compilers to check.
    #[doc(hidden)]
    pub fn shaders(&self) -> impl Iterator<Item = &str> {
        self.resources.pipelines.shaders()
    }

    /// Draws a frame, waits for it, and gives each pass's name and microseconds.
    #[doc(hidden)]
    pub fn draw_timed(&mut self, size: [usize; 2], time: f32, view: View) -> Result<Vec<(String, f64)>, GpuError> {
        let passes = self.time_frame(size, time, view)?;
        Ok(passes.into_iter().map(|pass| (pass.name, pass.microseconds)).collect())
    }

    /// The layers before the last, in the last style of the chain. Those before a first halving are never stored.
    #[doc(hidden)]
    pub fn hidden_layers(&self) -> usize {
        self.chain.last_style().map_or(0, |last| scumble_shaders::wgpu::step_count(&last.pass.style) - 1)
    }

    /// A picture of what one of those layers made of the last frame, with a tile for each channel.
    #[doc(hidden)]
    pub fn activations(&mut self, layer: usize) -> Result<Option<Texture>, GpuError> {
        if layer >= self.hidden_layers() {
            return Ok(None);
        }
        self.draw_activations(layer)
    }
}
