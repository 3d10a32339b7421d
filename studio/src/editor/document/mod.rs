//! The graph being edited, with its file and its history.

mod file;
mod history;
mod socket_types;
mod subgraphs;

use std::{
    fmt::Display,
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use eframe::egui::Id;
use scumble_graph::{Graph, NodeId, Problem, Purpose};

pub(super) use self::subgraphs::probe;
use self::{file::DocumentFile, history::History, socket_types::SocketTypes};

/// Beyond this, the canvas is too slow to use.
const MAX_NODES: usize = 2000;
const UNTITLED: &str = "untitled";

#[derive(Debug, thiserror::Error)]
#[error("the studio shows at most {MAX_NODES} nodes, and this comes to {count}; use subgraphs")]
pub(super) struct TooManyNodes {
    count: usize,
}

fn check_size(graph: &Graph) -> Result<(), TooManyNodes> {
    let count = graph.nodes().len();
    if count > MAX_NODES { Err(TooManyNodes { count }) } else { Ok(()) }
}

/// A screen effect with no colour would be black, so it starts as the scene.
pub(super) fn show_scene_if_blank(graph: &mut Graph) -> Result<(), Problem> {
    let output = graph.output();
    if graph.purpose() != Purpose::Screen || output.source("Color").is_some() {
        return Ok(());
    }
    let (output, [x, y]) = (output.id(), output.position());
    let scene = graph.add("SceneColor", "")?;
    graph.set_position(scene, [x - 520.0, y])?;
    graph.connect(scene, "", output, "Color")
}

/// What the user was last told.
pub(super) struct Notice {
    pub text: String,
    pub is_error: bool,
    /// The node that shows it too.
    pub node: Option<NodeId>,
    pub since: Instant,
}

pub(super) struct Document {
    /// All of it, as it is saved.
    whole: Arc<Graph>,
    /// The names of the subgraphs that have been opened, one within the other.
    opened: Vec<String>,
    /// The last of them, or else the whole.
    graph: Arc<Graph>,
    /// The graph as its file has it. A recovered document has none.
    saved: Option<Arc<Graph>>,
    /// Whether `whole` differs from `saved`, which is too slow to work out in every frame.
    has_unsaved_changes: bool,
    file: Option<DocumentFile>,
    history: History,
    socket_types: SocketTypes,
    notice: Option<Notice>,
}

impl Document {
    pub fn untitled(purpose: Purpose) -> Self {
        let mut graph = Graph::new(UNTITLED, purpose);
        show_scene_if_blank(&mut graph).expect("a new graph takes a node");
        Self::new(graph, None)
    }

    /// A graph that counts as saved.
    pub fn new(graph: Graph, path: Option<PathBuf>) -> Self {
        let graph = Arc::new(graph);
        Self {
            saved: Some(graph.clone()),
            has_unsaved_changes: false,
            file: path.map(DocumentFile::new),
            history: History::default(),
            socket_types: SocketTypes::infer(&graph).unwrap_or_default(),
            notice: None,
            whole: graph.clone(),
            opened: Vec::new(),
            graph,
        }
    }

    /// Work that is not in its file.
    pub fn recovered(graph: Graph, path: Option<PathBuf>) -> Self {
        Self { saved: None, has_unsaved_changes: true, ..Self::new(graph, path) }
    }

    /// What the canvas shows and edits: the whole, or a subgraph. It is another `Arc` whenever it has changed.
    pub fn graph(&self) -> &Arc<Graph> {
        &self.graph
    }

    /// Likewise, the whole.
    pub fn whole(&self) -> &Arc<Graph> {
        &self.whole
    }

    pub fn has_unsaved_changes(&self) -> bool {
        self.has_unsaved_changes
    }

    pub fn socket_types(&self) -> &SocketTypes {
        &self.socket_types
    }

    /// Its file's name, without the folder.
    pub fn name(&self) -> String {
        match self.path().and_then(Path::file_name) {
            Some(name) => name.display().to_string(),
            None => UNTITLED.into(),
        }
    }

    /// Makes all of a change as one step of the history. If the graph refuses a part, it makes none, and says why.
    pub fn edit<T>(&mut self, change: impl FnOnce(&mut Graph) -> Result<T, Problem>) -> Option<T> {
        self.apply(None, change)
    }

    /// An edit that goes on from frame to frame, such as a drag. Those of one gesture are one step of the history.
    pub fn edit_in_gesture(&mut self, gesture: Id, change: impl FnOnce(&mut Graph) -> Result<(), Problem>) {
        self.apply(Some(gesture), change);
    }

    pub fn end_gesture(&mut self) {
        self.history.end_gesture();
    }

    /// An edit that the graph can't refuse.
    pub fn change(&mut self, change: impl FnOnce(&mut Graph)) {
        self.edit(|graph| {
            change(graph);
            Ok(())
        });
    }

    /// Replaces the whole. Undo brings the old one back.
    pub fn replace_graph(&mut self, new: Graph) {
        if new != *self.whole {
            self.history.record(self.whole.clone(), None);
            self.set_graph(Arc::new(new));
        }
    }

    fn apply<T>(&mut self, gesture: Option<Id>, change: impl FnOnce(&mut Graph) -> Result<T, Problem>) -> Option<T> {
        let mut edited = Graph::clone(&self.graph);
        let result = match change(&mut edited) {
            Ok(result) => result,
            Err(problem) => {
                self.set_error(problem.to_string(), problem.node);
                return None;
            }
        };
        if let Err(error) = check_size(&edited) {
            self.report_error(error);
            return None;
        }
        if edited != *self.graph {
            let name = edited.name.clone();
            let whole = match subgraphs::put_back(&self.whole, &self.opened, edited) {
                Ok(whole) => whole,
                Err(problem) => {
                    self.report_error(problem);
                    return None;
                }
            };
            if let Some(innermost) = self.opened.last_mut() {
                *innermost = name;
            }
            self.history.record(self.whole.clone(), gesture);
            self.set_graph(Arc::new(whole));
        }
        Some(result)
    }

    fn set_graph(&mut self, whole: Arc<Graph>) {
        self.whole = whole;
        self.has_unsaved_changes = self.saved.as_ref() != Some(&self.whole);
        self.graph = self.open_as_far_as_possible();
        // A graph that is beyond one of the compiler's limits keeps the types that it had.
        if let Ok(socket_types) = SocketTypes::infer(&self.graph) {
            self.socket_types = socket_types;
        }
    }

    pub fn can_undo(&self) -> bool {
        self.history.can_undo()
    }

    pub fn can_redo(&self) -> bool {
        self.history.can_redo()
    }

    pub fn undo(&mut self) {
        if let Some(earlier) = self.history.undo(&self.whole) {
            self.set_graph(earlier);
        }
    }

    pub fn redo(&mut self) {
        if let Some(later) = self.history.redo(&self.whole) {
            self.set_graph(later);
        }
    }

    pub fn notice(&self) -> Option<&Notice> {
        self.notice.as_ref()
    }

    pub fn drop_notice_older_than(&mut self, age: Duration) {
        self.notice.take_if(|notice| notice.since.elapsed() > age);
    }

    pub fn notify(&mut self, text: String) {
        self.notice = Some(Notice { text, is_error: false, node: None, since: Instant::now() });
    }

    pub fn report_error(&mut self, error: impl Display) {
        self.set_error(error.to_string(), None);
    }

    pub fn report_error_on(&mut self, node: NodeId, error: impl Display) {
        self.set_error(error.to_string(), Some(node));
    }

    fn set_error(&mut self, text: String, node: Option<NodeId>) {
        self.notice = Some(Notice { text, is_error: true, node, since: Instant::now() });
    }
}
