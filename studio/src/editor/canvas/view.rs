//! Which part of the graph is in view. The snarl sees to panning.

use eframe::egui::{Painter, Pos2, Rect, Stroke, Ui, Vec2, emath::TSTransform, pos2, vec2};
use scumble_graph::{Graph, Node};

use super::{
    Canvas,
    geometry::{estimated_rect, node_position},
};
use crate::editor::theme;

pub(super) const MIN_ZOOM: f32 = 0.02;
pub(super) const MAX_ZOOM: f32 = 1.6;
/// Below this zoom, nodes have no fields and no labels.
pub(super) const MIN_ZOOM_FOR_LABELS: f32 = 0.4;
pub(super) const MIN_ZOOM_FOR_SMALL_PRINT: f32 = 0.6;
/// Scrolling so many points zooms by a factor of e.
const SCROLL_PER_ZOOM: f32 = 300.0;

/// Where the next frame moves the view.
pub(super) enum WantedView {
    All,
    Centred(Pos2),
}

/// The view that puts a point of the graph at a point of the screen.
fn view_with(point: Pos2, on_screen: Pos2, zoom: f32) -> TSTransform {
    TSTransform::new(on_screen.to_vec2() - zoom * point.to_vec2(), zoom)
}

impl Canvas {
    pub(super) fn zoom(&self) -> f32 {
        self.view.scaling
    }

    pub(super) fn to_graph_space(&self, on_screen: Pos2) -> Pos2 {
        self.view.inverse() * on_screen
    }

    pub fn show_all(&mut self) {
        self.wanted_view = Some(WantedView::All);
    }

    /// For when most of the nodes are not where they were.
    pub fn show_all_if_rearranged(&mut self, before: &Graph, after: &Graph) {
        let has_moved = |node: &&Node| before.node(node.id()).map(node_position) != Some(node_position(node));
        let moved = after.nodes().iter().filter(has_moved).count();
        if moved > 2 && 2 * moved > after.nodes().len() {
            self.show_all();
        }
    }

    /// Moves the view if asked to, or else zooms by the wheel. Says whether it has moved the view.
    pub(super) fn update_view(&mut self, ui: &Ui, graph: &Graph) -> bool {
        if let Some(wanted) = self.wanted_view.take() {
            match wanted {
                WantedView::All => self.fit(graph),
                WantedView::Centred(point) => self.view = view_with(point, self.area.center(), self.zoom()),
            }
            return true;
        }
        let Some(pivot) = self.pointer else { return false };
        // The wheel is taken out of the input, or the snarl would pan by it.
        let scroll = ui.input_mut(|input| std::mem::take(&mut input.smooth_scroll_delta.y));
        let zoom = (self.zoom() * (scroll / SCROLL_PER_ZOOM).exp()).clamp(MIN_ZOOM, MAX_ZOOM);
        self.view = view_with(pivot, self.view * pivot, zoom);
        scroll != 0.0
    }

    fn fit(&mut self, graph: &Graph) {
        let mut bounds = graph.nodes().iter().map(estimated_rect).fold(Rect::NOTHING, Rect::union).expand(40.0);
        // An output that is alone goes on the right, which leaves room for the nodes to come.
        if graph.nodes().len() == 1 {
            bounds.min.x = bounds.max.x - 0.9 * self.area.width();
        }
        let zoom = (self.area.size() / bounds.size()).min_elem().clamp(MIN_ZOOM, 1.0);
        self.view = view_with(bounds.center(), self.area.center(), zoom);
    }

    /// The next frame has this node in the middle.
    pub(super) fn centre_on(&mut self, node: &Node) {
        self.wanted_view = Some(WantedView::Centred(estimated_rect(node).center()));
    }

    /// At the pointer, or else at the first free place from the middle of the view, and never off its far edges.
    pub(super) fn position_for_new_node(&self) -> Pos2 {
        let middle = self.to_graph_space(self.area.center()) - vec2(100.0, 60.0);
        let limit = (self.to_graph_space(self.area.max) - vec2(200.0, 170.0)).max(middle);
        let position = match self.pointer {
            Some(pointer) => pointer,
            None => spiral_from(middle).find(|&position| self.has_room_at(position)).unwrap_or(middle),
        };
        position.min(limit)
    }

    fn has_room_at(&self, position: Pos2) -> bool {
        let needed = Rect::from_min_size(position, vec2(200.0, 150.0)).expand(12.0);
        self.layout.nodes_touching(needed).next().is_none()
    }
}

/// Points ever further out, spread as a sunflower's seeds are.
fn spiral_from(centre: Pos2) -> impl Iterator<Item = Pos2> {
    const GOLDEN_ANGLE: f32 = 2.4;
    (0..200).map(move |step| {
        let radius = (14.0 * (step as f32).sqrt()).powf(1.25);
        centre + radius * Vec2::angled(GOLDEN_ANGLE * step as f32)
    })
}

pub(super) fn paint_grid(painter: &Painter, visible: Rect, zoom: f32) {
    let spacing = if zoom < MIN_ZOOM_FOR_LABELS { 200.0 } else { 50.0 };
    let stroke = Stroke::new(1.0 / zoom, theme::GRID);
    for x in grid_lines(visible.left(), visible.width(), spacing) {
        painter.line_segment([pos2(x, visible.top()), pos2(x, visible.bottom())], stroke);
    }
    for y in grid_lines(visible.top(), visible.height(), spacing) {
        painter.line_segment([pos2(visible.left(), y), pos2(visible.right(), y)], stroke);
    }
}

/// The multiples of `spacing` that cover `length` from `start`.
fn grid_lines(start: f32, length: f32, spacing: f32) -> impl Iterator<Item = f32> {
    let first = (start / spacing).ceil();
    let count = (length / spacing) as usize + 1;
    (0..count).map(move |line| (first + line as f32) * spacing)
}
