//! Comments and frames. They are nodes of the graph, and lie behind all the others.

use std::collections::BTreeSet;

use eframe::egui::{Align2, Color32, CursorIcon, Id, PointerButton, Rect, Sense, StrokeKind, Ui, Vec2, vec2};
use scumble_graph::{Graph, Node, NodeId, Problem};

use super::{
    Canvas,
    edits::set_position,
    geometry::{PlacedNode, estimated_rect, node_position},
    rows::RowKind,
    text,
    viewer::Viewer,
};
use crate::editor::{
    document::Document,
    kinds::{is_frame, is_note},
    theme,
};

const TITLE_HEIGHT: f32 = 30.0;
/// Between a new frame and its nodes.
const FRAME_MARGIN: f32 = 18.0;
const LEAST_FRAME: Vec2 = vec2(120.0, 60.0);
/// What a thumbnail may add to a node's estimated height.
const THUMBNAIL_ROOM: f32 = 40.0;
const GRIP_SIDE: f32 = 18.0;
const COMMENT_WIDTH: f32 = 220.0;
const PADDING: Vec2 = vec2(10.0, 7.0);
const COMMENT_FILL: Color32 = Color32::from_rgb(74, 66, 40);

/// A frame's, or a comment's with one line.
pub(super) fn rect(note: &Node) -> Rect {
    let size = match *note.value("Size").unwrap_or_default() {
        [] => vec2(COMMENT_WIDTH, TITLE_HEIGHT),
        [side] => Vec2::splat(side as f32).max(LEAST_FRAME),
        [width, height, ..] => vec2(width as f32, height as f32).max(LEAST_FRAME),
    };
    Rect::from_min_size(node_position(note), size.min(Vec2::splat(1e6)))
}

/// Some nodes, and all that lie on any frames among them.
pub(super) fn with_contents(graph: &Graph, nodes: &BTreeSet<NodeId>) -> BTreeSet<NodeId> {
    let frames: Vec<Rect> =
        nodes.iter().filter_map(|&id| graph.node(id)).filter(|node| is_frame(node)).map(rect).collect();
    let lies_on = |node: &Node, frame: &Rect| {
        // Only its title's place is exact.
        let whole = estimated_rect(node);
        frame.contains_rect(if is_frame(node) { whole } else { whole.with_max_y(whole.top() + TITLE_HEIGHT) })
    };
    let contents = graph.nodes().iter().filter(|node| frames.iter().any(|frame| lies_on(node, frame)));
    contents.map(Node::id).chain(nodes.iter().copied()).collect()
}

fn fit_frame(graph: &mut Graph, frame: NodeId, contents: Rect) -> Result<(), Problem> {
    let mut bounds = contents.expand(FRAME_MARGIN);
    bounds.min.y -= TITLE_HEIGHT;
    set_position(graph, frame, bounds.min)?;
    graph.set_value(frame, "Size", &[bounds.width(), bounds.height()].map(|side| side.round().into()))
}

/// Arranges the nodes, and puts each frame round those that it had.
pub(in crate::editor) fn arrange(graph: &mut Graph) -> Result<(), Problem> {
    let before = graph.clone();
    graph.arrange();
    for frame in before.nodes().iter().filter(|node| is_frame(node)).map(Node::id) {
        let contents = with_contents(&before, &[frame].into()).into_iter().filter_map(|id| graph.node(id));
        if let Some(bounds) = contents.filter(|node| !is_note(node)).map(estimated_rect).reduce(Rect::union) {
            fit_frame(graph, frame, bounds.with_max_y(bounds.bottom() + THUMBNAIL_ROOM))?;
        }
    }
    Ok(())
}

impl Canvas {
    pub fn frame_selection(&mut self, document: &mut Document) {
        let graph = document.graph();
        let placed = self.layout.nodes.iter().filter(|placed| self.selection.contains(&placed.id));
        let rects = placed.map(|placed| graph.node(placed.id).filter(|node| is_frame(node)).map_or(placed.rect, rect));
        let Some(bounds) = rects.reduce(Rect::union) else { return };
        let frame = document.edit(|graph| {
            let frame = graph.add("Frame", "")?;
            fit_frame(graph, frame, bounds)?;
            Ok(frame)
        });
        self.selection = frame.into_iter().collect();
        self.begin_renaming(document.graph());
    }
}

impl Viewer<'_> {
    /// Larger ones lie behind smaller ones.
    pub(super) fn show_notes(&mut self, ui: &Ui) {
        let mut notes: Vec<&Node> = self.graph.nodes().iter().filter(|node| is_note(node)).collect();
        notes.sort_by(|a, b| rect(b).area().total_cmp(&rect(a).area()));
        for note in notes {
            let handle = if is_frame(note) { self.show_frame(ui, note) } else { self.paint_comment(ui, note) };
            self.canvas.layout.nodes.push(PlacedNode { id: note.id(), rect: handle });
            self.name_for_screen_readers(ui, handle, note, RowKind::Header, "header");
            let response = ui.interact(handle, Id::new(("note", note.id())), Sense::CLICK | Sense::DRAG);
            if response.dragged_by(PointerButton::Primary) {
                self.canvas.move_selection(self.document, response.drag_delta());
            }
            response.context_menu(|ui| self.node_menu(ui, note));
        }
    }

    /// It gives its title bar, which is what it is held by.
    fn show_frame(&mut self, ui: &Ui, frame: &Node) -> Rect {
        let whole = rect(frame);
        let title = whole.with_max_y(whole.top() + TITLE_HEIGHT);
        ui.painter().rect(whole, 8, Color32::from_white_alpha(8), self.outline(frame.id()), StrokeKind::Outside);
        ui.painter().rect_filled(title, 8, Color32::from_white_alpha(12));
        let text = text::truncated(frame.text(), (title.width() / 9.5) as usize);
        text::paint_text(ui, title.left_center() + vec2(PADDING.x, 0.0), Align2::LEFT_CENTER, text, 18.0, theme::TEXT);

        let grip = Rect::from_min_max(whole.max - Vec2::splat(GRIP_SIDE), whole.max);
        ui.painter().line_segment([grip.shrink(4.0).left_bottom(), grip.shrink(4.0).right_top()], (1.5, theme::FAINT));
        self.name_for_screen_readers(ui, grip, frame, RowKind::Input, "Size");
        let id = Id::new(("grip", frame.id()));
        let response = ui.interact(grip, id, Sense::DRAG).on_hover_cursor(CursorIcon::ResizeNwSe);
        if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.drag_delta() != Vec2::ZERO) {
            let size = (pointer + grip.size() / 2.0 - whole.min).max(LEAST_FRAME).round();
            self.document
                .edit_in_gesture(id, |graph| graph.set_value(frame.id(), "Size", &[size.x.into(), size.y.into()]));
        }
        title
    }

    /// It is as tall as its text.
    fn paint_comment(&self, ui: &Ui, comment: &Node) -> Rect {
        let galley = text::layout(ui, comment.text().into(), 14.0, theme::TEXT, COMMENT_WIDTH - 2.0 * PADDING.x);
        let whole = rect(comment).with_max_y(rect(comment).top() + text::size_of(ui, &galley).y + 2.0 * PADDING.y);
        ui.painter().rect(whole, 4, COMMENT_FILL, self.outline(comment.id()), StrokeKind::Outside);
        text::paint_galley(ui, whole.min + PADDING, Align2::LEFT_TOP, galley);
        whole
    }
}
