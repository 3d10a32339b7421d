//! The score against the share of training that is done.

use eframe::egui::{Align2, FontId, Sense, Shape, Stroke, Ui, pos2, remap, vec2};

use crate::editor::theme;

pub(super) fn show(ui: &mut Ui, points: &[(f32, f64)], height: f32) {
    let (area, _) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::hover());
    ui.painter().rect_filled(area, 6, theme::PANEL);
    let mut plot = area.shrink(16.0);
    plot.min.x += 36.0;
    let scores = points.iter().map(|point| point.1.clamp(0.0, 100.0) as f32);
    let [least, most] =
        [scores.clone().reduce(f32::min).unwrap_or(20.0), scores.clone().reduce(f32::max).unwrap_or(50.0)];
    let step = [1.0, 2.0, 5.0, 10.0].into_iter().find(|step| (most - least) / step < 5.0).unwrap_or(20.0);
    let [low, high] = [(least / step).floor(), (most / step).floor() + 1.0];
    let y = |score: f32| remap(score, low * step..=high * step, plot.bottom()..=plot.top());
    for score in (low as u32..=high as u32).map(|line| line as f32 * step) {
        ui.painter().hline(plot.x_range(), y(score), ui.visuals().widgets.noninteractive.bg_stroke);
        let at = pos2(plot.left() - 8.0, y(score));
        ui.painter().text(at, Align2::RIGHT_CENTER, format!("{score} dB"), FontId::proportional(11.0), theme::FAINT);
    }
    let line: Vec<_> =
        points.iter().zip(scores).map(|(point, score)| pos2(plot.left() + point.0 * plot.width(), y(score))).collect();
    if let Some(&last) = line.last() {
        ui.painter().add(Shape::line(line, Stroke::new(2.0, theme::ACCENT)));
        ui.painter().circle_filled(last, 3.5, theme::ACCENT);
    }
}
