//! The graph being edited, with its file and its history.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
    time::{Instant, SystemTime},
};

use eframe::egui::Id;
use scumble_graph::{Draft, Graph, NodeId, Problem, Purpose, Type, flat::Flat};
use scumble_model::files;

use super::paths;

/// Beyond this, the canvas is too slow to use.
const MOST_NODES: usize = 2000;
const MOST_UNDOS: usize = 500;

/// What the user was last told.
pub(super) struct Notice {
    pub text: String,
    pub is_error: bool,
    pub node: Option<NodeId>,
    pub since: Instant,
}

pub(super) struct Document {
    graph: Arc<Graph>,
    /// The graph as its file has it. A recovered one has none.
    saved: Option<Arc<Graph>>,
    pub path: Option<PathBuf>,
    /// Whether that file is in another program's form, which saving must not replace.
    pub is_foreign: bool,
    /// When the file was written: as it was read or saved, and as it was last looked at.
    stamps: [Option<SystemTime>; 2],
    undos: Vec<Arc<Graph>>,
    redos: Vec<Arc<Graph>>,
    /// Edits that go on from one frame to the next, such as a drag, are one step of the history.
    gesture: Option<Id>,
    pub is_changed: bool,
    /// For each node, the types at its inputs and at its outputs.
    types: HashMap<NodeId, [Vec<Type>; 2]>,
    pub notice: Option<Notice>,
}

fn check_size(graph: &Graph) -> Result<(), String> {
    match graph.nodes().len() {
        ..=MOST_NODES => Ok(()),
        count => Err(format!("the studio shows at most {MOST_NODES} nodes, and this comes to {count}; use subgraphs")),
    }
}

fn stamp(path: Option<&Path>) -> Option<SystemTime> {
    path?.metadata().ok()?.modified().ok()
}

impl Document {
    pub fn new(purpose: Purpose) -> Self {
        Self::of(Graph::new("untitled", purpose), None)
    }

    pub fn of(graph: Graph, path: Option<PathBuf>) -> Self {
        let graph = Arc::new(graph);
        let mut document = Self {
            saved: Some(graph.clone()),
            graph,
            stamps: [stamp(path.as_deref()); 2],
            path,
            is_foreign: false,
            undos: Vec::new(),
            redos: Vec::new(),
            gesture: None,
            is_changed: false,
            types: HashMap::new(),
            notice: None,
        };
        document.follow();
        document
    }

    pub fn open(path: &Path) -> Result<Self, String> {
        let read = || {
            let draft = Draft::load(path).map_err(|problem| problem.to_string())?;
            let mut graph = draft.check().map_err(|problems| problems.to_string())?;
            check_size(&graph)?;
            if graph.nodes().iter().all(|node| node.position() == [0.0; 2]) {
                graph.arrange();
            }
            Ok(Self { is_foreign: draft.is_foreign, ..Self::of(graph, Some(path.into())) })
        };
        read().map_err(|cause: String| format!("{}: {cause}", path.display()))
    }

    /// Work that is not in its file.
    pub fn unsaved(graph: Graph, path: Option<PathBuf>) -> Self {
        Self { saved: None, is_changed: true, ..Self::of(graph, path) }
    }

    /// Textures lie beside it.
    pub fn file(&self) -> &Path {
        self.path.as_deref().unwrap_or("untitled".as_ref())
    }

    /// Whether another program has written the file since it was read or saved.
    pub fn is_stale(&self) -> bool {
        stamp(self.path.as_deref()).is_some_and(|now| Some(now) != self.stamps[0])
    }

    /// Takes in such a change as a step of the history, unless there are changes here too.
    pub fn refresh(&mut self) {
        let now = stamp(self.path.as_deref());
        if self.is_changed || now.is_none() || std::mem::replace(&mut self.stamps[1], now) == now {
            return;
        }
        match Self::open(self.file()) {
            Ok(new) => {
                self.change(None, |graph| *graph = (*new.graph).clone());
                (self.saved, self.stamps, self.is_foreign, self.is_changed) =
                    (new.saved, new.stamps, new.is_foreign, false);
                self.tell(format!("Read {} again, since it has changed", self.name()));
            }
            Err(cause) => self.refuse(cause, None),
        }
    }

    /// In another folder, its nodes go on naming the same pictures.
    pub fn save(&mut self, path: &Path) -> Result<(), String> {
        if path.exists() && Draft::load(path).is_ok_and(|draft| draft.is_foreign) {
            return Err(format!(
                "{} is in another program's form, which Scumble can't write; choose another name",
                path.display()
            ));
        }
        let mut graph = (*self.graph).clone();
        for node in self.graph.nodes().iter().filter(|node| node.kind() == "TextureSample") {
            let [old, new] = [self.file(), path].map(|file| paths::texture(file, node.text()));
            if old.is_file() && old.canonicalize().ok() != new.canonicalize().ok() {
                graph.set_text(node.id(), &paths::texture_name(path, &old)).map_err(|problem| problem.to_string())?;
            }
        }
        let bytes = graph.to_bytes_for(path).map_err(|problem| problem.to_string())?;
        files::write(path, bytes).map_err(|error| error.to_string())?;
        self.change(None, |old| *old = graph);
        (self.saved, self.path, self.stamps) = (Some(self.graph.clone()), Some(path.into()), [stamp(Some(path)); 2]);
        (self.is_foreign, self.is_changed) = (false, false);
        self.tell(format!("Saved {}", path.display()));
        Ok(())
    }

    /// Another `Arc` whenever it has changed.
    pub fn graph(&self) -> &Arc<Graph> {
        &self.graph
    }

    pub fn name(&self) -> String {
        self.path.as_deref().and_then(Path::file_name).map_or("untitled".into(), |name| name.display().to_string())
    }

    /// `side` is 0 for an input and 1 for an output.
    pub fn socket_type(&self, node: NodeId, side: usize, index: usize) -> Type {
        self.types.get(&node).and_then(|types| types[side].get(index)).copied().unwrap_or(Type::Float)
    }

    /// Works out what follows from the graph. One that is beyond a limit keeps the types that it had.
    fn follow(&mut self) {
        self.is_changed = self.saved.as_ref() != Some(&self.graph);
        if let Ok(flat) = Flat::new(&self.graph) {
            let types =
                |node| [flat.inputs(node), flat.outputs(node)].map(|slots| slots.iter().map(|it| it.ty).collect());
            self.types = flat.order.iter().map(|&node| (node, types(node))).collect();
        }
    }

    /// Makes all of a change, or if the graph refuses a part, none of it, and says why.
    pub fn edit<T>(&mut self, gesture: Option<Id>, change: impl FnOnce(&mut Graph) -> Result<T, Problem>) -> Option<T> {
        let mut graph = (*self.graph).clone();
        let result = change(&mut graph).map_err(|problem| self.refuse(problem.to_string(), problem.node)).ok()?;
        check_size(&graph).map_err(|cause| self.refuse(cause, None)).ok()?;
        if graph != *self.graph {
            let before = std::mem::replace(&mut self.graph, Arc::new(graph));
            if std::mem::replace(&mut self.gesture, gesture).is_none_or(|last| Some(last) != gesture) {
                self.undos.drain(..self.undos.len().saturating_sub(MOST_UNDOS - 1));
                self.undos.push(before);
            }
            self.redos.clear();
            self.follow();
        }
        Some(result)
    }

    /// An edit that the graph can't refuse.
    pub fn change(&mut self, gesture: Option<Id>, change: impl FnOnce(&mut Graph)) {
        self.edit(gesture, |graph| {
            change(graph);
            Ok(())
        });
    }

    pub fn end_gesture(&mut self) {
        self.gesture = None;
    }

    pub fn can_step(&self, is_back: bool) -> bool {
        !if is_back { &self.undos } else { &self.redos }.is_empty()
    }

    /// Undoes or redoes.
    pub fn step(&mut self, is_back: bool) {
        let [from, to] = if is_back { [&mut self.undos, &mut self.redos] } else { [&mut self.redos, &mut self.undos] };
        if let Some(graph) = from.pop() {
            to.push(std::mem::replace(&mut self.graph, graph));
            self.gesture = None;
            self.follow();
        }
    }

    pub fn tell(&mut self, text: String) {
        self.notice = Some(Notice { text, is_error: false, node: None, since: Instant::now() });
    }

    pub fn refuse(&mut self, text: String, node: Option<NodeId>) {
        self.notice = Some(Notice { text, is_error: true, node, since: Instant::now() });
    }
}
