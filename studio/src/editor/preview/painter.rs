//! Drawing the main preview, on a device of its own so that compiling never holds up the window.

use std::{collections::VecDeque, error::Error, sync::Arc, thread};

use scumble_graph::{Graph, Interpreter, NodeId, Options, Problem, Purpose, Target};
use scumble_model::{Controls, Frame};
use scumble_runtime::{
    offscreen::{Gpu, Preview},
    scene::{Loader, Renderer, Scene},
};

use super::{Order, Shape, pictures::Pictures, sketch::sketch};

/// Undoing and redoing find their pipelines among these.
const KEPT: usize = 16;

/// What is wrong, and on which node.
pub(super) type Fault = (Option<NodeId>, String);

/// The CPU's kernel takes a few milliseconds at this size, and has nothing to compile when the style changes.
fn styled(mut frame: Frame, order: &Order) -> Frame {
    if let Some(style) = &order.style {
        let (nearest, area) = (style.notes.depth_range.map_or(0.0, |range| range[1]), frame.area());
        frame.depth.get_or_insert_with(|| vec![nearest; area]);
        scumble_cpu::apply(style, &mut frame, Controls::default());
    }
    frame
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

    /// If a quad's or a sphere's shader must be compiled, `meanwhile` is given a first picture.
    pub fn paint(&mut self, order: &Order, pictures: &mut Pictures, meanwhile: &dyn Fn(Frame)) -> Result<Frame, Fault> {
        let frame = match order.shape {
            Shape::Scene => self.scene(Some(order), order.size),
            _ => self.shape(order, pictures, &|frame| meanwhile(styled(frame, order))),
        };
        let fault = |error: Box<dyn Error>| {
            (error.downcast_ref::<Problem>().and_then(|problem| problem.node), error.to_string())
        };
        frame.map(|frame| styled(frame, order)).map_err(fault)
    }

    fn shape(
        &mut self,
        order: &Order,
        pictures: &mut Pictures,
        meanwhile: &dyn Fn(Frame),
    ) -> Result<Frame, Box<dyn Error>> {
        let (mut options, aspect) = (Options::default(), order.size[0] as f32 / order.size[1] as f32);
        (options.live, options.sphere) = (true, (order.shape == Shape::Sphere).then_some(aspect));
        let compiled = order.graph.compile(Target::Wgsl, &options)?;
        let slots = pictures.slots(&compiled.textures, &order.file, None);
        let slots: Vec<_> = slots.iter().map(Arc::as_ref).collect();
        let known = self.pipelines.iter().position(|(text, _)| *text == compiled.pixel);
        let pipeline = match known.and_then(|at| self.pipelines.remove(at)) {
            Some(pipeline) => pipeline,
            None => thread::scope(|scope| {
                self.created += 1;
                let compiling = scope.spawn(|| Preview::new(&self.gpu, &compiled));
                let first = sketch(&Interpreter::new(&order.graph, &options)?, order.size, order.time, &slots);
                if !compiling.is_finished() {
                    meanwhile(first);
                }
                Ok::<_, Box<dyn Error>>((
                    compiled.pixel.clone(),
                    compiling.join().map_err(|_| "the graphics driver failed")?,
                ))
            })?,
        };
        self.pipelines.truncate(KEPT - 1);
        let preview = &mut self.pipelines.push_front_mut(pipeline).1;
        preview.parameters = compiled.parameters.iter().map(|parameter| parameter.value).collect();
        Ok(preview.draw(order.size, order.time, &slots)?)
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
