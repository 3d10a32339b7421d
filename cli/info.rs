use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use scumble_model::Style;
use scumble_shaders::{BakeOptions, Effect};
use scumble_trainer::Cost;
use serde_json::{Value, json};

use crate::options::WithArg;

/// Describe a style, or list the built-in ones
#[derive(Args)]
#[command(after_help = "Examples:\n  scumble info\n  scumble info looks/mine --json")]
pub struct Info {
    /// A style's folder, its style.json, or a built-in name
    style: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    with: WithArg,
}

fn builtin(name: &str) -> Style {
    Style::builtin(name).expect("it is on the list")
}

impl Info {
    pub fn run(self) -> Result<()> {
        let options = self.with.options();
        match (self.style, self.json) {
            (Some(style), true) => say!("{:#}", json(&Style::load(style)?, options)),
            (Some(style), false) => describe(&Style::load(style)?, options)?,
            (None, true) => {
                let mut report = json(&builtin("identity"), options);
                report["builtin_styles"] = Style::builtin_names().collect();
                say!("{report:#}");
            }
            (None, false) => {
                say!("built-in styles:");
                for name in Style::builtin_names() {
                    let style = builtin(name);
                    let depth = if style.uses_depth() { ", needs depth" } else { "" };
                    say!("  {name:10}{} bytes{depth}", Cost::with_options(&style, options).bytes);
                }
            }
        }
        Ok(())
    }
}

fn json(style: &Style, options: BakeOptions) -> Value {
    let cost = Cost::with_options(style, options);
    let effect = Effect::with_options(style, options);
    let notes = &style.notes;
    json!({
        "bytes": cost.bytes,
        "code_bytes": cost.code_bytes,
        "weight_bytes": cost.weight_bytes,
        "compressed_bytes": cost.compressed_bytes,
        "brotli_bytes": cost.brotli_bytes,
        "weights": style.network().weight_count(),
        "multiply_adds_per_pixel": cost.multiply_adds,
        "layers": style.network().to_string(),
        "levels": style.quantised().iter().map(|layer| layer.levels).collect::<Value>(),
        "radius": style.network().radius(),
        "halvings": style.network().plan().halvings(),
        "waves": style.network().waves().iter().map(|wave| json!(wave.turns())).collect::<Value>(),
        "uses_depth": style.uses_depth(),
        "uses_guide": style.uses_guide(),
        "guide_channels": style.network().guide_channels(),
        "depth_range": notes.depth_range,
        "learned_height": notes.learned_height,
        "changes_alpha": style.changes_alpha(),
        "half_precision": notes.half_precision,
        "full_precision_layers": notes.full_precision_layers,
        "scratch_bytes_per_pixel": effect.scratch_bytes_per_pixel,
        "passes": effect.passes.iter().map(|pass| json!({ "entry": pass.entry, "tile": pass.tile })).collect::<Value>(),
        "training": notes.training,
        "scores": notes.scores,
        "makes_marks": style.network().makes_marks(),
        "paint_scores": notes.paint_scores,
    })
}

fn describe(style: &Style, options: BakeOptions) -> Result<()> {
    let cost = Cost::with_options(style, options);
    let network = style.network();
    let notes = &style.notes;
    let bits: Vec<_> = style.quantised().iter().map(|layer| format!("{:.1}", f64::from(layer.levels).log2())).collect();
    say!(
        "effect.wgsl  {} bytes: {} of code and {} of weights; {} after DEFLATE, {} after brotli",
        cost.bytes,
        cost.code_bytes,
        cost.weight_bytes,
        cost.compressed_bytes,
        cost.brotli_bytes
    );
    let effect = Effect::with_options(style, options);
    for pass in &effect.passes {
        say!("dispatch     {}, a workgroup for each {}x{} pixels", pass.entry, pass.tile[0], pass.tile[1]);
    }
    if effect.scratch_bytes_per_pixel > 0 {
        say!("scratch      {} bytes a pixel, at binding 4", effect.scratch_bytes_per_pixel);
    }
    say!("layers       {network}");
    for wave in network.waves() {
        say!("wave         {wave}");
    }
    say!("weights      {}, with {} bits by layer", network.weight_count(), bits.join(", "));
    let precision = match (notes.half_precision, notes.full_precision_layers) {
        (false, _) => "32-bit floats".into(),
        (true, None | Some(0)) => "16-bit floats where the adapter has them".into(),
        (true, Some(count)) => {
            let unit = if style.network().makes_marks() { "round" } else { "layer" };
            format!("32-bit floats up to {unit} {count}, and then 16-bit ones where the adapter has them")
        }
    };
    say!("cost         {} multiply-adds a pixel, in {precision}; radius {}", cost.multiply_adds, network.radius());
    match (style.uses_depth(), notes.depth_range) {
        (false, _) => say!("depth        not used"),
        (true, None) => say!("depth        needed"),
        (true, Some([far, near])) => say!("depth        needed; it learned from near/z of {far:.4} to {near:.4}"),
    }
    if style.uses_guide() {
        say!("guide        needed, at binding 7; it reads {}", &"rgba"[..network.guide_channels()]);
    }
    if let Some(height) = notes.learned_height {
        say!("height       learned at {height} pixels");
    }
    say!("alpha        {}", if style.changes_alpha() { "learned" } else { "carried through" });
    if let Some(training) = &notes.training {
        say!(
            "training     {} steps of {} loss on the {}; pairs: {}; seed: {}",
            training.steps,
            training.loss,
            training.device,
            training.pairs,
            training.seed
        );
        if let Some(motion) = training.motion {
            say!("motion       {motion}, which gave up some score for less flicker");
        }
    }
    if let Some(scores) = &notes.paint_scores {
        say!(
            "paint loss   {:.3} ({:.3} before quantising), on pictures held back",
            scores.loss,
            scores.unquantised_loss
        );
    } else if let Some(scores) = &notes.scores {
        say!(
            "score        {:.2} dB ({:.2} before quantising), SSIM {:.4}, on {}",
            scores.psnr,
            scores.unquantised_psnr,
            scores.ssim,
            scores.measured_on
        );
    }
    Ok(())
}
