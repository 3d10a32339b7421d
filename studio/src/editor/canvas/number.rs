//! One number in a box, to drag or to type in.

use std::cell::Cell;

use eframe::egui::{Align2, Context, DragValue, Id, Key, Rect, Ui};
use scumble_graph::Type;

use super::text::paint_text;
use crate::editor::{theme, widgets::select_all};

/// About the largest that a shader's float holds.
const MAX_MAGNITUDE: f64 = 3e38;
const MAX_DECIMALS: usize = 4;
const DIGIT_WIDTH: f32 = 7.0;

/// What was typed, and can't be taken.
#[derive(Debug, thiserror::Error)]
pub(super) enum TypingError {
    #[error("{0:?} is not a number; write one such as 1500, 0.25 or 1/3")]
    NotANumber(String),
    #[error("{0:?} is not a colour; write one such as #ff8800")]
    NotAColour(String),
}

/// With about so many letters at most. Only zero shows as 0.
fn abbreviated(value: f64, max_letters: usize) -> String {
    let whole_letters = format!("{:.0}", value.trunc()).len();
    let min_decimals = if value.abs() < 1.0 { 1 } else { 0 };
    let decimals = max_letters.saturating_sub(whole_letters + 1).clamp(min_decimals, MAX_DECIMALS);
    let padded = format!("{value:.decimals$}");
    let text = if padded.contains('.') { padded.trim_end_matches('0').trim_end_matches('.') } else { &padded };

    let is_too_large = whole_letters > max_letters;
    let is_too_small = value != 0.0 && text.parse() == Ok(0.0);
    if is_too_large || is_too_small { format!("{value:.0e}") } else { text.into() }
}

/// A decimal, or a fraction of two.
fn parse(text: &str) -> Option<f64> {
    let (numerator, denominator) = text.split_once('/').unwrap_or((text, "1"));
    let number = parse_decimal(numerator)? / parse_decimal(denominator)?;
    (number.abs() <= MAX_MAGNITUDE).then_some(number)
}

/// With a point or a comma. A comma that may stand for thousands is refused.
fn parse_decimal(text: &str) -> Option<f64> {
    let text = text.trim();
    if let Some((whole, rest)) = text.split_once(',')
        && rest.len() == 3
        && !matches!(whole, "" | "0" | "-0")
    {
        return None;
    }
    text.replace(',', ".").replace('−', "-").parse().ok()
}

/// The digits that fit.
pub(super) fn paint(ui: &Ui, rect: Rect, value: f64) {
    let text = abbreviated(value, (rect.width() / DIGIT_WIDTH) as usize);
    paint_text(ui, rect.center(), Align2::CENTER_CENTER, text, 12.5, theme::TEXT);
}

/// The box shows the digits that fit, and typing in it gives them all.
pub(super) fn edit(ui: &mut Ui, value: &mut f64, ty: Type) -> Result<(), TypingError> {
    let id = ui.next_auto_id();
    let context = ui.ctx().clone();
    let is_being_typed = || context.memory(|memory| memory.has_focus(id));
    let is_cancelled = was_just_cancelled(&context, id);

    let error = Cell::new(None);
    let parser = |text: &str| {
        if is_cancelled {
            return None;
        }
        let number = parse(text);
        if number.is_none() {
            error.set(Some(TypingError::NotANumber(text.into())));
        }
        number
    };
    // Until it is typed in, the widget is blank, and the number is painted over it at the view's zoom.
    let formatter = |value: f64, _| if is_being_typed() { value.to_string() } else { String::new() };
    let response = ui.add(drag_value(value, ty).custom_parser(parser).custom_formatter(formatter));

    if response.clicked() {
        select_all(&context, id, value.to_string().len());
    }
    if !is_being_typed() {
        paint(ui, response.rect, *value);
    }
    match error.take() {
        Some(error) => Err(error),
        None => Ok(()),
    }
}

fn drag_value(value: &mut f64, ty: Type) -> DragValue<'_> {
    let least = if ty == Type::Uint { 0.0 } else { -MAX_MAGNITUDE };
    let speed = if ty.is_float() { 0.005 * value.abs().max(1.0) } else { 0.1 };
    let widget = DragValue::new(value)
        .speed(speed)
        .range(least..=MAX_MAGNITUDE)
        .clamp_existing_to_range(false)
        .update_while_editing(false);
    if ty.is_float() { widget } else { widget.max_decimals(0) }
}

/// Whether Escape was pressed in this pass or the last. After Escape, egui takes the text all the same, a pass later.
fn was_just_cancelled(context: &Context, field: Id) -> bool {
    let pass = context.cumulative_pass_nr();
    let key = field.with("escaped");
    if context.input(|input| input.key_pressed(Key::Escape)) {
        context.data_mut(|data| data.insert_temp(key, pass));
    }
    let escape_pass = context.data(|data| data.get_temp::<u64>(key));
    escape_pass.is_some_and(|escape_pass| pass <= escape_pass + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_fits_its_box() {
        assert_eq!(abbreviated(0.0, 5), "0");
        assert_eq!(abbreviated(100.0, 5), "100");
        assert_eq!(abbreviated(-0.256, 5), "-0.26");
        assert_eq!(abbreviated(0.0004, 5), "4e-4");
        assert_eq!(abbreviated(12.345, 5), "12.35");
        assert_eq!(abbreviated(1234567.0, 5), "1e6");
        assert_eq!(abbreviated(-0.4, 3), "-0.4");
    }

    #[test]
    fn numbers_are_read_as_people_type_them() {
        let cases = [(" 0,5 ", 0.5), ("1/4", 0.25), ("−2", -2.0), ("0,125", 0.125), ("1e3", 1e3), ("+.5", 0.5)];
        for (text, number) in cases {
            assert_eq!(parse(text), Some(number), "{text:?}");
        }
        for text in ["nan", "2 5", "1,500", "1/0", "", "1e99"] {
            assert_eq!(parse(text), None, "{text:?}");
        }
    }
}
