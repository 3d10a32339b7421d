//! What the studio needs of scenes beyond the public API. These items and [`Loader`] may change in any release.

use std::{path::Path, sync::Arc};

use scumble_graph::{Graph, Options, Purpose};
use wgpu::Texture;

use super::{
    Loader, PostPass, Renderer, Scene, SceneError, View, file::Parameters, graphs::GraphUse, material::Program,
    object::Object, read::FileKey,
};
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
    /// A scene with a graph as a material or a screen effect. The graph's textures lie beside `path`.
    ///
    /// It takes the place of that file wherever the scene uses it. If the scene doesn't, an effect ends the chain, and a
    /// material goes on everything but the floors.
    pub fn dress(&mut self, scene: &Scene, graph: &Graph, path: &Path, options: &Options) -> Result<Scene, SceneError> {
        self.begin_scene();
        let template = GraphUse { graph, path, options }.compile(self)?;
        let is_own = |program: &Program| FileKey::of(&program.file) == FileKey::of(path);

        let mut scene = scene.clone();
        if graph.purpose() == Purpose::Screen {
            let pass = PostPass::Graph(Arc::new(template.program(&Parameters::new(), &mut scene.warnings)?));
            match scene.post.iter_mut().find(|pass| matches!(pass, PostPass::Graph(program) if is_own(program))) {
                Some(own) => *own = pass,
                None => scene.post.push(pass),
            }
            return Ok(scene);
        }
        let material = Arc::new(template.material(&Parameters::new(), &mut scene.warnings)?);
        let is_level = |object: &Object| object.bounds().min.y == object.bounds().max.y;
        let mut wearers: Vec<bool> = scene.objects.iter().map(|object| is_own(&object.material.program)).collect();
        if !wearers.contains(&true) {
            let is_all_level = scene.objects.iter().all(is_level);
            wearers = scene.objects.iter().map(|object| is_all_level || !is_level(object)).collect();
        }
        for (object, _) in scene.objects.iter_mut().zip(wearers).filter(|(_, wears)| *wears) {
            object.material = material.clone();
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
