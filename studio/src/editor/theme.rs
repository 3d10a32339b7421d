//! Colours, and the few widgets that every panel shares.

use eframe::egui::{Atom, Button, Color32, Context, CornerRadius, RichText, Stroke, TextStyle, Theme, Ui, vec2};
use scumble_graph::Type;

pub(super) const CANVAS: Color32 = Color32::from_rgb(21, 22, 26);
pub(super) const PANEL: Color32 = Color32::from_rgb(31, 33, 39);
pub(super) const NODE: Color32 = Color32::from_rgb(42, 44, 52);
pub(super) const ACCENT: Color32 = Color32::from_rgb(255, 176, 84);
pub(super) const TEXT: Color32 = Color32::from_rgb(220, 222, 228);
pub(super) const FAINT: Color32 = Color32::from_rgb(146, 151, 164);
pub(super) const ERROR: Color32 = Color32::from_rgb(255, 116, 108);

pub(super) fn apply(context: &Context) {
    context.set_theme(Theme::Dark);
    context.all_styles_mut(|style| {
        style.spacing.item_spacing = vec2(8.0, 6.0);
        style.spacing.button_padding = vec2(7.0, 3.0);
        style.interaction.selectable_labels = false;
        style.text_styles.entry(TextStyle::Small).and_modify(|font| font.size = 11.0);
        style.text_styles.entry(TextStyle::Monospace).and_modify(|font| font.size = 11.5);
        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (PANEL, PANEL, CANVAS);
        (visuals.error_fg_color, visuals.weak_text_color) = (ERROR, Some(FAINT));
        visuals.selection.bg_fill = Color32::from_rgb(104, 74, 38);
        visuals.selection.stroke = Stroke::new(1.0, Color32::from_rgb(255, 222, 180));
        let widgets = &mut visuals.widgets;
        for (widget, grey) in [(&mut widgets.inactive, 56), (&mut widgets.hovered, 72), (&mut widgets.active, 86)] {
            let fill = Color32::from_rgb(grey, grey + 3, grey + 12);
            (widget.bg_fill, widget.weak_bg_fill, widget.corner_radius) = (fill, fill, CornerRadius::same(4));
        }
        (widgets.noninteractive.fg_stroke.color, widgets.inactive.fg_stroke.color) = (TEXT, TEXT);
        widgets.noninteractive.bg_stroke.color = Color32::from_rgb(50, 53, 62);
    });
}

/// Of a socket and its wires.
pub(super) fn type_colour(ty: Type) -> Color32 {
    match ty {
        Type::Float => Color32::from_rgb(176, 186, 202),
        Type::Vec2 => Color32::from_rgb(110, 214, 150),
        Type::Vec3 => Color32::from_rgb(246, 208, 96),
        Type::Vec4 => Color32::from_rgb(232, 136, 214),
        Type::Bool => Color32::from_rgb(240, 110, 110),
        _ => Color32::from_rgb(96, 176, 250),
    }
}

/// Of a node's header, by its section of the node table.
pub(super) fn section_colour(section: &str) -> Color32 {
    let [red, green, blue] = match section {
        "Outputs" => [150, 62, 62],
        "Constants" => [78, 84, 98],
        "Inputs" | "Screen" => [46, 116, 88],
        "Vectors" => [88, 78, 152],
        "Patterns" => [158, 100, 44],
        "Colour and light" => [146, 66, 118],
        "Logic" | "Bits" | "Your own" => [42, 112, 122],
        _ => [52, 92, 146],
    };
    Color32::from_rgb(red, green, blue)
}

/// A panel's main button.
pub(super) fn action<'a>(ui: &Ui, text: &str) -> Button<'a> {
    Button::new((Atom::grow(), RichText::new(text).color(CANVAS).size(14.0), Atom::grow()))
        .fill(ACCENT)
        .min_size(vec2(ui.available_width(), 28.0))
}

pub(super) fn caption(ui: &mut Ui, text: &str) {
    ui.add_space(4.0);
    ui.label(RichText::new(text.to_uppercase()).small().color(FAINT).extra_letter_spacing(1.0));
}

pub(super) fn failure(ui: &mut Ui, cause: &str) {
    ui.colored_label(ERROR, sentence(cause));
}

/// The graph crate's messages start in lower case, to follow a file's name.
pub(super) fn sentence(text: &str) -> String {
    let is_word = text.split(' ').next().is_some_and(|word| word.chars().all(char::is_alphabetic));
    let mut letters = text.chars();
    letters.next().filter(|_| is_word).map_or(text.into(), |first| first.to_uppercase().chain(letters).collect())
}
