//! The loss curve, as SVG.

use std::ops::RangeInclusive;

use crate::checkpoint::Point;

/// The plot's sides, and the baseline of the labels under it, in a picture of 520 by 260.
const LEFT: f64 = 30.0;
const RIGHT: f64 = 515.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = 230.0;
const LABELS: f64 = 252.0;

/// One line of the plot.
struct Series {
    label: &'static str,
    label_x: f64,
    /// A variable in `page.css`.
    colour: &'static str,
    decibels: fn(&Point) -> f64,
}

const SERIES: [Series; 2] = [
    Series { label: "training patches", label_x: LEFT, colour: "second", decibels: training_psnr },
    Series { label: "held back", label_x: 150.0, colour: "first", decibels: |point| point.psnr },
];

fn training_psnr(point: &Point) -> f64 {
    (-10.0 * f64::from(point.loss).log10()).min(100.0)
}

pub(crate) fn svg(history: &[Point]) -> String {
    let Some(last) = history.last() else {
        return "<p>No steps were taken.</p>".into();
    };
    let axes = Axes::covering(history, last.step);
    let mut svg = String::from(r#"<svg viewBox="0 0 520 260" width="520" role="img" aria-label="Loss curve">"#);
    for line in axes.lines.clone() {
        svg += &grid_line(&axes, f64::from(line) * axes.pitch);
    }
    for series in &SERIES {
        svg += &polyline(&axes, series, history);
    }
    svg += &format!(r#"<text x="{RIGHT}" y="{LABELS}" text-anchor="end">step {}</text></svg>"#, last.step);
    svg
}

fn grid_line(axes: &Axes, decibels: f64) -> String {
    let y = axes.y(decibels);
    format!(r#"<line x1="{LEFT}" x2="{RIGHT}" y1="{y:.1}" y2="{y:.1}"/><text y="{y:.1}" dy="4">{decibels}</text>"#)
}

fn polyline(axes: &Axes, series: &Series, history: &[Point]) -> String {
    let Series { label, label_x, colour, decibels } = series;
    let mut points = String::new();
    for point in history {
        points += &format!("{:.1},{:.1} ", axes.x(point.step), axes.y(decibels(point)));
    }
    let line = format!(r#"<polyline stroke="var(--{colour})" points="{points}"/>"#);
    format!(r#"{line}<text x="{label_x}" y="{LABELS}" fill="var(--{colour})">{label}</text>"#)
}

/// Steps across, and decibels up.
struct Axes {
    last_step: usize,
    /// Decibels between grid lines.
    pitch: f64,
    /// The grid lines from the bottom to the top, as multiples of the pitch.
    lines: RangeInclusive<i32>,
}

impl Axes {
    fn covering(history: &[Point], last_step: usize) -> Self {
        let mut least = f64::INFINITY;
        let mut most = f64::NEG_INFINITY;
        for series in &SERIES {
            for decibels in history.iter().map(series.decibels) {
                least = least.min(decibels);
                most = most.max(decibels);
            }
        }
        let pitch = [1.0, 2.0, 5.0, 10.0].into_iter().find(|pitch| (most - least) / pitch < 7.0).unwrap_or(20.0);
        let lowest = (least / pitch).floor() as i32;
        let highest = (most / pitch).floor() as i32 + 1;
        Self { last_step, pitch, lines: lowest..=highest }
    }

    fn x(&self, step: usize) -> f64 {
        LEFT + (RIGHT - LEFT) * step as f64 / self.last_step as f64
    }

    fn y(&self, decibels: f64) -> f64 {
        let lowest = f64::from(*self.lines.start());
        let highest = f64::from(*self.lines.end());
        BOTTOM - (BOTTOM - TOP) * (decibels / self.pitch - lowest) / (highest - lowest)
    }
}
