//! A ColorRamp's or a Curve's stops, edited on its node. A click adds one, a drag moves it, and a right-click removes it.

use eframe::egui::{
    Align2, Color32, Id, Mesh, Pos2, Rect, Response, Sense, Shape, Stroke, Ui, WidgetInfo, WidgetType, vec2,
};
use scumble_graph::{Easing, Node, Stop, Stops, Type};

use super::{
    colour,
    geometry::ROW_HEIGHT,
    number::{self, TypingError},
    text::paint_text,
    value::field_ui,
};
use crate::editor::{document::Document, theme};

const RAMP_HEIGHT: f32 = 34.0;
const CURVE_HEIGHT: f32 = 110.0;
const HANDLE_RADIUS: f32 = 5.0;
/// It is painted from its value at so many places.
const SAMPLES: usize = 128;

/// Of the row that shows a node's stops, if it has any.
pub(super) fn height(node: &Node) -> Option<f32> {
    match node.kind() {
        "ColorRamp" => Some(RAMP_HEIGHT + ROW_HEIGHT),
        "Curve" => Some(CURVE_HEIGHT + ROW_HEIGHT),
        _ => None,
    }
}

/// With a document it can be edited, and without one it is only painted.
pub(super) fn show(ui: &mut Ui, row: Rect, node: &Node, stops: &Stops, document: Option<&mut Document>) {
    let id = Id::new(("stops", node.id()));
    let (picture, controls) = row.split_top_bottom_at_y(row.bottom() - ROW_HEIGHT);
    let chosen = ui.data(|data| data.get_temp::<usize>(id)).unwrap_or(0).min(stops.stops.len() - 1);
    let plot = picture.shrink(HANDLE_RADIUS);
    let mut editor = Editor { id, is_ramp: node.kind() == "ColorRamp", plot, stops: stops.clone(), chosen };

    editor.paint(ui);
    let Some(document) = document else { return editor.paint_controls(ui, controls) };
    editor.follow_pointer(&ui.interact(picture, id.with("plot"), Sense::CLICK | Sense::DRAG));
    if let Err(error) = editor.show_controls(ui, controls) {
        document.report_error_on(node.id(), error);
    }
    editor.sort();
    ui.data_mut(|data| data.insert_temp(id, editor.chosen));
    if editor.stops != *stops {
        document.edit_in_gesture(id, |graph| graph.set_text(node.id(), &editor.stops.text()));
    }
}

struct Editor {
    id: Id,
    is_ramp: bool,
    /// Where places and values from 0 to 1 are drawn.
    plot: Rect,
    stops: Stops,
    /// The index of the stop that the controls are for.
    chosen: usize,
}

/// The boxes under the picture.
struct Controls {
    easing: Rect,
    place: Rect,
    value: Rect,
    remove: Rect,
}

impl Controls {
    fn new(row: Rect) -> Self {
        let between = |left: f32, right: f32| {
            Rect::from_x_y_ranges(row.left() + left..=row.left() + right, row.shrink(1.0).y_range())
        };
        Self {
            easing: between(0.0, 62.0),
            place: between(64.0, 108.0),
            value: between(110.0, 154.0),
            remove: between(156.0, 176.0),
        }
    }
}

fn thousandths(number: f32) -> f32 {
    (1000.0 * number).round() / 1000.0
}

/// The double that prints as this float does.
fn widened(number: f32) -> f64 {
    number.to_string().parse().expect("a float prints as a number")
}

impl Editor {
    fn handle(&self, stop: &Stop) -> Pos2 {
        let height = if self.is_ramp { 0.0 } else { stop.value[0] };
        self.plot.clamp(self.plot.lerp_inside(vec2(stop.place, 1.0 - height)))
    }

    fn paint(&self, ui: &Ui) {
        let places = (0..=SAMPLES).map(|step| step as f32 / SAMPLES as f32);
        let samples = places.map(|place| Stop { place, value: self.stops.at(place) });
        let colour_of = |&Stop { value: [red, green, blue, _], .. }: &Stop| colour::shown([red, green, blue]);
        if self.is_ramp {
            let mut mesh = Mesh::default();
            let half_width = 0.5 * self.plot.width() / SAMPLES as f32;
            for sample in samples {
                let x = self.handle(&sample).x;
                let strip = Rect::from_x_y_ranges(x - half_width..=x + half_width, self.plot.y_range());
                mesh.add_colored_rect(strip, colour_of(&sample).gamma_multiply(sample.value[3].clamp(0.0, 1.0)));
            }
            ui.painter().add(mesh);
        } else {
            ui.painter().rect_filled(self.plot, 2, theme::CANVAS);
            ui.painter().line_segment([self.plot.left_bottom(), self.plot.right_top()], (1.0, theme::NODE));
            ui.painter().add(Shape::line(samples.map(|it| self.handle(&it)).collect(), Stroke::new(1.5, theme::TEXT)));
        }
        for (index, stop) in self.stops.stops.iter().enumerate() {
            let fill = if self.is_ramp { colour_of(stop) } else { theme::NODE };
            let outline = if index == self.chosen { theme::ACCENT } else { Color32::WHITE };
            ui.painter().circle(self.handle(stop), HANDLE_RADIUS, fill, (1.5, outline));
        }
    }

    fn follow_pointer(&mut self, response: &Response) {
        let Some(pointer) = response.interact_pointer_pos() else { return };
        let is_removing = response.secondary_clicked();
        let is_pressed = response.ctx.input(|input| input.pointer.primary_pressed());
        if is_pressed || is_removing {
            match self.stop_near(pointer) {
                Some(index) => self.chosen = index,
                None if is_removing => return,
                None => self.add(pointer),
            }
        }
        if is_removing {
            self.remove();
        } else if response.dragged() && response.ctx.input(|input| input.pointer.primary_down()) {
            self.move_to(pointer);
        }
    }

    fn stop_near(&self, pointer: Pos2) -> Option<usize> {
        let distance = |stop: &Stop| {
            let offset = self.handle(stop) - pointer;
            if self.is_ramp { offset.x.abs() } else { offset.length() }
        };
        let distances = self.stops.stops.iter().map(distance).enumerate();
        distances
            .filter(|&(_, distance)| distance < 1.6 * HANDLE_RADIUS)
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .map(|it| it.0)
    }

    /// A ramp's new stop has the colour that was there.
    fn add(&mut self, pointer: Pos2) {
        let place = (pointer.x - self.plot.left()) / self.plot.width();
        self.chosen = self.stops.stops.len();
        self.stops.stops.push(Stop { place, value: self.stops.at(place).map(thousandths) });
        self.move_to(pointer);
    }

    fn move_to(&mut self, pointer: Pos2) {
        let share = (self.plot.clamp(pointer) - self.plot.min) / self.plot.size();
        let stop = &mut self.stops.stops[self.chosen];
        stop.place = thousandths(share.x);
        if !self.is_ramp {
            stop.value = [thousandths(1.0 - share.y); 4];
        }
    }

    /// The last one stays.
    fn remove(&mut self) {
        if self.stops.stops.len() > 1 {
            self.stops.stops.remove(self.chosen);
            self.chosen = self.chosen.saturating_sub(1);
        }
    }

    /// The chosen stop may have passed others.
    fn sort(&mut self) {
        let mut numbered: Vec<(usize, Stop)> = self.stops.stops.iter().copied().enumerate().collect();
        numbered.sort_by(|a, b| a.1.place.total_cmp(&b.1.place));
        self.chosen = numbered.iter().position(|(index, _)| *index == self.chosen).expect("it is one of them");
        self.stops.stops = numbered.into_iter().map(|(_, stop)| stop).collect();
    }

    /// What [`Editor::show_controls`] looks like, at a small part of its cost.
    fn paint_controls(&self, ui: &Ui, row: Rect) {
        let Controls { easing, place, value, remove } = Controls::new(row);
        let stop = self.stops.stops[self.chosen];
        for rect in [easing, place, value, remove] {
            ui.painter().rect_filled(rect, 2, ui.visuals().widgets.inactive.bg_fill);
        }
        paint_text(ui, easing.center(), Align2::CENTER_CENTER, self.stops.easing.name(), 12.5, theme::TEXT);
        paint_text(ui, remove.center(), Align2::CENTER_CENTER, "×", 12.5, theme::TEXT);
        number::paint(ui, place, stop.place.into());
        if self.is_ramp {
            colour::paint_swatch(ui, value, &stop.value.map(f64::from));
        } else {
            number::paint(ui, value, stop.value[0].into());
        }
    }

    fn show_controls(&mut self, ui: &mut Ui, row: Rect) -> Result<(), TypingError> {
        self.paint_controls(ui, row);
        let controls = Controls::new(row);
        let is_clicked = |rect, help: &str| {
            let button = ui.interact(rect, self.id.with(help), Sense::CLICK);
            button.widget_info(|| WidgetInfo::labeled(WidgetType::Button, true, help));
            button.on_hover_text(help).clicked()
        };
        let is_easing_clicked = is_clicked(controls.easing, "Linear, smooth or constant");
        if is_clicked(controls.remove, "Remove this stop") {
            self.remove();
        }
        if is_easing_clicked {
            let mut following = Easing::ALL.into_iter().cycle().skip_while(|&easing| easing != self.stops.easing);
            self.stops.easing = following.nth(1).expect("the cycle is endless");
        }

        let stop = &mut self.stops.stops[self.chosen];
        let mut place = widened(stop.place);
        let mut value = stop.value.map(widened);
        let typed_place =
            number::edit(&mut field_ui(ui, self.id.with("place"), controls.place), &mut place, Type::Float);
        let typed_value = if self.is_ramp {
            colour::edit(ui, self.id.with("colour"), controls.value, &mut value)
        } else {
            number::edit(&mut field_ui(ui, self.id.with("value"), controls.value), &mut value[0], Type::Float)
        };
        let value = if self.is_ramp { value } else { [value[0]; 4] };
        *stop = Stop { place: place as f32, value: value.map(|number| number as f32) };
        typed_place.and(typed_value)
    }
}
