//! Drawing the main preview, on a device of its own so that compiling never holds up the window.

use std::{
    collections::{HashMap, VecDeque},
    error::Error,
    fs,
    path::{Path, PathBuf},
    sync::Arc,
    time::SystemTime,
};

use scumble_graph::{Graph, NodeId, Options, Problem, Purpose, Target, Texture};
use scumble_model::{Controls, Frame, pictures};
use scumble_runtime::{
    offscreen::{Gpu, Preview},
    scene::{Loader, Renderer, Scene},
};

use super::{Order, Shape};
use crate::editor::job::shrunk;

/// Undoing and redoing find their pipelines among these.
const KEPT: usize = 16;
/// A texture is sent to the device for each drawing, so a larger one is thinned to this.
const LARGEST_TEXTURE: usize = 1024;

/// What is wrong, and on which node.
pub(super) type Fault = (Option<NodeId>, String);

/// The pictures that TextureSample nodes name, each read again when its file changes.
#[derive(Default)]
pub(super) struct Pictures(HashMap<PathBuf, (Option<SystemTime>, Result<Arc<Frame>, String>)>);

impl Pictures {
    fn read(&mut self, beside: &Path, name: &str) -> Result<Arc<Frame>, String> {
        let path = beside.parent().unwrap_or(beside).join(name.trim().replace('\\', "/"));
        let time = fs::metadata(&path).and_then(|about| about.modified()).ok();
        if self.0.get(&path).is_none_or(|known| known.0 != time) {
            let picture = pictures::read(&path).map(|frame| Arc::new(shrunk(&frame, LARGEST_TEXTURE)));
            self.0.insert(path.clone(), (time, picture.map_err(|error| error.to_string())));
        }
        self.0[&path].1.clone()
    }

    pub fn faults(&mut self, graph: &Graph, file: &Path) -> Vec<Fault> {
        let named =
            graph.nodes().iter().filter(|node| node.kind() == "TextureSample" && !node.text().trim().is_empty());
        named.filter_map(|node| Some((Some(node.id()), self.read(file, node.text()).err()?))).collect()
    }

    /// One for each slot. What can't be read is white.
    pub fn slots(&mut self, textures: &[Texture], file: &Path, scene: Option<&Arc<Frame>>) -> Vec<Arc<Frame>> {
        let mut slot = |texture: &Texture| match texture {
            Texture::File(name) if name.is_empty() => None,
            Texture::File(name) => self.read(file, name).ok(),
            _ => scene.cloned(),
        };
        textures.iter().map(|it| slot(it).unwrap_or_else(|| Arc::new(Frame::from_fn(1, 1, |_, _| [255; 4])))).collect()
    }
}

pub(super) struct Painter {
    gpu: Gpu,
    /// By their shaders' text, the last used first. Values are uniforms, so they aren't in it.
    pipelines: VecDeque<(String, Preview)>,
    created: usize,
    loader: Loader,
    /// The bare scene, its renderer, and the graph that the renderer has.
    stage: Option<(Scene, Renderer, Option<Arc<Graph>>)>,
}

impl Painter {
    pub fn new(gpu: Gpu) -> Self {
        Self { gpu, pipelines: VecDeque::new(), created: 0, loader: Loader::default(), stage: None }
    }

    /// How many pipelines it has made.
    pub fn compiled(&self) -> usize {
        self.created + self.stage.as_ref().map_or(0, |stage| stage.1.compiled())
    }

    pub fn paint(&mut self, order: &Order, pictures: &mut Pictures) -> Result<Frame, Fault> {
        let mut frame = match order.shape {
            Shape::Scene => self.scene(Some(order), order.size),
            _ => self.shape(order, pictures),
        }
        .map_err(|error| (error.downcast_ref::<Problem>().and_then(|problem| problem.node), error.to_string()))?;
        // The CPU's kernel takes a few milliseconds at this size, and has nothing to compile when the style changes.
        if let Some(style) = &order.style {
            frame.depth.get_or_insert_with(|| {
                vec![style.notes.depth_range.map_or(0.0, |range| range[1]); order.size[0] * order.size[1]]
            });
            scumble_cpu::apply(style, &mut frame, Controls::default());
        }
        Ok(frame)
    }

    fn shape(&mut self, order: &Order, pictures: &mut Pictures) -> Result<Frame, Box<dyn Error>> {
        let mut options = Options::default();
        (options.live, options.sphere) =
            (true, (order.shape == Shape::Sphere).then_some(order.size[0] as f32 / order.size[1] as f32));
        let compiled = order.graph.compile(Target::Wgsl, &options)?;
        let known = self
            .pipelines
            .iter()
            .position(|(text, _)| *text == compiled.pixel)
            .and_then(|at| self.pipelines.remove(at));
        self.created += usize::from(known.is_none());
        self.pipelines.truncate(KEPT - 1);
        self.pipelines
            .push_front(known.unwrap_or_else(|| (compiled.pixel.clone(), Preview::new(&self.gpu, &compiled))));
        let (preview, slots) = (&mut self.pipelines[0].1, pictures.slots(&compiled.textures, &order.file, None));
        preview.parameters = compiled.parameters.iter().map(|parameter| parameter.value).collect();
        Ok(preview.draw(order.size, order.time, &slots.iter().map(Arc::as_ref).collect::<Vec<_>>())?)
    }

    /// With no order, the scene is bare, as a screen graph reads it.
    pub fn scene(&mut self, order: Option<&Order>, size: [usize; 2]) -> Result<Frame, Box<dyn Error>> {
        let (bare, renderer, shown) = match &mut self.stage {
            Some(stage) => stage,
            empty => {
                let bare = Scene::showroom();
                empty.insert((bare.clone(), Renderer::new(&self.gpu, &bare)?, None))
            }
        };
        let wanted = order.filter(|order| order.graph.purpose() != Purpose::Subgraph);
        if wanted.map(|order| Arc::as_ptr(&order.graph)) != shown.as_ref().map(Arc::as_ptr) {
            let dress = |order: &Order| -> Result<_, Box<dyn Error>> {
                // Its own faults name their nodes, and the loader's name only the file.
                order.graph.compile(Target::Wgsl, &Options::default())?;
                Ok(self.loader.dress(bare, &order.graph, &order.file)?)
            };
            renderer.set_scene(&wanted.map(dress).transpose()?.unwrap_or_else(|| bare.clone()))?;
            *shown = wanted.map(|order| order.graph.clone());
        }
        let (time, orbit) = order.map(|order| (order.time, order.orbit)).unwrap_or_default();
        renderer.draw(size, time, orbit.apply(bare.view(0.0)))?;
        Ok(renderer.picture()?)
    }
}
