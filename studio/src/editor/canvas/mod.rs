//! The node canvas.
//!
//! The graph is the only model, and every change goes to it. A node costs egui-snarl some thirty widgets, so each frame
//! makes a snarl afresh of only the nodes [`near`] the pointer, and paints the [`far`] ones itself. Both kinds draw
//! their contents with [`rows`]. Comments and frames, the [`notes`], are never the snarl's.
//!
//! Positions are in the graph's space, unless they are said to be on the screen.

mod colour;
mod drafts;
mod edits;
mod far;
mod geometry;
mod insert;
mod menus;
mod near;
mod notes;
mod number;
mod palette;
mod parameters;
mod popup;
mod rename;
mod reroute;
mod rows;
mod selection;
mod snarl;
mod stops;
mod text;
mod value;
mod view;
mod viewer;
mod wires;

use std::collections::{BTreeSet, HashMap};

use eframe::egui::{Id, PointerButton, Pos2, Rect, Response, Ui, emath::TSTransform, vec2};
use egui_snarl::{Snarl, ui::SnarlWidget};
use scumble_graph::{Graph, NodeId};

use self::{
    drafts::TextDraft,
    geometry::{FrameLayout, ROW_GAP, is_on_title, node_position},
    near::EditableNodes,
    popup::PalettePopup,
    rename::Renaming,
    selection::Press,
    view::WantedView,
    viewer::Viewer,
    wires::Wire,
};
pub(super) use self::{
    notes::arrange,
    palette::{Palette, Placement},
};
use super::{
    commands::Command,
    document::Document,
    kinds::{is_note, is_subgraph_call},
    preview::Previews,
};

/// What is known of the view and not saved with the graph.
pub(super) struct Canvas {
    pub selection: BTreeSet<NodeId>,

    /// On the screen.
    area: Rect,
    /// From the graph's space to the screen's.
    view: TSTransform,
    wanted_view: Option<WantedView>,
    /// Where things were last drawn.
    layout: FrameLayout,

    /// The pointer, if it is over the canvas.
    pointer: Option<Pos2>,
    /// For as long as a button is down.
    press: Option<Press>,
    /// What a drag would move: the selection, and the nodes that lie on its frames.
    carried: BTreeSet<NodeId>,
    /// The wire that the node in the hand would be inserted into.
    wire_under_node: Option<Wire>,
    /// The nodes that the snarl holds.
    near: BTreeSet<NodeId>,
    editable: EditableNodes,

    /// Nodes that show a thumbnail where their kind has none, or the other way round.
    toggled_thumbnails: BTreeSet<NodeId>,
    drafts: HashMap<NodeId, TextDraft>,
    popup: Option<PalettePopup>,
    renaming: Option<Renaming>,
}

/// Puts a node into a set, or takes it out if it is there.
fn toggle(set: &mut BTreeSet<NodeId>, node: NodeId) {
    if !set.remove(&node) {
        set.insert(node);
    }
}

impl Canvas {
    pub fn new() -> Self {
        Self {
            selection: BTreeSet::new(),
            area: Rect::ZERO,
            view: TSTransform::IDENTITY,
            wanted_view: Some(WantedView::All),
            layout: FrameLayout::default(),
            pointer: None,
            press: None,
            carried: BTreeSet::new(),
            wire_under_node: None,
            near: BTreeSet::new(),
            editable: EditableNodes::default(),
            toggled_thumbnails: BTreeSet::new(),
            drafts: HashMap::new(),
            popup: None,
            renaming: None,
        }
    }

    pub fn show(&mut self, ui: &mut Ui, document: &mut Document, previews: &mut Previews, commands: &mut Vec<Command>) {
        // Edits made during this frame are drawn in the next.
        let graph = document.graph().clone();
        self.selection.retain(|&id| graph.node(id).is_some());
        self.drafts.retain(|&id, _| graph.node(id).is_some());

        self.area = ui.available_rect_before_wrap();
        let has_moved_view = self.update_view(ui, &graph);
        let pointer_on_screen = ui.input(|input| input.pointer.latest_pos());
        self.choose_near_nodes(document, previews, pointer_on_screen);

        let mut snarl = snarl::build(&graph, &self.near);
        self.layout.clear();
        let has_screen_reader = ui.ctx().accesskit_node_builder(ui.unique_id(), |_| ()).is_some();
        let mut viewer =
            Viewer { graph: &graph, document, canvas: self, previews, commands, has_moved_view, has_screen_reader };
        let shown = ui.scope(|ui| {
            ui.spacing_mut().item_spacing = vec2(0.0, ROW_GAP);
            SnarlWidget::new().id(Id::new("canvas")).style(snarl::style()).show(&mut snarl, &mut viewer, ui)
        });

        self.follow_dragged_node(&graph, &snarl, document);
        self.handle_pointer(&shown.inner, pointer_on_screen, document, commands);
        self.show_popup(ui, document);
        self.show_renaming(ui, document);
    }

    /// The snarl moves only its own copy of the node that is held. The selection goes as far.
    fn follow_dragged_node(&mut self, graph: &Graph, snarl: &Snarl<NodeId>, document: &mut Document) {
        let Some(held) = self.press.and_then(|press| graph.node(press.node?)) else { return };
        if let Some((dragged_to, _)) = snarl.nodes_pos().find(|&(_, &id)| id == held.id())
            && dragged_to != node_position(held)
        {
            self.move_selection(document, dragged_to - node_position(held));
            let moved = document.graph();
            self.wire_under_node = moved.node(held.id()).and_then(|held| self.wire_to_insert_into(moved, held));
        }
    }

    /// What the pointer does that the snarl doesn't see to.
    fn handle_pointer(
        &mut self,
        response: &Response,
        pointer_on_screen: Option<Pos2>,
        document: &mut Document,
        commands: &mut Vec<Command>,
    ) {
        // A drag may end outside the canvas.
        let pointer_anywhere = pointer_on_screen.map(|position| self.to_graph_space(position));
        self.pointer = pointer_anywhere.filter(|_| response.contains_pointer());

        let is_plain_release =
            response.ctx.input(|input| input.pointer.primary_released() && input.modifiers.is_none());
        if is_plain_release
            && let Some(press) = self.press
            && let Some(release) = pointer_anywhere
        {
            self.move_wire(document, press.position, release);
        }
        if response.ctx.input(|input| !input.pointer.any_down()) {
            self.insert_dropped_node(document);
        }
        self.update_selection(&response.ctx, document.graph(), pointer_anywhere);
        if response.secondary_clicked() {
            self.open_palette();
        }
        let is_double_click = response.ctx.input(|input| input.pointer.button_double_clicked(PointerButton::Primary));
        if is_double_click && let Some(pointer) = self.pointer {
            self.double_click(pointer, document, commands);
        }
    }

    fn double_click(&mut self, pointer: Pos2, document: &mut Document, commands: &mut Vec<Command>) {
        let graph = document.graph().clone();
        match (self.layout.node_at(pointer).and_then(|id| graph.node(id)), self.layout.wire_at(pointer)) {
            (Some(node), _) if is_subgraph_call(node) && is_on_title(node, pointer) => {
                commands.push(Command::OpenSubgraph)
            }
            (Some(node), _) if is_note(node) || is_on_title(node, pointer) => commands.push(Command::Rename),
            (Some(_), _) => {}
            (None, Some(wire)) => self.reroute(document, wire, pointer),
            (None, None) => self.open_palette(),
        }
    }
}
