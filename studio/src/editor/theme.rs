//! Colours, spacing and the sizes of text.

use eframe::egui::{Color32, Context, CornerRadius, Stroke, TextStyle, Theme, Visuals, style::WidgetVisuals, vec2};
use scumble_graph::Type;

pub(super) const CANVAS: Color32 = Color32::from_rgb(21, 22, 26);
pub(super) const GRID: Color32 = Color32::from_rgb(28, 30, 35);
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
        set_colours(&mut style.visuals);
    });
}

fn set_colours(visuals: &mut Visuals) {
    visuals.panel_fill = PANEL;
    visuals.window_fill = PANEL;
    visuals.extreme_bg_color = CANVAS;
    visuals.error_fg_color = ERROR;
    visuals.weak_text_color = Some(FAINT);
    visuals.selection.bg_fill = Color32::from_rgb(104, 74, 38);
    visuals.selection.stroke = Stroke::new(1.0, Color32::from_rgb(255, 222, 180));

    let widgets = &mut visuals.widgets;
    set_fill(&mut widgets.inactive, Color32::from_rgb(56, 59, 68));
    set_fill(&mut widgets.hovered, Color32::from_rgb(72, 75, 84));
    set_fill(&mut widgets.active, Color32::from_rgb(86, 89, 98));
    widgets.inactive.fg_stroke.color = TEXT;
    widgets.noninteractive.fg_stroke.color = TEXT;
    widgets.noninteractive.bg_stroke.color = Color32::from_rgb(50, 53, 62);
}

fn set_fill(widget: &mut WidgetVisuals, fill: Color32) {
    widget.bg_fill = fill;
    widget.weak_bg_fill = fill;
    widget.corner_radius = CornerRadius::same(4);
}

/// Of a socket and its wires.
pub(super) fn type_colour(ty: Type) -> Color32 {
    match ty {
        Type::Float => Color32::from_rgb(176, 186, 202),
        Type::Vec2 => Color32::from_rgb(110, 214, 150),
        Type::Vec3 => Color32::from_rgb(246, 208, 96),
        Type::Vec4 => Color32::from_rgb(232, 136, 214),
        Type::Bool => Color32::from_rgb(240, 110, 110),
        // Whole numbers.
        _ => Color32::from_rgb(96, 176, 250),
    }
}

/// Of a node's header, by its section of the node table.
pub(super) fn section_colour(section: &str) -> Color32 {
    match section {
        "Outputs" => Color32::from_rgb(150, 62, 62),
        "Constants" => Color32::from_rgb(78, 84, 98),
        "Inputs" | "The sun" | "Screen" => Color32::from_rgb(46, 116, 88),
        "Vectors" | "Coordinates" => Color32::from_rgb(88, 78, 152),
        "Patterns" | "Shapes" => Color32::from_rgb(158, 100, 44),
        "Colour and light" | "Blend modes" => Color32::from_rgb(146, 66, 118),
        "Logic" | "Bits" | "Your own" => Color32::from_rgb(42, 112, 122),
        _ => Color32::from_rgb(52, 92, 146),
    }
}
