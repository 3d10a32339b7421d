//! The palette, opened at a place on the canvas.

use eframe::egui::{Area, Frame, Id, InputState, Key, Order, Pos2, Rect, Ui, Vec2, vec2};

use super::{
    Canvas,
    palette::{Palette, Placement},
    wires::LooseWire,
};
use crate::editor::document::Document;

/// On the screen, inside its frame.
const SIZE: Vec2 = vec2(190.0, 310.0);
/// What its frame needs besides.
const MARGINS: Vec2 = vec2(20.0, 20.0);

pub(super) struct PalettePopup {
    /// Where the chosen node goes.
    position: Pos2,
    /// What the chosen node is joined to.
    wire: Option<LooseWire>,
    palette: Palette,
    is_first_frame: bool,
}

impl Canvas {
    pub fn open_palette(&mut self) {
        self.open_popup(None);
    }

    pub(super) fn open_palette_for(&mut self, wire: LooseWire) {
        self.open_popup(Some(wire));
    }

    fn open_popup(&mut self, wire: Option<LooseWire>) {
        let position = self.position_for_new_node();
        self.popup = Some(PalettePopup { position, wire, palette: Palette::default(), is_first_frame: true });
    }

    pub(super) fn show_popup(&mut self, ui: &Ui, document: &mut Document) {
        let Some(mut popup) = self.popup.take() else { return };
        if popup.is_first_frame {
            popup.is_first_frame = false;
            // The key that opened it is not for its search field.
            ui.input_mut(|input| input.events.clear());
        }

        let corner_limit = self.area.max - (SIZE + MARGINS);
        let corner = (self.view * popup.position).min(corner_limit).max(Pos2::ZERO);
        let mut chosen = None;
        let area = Area::new(Id::new("palette")).order(Order::Foreground).fixed_pos(corner).show(ui.ctx(), |ui| {
            Frame::popup(ui.style()).show(ui, |ui| {
                ui.set_width(SIZE.x);
                ui.set_height(SIZE.y);
                chosen = popup.palette.show(ui, document.graph(), Placement::Popup);
            });
        });

        if let Some(entry) = chosen {
            self.add_node(document, &entry, popup.position, popup.wire);
        } else if !ui.input(|input| is_dismissed(input, area.response.rect)) {
            self.popup = Some(popup);
        }
    }
}

/// By Escape, or by a press outside it.
fn is_dismissed(input: &InputState, popup: Rect) -> bool {
    let is_pointer_inside = input.pointer.interact_pos().is_some_and(|position| popup.contains(position));
    input.key_pressed(Key::Escape) || (input.pointer.any_pressed() && !is_pointer_inside)
}
