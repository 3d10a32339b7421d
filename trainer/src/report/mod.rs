//! `report.html`: one page that needs no other file.

mod choice;
pub(crate) mod curve;
mod exhibit;
pub(crate) mod painted;

use scumble_model::{PaintScores, Scores, Style};

pub(crate) use self::exhibit::Exhibit;
use crate::{
    Cost,
    budget::Budget,
    course::{Attempt, Graduate},
    survey::Survey,
};

pub(crate) fn page(
    name: &str,
    graduate: &Graduate,
    budget: Budget,
    survey: Option<&Survey>,
    attempts: &[Attempt],
) -> String {
    let Graduate { style, history, exhibits } = graduate;
    let cost = Cost::of(style);
    let scores = style.notes.scores.clone().unwrap_or_default();
    let summary = match &style.notes.paint_scores {
        Some(_) => format!("A painted look in {} bytes of shader.", cost.bytes),
        None => format!("{:.2} dB from {} bytes of shader, on {}.", scores.psnr, cost.bytes, scores.measured_on),
    };
    format!(
        include_str!("page.html"),
        css = include_str!("page.css"),
        name = escape(name),
        summary = escape(&summary),
        pictures = exhibits.iter().map(Exhibit::html).collect::<String>(),
        curve = curve::svg(history),
        scores = style.notes.paint_scores.as_ref().map_or_else(|| score_rows(&scores), paint_rows),
        choice = choice::rows(style.network(), survey, attempts),
        costs = cost_rows(style, cost, budget),
    )
}

fn score_rows(scores: &Scores) -> String {
    let decibel_row = |name, value: f64| row(name, &format!("{value:.2} dB"));
    let mut rows = decibel_row("PSNR", scores.psnr);
    rows += &decibel_row("before quantising", scores.unquantised_psnr);
    rows += &decibel_row("input left as it is", scores.input_psnr);
    if let Some(alpha_psnr) = scores.alpha_psnr {
        rows += &decibel_row("alpha", alpha_psnr);
    }
    rows += &row("SSIM", &format!("{:.4}", scores.ssim));
    rows
}

fn paint_rows(scores: &PaintScores) -> String {
    let loss_row = |name, value: f64| row(name, &format!("{value:.3}"));
    let mut rows = loss_row("paint loss, held back", scores.loss);
    rows += &loss_row("before quantising", scores.unquantised_loss);
    rows += &loss_row("input left as it is", scores.input_loss);
    rows
}

fn cost_rows(style: &Style, cost: Cost, budget: Budget) -> String {
    let mut bits = Vec::new();
    for matrix in style.quantised() {
        bits.push(format!("{:.1}", f64::from(matrix.levels).log2()));
    }
    // The spaces let a long list wrap.
    let layers = style.network().to_string().replace(',', ", ");
    let compressed_budget = budget.compressed.map_or(String::new(), |bytes| format!(", of a budget of {bytes}"));
    let rows = [
        row("effect.wgsl", &format!("{} bytes, of a budget of {}", cost.bytes, budget.bytes)),
        row("code", &format!("{} bytes", cost.code_bytes)),
        row("weights", &format!("{} bytes", cost.weight_bytes)),
        row("compressed", &format!("{} bytes (DEFLATE)", cost.compressed_bytes)),
        row("after brotli", &format!("{} bytes{compressed_budget}", cost.brotli_bytes)),
        row("cost per pixel", &format!("{} multiply-adds", cost.multiply_adds)),
        row("layers", &layers),
        row("bits per weight", &bits.join(", ")),
    ];
    rows.concat()
}

fn row(name: &str, value: &str) -> String {
    format!("<tr><th>{}<td>{}", escape(name), escape(value))
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
