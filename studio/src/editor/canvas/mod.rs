//! The node canvas. Its snarl is made afresh from the graph for each frame, of the nodes near the pointer, and every
//! change goes to the graph.

mod edits;
mod far;
mod lettering;
mod number;
mod palette;
mod rows;
mod value;
mod viewer;

use std::collections::{BTreeSet, HashMap};

use eframe::egui::{self, Color32, Id, Key, Pos2, Rect, Response, Stroke, Ui, Vec2, emath::TSTransform, pos2, vec2};
use egui_snarl::{
    InPinId, OutPinId, Snarl,
    ui::{NodeLayout, PinPlacement, SelectionStyle, SnarlStyle, SnarlWidget, WireStyle},
};
use scumble_graph::{Graph, Node, NodeId};

use self::viewer::Viewer;
pub(super) use self::{palette::Palette, rows::kind};
use super::{commands::Command, document::Document, preview::Previews, theme};

const ZOOMS: [f32; 2] = [0.02, 1.6];
/// How many round the pointer the snarl holds.
const NEAR_NODES: usize = 24;
const NEAR_WIRES: usize = 8;
const PIN: f32 = 11.0;
const WIRE: f32 = 2.5;
const WIRE_BEND: f32 = 120.0;

/// The socket at the fixed end of a wire that was dropped on the canvas.
#[derive(Clone, Copy)]
enum Loose {
    Input(NodeId, usize),
    Output(NodeId, usize),
}

/// The palette, opened at a place on the canvas.
struct Popup {
    at: Pos2,
    wire: Option<Loose>,
    palette: Palette,
    is_new: bool,
}

/// What is known of the view and not saved with the graph.
pub(super) struct Canvas {
    pub selection: BTreeSet<NodeId>,
    /// From the graph's space to the screen's.
    view: TSTransform,
    pub needs_fitting: bool,
    area: Rect,
    /// The nodes that the snarl holds.
    near: BTreeSet<NodeId>,
    /// In the graph's space: the pointer if it is over the canvas, and the last frame's nodes from the back.
    pointer: Option<Pos2>,
    rects: Vec<(NodeId, Rect)>,
    /// Where its input pins were.
    inputs: Vec<(Pos2, NodeId, usize)>,
    /// Where the pointer went down, and on which node.
    press: Option<(Pos2, Option<NodeId>)>,
    /// The nodes whose values are widgets: the one under the pointer, and the last two that were pressed on.
    awake: [Option<NodeId>; 3],
    /// Nodes whose thumbnail is not as usual.
    toggled: BTreeSet<NodeId>,
    /// Text that is being typed, or that the graph has refused, with why.
    drafts: HashMap<NodeId, (String, Option<String>)>,
    popup: Option<Popup>,
}

/// Kept to where a float can still tell pixels apart.
fn place(node: &Node) -> Pos2 {
    Pos2::from(node.position().map(|coordinate| coordinate.clamp(-1e6, 1e6) as f32))
}

/// About what a node takes.
fn room(node: &Node) -> Rect {
    Rect::from_min_size(
        place(node),
        vec2(rows::WIDTH, 80.0 + 22.0 * (node.inputs().len() + node.outputs().len()) as f32),
    )
}

/// Each as its node and input, and the node and output that it comes from.
fn wires(graph: &Graph) -> impl Iterator<Item = (NodeId, usize, (NodeId, usize))> {
    let inputs =
        graph.nodes().iter().flat_map(|node| node.inputs().enumerate().map(move |(at, name)| (node, at, name)));
    inputs.filter_map(|(node, at, name)| Some((node.id(), at, node.source(name)?)))
}

fn nearest<T>(by_distance: impl Iterator<Item = (f32, T)>, count: usize) -> impl Iterator<Item = T> {
    let mut all: Vec<_> = by_distance.collect();
    all.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    all.into_iter().take(count).map(|(_, item)| item)
}

fn snarl(graph: &Graph, near: &BTreeSet<NodeId>) -> Snarl<NodeId> {
    let mut snarl = Snarl::new();
    let mut places: HashMap<_, _> =
        graph.nodes().iter().map(|node| (node.id(), snarl.insert_node(place(node), node.id()))).collect();
    places.extract_if(|id, _| !near.contains(id)).for_each(|(_, place)| _ = snarl.remove_node(place));
    for (node, input, (from, output)) in wires(graph) {
        if let Some((&from, &node)) = places.get(&from).zip(places.get(&node)) {
            snarl.connect(OutPinId { node: from, output }, InPinId { node, input });
        }
    }
    snarl
}

fn style() -> SnarlStyle {
    SnarlStyle {
        node_layout: Some(NodeLayout::flipped_sandwich()),
        collapsible: Some(false),
        header_drag_space: Some(Vec2::ZERO),
        pin_placement: Some(PinPlacement::Edge),
        pin_size: Some(PIN),
        wire_width: Some(WIRE),
        wire_frame_size: Some(WIRE_BEND),
        wire_style: Some(WireStyle::Bezier3),
        wire_smoothness: Some(0.3),
        bg_frame: Some(egui::Frame::new().fill(theme::CANVAS)),
        min_scale: Some(ZOOMS[0]),
        max_scale: Some(ZOOMS[1]),
        centering: Some(false),
        select_stoke: Some(Stroke::new(1.0, theme::ACCENT)),
        select_fill: Some(theme::ACCENT.gamma_multiply(0.1)),
        // The snarl's own selection can't be set, so the canvas keeps one, and shows that.
        select_style: Some(SelectionStyle { fill: Color32::TRANSPARENT, stroke: Stroke::NONE, ..Default::default() }),
        ..SnarlStyle::new()
    }
}

impl Canvas {
    pub fn new() -> Self {
        Self {
            selection: BTreeSet::new(),
            view: TSTransform::IDENTITY,
            needs_fitting: true,
            area: Rect::ZERO,
            near: BTreeSet::new(),
            awake: [None; 3],
            pointer: None,
            rects: Vec::new(),
            inputs: Vec::new(),
            press: None,
            toggled: BTreeSet::new(),
            drafts: HashMap::new(),
            popup: None,
        }
    }

    pub fn ui(&mut self, ui: &mut Ui, document: &mut Document, previews: &mut Previews, commands: &mut Vec<Command>) {
        let graph = document.graph().clone();
        self.selection.retain(|&id| graph.node(id).is_some());
        self.drafts.retain(|&id, _| graph.node(id).is_some());
        self.area = ui.available_rect_before_wrap();
        let is_steered = self.steer(ui, &graph);
        let faulty =
            previews.faulty().chain(self.drafts.keys().copied()).chain(document.notice.as_ref().and_then(|it| it.node));
        self.gather(&graph, ui.input(|input| input.pointer.latest_pos()), faulty.collect());
        let (mut snarl, is_read_aloud) =
            (snarl(&graph, &self.near), ui.ctx().accesskit_node_builder(ui.unique_id(), |_| ()).is_some());
        self.rects.clear();
        self.inputs.clear();
        let mut viewer =
            Viewer { graph: &graph, document, canvas: self, previews, commands, is_steered, is_read_aloud };
        let response = ui.scope(|ui| {
            ui.spacing_mut().item_spacing = vec2(0.0, rows::GAP);
            SnarlWidget::new().id(Id::new("canvas")).style(style()).show(&mut snarl, &mut viewer, ui)
        });
        let (response, latest) = (response.inner, ui.input(|input| input.pointer.latest_pos()));
        let latest = latest.map(|at| self.view.inverse() * at);
        self.pointer = latest.filter(|_| response.contains_pointer());

        let held = self.press.and_then(|press| graph.node(press.1?));
        if let Some((node, (moved, _))) =
            held.and_then(|node| Some((node, snarl.nodes_pos().find(|it| *it.1 == node.id())?)))
        {
            self.shift(document, moved - place(node));
        }
        if let Some(((from, _), to)) =
            self.press.zip(latest).filter(|_| ui.input(|it| it.pointer.primary_released() && it.modifiers.is_none()))
        {
            self.move_wire(document, from, to);
        }
        self.select(&response, latest);
        if response.secondary_clicked() || response.double_clicked() {
            self.ask(None);
        }
        self.show_popup(ui, document);
    }

    /// Chooses the nodes that can be handled. While the pointer is down none leaves, since it may be what is held.
    fn gather(&mut self, graph: &Graph, pointer: Option<Pos2>, faulty: Vec<NodeId>) {
        let at = self.view.inverse() * pointer.unwrap_or(self.area.center());
        self.awake[0] = pointer.and_then(|_| self.node_at(at));
        if self.press.is_none() {
            self.near.clear();
        }
        let nodes = graph.nodes().iter().map(|node| (room(node).center().distance_sq(at), node.id()));
        // A wire can be clicked only if the snarl has both its ends.
        let wires = wires(graph).filter_map(|(to, _, (from, _))| {
            let (start, end) = (room(graph.node(from)?).right_center(), room(graph.node(to)?).left_center());
            let along = (at - start).dot(end - start) / start.distance_sq(end).max(1.0);
            Some((start.lerp(end, along.clamp(0.0, 1.0)).distance_sq(at), [from, to]))
        });
        self.near.extend(nearest(nodes, NEAR_NODES).chain(nearest(wires, NEAR_WIRES).flatten()));
        self.near.extend(self.awake.into_iter().flatten().chain(faulty));
    }

    /// Fits the graph if asked to, and zooms by the wheel. Says whether it has moved the view.
    fn steer(&mut self, ui: &Ui, graph: &Graph) -> bool {
        if std::mem::take(&mut self.needs_fitting) {
            let rects = graph.nodes().iter().map(room);
            let mut all = rects.fold(Rect::NOTHING, |all, rect| all.union(rect)).expand(40.0);
            if graph.nodes().len() == 1 {
                all.min.x = all.max.x - 0.9 * self.area.width();
            }
            let zoom = (self.area.size() / all.size()).min_elem().clamp(ZOOMS[0], 1.0);
            self.view = TSTransform::new(self.area.center().to_vec2() - zoom * all.center().to_vec2(), zoom);
            return true;
        }
        let Some(pivot) = self.pointer else { return false };
        let turned = ui.input_mut(|input| std::mem::take(&mut input.smooth_scroll_delta.y));
        let zoom = (self.view.scaling * (turned / 300.0).exp()).clamp(ZOOMS[0], ZOOMS[1]);
        self.view = TSTransform::new((self.view * pivot).to_vec2() - zoom * pivot.to_vec2(), zoom);
        turned != 0.0
    }

    fn node_at(&self, at: Pos2) -> Option<NodeId> {
        self.rects.iter().rev().find(|(_, rect)| rect.contains(at)).map(|(id, _)| *id)
    }

    /// A press chooses a node, Shift or Ctrl adds or drops one, and a drag with Shift adds those in a box.
    fn select(&mut self, response: &Response, latest: Option<Pos2>) {
        let (pointer, keys) = response.ctx.input(|input| (input.pointer.clone(), input.modifiers));
        let adds = keys.shift || keys.command;
        if let Some(at) = self.pointer.filter(|_| pointer.any_pressed()) {
            let hit = self.node_at(at);
            (self.press, self.awake) = (Some((at, hit)), [hit, hit, self.awake[1]]);
            match hit {
                Some(id) if adds => _ = self.selection.remove(&id) || self.selection.insert(id),
                Some(id) if !self.selection.contains(&id) => self.selection = [id].into(),
                _ => {}
            }
        }
        match self.press.take_if(|_| !pointer.any_down()).zip(latest) {
            Some(((from, None), to)) if keys.shift => {
                let boxed = self.rects.iter().filter(|(_, rect)| rect.intersects(Rect::from_two_pos(from, to)));
                self.selection.extend(boxed.map(|(id, _)| id));
            }
            Some(((_, hit), _)) if pointer.primary_clicked() && !adds => self.selection = hit.into_iter().collect(),
            _ => {}
        }
    }

    /// Where something new goes: at the pointer, or else at the first free place from the middle of the view.
    fn spot(&self) -> Pos2 {
        let middle = self.view.inverse() * self.area.center() - vec2(100.0, 60.0);
        let mut places =
            (0..200).map(|step| middle + (14.0 * (step as f32).sqrt()).powf(1.25) * Vec2::angled(2.4 * step as f32));
        let is_free = |at: &Pos2| {
            self.rects
                .iter()
                .all(|(_, rect)| !rect.intersects(Rect::from_min_size(*at, vec2(200.0, 150.0)).expand(12.0)))
        };
        let last = (self.view.inverse() * self.area.max - vec2(200.0, 170.0)).max(middle);
        self.pointer.or_else(|| places.find(is_free)).unwrap_or(middle).min(last)
    }

    fn ask(&mut self, wire: Option<Loose>) {
        self.popup = Some(Popup { at: self.spot(), wire, palette: Palette::default(), is_new: true });
    }

    /// Shows all if most of the nodes are not where they were.
    pub fn follow(&mut self, before: &Graph, after: &Graph) {
        let moved = after.nodes().iter().filter(|node| before.node(node.id()).map(place) != Some(place(node))).count();
        self.needs_fitting |= moved > 2 && 2 * moved > after.nodes().len();
    }

    pub fn ask_for_node(&mut self) {
        self.ask(None);
    }

    fn show_popup(&mut self, ui: &Ui, document: &mut Document) {
        let Some(mut popup) = self.popup.take() else { return };
        // The key that opened it is not for its search field.
        if std::mem::take(&mut popup.is_new) {
            ui.input_mut(|input| input.events.clear());
        }
        let at = (self.view * popup.at).min(self.area.max - vec2(210.0, 330.0)).max(pos2(0.0, 0.0));
        let shown =
            egui::Area::new(Id::new("palette")).order(egui::Order::Foreground).fixed_pos(at).show(ui.ctx(), |ui| {
                let frame = egui::Frame::popup(ui.style()).show(ui, |ui| {
                    ui.set_width(190.0);
                    ui.set_height(310.0);
                    popup.palette.ui(ui, document.graph(), true)
                });
                frame.inner
            });
        let is_dismissed = ui.input(|input| {
            input.key_pressed(Key::Escape)
                || input.pointer.any_pressed()
                    && !input.pointer.interact_pos().is_some_and(|at| shown.response.rect.contains(at))
        });
        match shown.inner {
            Some(entry) => self.add(document, &entry, Some(popup.at), popup.wire),
            None if is_dismissed => {}
            None => self.popup = Some(popup),
        }
    }
}
