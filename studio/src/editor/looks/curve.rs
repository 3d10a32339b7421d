//! A plot of the score against the share of training that is done.

use eframe::egui::{Align2, FontId, Pos2, Rect, Sense, Shape, Stroke, Ui, pos2, remap, vec2};

use crate::editor::theme;

/// Left of the plot, in points.
const LABEL_WIDTH: f32 = 36.0;

#[derive(Clone, Copy)]
pub(super) struct CurvePoint {
    pub share: f32,
    /// In dB.
    pub psnr: f64,
    pub paint_loss: Option<f64>,
}

impl CurvePoint {
    /// An exact match would otherwise be off any scale.
    fn plotted_score(&self) -> f32 {
        self.psnr.clamp(-100.0, 100.0) as f32
    }
}

/// The vertical axis, which runs from one grid line to another.
struct ScoreAxis {
    /// The dB between two lines.
    step: f32,
    /// Counted in steps from 0 dB.
    lowest_line: i32,
    highest_line: i32,
}

impl ScoreAxis {
    /// It holds all the points within about five steps.
    fn around(points: &[CurvePoint]) -> Self {
        let least = points.iter().map(CurvePoint::plotted_score).reduce(f32::min).unwrap_or(20.0);
        let most = points.iter().map(CurvePoint::plotted_score).reduce(f32::max).unwrap_or(50.0);
        let step = [1.0, 2.0, 5.0, 10.0].into_iter().find(|step| (most - least) / step < 5.0).unwrap_or(20.0);
        Self { step, lowest_line: (least / step).floor() as i32, highest_line: (most / step).floor() as i32 + 1 }
    }

    fn score_at(&self, line: i32) -> f32 {
        line as f32 * self.step
    }

    fn y(&self, score: f32, plot: Rect) -> f32 {
        remap(score, self.score_at(self.lowest_line)..=self.score_at(self.highest_line), plot.bottom()..=plot.top())
    }

    fn position(&self, point: &CurvePoint, plot: Rect) -> Pos2 {
        pos2(plot.left() + point.share * plot.width(), self.y(point.plotted_score(), plot))
    }
}

pub(super) fn show(ui: &mut Ui, points: &[CurvePoint], height: f32) {
    let (area, _) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::hover());
    let painter = ui.painter();
    painter.rect_filled(area, 6, theme::PANEL);
    let mut plot = area.shrink(16.0);
    plot.min.x += LABEL_WIDTH;

    let axis = ScoreAxis::around(points);
    for line in axis.lowest_line..=axis.highest_line {
        let score = axis.score_at(line);
        let y = axis.y(score, plot);
        painter.hline(plot.x_range(), y, ui.visuals().widgets.noninteractive.bg_stroke);
        let label_end = pos2(plot.left() - 8.0, y);
        painter.text(label_end, Align2::RIGHT_CENTER, format!("{score} dB"), FontId::proportional(11.0), theme::FAINT);
    }

    let curve: Vec<_> = points.iter().map(|point| axis.position(point, plot)).collect();
    if let Some(&end) = curve.last() {
        painter.add(Shape::line(curve, Stroke::new(2.0, theme::ACCENT)));
        painter.circle_filled(end, 3.5, theme::ACCENT);
    }
}
