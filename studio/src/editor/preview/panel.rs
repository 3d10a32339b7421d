//! The main preview in the window, and the controls under it.

use eframe::egui::{self, Align, Button, ComboBox, DragValue, Layout, Rect, Sense, Ui, UiBuilder, Vec2, vec2};
use scumble_graph::Graph;

use super::{Previews, is_animated, request::Shape};
use crate::{
    device::size_in_pixels,
    editor::{commands::Command, dialog::DialogPurpose, theme, widgets},
};

const NO_STYLE: &str = "No look";

impl Previews {
    pub fn show(&mut self, ui: &mut Ui, graph: &Graph, commands: &mut Vec<Command>) {
        let shape = self.shape_for(graph);
        let area = self.show_picture(ui, shape);
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            self.show_shape_buttons(ui, graph, shape);
            self.show_subject_button(ui, shape, commands);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| self.show_style_menu(ui, commands));
        });
        if is_animated(graph) {
            let corner = UiBuilder::new().max_rect(area.shrink(6.0)).layout(Layout::right_to_left(Align::Max));
            self.show_time_controls(&mut ui.new_child(corner));
        }
        if let Some(fault) = self.faults.first() {
            let mut overlay = ui.new_child(UiBuilder::new().max_rect(area.shrink(8.0)));
            egui::Frame::popup(ui.style()).show(&mut overlay, |ui| widgets::error(ui, &fault.message));
        }
    }

    /// Gives the area that it takes. A quad is the square in the middle of that.
    fn show_picture(&mut self, ui: &mut Ui, shape: Shape) -> Rect {
        let height = ui.available_width().min(0.5 * ui.available_height());
        let (area, response) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::drag());
        let rect = if shape == Shape::Quad { Rect::from_center_size(area.center(), Vec2::splat(height)) } else { area };
        self.size = size_in_pixels(rect.size(), ui.pixels_per_point());

        ui.painter().rect_filled(area, 6, theme::CANVAS);
        if let Some(picture) = &self.picture {
            // A screenshot has a shape of its own.
            let fitted = picture.size_vec2() * (rect.size() / picture.size_vec2()).min_elem();
            let rect = if shape == Shape::Own { Rect::from_center_size(rect.center(), fitted) } else { rect };
            egui::Image::new(picture).corner_radius(6).paint_at(ui, rect);
        }
        if matches!(shape, Shape::Scene | Shape::Own) {
            self.orbit.follow_pointer(&response);
        }
        area
    }

    fn show_shape_buttons(&mut self, ui: &mut Ui, graph: &Graph, current: Shape) {
        for (shape, name) in [(Shape::Quad, "Quad"), (Shape::Sphere, "Sphere"), (Shape::Scene, "Scene")] {
            let button = Button::selectable(shape == current, name);
            if ui.add_enabled(shape.can_show(graph.purpose()), button).clicked() {
                self.chosen_shape = Some(shape);
            }
        }
    }

    /// It goes back to the user's file, or else asks for one.
    fn show_subject_button(&mut self, ui: &mut Ui, current: Shape, commands: &mut Vec<Command>) {
        let purpose = DialogPurpose::PreviewSubject;
        let button = ui.add(Button::selectable(current == Shape::Own, purpose.button_label()));
        if button.on_hover_text("Your own model, scene or screenshot").clicked() {
            if self.subject.is_some() && current != Shape::Own {
                self.chosen_shape = Some(Shape::Own);
            } else {
                commands.push(Command::Browse(purpose));
            }
        }
    }

    fn show_style_menu(&mut self, ui: &mut Ui, commands: &mut Vec<Command>) {
        let current = self.chosen_style.map_or(NO_STYLE, |index| &self.styles[index].name);
        ComboBox::from_id_salt("look").selected_text(current).width(84.0).height(400.0).truncate().show_ui(ui, |ui| {
            ui.selectable_value(&mut self.chosen_style, None, NO_STYLE);
            for (index, style) in self.styles.iter().enumerate() {
                ui.selectable_value(&mut self.chosen_style, Some(index), &style.name);
            }
            Command::Browse(DialogPurpose::PreviewStyle).show_menu_item(ui, commands);
        });
    }

    fn show_time_controls(&mut self, ui: &mut Ui) {
        let symbol = if self.is_paused { "▶" } else { "⏸" };
        if ui.button(symbol).on_hover_text("Run or pause the time").clicked() {
            self.is_paused = !self.is_paused;
        }
        ui.add(DragValue::new(&mut self.time).speed(0.02).range(0.0..=1e5).fixed_decimals(1).suffix(" s"));
    }
}
