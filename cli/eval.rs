//! `scumble eval`.

mod sequence;

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use scumble_model::Style;
use scumble_pictures::{
    codecs::{self, Pair, PairFiles},
    folder::require_companions,
};
use scumble_trainer::{Evaluation, evaluate_with_guide};
use serde_json::{Value, json};

use crate::{
    controls::ControlArgs,
    progress::Progress,
    reading::{self, PictureArgs},
};

/// Score a style on pairs, or measure how it flickers on a sequence
#[derive(Args)]
#[command(after_help = "\
Examples:
  scumble eval looks/mine --input shots/before --target shots/after
  scumble eval looks/mine --sequence frames")]
pub struct Eval {
    /// A style's folder, its style.json, or a built-in name
    style: PathBuf,
    /// The picture before, or a folder of them
    #[arg(long, value_name = "PATH", required_unless_present = "sequence")]
    input: Option<PathBuf>,
    /// The picture after, or a folder of them with the same names
    #[arg(long, value_name = "PATH", required_unless_present = "sequence")]
    target: Option<PathBuf>,
    /// A folder of frames or a video, on which to measure flicker
    #[arg(long, value_name = "PATH", conflicts_with_all = ["input", "target"])]
    sequence: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    controls: ControlArgs,
    #[command(flatten)]
    pictures: PictureArgs,
}

impl Eval {
    pub fn run(self) -> Result<()> {
        let style = Style::load(&self.style)?;
        let pairing = match (&self.sequence, &self.input, &self.target) {
            (Some(sequence), ..) => return self.evaluate_sequence(&style, sequence),
            (None, Some(input), Some(target)) => codecs::pair(input, target)?,
            _ => unreachable!("clap asks for both"),
        };
        for path in &pairing.alone {
            note!("warning: {} has no partner, so it is left out", path.display());
        }
        reading::note_warnings(&pairing.left_out);
        let evaluations = self.evaluate_each(&style, &pairing.pairs)?;
        if self.json {
            say!("{:#}", json_report(&pairing.pairs, &evaluations));
            return Ok(());
        }
        say_table(&style, &pairing.pairs, &evaluations)
    }

    fn evaluate_each(&self, style: &Style, pairs: &[PairFiles]) -> Result<Vec<Evaluation>> {
        let mut controls = self.controls.for_style(style, &self.style)?;
        let options = self.pictures.options_for(style, self.controls.controls())?;
        let mut progress = Progress::new("picture");
        let mut evaluations = Vec::new();
        for pair in pairs {
            progress.set(evaluations.len(), pairs.len(), "");
            require_companions(&pair.input, &options)?;
            let mut warnings = Vec::new();
            let Pair { input, target, guide, .. } =
                pair.read_with(&options, &mut warnings).map_err(reading::with_advice)?;
            for warning in &warnings {
                progress.note(&reading::describe_warning(warning));
            }
            evaluations.push(evaluate_with_guide(
                style,
                &input,
                guide.as_ref(),
                &target,
                controls.for_height(input.height),
            ));
        }
        Ok(evaluations)
    }
}

/// The mean figures, with each pair's under `pictures`.
fn json_report(pairs: &[PairFiles], evaluations: &[Evaluation]) -> Value {
    let mut pictures = Vec::new();
    for (pair, evaluation) in pairs.iter().zip(evaluations) {
        let mut picture = json_figures(evaluation);
        picture["name"] = json!(pair.input.name);
        pictures.push(picture);
    }
    let mut report = json_figures(&Evaluation::mean(evaluations));
    report["pictures"] = Value::Array(pictures);
    report
}

fn json_figures(evaluation: &Evaluation) -> Value {
    let change = |[input, output]: [f64; 2]| json!({ "input": input, "output": output });
    json!({
        "psnr": evaluation.psnr,
        "ssim": evaluation.ssim,
        "alpha_psnr": evaluation.alpha_psnr,
        "texture_distance": evaluation.texture_distance,
        "steadiness": { "shift": change(evaluation.shift), "noise": change(evaluation.noise) },
    })
}

/// A line for each pair and one for the mean, and then the steadiness.
fn say_table(style: &Style, pairs: &[PairFiles], evaluations: &[Evaluation]) -> Result<()> {
    let mean = Evaluation::mean(evaluations);
    let longest_name = pairs.iter().map(|pair| pair.input.name.chars().count()).max().unwrap_or(0);
    let width = longest_name.max("mean".len());
    for (pair, evaluation) in pairs.iter().zip(evaluations) {
        say!("{:width$}  {}", pair.input.name, scores(style, evaluation));
    }
    say!("{:width$}  {}", "mean", scores(style, &mean));
    say!("a one-pixel shift {}", steadiness(mean.shift));
    say!("faint noise {}", steadiness(mean.noise));
    Ok(())
}

fn scores(style: &Style, evaluation: &Evaluation) -> String {
    let Evaluation { psnr, ssim, texture_distance, alpha_psnr, .. } = evaluation;
    let mut line = format!("{psnr:6.2} dB  SSIM {ssim:.4}  texture distance {texture_distance:.3}");
    if style.changes_alpha() {
        line += &format!("  alpha {alpha_psnr:.2} dB");
    }
    line
}

fn steadiness([input, output]: [f64; 2]) -> String {
    format!("changes the output by {output:.2}/255 (RMS), and the input by {input:.2}/255")
}
