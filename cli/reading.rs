//! The arguments that say how pictures are read, and the advice that names them.

use anyhow::{Error, Result, anyhow, bail};
use clap::{Args, ValueEnum};
use scumble_model::{Controls, Style};
use scumble_pictures::{
    codecs::{Concern, DepthPacking, PictureError, ReadOptions, WantedLayer, Warning},
    depth::{DepthEncoding, DepthWarning, ExpectedDepth},
};

use crate::options::positive;

#[derive(Args)]
#[command(next_help_heading = "Pictures")]
pub struct ColourArgs {
    /// The layer to read from an EXR that has several [default: its main picture]
    #[arg(long, value_name = "NAME")]
    exr_layer: Option<String>,
    /// Take pictures as opaque, for screenshots whose fourth channel is not transparency
    #[arg(long)]
    ignore_alpha: bool,
}

impl ColourArgs {
    /// Options that read no depth.
    pub fn options(&self) -> ReadOptions {
        let mut options = ReadOptions::default();
        options.layer.clone_from(&self.exr_layer);
        options.ignore_alpha = self.ignore_alpha;
        options
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum DepthKind {
    /// near/z: 1 at the near plane and 0 at the sky, as reversed-Z writes it
    Reversed,
    /// Distance from the camera
    Linear,
    /// A standard depth buffer: 0 at the near plane and 1 at the far one
    Standard,
}

#[derive(Clone, Copy, ValueEnum)]
enum Packing {
    /// Red is the high byte
    Rgb,
    /// Blue is the high byte
    Bgr,
}

/// How pictures and their depth are read.
#[derive(Args)]
#[command(next_help_heading = "Depth")]
pub struct PictureArgs {
    /// What depth pictures hold
    #[arg(long, value_name = "KIND", default_value = "reversed")]
    depth_kind: DepthKind,
    /// The distance to the near plane [default for linear depth: each picture's nearest point]
    #[arg(long, value_name = "DISTANCE", value_parser = positive)]
    near: Option<f32>,
    /// The distance that a linear or standard depth of 1 stands for
    #[arg(long, value_name = "DISTANCE", value_parser = positive)]
    far: Option<f32>,
    /// The layer or channel of an EXR to read as depth [default: its depth pass]
    #[arg(long, value_name = "NAME")]
    depth_layer: Option<String>,
    /// For depth that is packed into the three bytes of a colour, their order
    #[arg(long, value_name = "ORDER")]
    depth_packing: Option<Packing>,
    /// The layer to read from a guide's EXR that has several [default: its normals]
    #[arg(long, value_name = "NAME", help_heading = "Pictures")]
    guide_layer: Option<String>,
    #[command(flatten)]
    colour: ColourArgs,
}

impl PictureArgs {
    pub fn encoding(&self) -> Result<DepthEncoding> {
        let Self { depth_kind, near, far, .. } = *self;
        if let (Some(near), Some(far)) = (near, far)
            && near >= far
        {
            bail!("--near {near} is not less than --far {far}; swap them");
        }
        match depth_kind {
            DepthKind::Reversed if near.is_some() || far.is_some() => {
                bail!("--near and --far go with --depth-kind linear or standard")
            }
            DepthKind::Reversed => Ok(DepthEncoding::Reversed),
            DepthKind::Linear => Ok(DepthEncoding::Linear { near, far }),
            DepthKind::Standard => match (near, far) {
                (Some(near), Some(far)) => Ok(DepthEncoding::Standard { near_over_far: near / far }),
                (None, Some(_)) => bail!("a standard depth buffer with --far needs --near too"),
                (_, None) => Ok(DepthEncoding::Standard { near_over_far: 0.0 }),
            },
        }
    }

    /// Options that read depth, for no style in particular.
    pub fn options(&self) -> Result<ReadOptions> {
        let mut options = self.colour.options().with_depth(Some(self.encoding()?));
        options.guide_layer.clone_from(&self.guide_layer);
        options.depth_layer.clone_from(&self.depth_layer);
        options.depth_packing = self.depth_packing.map(|packing| match packing {
            Packing::Rgb => DepthPacking::Rgb,
            Packing::Bgr => DepthPacking::Bgr,
        });
        Ok(options)
    }

    /// Options for a style, which read depth and guides only if it uses them.
    pub fn options_for(&self, style: &Style, controls: Controls) -> Result<ReadOptions> {
        let expected = ExpectedDepth::new(self.encoding()?, style.notes.depth_range, controls.depth_scale);
        let mut options = self.options()?;
        options.depth = style.uses_depth().then_some(expected);
        options.guide = style.uses_guide();
        Ok(options)
    }
}

/// A warning, with the flags that help.
pub fn describe_warning(warning: &Warning) -> String {
    let advice = match warning.concern {
        Concern::UndeclaredAlpha | Concern::HiddenUnderTarget => "if it should be opaque, add --ignore-alpha".into(),
        Concern::UnusedDepthPass => {
            "to learn from it, add --depth-kind linear, or name it with --depth-layer if it holds 1/z".into()
        }
        Concern::PackedDepth(DepthPacking::Rgb) => "save it as grey, or try --depth-packing rgb".into(),
        Concern::PackedDepth(DepthPacking::Bgr) => "save it as grey, or try --depth-packing bgr".into(),
        Concern::Depth(DepthWarning::Distances { .. }) => "give --depth-kind linear, and no --far".into(),
        Concern::Depth(DepthWarning::AtNearPlane { read_as: DepthEncoding::Reversed }) => {
            "try --depth-kind standard".into()
        }
        Concern::Depth(DepthWarning::AtNearPlane { .. }) => "try --depth-kind reversed".into(),
        Concern::Depth(DepthWarning::AllSky) => "check --depth-kind".into(),
        Concern::Depth(DepthWarning::OutOfRange { better_scale, .. }) => {
            format!("try --depth-scale {}, or another --depth-kind", three_figures(better_scale))
        }
        Concern::LightCutOff => "tone-map it first, or give apply --hdr".into(),
        Concern::LightNotWritten => "to keep it, end --out in .exr".into(),
        Concern::Aligned(_) => return warning.to_string(),
        _ => return format!("warning: {warning}"),
    };
    format!("warning: {warning}; {advice}")
}

pub fn note_warnings(warnings: &[Warning]) {
    for warning in warnings {
        note!("{}", describe_warning(warning));
    }
}

/// Rounds to three significant figures, so that a small number doesn't become 0.
fn three_figures(number: f32) -> f32 {
    format!("{number:.2e}").parse().unwrap_or(number)
}

/// A picture's error, with the flag that gets round it.
pub fn with_advice(error: PictureError) -> Error {
    match &error {
        PictureError::Layer { wanted: WantedLayer::Depth, .. } => anyhow!("{error}; choose one with --depth-layer"),
        PictureError::Layer { wanted: WantedLayer::Guide, .. } => anyhow!("{error}; choose one with --guide-layer"),
        PictureError::Layer { .. } => anyhow!("{error}; choose one with --exr-layer"),
        _ => error.into(),
    }
}
