//! Showing and editing an input's value in place.

use eframe::egui::{Align, Align2, Button, Id, Layout, Rect, Ui, UiBuilder, vec2};
use scumble_graph::{Node, Type};

use super::{colour, number, text::paint_text};
use crate::editor::{document::Document, theme};

/// Between two boxes of one value.
const FIELD_GAP: f32 = 2.0;
const ALPHA_WIDTH: f32 = 36.0;
/// A row that is this wide has room for a swatch of this width and for all of a colour's numbers.
const WIDE_ROW: f32 = 150.0;
const SMALL_SWATCH: f32 = 30.0;
/// Its index among a colour's numbers.
const ALPHA: usize = 3;

/// One input of one node.
#[derive(Clone, Copy)]
pub(super) struct Input<'a> {
    pub node: &'a Node,
    pub name: &'a str,
    /// What the node takes it as.
    pub ty: Type,
}

impl<'a> Input<'a> {
    pub fn is_wired(self) -> bool {
        self.node.source(self.name).is_some()
    }

    /// Its value as the graph has it, which may have more or fewer numbers than its type.
    pub fn numbers(self) -> &'a [f64] {
        self.node.value(self.name).unwrap_or(&[0.0])
    }

    fn is_constant_vector(self) -> bool {
        self.node.kind().starts_with("ConstantVec")
    }

    /// Whether it is a vector that always shows a box for each component.
    fn shows_every_number(self) -> bool {
        self.is_constant_vector() || matches!(self.name, "Offset" | "Tiling" | "Size")
    }

    /// Whether these numbers are best picked as a colour. Light may be brighter than 1, but nothing is darker than 0.
    fn is_colour(self, numbers: &[f64]) -> bool {
        let kind = self.node.kind();
        let is_named_colour = matches!(self.name, "Color" | "Albedo" | "Emissive" | "Base" | "Layer")
            && kind != "Power"
            || matches!(kind, "ConstantColor" | "Gradient");
        let is_geometry =
            matches!(self.name, "Normal" | "Position") || self.shows_every_number() || kind == "CrossProduct";
        let looks_like_colour = numbers.len() >= 3 && !is_geometry && numbers.iter().all(|&number| number <= 1.0);
        self.ty.width() >= 3 && (is_named_colour || looks_like_colour) && numbers.iter().all(|&number| number >= 0.0)
    }
}

/// So many numbers that mean what these do: one is repeated, and several are padded from (0, 0, 0, 1).
pub(super) fn widened(numbers: &[f64], width: usize) -> Vec<f64> {
    const PADDING: [f64; 4] = [0.0, 0.0, 0.0, 1.0];
    if let &[only] = numbers {
        return vec![only; width];
    }
    (0..width).map(|index| numbers.get(index).copied().unwrap_or(PADDING[index])).collect()
}

/// What one box of a value holds.
enum FieldKind {
    Bool,
    /// The first three numbers.
    Colour,
    /// The number at this index.
    Number(usize),
}

struct Field {
    kind: FieldKind,
    rect: Rect,
}

/// The numbers that a value is edited as, and their boxes side by side.
struct ValueLayout {
    numbers: Vec<f64>,
    fields: Vec<Field>,
}

impl ValueLayout {
    /// While a swatch's picker is open, it stays a swatch whatever is typed there.
    fn new(input: Input, row: Rect, is_being_picked: bool) -> Self {
        let rect = row.shrink2(vec2(0.0, 1.0));
        let numbers = if input.shows_every_number() {
            widened(input.numbers(), input.ty.width())
        } else {
            input.numbers().iter().copied().take(input.ty.width()).collect()
        };
        if input.ty == Type::Bool {
            Self { numbers, fields: vec![Field { kind: FieldKind::Bool, rect }] }
        } else if is_being_picked || input.is_colour(&numbers) {
            let width = if input.node.kind() == "ConstantColor" { 4 } else { numbers.len().max(3) };
            Self::colour(widened(&numbers, width), rect)
        } else {
            Self::plain_numbers(numbers, rect)
        }
    }

    /// A swatch, with boxes for all its numbers if there is room, or else for any alpha.
    fn colour(numbers: Vec<f64>, rect: Rect) -> Self {
        let swatch = FieldKind::Colour;
        if rect.width() >= WIDE_ROW {
            let mut layout = Self::plain_numbers(numbers, rect.with_min_x(rect.left() + SMALL_SWATCH + FIELD_GAP));
            layout.fields.push(Field { kind: swatch, rect: rect.with_max_x(rect.left() + SMALL_SWATCH) });
            return layout;
        }
        let fields = if numbers.len() > ALPHA {
            vec![
                Field { kind: swatch, rect: rect.with_max_x(rect.right() - (ALPHA_WIDTH + FIELD_GAP)) },
                Field { kind: FieldKind::Number(ALPHA), rect: rect.with_min_x(rect.right() - ALPHA_WIDTH) },
            ]
        } else {
            vec![Field { kind: swatch, rect }]
        };
        Self { numbers, fields }
    }

    fn plain_numbers(numbers: Vec<f64>, rect: Rect) -> Self {
        let stride = (rect.width() + FIELD_GAP) / numbers.len() as f32;
        let size = vec2(stride - FIELD_GAP, rect.height());
        let mut fields = Vec::with_capacity(numbers.len());
        for index in 0..numbers.len() {
            let corner = rect.min + vec2(stride * index as f32, 0.0);
            fields.push(Field { kind: FieldKind::Number(index), rect: Rect::from_min_size(corner, size) });
        }
        Self { numbers, fields }
    }
}

/// What [`edit`] looks like, at a small part of its cost.
pub(super) fn paint(ui: &Ui, row: Rect, input: Input) {
    let ValueLayout { numbers, fields } = ValueLayout::new(input, row, false);
    let widget_fill = ui.visuals().widgets.inactive.bg_fill;
    for Field { kind, rect } in fields {
        match kind {
            FieldKind::Bool => {
                ui.painter().rect_filled(rect, 2, widget_fill);
                paint_text(ui, rect.center(), Align2::CENTER_CENTER, numbers[0] > 0.0, 12.5, theme::TEXT);
            }
            FieldKind::Colour => colour::paint_swatch(ui, rect, &numbers),
            FieldKind::Number(index) => {
                ui.painter().rect_filled(rect, 2, widget_fill);
                number::paint(ui, rect, numbers[index]);
            }
        }
    }
}

/// `id` tells apart the places where one value is edited.
pub(super) fn edit(ui: &mut Ui, id: Id, row: Rect, input: Input, document: &mut Document) {
    let node = input.node.id();
    let layout = ValueLayout::new(input, row, colour::is_open(ui, id));
    let mut numbers = layout.numbers.clone();
    for (place, field) in layout.fields.into_iter().enumerate() {
        let mut ui = field_ui(ui, id.with(place), field.rect);
        let outcome = match field.kind {
            FieldKind::Bool => {
                edit_bool(&mut ui, field.rect, &mut numbers[0]);
                Ok(())
            }
            FieldKind::Colour => colour::edit(&ui, id, field.rect, &mut numbers),
            FieldKind::Number(index) => number::edit(&mut ui, &mut numbers[index], input.ty),
        };
        if let Err(error) = outcome {
            document.report_error_on(node, error);
        }
    }
    if numbers != layout.numbers {
        document.edit_in_gesture(id, |graph| graph.set_value(node, input.name, &numbers));
    }
}

/// A place in which one widget fills `rect`.
pub(super) fn field_ui(parent: &mut Ui, id: Id, rect: Rect) -> Ui {
    let mut ui = parent.new_child(UiBuilder::new().id(id).max_rect(rect).layout(Layout::left_to_right(Align::Center)));
    ui.spacing_mut().interact_size = rect.size();
    ui.spacing_mut().button_padding = vec2(2.0, 1.0);
    ui
}

fn edit_bool(ui: &mut Ui, rect: Rect, number: &mut f64) {
    let is_true = *number > 0.0;
    if ui.add(Button::new(is_true.to_string()).min_size(rect.size())).clicked() {
        *number = if is_true { 0.0 } else { 1.0 };
    }
}
