//! What the window asks the drawing thread for.

use std::{path::PathBuf, sync::Arc};

use scumble_graph::{Graph, NodeId, Purpose};
use scumble_model::Style;

use crate::orbit::Orbit;

/// What the main preview shows the graph on.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    Quad,
    Sphere,
    Scene,
    /// The user's own model, scene or screenshot.
    Own,
}

impl Shape {
    pub fn can_show(self, purpose: Purpose) -> bool {
        match self {
            Self::Quad | Self::Sphere => purpose != Purpose::Screen,
            Self::Scene | Self::Own => purpose != Purpose::Subgraph,
        }
    }
}

/// All that the pictures depend on.
#[derive(Clone)]
pub(super) struct Request {
    /// The whole.
    pub graph: Arc<Graph>,
    /// What the canvas shows, and the names of the subgraphs that lead to it.
    pub canvas: Arc<Graph>,
    pub opened: Vec<String>,
    /// Textures lie beside it.
    pub base_file: PathBuf,
    pub shape: Shape,
    /// For [`Shape::Own`] alone.
    pub subject: Option<PathBuf>,
    pub style: Option<Arc<Style>>,
    /// In seconds.
    pub time: f32,
    pub orbit: Orbit,
    /// Of the main picture, in pixels.
    pub size: [usize; 2],
    /// The nodes whose thumbnails are in view, sorted.
    pub thumbnails: Vec<NodeId>,
}

impl Request {
    pub fn has_same_main_picture(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.graph, &other.graph)
            && self.opened == other.opened
            && self.base_file == other.base_file
            && self.shape == other.shape
            && self.subject == other.subject
            && self.style.as_ref().map(Arc::as_ptr) == other.style.as_ref().map(Arc::as_ptr)
            && self.time == other.time
            && self.orbit == other.orbit
            && self.size == other.size
    }

    pub fn has_same_pictures(&self, other: &Self) -> bool {
        self.has_same_main_picture(other) && self.thumbnails == other.thumbnails
    }
}
