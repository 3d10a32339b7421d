//! The part of the report that says why the network is what it is.

use scumble_model::Network;

use super::row;
use crate::{choice, course::Attempt, survey::Survey};

pub(super) fn rows(network: &Network, survey: Option<&Survey>, attempts: &[Attempt]) -> String {
    let mut rows = row("it reads", &choice::describe(network));
    rows.extend(survey.map(survey_rows));
    for attempt in attempts {
        let outcome = match attempt.bytes {
            Some(bytes) => format!("{:.2} dB in {bytes} bytes", attempt.psnr),
            None => format!("{:.1} dB in a short trial", attempt.psnr),
        };
        rows += &row(&format!("{} weights", attempt.weights), &outcome);
    }
    rows
}

fn survey_rows(survey: &Survey) -> String {
    let ceiling = match survey.colour_ceiling {
        Some(ceiling) => format!("could score {ceiling:.1} dB at best"),
        None => "too few pixels share a colour to tell".into(),
    };
    let mut rows = row("colour alone", &ceiling);
    if survey.is_colour_alone() {
        return rows;
    }
    // A fit that only follows chance does worse on other pixels, which is no more than a gain of nothing.
    let gain = |decibels: f64| format!("gains {:.1} dB over a few pixels", decibels.max(0.0));
    rows += &row("the position", &gain(survey.position_gain));
    for (distance, decibels) in Survey::DISTANCES.into_iter().zip(survey.far_gains) {
        rows += &row(&format!("seeing {distance} pixels"), &gain(decibels));
    }
    if survey.has_direction() {
        rows += &row("a direction", &format!("accounts for {:.1} dB of that", survey.direction_gain));
    }
    if survey.waves.is_empty() {
        rows += &row("waves", "no line stands out of the spectrum");
    }
    for found in &survey.waves {
        let share = format!("explains {:.1}% of what a few pixels can't", 100.0 * found.share);
        rows += &row(&format!("a wave of {}", found.wave), &share);
    }
    rows
}
