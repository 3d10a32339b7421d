//! Drawing a graph in a small scene, or in the user's own: as a material there, or as a pass over it.

use std::{path::PathBuf, sync::Arc};

use scumble_graph::{Graph, Options, Target};
use scumble_model::Frame;
use scumble_runtime::{
    offscreen::Gpu,
    scene::{Loader, Renderer, Scene, SceneError},
};

use super::{
    painter::PaintError,
    request::{Request, Shape},
};
use crate::orbit::Orbit;

pub(super) struct ScenePainter {
    bare_scene: Scene,
    /// Its file, unless it is the showroom, and what watches all that it was read from.
    file: Option<PathBuf>,
    scene_loader: Loader,
    /// It keeps the graph's textures.
    loader: Loader,
    renderer: Renderer,
    /// The graph in the renderer's scene.
    graph: Option<Arc<Graph>>,
}

impl ScenePainter {
    pub fn new(gpu: &Gpu) -> Result<Self, SceneError> {
        let bare_scene = Scene::showroom();
        let renderer = Renderer::new(gpu, &bare_scene)?;
        Ok(Self {
            bare_scene,
            file: None,
            scene_loader: Loader::default(),
            loader: Loader::default(),
            renderer,
            graph: None,
        })
    }

    pub fn compiled_pipelines(&self) -> usize {
        self.renderer.compiled()
    }

    /// A graph that has no place in a scene leaves it bare.
    pub fn paint(&mut self, request: &Request) -> Result<Frame, PaintError> {
        self.set_scene(request)?;
        if Shape::Scene.can_show(request.graph.purpose()) {
            self.set_graph(request)?;
        } else {
            self.clear_graph()?;
        }
        self.draw(request.size, request.time, request.orbit)
    }

    pub fn paint_bare(&mut self, request: &Request, size: [usize; 2]) -> Result<Frame, PaintError> {
        self.set_scene(request)?;
        self.clear_graph()?;
        self.draw(size, 0.0, Orbit::default())
    }

    /// Reads the scene again if it is another, or if its files have changed.
    fn set_scene(&mut self, request: &Request) -> Result<(), SceneError> {
        if self.file == request.subject && !(self.file.is_some() && self.scene_loader.is_stale()) {
            return Ok(());
        }
        let scene = match &request.subject {
            Some(file) => self.scene_loader.scene(Some(file))?,
            None => Scene::showroom(),
        };
        self.renderer.set_scene(&scene)?;
        self.bare_scene = scene;
        self.file.clone_from(&request.subject);
        self.graph = None;
        Ok(())
    }

    fn set_graph(&mut self, request: &Request) -> Result<(), PaintError> {
        if self.graph.as_ref().is_some_and(|graph| Arc::ptr_eq(graph, &request.graph)) {
            return Ok(());
        }
        // The compiler's errors name their nodes, and the loader's name only the file.
        let mut options = Options::default();
        options.live = true;
        request.graph.compile(Target::Wgsl, &options)?;
        let scene = self.loader.dress(&self.bare_scene, &request.graph, &request.base_file, &options)?;
        self.renderer.set_scene(&scene)?;
        self.graph = Some(request.graph.clone());
        Ok(())
    }

    fn clear_graph(&mut self) -> Result<(), SceneError> {
        if self.graph.is_some() {
            self.renderer.set_scene(&self.bare_scene)?;
            self.graph = None;
        }
        Ok(())
    }

    fn draw(&mut self, size: [usize; 2], time: f32, orbit: Orbit) -> Result<Frame, PaintError> {
        let view = orbit.apply(self.bare_scene.view(0.0));
        self.renderer.draw(size, time, view)?;
        Ok(self.renderer.picture()?)
    }
}
