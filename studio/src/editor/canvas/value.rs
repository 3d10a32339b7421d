//! Editing an input's value in place.

use eframe::egui::{
    Align, Align2, Button, Color32, DragValue, Id, Layout, Rect, Ui, UiBuilder,
    text::{CCursor, CCursorRange},
    text_edit::TextEditState,
    vec2,
};
use scumble_graph::{Node, Type};

use super::lettering::write;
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

/// A box shows the digits that fit, and typing in it gives them all.
fn number(ui: &mut Ui, value: &mut f64, ty: Type) {
    let (id, context) = (ui.next_auto_id(), ui.ctx().clone());
    let speed = if ty.is_float() { 0.005 * value.abs().max(1.0) } else { 0.1 };
    let is_typed_in = || context.memory(|memory| memory.has_focus(id));
    let drag = DragValue::new(value)
        .speed(speed)
        .range(if ty == Type::Uint { 0.0 } else { -3e38 }..=3e38)
        .clamp_existing_to_range(false)
        .update_while_editing(false)
        .custom_formatter(|value, _| if is_typed_in() { value.to_string() } else { String::new() });
    let response = ui.add(if ty.is_float() { drag } else { drag.max_decimals(0) });
    if response.clicked() {
        let mut state = TextEditState::default();
        state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(0), CCursor::new(value.to_string().len()))));
        state.store(&context, id);
    }
    if !is_typed_in() {
        write_number(ui, response.rect, *value);
    }
}

/// With about so many letters at most. Only zero shows as 0.
fn brief(value: f64, letters: usize) -> String {
    let whole = format!("{:.0}", value.trunc()).len();
    let text = format!("{value:.*}", letters.saturating_sub(whole + 1).min(4));
    let text = if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { &text };
    if whole > letters || value != 0.0 && text.parse() == Ok(0.0) { format!("{value:.0e}") } else { text.into() }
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

fn write_number(ui: &Ui, rect: Rect, value: f64) {
    write(ui, rect.center(), Align2::CENTER_CENTER, brief(value, (rect.width() / 7.0) as usize), 12.5, theme::TEXT);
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
            Field::Colour(_) => {}
            Field::Number(index) => write_number(ui, rect, numbers[index]),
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
            Field::Number(index) => number(ui, &mut numbers[index], ty),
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

#[cfg(test)]
mod tests {
    #[test]
    fn a_number_fits_its_box() {
        let shown = [0.0, 100.0, -0.256, 0.0004, 12.345, 1234567.0].map(|value| super::brief(value, 5));
        assert_eq!(shown, ["0", "100", "-0.26", "4e-4", "12.35", "1e6"]);
    }
}
