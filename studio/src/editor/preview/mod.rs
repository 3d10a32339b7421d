//! The main preview and the thumbnails.
//!
//! At the end of a frame, the window sends a [`Request`] to a thread that draws on a device of its own, and pictures
//! come back as they are ready. So compiling never holds a frame up.

mod painter;
mod panel;
mod request;
mod scene;
mod screenshot;
mod shape;
mod sketch;
mod textures;
mod thumbnails;
mod worker;

use std::{
    collections::HashMap,
    path::PathBuf,
    sync::{Arc, mpsc},
};

use eframe::egui::{Context, TextureHandle};
use scumble_graph::{Graph, NodeId, Purpose};
use scumble_model::Style;

use self::{
    request::{Request, Shape},
    worker::Drawn,
};
use super::{document::Document, job::Job};
use crate::orbit::Orbit;

/// After a pause between frames, the time goes on by at most so many seconds.
const MAX_TIME_STEP: f64 = 0.25;

/// What keeps the graph from being shown as it should be.
struct Fault {
    /// The one that the node is in, if any.
    subgraph: Option<String>,
    node: Option<NodeId>,
    message: String,
}

struct NamedStyle {
    name: String,
    style: Arc<Style>,
}

/// What the main picture is of.
struct Shown {
    graph: Arc<Graph>,
    /// Whether it is only the interpreter's, until the GPU's comes.
    is_sketch: bool,
}

pub(super) struct Previews {
    /// Declared before the worker, which ends only once this has been dropped.
    requests: mpsc::Sender<Request>,
    worker: Option<Job<Drawn>>,
    last_request: Option<Request>,
    /// The nodes whose thumbnails this frame has asked for.
    thumbnails_in_view: Vec<NodeId>,

    // What has come back.
    picture: Option<TextureHandle>,
    shown: Option<Shown>,
    faults: Vec<Fault>,
    thumbnails: HashMap<NodeId, TextureHandle>,
    compiled_pipelines: usize,

    // What the user has chosen.
    chosen_shape: Option<Shape>,
    /// The file of [`Shape::Own`].
    subject: Option<PathBuf>,
    /// The built-in ones, and then the user's.
    styles: Vec<NamedStyle>,
    /// An index into `styles`.
    chosen_style: Option<usize>,
    /// In seconds.
    time: f64,
    is_paused: bool,
    orbit: Orbit,
    /// Of the main picture, in pixels.
    size: [usize; 2],
}

fn builtin_styles() -> Vec<NamedStyle> {
    let mut styles = Vec::new();
    for name in Style::builtin_names().filter(|&name| name != "identity") {
        if let Some(style) = Style::builtin(name) {
            styles.push(NamedStyle { name: name.into(), style: Arc::new(style) });
        }
    }
    styles
}

fn is_animated(graph: &Graph) -> bool {
    graph.nodes().iter().any(|node| graph.may_move(node))
}

/// An unlit graph with one of these would be one colour on a quad.
const ROUND_KINDS: [&str; 3] = ["Sunlight", "WorldNormal", "Fresnel"];

impl Previews {
    pub fn new(context: &Context) -> Self {
        let (sender, receiver) = mpsc::channel();
        Self {
            requests: sender,
            worker: Some(Job::spawn(context, move |job| worker::run(job, &receiver))),
            last_request: None,
            thumbnails_in_view: Vec::new(),
            picture: None,
            shown: None,
            faults: Vec::new(),
            thumbnails: HashMap::new(),
            compiled_pipelines: 0,
            chosen_shape: None,
            subject: None,
            styles: builtin_styles(),
            chosen_style: None,
            time: 0.0,
            is_paused: false,
            orbit: Orbit::default(),
            size: [1; 2],
        }
    }

    /// A node's thumbnail, which is kept up to date for as long as it is asked for.
    pub fn thumbnail(&mut self, node: NodeId) -> Option<&TextureHandle> {
        self.thumbnails_in_view.push(node);
        self.thumbnails.get(&node)
    }

    pub fn fault_on(&self, node: NodeId) -> Option<&str> {
        let fault = self.faults_on_canvas().find(|fault| fault.node == Some(node))?;
        Some(&fault.message)
    }

    pub fn faulty_nodes(&self) -> impl Iterator<Item = NodeId> {
        self.faults_on_canvas().filter_map(|fault| fault.node)
    }

    fn faults_on_canvas(&self) -> impl Iterator<Item = &Fault> {
        let opened = self.last_request.as_ref().and_then(|request| request.opened.last());
        self.faults.iter().filter(move |fault| fault.subgraph.as_ref() == opened)
    }

    /// Shows the graph on a model, a scene or a screenshot.
    pub fn use_subject(&mut self, file: PathBuf) {
        self.subject = Some(file);
        self.chosen_shape = Some(Shape::Own);
        self.orbit = Orbit::default();
    }

    /// The main picture's width, if it is of this graph.
    pub fn width_if_showing(&self, graph: &Arc<Graph>) -> Option<usize> {
        let shown = self.shown.as_ref()?;
        let [width, _] = self.picture.as_ref()?.size();
        Arc::ptr_eq(&shown.graph, graph).then_some(width)
    }

    /// How many pipelines have been compiled, if the main picture is the GPU's of this graph.
    pub fn pipelines_if_showing(&self, graph: &Arc<Graph>) -> Option<usize> {
        let shown = self.shown.as_ref()?;
        let is_current = self.picture.is_some() && Arc::ptr_eq(&shown.graph, graph);
        (is_current && !shown.is_sketch).then_some(self.compiled_pipelines)
    }

    /// Puts a style on the preview, and in its menu in place of any of the same name.
    pub fn use_style(&mut self, name: String, style: Arc<Style>) {
        self.styles.retain(|known| known.name != name);
        self.chosen_style = Some(self.styles.len());
        self.styles.push(NamedStyle { name, style });
    }

    pub fn receive(&mut self) {
        for drawn in Job::poll(&mut self.worker) {
            match drawn {
                Drawn::Main { graph, picture, faults, compiled_pipelines } => {
                    // A broken graph leaves the last good picture.
                    if picture.is_some() {
                        self.picture = picture;
                    }
                    self.shown = Some(Shown { graph, is_sketch: false });
                    self.faults = faults;
                    self.compiled_pipelines = compiled_pipelines;
                }
                Drawn::Sketch { graph, picture } => {
                    self.picture = Some(picture);
                    self.shown = Some(Shown { graph, is_sketch: true });
                }
                Drawn::Thumbnail { node, picture: Some(picture) } => {
                    self.thumbnails.insert(node, picture);
                }
                Drawn::Thumbnail { node, picture: None } => {
                    self.thumbnails.remove(&node);
                }
            }
        }
    }

    /// Until the user chooses, it follows the graph's purpose.
    fn shape_for(&self, graph: &Graph) -> Shape {
        let usual = match graph.purpose() {
            Purpose::Screen => Shape::Scene,
            Purpose::Surface => Shape::Sphere,
            _ if graph.nodes().iter().any(|node| ROUND_KINDS.contains(&node.kind())) => Shape::Sphere,
            _ => Shape::Quad,
        };
        self.chosen_shape.filter(|shape| shape.can_show(graph.purpose())).unwrap_or(usual)
    }

    /// Ends a frame, by asking for what has changed. Each picture that comes back wakes the window for the next, so a
    /// moving graph runs as fast as it can be drawn and a still one costs nothing.
    pub fn request_changes(&mut self, document: &Document, context: &Context) {
        let graph = document.whole();
        let shape = self.shape_for(graph);
        self.thumbnails.retain(|&id, _| document.graph().node(id).is_some());
        let is_animated = is_animated(graph);
        if is_animated && !self.is_paused {
            self.time += f64::from(context.input(|input| input.unstable_dt)).min(MAX_TIME_STEP);
        }
        // The order in which nodes are drawn changes with the pointer, and is no reason to ask again.
        self.thumbnails_in_view.sort_unstable();
        let request = Request {
            graph: graph.clone(),
            canvas: document.graph().clone(),
            opened: document.opened().into(),
            base_file: document.base_file().into(),
            shape,
            subject: self.subject.clone().filter(|_| shape == Shape::Own),
            style: self.chosen_style.map(|index| self.styles[index].style.clone()),
            time: if is_animated { self.time as f32 } else { 0.0 },
            orbit: self.orbit,
            size: self.size,
            thumbnails: std::mem::take(&mut self.thumbnails_in_view),
        };
        if self.last_request.as_ref().is_some_and(|last| last.has_same_pictures(&request)) {
            return;
        }
        // If the worker has died, the graph can still be edited and saved.
        _ = self.requests.send(request.clone());
        self.last_request = Some(request);
    }
}
