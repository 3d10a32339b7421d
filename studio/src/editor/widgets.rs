//! The few widgets that every panel shares.

use std::fmt::Display;

use eframe::egui::{Atom, Button, Response, RichText, Ui, vec2};

use super::theme;

/// A panel's one large button.
pub(super) fn main_button(ui: &mut Ui, label: &str, is_enabled: bool) -> Response {
    let label = RichText::new(label).color(theme::CANVAS).size(14.0);
    let centred = (Atom::grow(), label, Atom::grow());
    let button = Button::new(centred).fill(theme::ACCENT).min_size(vec2(ui.available_width(), 28.0));
    ui.add_enabled(is_enabled, button)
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
