//! The few widgets that every panel shares.

use std::fmt::Display;

use eframe::egui::{
    Atom, Button, Context, Id, Key, Response, RichText, TextEdit, Ui,
    text::{CCursor, CCursorRange},
    text_edit::TextEditState,
    vec2,
};

use super::theme;

/// A panel's one large button.
pub(super) fn main_button(ui: &mut Ui, label: &str, is_enabled: bool) -> Response {
    let label = RichText::new(label).color(theme::CANVAS).size(14.0);
    let centred = (Atom::grow(), label, Atom::grow());
    let button = Button::new(centred).fill(theme::ACCENT).min_size(vec2(ui.available_width(), 28.0));
    ui.add_enabled(is_enabled, button)
}

/// A line of text. It gives what was typed once the field is left, unless that is blank or Escape was pressed.
pub(super) fn settled_text(ui: &mut Ui, id: Id, current: &str, width: f32, label: Option<Id>) -> Option<String> {
    let draft = id.with("draft");
    let mut text = ui.data(|data| data.get_temp::<String>(draft)).unwrap_or_else(|| current.into());
    let mut field = ui.add(TextEdit::singleline(&mut text).id(id).desired_width(width));
    if let Some(label) = label {
        field = field.labelled_by(label);
    }
    if field.gained_focus() {
        select_all(ui.ctx(), id, text.chars().count());
    }
    if field.has_focus() {
        ui.data_mut(|data| data.insert_temp(draft, text));
        return None;
    }
    ui.data_mut(|data| data.remove::<String>(draft));
    let is_cancelled = ui.input(|input| input.key_pressed(Key::Escape));
    (text != current && !text.trim().is_empty() && !is_cancelled).then(|| text.trim().into())
}

pub(super) fn select_all(context: &Context, field: Id, length: usize) {
    let mut state = TextEditState::default();
    state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(0), CCursor::new(length))));
    state.store(context, field);
}

pub(super) fn caption(ui: &mut Ui, text: &str) {
    ui.add_space(4.0);
    ui.label(RichText::new(text.to_uppercase()).small().color(theme::FAINT).extra_letter_spacing(1.0));
}

pub(super) fn error(ui: &mut Ui, error: impl Display) {
    ui.colored_label(theme::ERROR, capitalised(&error.to_string()));
}

/// Errors start in lower case, to follow a file's name. One that starts with a path or a number is left as it is.
pub(super) fn capitalised(text: &str) -> String {
    let first_word = text.split(' ').next().unwrap_or(text);
    let mut letters = text.chars();
    match letters.next() {
        Some(first) if first_word.chars().all(char::is_alphabetic) => first.to_uppercase().chain(letters).collect(),
        _ => text.into(),
    }
}
