use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use scumble_model::{Style, pictures};
use scumble_trainer::{Evaluation, evaluate};
use serde_json::json;

use crate::{
    options::{self, ControlArgs, DepthArgs},
    progress::Progress,
};

/// Score a style on pairs, and measure how steady it is
#[derive(Args)]
#[command(after_help = "Example:\n  scumble eval looks/mine --input shots/before --target shots/after")]
pub struct Eval {
    /// A style's folder, its style.json, or a built-in name
    style: PathBuf,
    /// The picture before, or a folder of them
    #[arg(long, value_name = "PATH")]
    input: PathBuf,
    /// The picture after, or a folder of them with the same names
    #[arg(long, value_name = "PATH")]
    target: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    controls: ControlArgs,
    #[command(flatten)]
    depth: DepthArgs,
}

impl Eval {
    pub fn run(self) -> Result<()> {
        let (style, controls) = (Style::load(&self.style)?, self.controls.controls());
        let pairing = pictures::pair(&self.input, &self.target)?;
        for path in &pairing.alone {
            note!("warning: {} has no partner, so it is left out", path.display());
        }
        let (mut progress, mut all) = (Progress::new("picture"), Vec::new());
        for pair in &pairing.pairs {
            progress.set(all.len(), pairing.pairs.len(), "");
            let [input, target] = pair.read(options::depth_for(&style, &pair.input, self.depth.encoding()?, "")?)?;
            if let Some(warning) = options::depth_warning(&style, &input, &pair.input.path, controls) {
                progress.note(&warning);
            }
            all.push(evaluate(&style, &input, &target, controls));
        }
        drop(progress);

        let mean = Evaluation::mean(&all);
        let named = pairing.pairs.iter().map(|pair| pair.input.name.as_str()).zip(&all);
        if self.json {
            let sides = |[input, output]: [f64; 2]| json!({ "input": input, "output": output });
            let figures = |it: &Evaluation| {
                let steadiness = json!({ "shift": sides(it.shift), "noise": sides(it.noise) });
                json!({ "psnr": it.psnr, "ssim": it.ssim, "alpha_psnr": it.alpha_psnr, "texture_distance": it.texture_distance, "steadiness": steadiness })
            };
            let picture = |(name, evaluation)| {
                let mut picture = figures(evaluation);
                picture["name"] = json!(name);
                picture
            };
            let mut report = figures(&mean);
            report["pictures"] = named.map(picture).collect();
            say!("{report:#}");
            return Ok(());
        }
        let width = named.clone().map(|(name, _)| name.chars().count()).max().unwrap_or(0).max(4);
        for (name, it) in named.chain([("mean", &mean)]) {
            let alpha = if style.changes_alpha() { format!("  alpha {:.2} dB", it.alpha_psnr) } else { String::new() };
            say!(
                "{name:width$}  {:6.2} dB  SSIM {:.4}  texture distance {:.3}{alpha}",
                it.psnr,
                it.ssim,
                it.texture_distance
            );
        }
        for (cause, [input, output]) in [("a one-pixel shift", mean.shift), ("faint noise", mean.noise)] {
            say!("{cause} changes the output by {output:.2}/255 (RMS), and the input by {input:.2}/255");
        }
        Ok(())
    }
}
