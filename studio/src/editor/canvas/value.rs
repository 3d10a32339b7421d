//! Editing an input's value in place.

use eframe::egui::{Align, Align2, Button, Color32, Id, Layout, Rect, StrokeKind, Ui, UiBuilder, vec2};
use scumble_graph::{Node, Type};

use super::{lettering::write, number};
use crate::editor::{document::Document, theme};

/// Whether a value is best picked as a colour. One beyond 0..1 can only be shown as numbers.
fn is_colour(node: &Node, input: &str, ty: Type, numbers: &[f64]) -> bool {
    let is_named =
        ["Color", "Albedo", "Emissive"].contains(&input) || ["ConstantColor", "Gradient"].contains(&node.kind());
    let is_geometry = input == "Normal" || node.kind().starts_with("ConstantVec") || node.kind() == "CrossProduct";
    ty.width() > 2
        && (is_named || numbers.len() > 2 && !is_geometry)
        && numbers.iter().all(|it| (0.0..=1.0).contains(it))
}

/// So many numbers that mean what these do: one is repeated, and several are padded from (0, 0, 0, 1).
fn widened(numbers: &[f64], width: usize) -> Vec<f64> {
    let at = |index: usize| numbers.get(if numbers.len() == 1 { 0 } else { index }).copied();
    (0..width).map(|index| at(index).unwrap_or(f64::from(u8::from(index == 3)))).collect()
}

/// What one box of a value holds.
enum Field {
    Tick,
    Colour([u8; 3]),
    Number(usize),
}

/// The numbers that an input's value is edited as, and their boxes side by side.
fn fields(node: &Node, input: &str, ty: Type, room: Rect) -> (Vec<f64>, Vec<(Field, Rect)>) {
    let (old, room) = (node.value(input).unwrap_or(&[0.0]), room.shrink2(vec2(0.0, 1.0)));
    let is_vector = node.kind().starts_with("ConstantVec");
    let numbers = if is_vector { widened(old, ty.width()) } else { old[..old.len().min(ty.width())].to_vec() };
    if ty == Type::Bool {
        return (numbers, vec![(Field::Tick, room)]);
    }
    if is_colour(node, input, ty, &numbers) {
        let numbers = widened(&numbers, if node.kind() == "ConstantColor" { 4 } else { numbers.len().max(3) });
        let colour = Field::Colour([0, 1, 2].map(|channel| (255.0 * numbers[channel]).round() as u8));
        let with_alpha = [room.with_max_x(room.right() - 38.0), room.with_min_x(room.right() - 36.0)];
        let fields = if numbers.len() > 3 {
            vec![(colour, with_alpha[0]), (Field::Number(3), with_alpha[1])]
        } else {
            vec![(colour, room)]
        };
        return (numbers, fields);
    }
    let step = (room.width() + 2.0) / numbers.len() as f32;
    let rect =
        |index: usize| Rect::from_min_size(room.min + vec2(step * index as f32, 0.0), vec2(step - 2.0, room.height()));
    let fields = (0..numbers.len()).map(|index| (Field::Number(index), rect(index))).collect();
    (numbers, fields)
}

/// What [`edit`] looks like, at a small part of its cost.
pub(super) fn show(ui: &Ui, node: &Node, input: &str, ty: Type, room: Rect) {
    let ((numbers, fields), plain) = (fields(node, input, ty, room), ui.visuals().widgets.inactive.bg_fill);
    for (field, rect) in fields {
        let fill =
            if let Field::Colour([red, green, blue]) = field { Color32::from_rgb(red, green, blue) } else { plain };
        ui.painter().rect_filled(rect, 2, fill);
        match field {
            Field::Tick => _ = write(ui, rect.center(), Align2::CENTER_CENTER, numbers[0] > 0.0, 12.5, theme::TEXT),
            Field::Colour(_) => _ = ui.painter().rect_stroke(rect, 2, (1.0, plain), StrokeKind::Inside),
            Field::Number(index) => number::show(ui, rect, numbers[index]),
        }
    }
}

pub(super) fn edit(ui: &mut Ui, document: &mut Document, node: &Node, input: &str, ty: Type, room: Rect) {
    let (id, (mut numbers, fields)) = (Id::new((node.id(), input)), fields(node, input, ty, room));
    let before = numbers.clone();
    for (place, (field, rect)) in fields.into_iter().enumerate() {
        let builder = UiBuilder::new().id(id.with(place)).max_rect(rect);
        let ui = &mut ui.new_child(builder.layout(Layout::left_to_right(Align::Center)));
        (ui.spacing_mut().interact_size, ui.spacing_mut().button_padding) = (rect.size(), vec2(2.0, 1.0));
        match field {
            Field::Tick => {
                if ui.add(Button::new((numbers[0] > 0.0).to_string()).min_size(rect.size())).clicked() {
                    numbers = vec![f64::from(u8::from(numbers[0] <= 0.0))];
                }
            }
            Field::Colour(mut colour) => {
                if ui.color_edit_button_srgb(&mut colour).changed() {
                    numbers.splice(..3, colour.map(|byte| (f64::from(byte) / 0.255).round() / 1000.0));
                }
            }
            Field::Number(index) => number::edit(ui, &mut numbers[index], ty)
                .unwrap_or_else(|cause| document.refuse(cause, Some(node.id()))),
        }
    }
    if numbers != before {
        document.edit(Some(id), |graph| graph.set_value(node.id(), input, &numbers));
    }
}

/// How many numbers the value has. More than the node works at makes it work at that many.
pub(super) fn menu(ui: &mut Ui, document: &mut Document, node: &Node, input: &str, ty: Type) {
    let id = node.id();
    if node.source(input).is_some() {
        if ui.button("Disconnect").clicked() {
            document.edit(None, |graph| graph.disconnect(id, input));
        }
        return;
    }
    let widths = [
        (Type::Float, "One number"),
        (Type::Vec2, "Two numbers"),
        (Type::Vec3, "Three numbers, or a colour"),
        (Type::Vec4, "Four numbers"),
    ];
    for (wanted, name) in widths.into_iter().filter(|_| ty.is_float()) {
        if ui.button(name).clicked() {
            document.edit(None, |graph| {
                // A socket that takes any width has no type to set.
                if wanted > ty && !["Parameter", "SubgraphInput", "Custom", "Subgraph"].contains(&node.kind()) {
                    graph.set_type(id, Some(wanted))?;
                }
                graph.set_value(id, input, &widened(node.value(input).unwrap_or(&[0.0]), wanted.width()))
            });
        }
    }
    if ui.button("Reset").clicked() {
        document.edit(None, |graph| graph.set_value(id, input, &[]));
    }
}
