//! One number in a box, to drag or to type in.

use std::cell::Cell;

use eframe::egui::{
    Align2, DragValue, Key, Rect, Ui,
    text::{CCursor, CCursorRange},
    text_edit::TextEditState,
};
use scumble_graph::Type;

use super::lettering::write;
use crate::editor::theme;

/// With about so many letters at most. Only zero shows as 0.
fn brief(value: f64, letters: usize) -> String {
    let whole = format!("{:.0}", value.trunc()).len();
    let text = format!("{value:.*}", letters.saturating_sub(whole + 1).clamp(usize::from(value.abs() < 1.0), 4));
    let text = if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { &text };
    if whole > letters || value != 0.0 && text.parse() == Ok(0.0) { format!("{value:.0e}") } else { text.into() }
}

/// A decimal, with a point or a comma, or a fraction. A comma that may stand for thousands is refused.
fn parse(text: &str) -> Option<f64> {
    let decimal = |text: &str| match text.trim().split_once(',') {
        Some((whole, rest)) if rest.len() == 3 && !matches!(whole, "" | "0" | "-0") => None,
        _ => text.trim().replace(',', ".").replace('−', "-").parse::<f64>().ok(),
    };
    let (above, below) = text.split_once('/').unwrap_or((text, "1"));
    Some(decimal(above)? / decimal(below)?).filter(|number| number.abs() <= 3e38)
}

pub(super) fn show(ui: &Ui, rect: Rect, value: f64) {
    write(ui, rect.center(), Align2::CENTER_CENTER, brief(value, (rect.width() / 7.0) as usize), 12.5, theme::TEXT);
}

/// The box shows the digits that fit, and typing in it gives them all. Fails with text that is no number.
pub(super) fn edit(ui: &mut Ui, value: &mut f64, ty: Type) -> Result<(), String> {
    let (id, context, fault) = (ui.next_auto_id(), ui.ctx().clone(), Cell::new(None));
    let is_typed_in = || context.memory(|memory| memory.has_focus(id));
    // After Escape, egui takes the text all the same, a pass later.
    let (pass, escaped) = (context.cumulative_pass_nr(), id.with("escaped"));
    if ui.input(|input| input.key_pressed(Key::Escape)) {
        ui.data_mut(|data| data.insert_temp(escaped, pass));
    }
    let is_cancelled = ui.data(|data| data.get_temp::<u64>(escaped)).is_some_and(|then| pass <= then + 1);
    let read = |text: &str| {
        let number =
            parse(text).ok_or_else(|| format!("{text:?} is not a number; write one such as 1500, 0.25 or 1/3"));
        Some(number).filter(|_| !is_cancelled)?.map_err(|cause| fault.set(Some(cause))).ok()
    };
    let speed = if ty.is_float() { 0.005 * value.abs().max(1.0) } else { 0.1 };
    let drag = DragValue::new(value)
        .speed(speed)
        .range(if ty == Type::Uint { 0.0 } else { -3e38 }..=3e38)
        .clamp_existing_to_range(false)
        .update_while_editing(false)
        .custom_parser(read)
        .custom_formatter(|value, _| if is_typed_in() { value.to_string() } else { String::new() });
    let response = ui.add(if ty.is_float() { drag } else { drag.max_decimals(0) });
    if response.clicked() {
        let mut state = TextEditState::default();
        state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(0), CCursor::new(value.to_string().len()))));
        state.store(&context, id);
    }
    if !is_typed_in() {
        show(ui, response.rect, *value);
    }
    fault.take().map_or(Ok(()), Err)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_fits_its_box() {
        let shown = [0.0, 100.0, -0.256, 0.0004, 12.345, 1234567.0].map(|value| brief(value, 5));
        assert_eq!(shown, ["0", "100", "-0.26", "4e-4", "12.35", "1e6"]);
        assert_eq!(brief(-0.4, 3), "-0.4");
    }

    #[test]
    fn numbers_are_read_as_people_type_them() {
        assert_eq!(
            [" 0,5 ", "1/4", "−2", "0,125", "1e3", "+.5"].map(parse),
            [0.5, 0.25, -2.0, 0.125, 1e3, 0.5].map(Some)
        );
        assert_eq!(["nan", "2 5", "1,500", "1/0", "", "1e99"].map(parse), [None; 6]);
    }
}
