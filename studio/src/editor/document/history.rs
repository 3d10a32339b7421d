//! Undo and redo, which keep whole graphs.

use std::sync::Arc;

use eframe::egui::Id;
use scumble_graph::Graph;

const MAX_UNDOS: usize = 500;

#[derive(Default)]
pub(super) struct History {
    /// In both, the graph nearest the present is last.
    undos: Vec<Arc<Graph>>,
    redos: Vec<Arc<Graph>>,
    /// The gesture of the last edit, until it ends.
    gesture: Option<Id>,
}

impl History {
    /// Notes the graph as it was before an edit, unless the edit only goes on with the last one's gesture.
    pub fn record(&mut self, before: Arc<Graph>, gesture: Option<Id>) {
        let continues_gesture = gesture.is_some() && gesture == self.gesture;
        if !continues_gesture {
            if self.undos.len() >= MAX_UNDOS {
                self.undos.remove(0);
            }
            self.undos.push(before);
        }
        self.gesture = gesture;
        self.redos.clear();
    }

    pub fn end_gesture(&mut self) {
        self.gesture = None;
    }

    pub fn can_undo(&self) -> bool {
        !self.undos.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.redos.is_empty()
    }

    /// Gives the graph before `current`.
    pub fn undo(&mut self, current: &Arc<Graph>) -> Option<Arc<Graph>> {
        let earlier = self.undos.pop()?;
        self.redos.push(current.clone());
        self.end_gesture();
        Some(earlier)
    }

    /// Gives the graph after `current`.
    pub fn redo(&mut self, current: &Arc<Graph>) -> Option<Arc<Graph>> {
        let later = self.redos.pop()?;
        self.undos.push(current.clone());
        self.end_gesture();
        Some(later)
    }
}
