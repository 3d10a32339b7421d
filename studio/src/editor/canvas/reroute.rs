//! A Reroute node, which is no more than a bar between two pins.

use eframe::egui::{self, Align2, Painter, Pos2, Rect, StrokeKind, Ui, Vec2, vec2};
use egui_snarl::ui::{PinInfo, PinWireInfo, SnarlPin, SnarlStyle};
use scumble_graph::Node;

use super::{geometry::node_position, text::paint_text, viewer::Viewer};
use crate::editor::theme;

pub(super) const SIZE: Vec2 = vec2(34.0, 16.0);

pub(super) fn rect(node: &Node) -> Rect {
    Rect::from_min_size(node_position(node), SIZE)
}

/// A pin that may have a place of its own, and is otherwise beside its row.
pub(super) struct Pin {
    pub look: PinInfo,
    pub centre: Option<Pos2>,
}

impl SnarlPin for Pin {
    fn pin_rect(&self, x: f32, top: f32, bottom: f32, size: f32) -> Rect {
        match self.centre {
            Some(centre) => Rect::from_center_size(centre, Vec2::splat(size)),
            None => self.look.pin_rect(x, top, bottom, size),
        }
    }

    fn draw(self, snarl_style: &SnarlStyle, style: &egui::Style, rect: Rect, painter: &Painter) -> PinWireInfo {
        self.look.draw(snarl_style, style, rect, painter)
    }
}

impl Viewer<'_> {
    /// All but its pins.
    pub(super) fn paint_reroute(&self, ui: &Ui, node: &Node) {
        let rect = rect(node);
        let colour = theme::type_colour(self.document.socket_types().output(node.id(), 0));
        ui.painter().rect(rect, 8, colour.gamma_multiply(0.35), self.outline(node.id()), StrokeKind::Outside);
        if !node.label().is_empty() {
            paint_text(ui, rect.center_top() - vec2(0.0, 2.0), Align2::CENTER_BOTTOM, node.label(), 12.5, theme::FAINT);
        }
    }
}
