//! A colour's swatch, and the picker that it opens.
//!
//! The numbers are the graph's own, sRGB-encoded and of any size. egui's picker would show them as bytes, or as linear
//! light, and would keep them within 0..1.

use eframe::egui::{
    Color32, Id, Mesh, Popup, PopupCloseBehavior, Rect, Sense, Stroke, StrokeKind, Ui, Vec2, WidgetInfo, WidgetType,
    ecolor::{hsv_from_rgb, rgb_from_hsv},
    vec2,
};
use scumble_graph::{Stop, Type};

use super::number::{self, TypingError};
use crate::editor::widgets;

const SQUARE_SIZE: Vec2 = vec2(200.0, 130.0);
const HUE_HEIGHT: f32 = 14.0;
/// The shaded areas are meshes of so many cells each way.
const CELLS: u32 = 12;

pub(super) fn shown(rgb: [f32; 3]) -> Color32 {
    let [red, green, blue] = rgb.map(|channel| (255.0 * channel).round() as u8);
    Color32::from_rgb(red, green, blue)
}

fn rgb(numbers: &[f64]) -> [f32; 3] {
    std::array::from_fn(|channel| numbers[channel] as f32)
}

pub(super) fn paint_swatch(ui: &Ui, rect: Rect, numbers: &[f64]) {
    ui.painter().rect_filled(rect, 2, shown(rgb(numbers)));
    ui.painter().rect_stroke(rect, 2, (1.0, ui.visuals().widgets.inactive.bg_fill), StrokeKind::Inside);
}

pub(super) fn is_open(ui: &Ui, id: Id) -> bool {
    Popup::is_id_open(ui.ctx(), id.with("picker"))
}

/// It has three numbers, or four with alpha.
pub(super) fn edit(ui: &Ui, id: Id, rect: Rect, numbers: &mut [f64]) -> Result<(), TypingError> {
    paint_swatch(ui, rect, numbers);
    let swatch = ui.interact(rect, id.with("swatch"), Sense::CLICK);
    swatch.widget_info(|| WidgetInfo::new(WidgetType::ColorButton));
    let popup = Popup::from_toggle_button_response(&swatch).id(id.with("picker"));
    let shown = popup.close_behavior(PopupCloseBehavior::CloseOnClickOutside).show(|ui| {
        ui.spacing_mut().item_spacing = vec2(4.0, 6.0);
        pick(ui, id, numbers);
        let typed_numbers = ui.horizontal(|ui| edit_numbers(ui, numbers)).inner;
        ui.horizontal(|ui| edit_hex(ui, id, numbers)).inner.and(typed_numbers)
    });
    shown.map_or(Ok(()), |shown| shown.inner)
}

/// Thousandths are enough to give the same byte back, and keep the graph's file tidy.
fn set(numbers: &mut [f64], channels: &[f32]) {
    for (number, &channel) in numbers.iter_mut().zip(channels) {
        *number = (1000.0 * f64::from(channel)).round() / 1000.0;
    }
}

/// Saturation and value in a square, over a strip of hues.
fn pick(ui: &mut Ui, id: Id, numbers: &mut [f64]) {
    let current = rgb(numbers).map(|channel| channel.clamp(0.0, 1.0));
    // A grey has no hue, so the last choice is kept for as long as it gives this colour.
    let kept = ui.data(|data| data.get_temp::<(f32, f32, f32)>(id));
    let gives_current =
        |&hsv: &(f32, f32, f32)| rgb_from_hsv(hsv).iter().zip(current).all(|(a, b)| (a - b).abs() < 0.002);
    let before = kept.filter(gives_current).unwrap_or_else(|| hsv_from_rgb(current));
    let (mut hue, mut saturation, mut value) = before;

    let marker = vec2(saturation, 1.0 - value);
    if let Some(place) = shaded_area(ui, SQUARE_SIZE, marker, |at| rgb_from_hsv((hue, at.x, 1.0 - at.y))) {
        saturation = place.x;
        value = 1.0 - place.y;
    }
    if let Some(place) =
        shaded_area(ui, vec2(SQUARE_SIZE.x, HUE_HEIGHT), vec2(hue, 0.5), |at| rgb_from_hsv((at.x, 1.0, 1.0)))
    {
        hue = place.x;
    }
    let after = (hue, saturation, value);
    if after != before {
        set(numbers, &rgb_from_hsv(after));
        ui.data_mut(|data| data.insert_temp(id, after));
    }
}

/// Places within it run from 0 to 1 each way. It gives the pointer's, while that is pressed on it.
fn shaded_area(ui: &mut Ui, size: Vec2, marker: Vec2, colour_at: impl Fn(Vec2) -> [f32; 3]) -> Option<Vec2> {
    let (rect, response) = ui.allocate_exact_size(size, Sense::CLICK | Sense::DRAG);
    let mut mesh = Mesh::default();
    for row in 0..=CELLS {
        for column in 0..=CELLS {
            let place = vec2(column as f32, row as f32) / CELLS as f32;
            mesh.colored_vertex(rect.lerp_inside(place), shown(colour_at(place)));
            if row > 0 && column > 0 {
                let corner = row * (CELLS + 1) + column;
                let above = corner - (CELLS + 1);
                mesh.add_triangle(corner, corner - 1, above);
                mesh.add_triangle(corner - 1, above - 1, above);
            }
        }
    }
    ui.painter().add(mesh);
    ui.painter().circle_stroke(rect.lerp_inside(marker), 5.0, Stroke::new(3.0, Color32::BLACK));
    ui.painter().circle_stroke(rect.lerp_inside(marker), 5.5, Stroke::new(1.5, Color32::WHITE));
    Some(((response.interact_pointer_pos()? - rect.min) / size).clamp(Vec2::ZERO, Vec2::splat(1.0)))
}

fn edit_numbers(ui: &mut Ui, numbers: &mut [f64]) -> Result<(), TypingError> {
    let gap = ui.spacing().item_spacing.x;
    ui.spacing_mut().interact_size.x = (SQUARE_SIZE.x + gap) / numbers.len() as f32 - gap;
    let mut outcome = Ok(());
    for number in numbers {
        outcome = number::edit(ui, number, Type::Float).and(outcome);
    }
    outcome
}

fn edit_hex(ui: &mut Ui, id: Id, numbers: &mut [f64]) -> Result<(), TypingError> {
    let [red, green, blue, _] = shown(rgb(numbers)).to_array();
    let label = ui.label("Hex");
    let current = format!("#{red:02x}{green:02x}{blue:02x}");
    let Some(typed) = widgets::settled_text(ui, id.with("hex"), &current, 90.0, Some(label.id)) else { return Ok(()) };
    let has_alpha = typed.trim_start_matches('#').len().is_multiple_of(4);
    let colour = Stop::hex_colour(&typed).ok_or(TypingError::NotAColour(typed))?;
    set(numbers, &colour[..if has_alpha { 4 } else { 3 }]);
    Ok(())
}
