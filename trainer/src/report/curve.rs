//! The loss curve, as SVG.

use std::fmt::Write;

use crate::checkpoint::Point;

pub(super) fn svg(history: &[Point]) -> String {
    type Measure = fn(&Point) -> f64;
    let training = |point: &Point| (-10.0 * f64::from(point.loss).log10()).min(100.0);
    let values = || history.iter().flat_map(|point| [training(point), point.psnr]);
    let (Some(last), Some(least), Some(most)) = (history.last(), values().reduce(f64::min), values().reduce(f64::max))
    else {
        return "<p>No steps were taken.</p>".into();
    };
    let pitch = [1.0, 2.0, 5.0, 10.0].into_iter().find(|pitch| (most - least) / pitch < 7.0).unwrap_or(20.0);
    let (low, high) = ((least / pitch).floor() as i32, (most / pitch).floor() as i32 + 1);
    let y = |value: f64| 230.0 - 220.0 * (value / pitch - f64::from(low)) / f64::from(high - low);
    let mut svg = String::from(r#"<svg viewBox="0 0 520 260" width="520" role="img" aria-label="Loss curve">"#);
    for value in (low..=high).map(|line| f64::from(line) * pitch) {
        let y = y(value);
        _ = write!(svg, r#"<line x1="30" x2="515" y1="{y:.1}" y2="{y:.1}"/><text y="{y:.1}" dy="4">{value}</text>"#);
    }
    let lines: [(_, _, _, Measure); 2] =
        [("training patches", "second", 30, training), ("held back", "first", 150, |point| point.psnr)];
    for (label, colour, x, value) in lines {
        let place = |point: &Point| {
            format!("{:.1},{:.1} ", 30.0 + 485.0 * point.step as f64 / last.step as f64, y(value(point)))
        };
        let points: String = history.iter().map(place).collect();
        _ = write!(
            svg,
            r#"<polyline stroke="var(--{colour})" points="{points}"/><text x="{x}" y="252" fill="var(--{colour})">{label}</text>"#
        );
    }
    svg + &format!(r#"<text x="515" y="252" text-anchor="end">step {}</text></svg>"#, last.step)
}
