//! Arguments that several commands share, and the messages that name them.

use std::path::{Path, PathBuf};

use anyhow::{Error, Result, anyhow, bail};
use clap::{Args, ValueEnum};
use scumble_model::{Controls, Network, Style};
use scumble_pictures::{
    codecs::MAX_PIXELS,
    depth::{DepthEncoding, DepthWarning, ExpectedDepth},
    files::{Inputs, OutputError},
};
use scumble_runtime::scene::{Loader, Scene};
use scumble_trainer::DeviceChoice;

#[derive(Clone, Copy, ValueEnum)]
enum DepthKind {
    /// near/z: 1 at the near plane and 0 at the sky, as reversed-Z writes it
    Reversed,
    /// Distance from the camera
    Linear,
    /// A standard depth buffer: 0 at the near plane and 1 at the far one
    Standard,
}

#[derive(Args)]
#[command(next_help_heading = "Depth")]
pub struct DepthArgs {
    /// What depth pictures hold
    #[arg(long, value_name = "KIND", default_value = "reversed")]
    depth_kind: DepthKind,
    /// The distance to the near plane [default for linear depth: each picture's nearest point]
    #[arg(long, value_name = "DISTANCE", value_parser = positive)]
    near: Option<f32>,
    /// The distance that a linear or standard depth of 1 stands for
    #[arg(long, value_name = "DISTANCE", value_parser = positive)]
    far: Option<f32>,
}

impl DepthArgs {
    pub fn encoding(&self) -> Result<DepthEncoding> {
        let Self { depth_kind, near, far } = *self;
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

    /// How to read depth for a style, which is not at all if it doesn't use any.
    pub fn expected_by(&self, style: &Style, controls: Controls) -> Result<Option<ExpectedDepth>> {
        let expected = ExpectedDepth::new(self.encoding()?, style.notes.depth_range, controls.depth_scale);
        Ok(style.uses_depth().then_some(expected))
    }
}

/// A warning about the depth of the picture at `path`, with the flags that may help.
pub fn describe_depth_warning(warning: DepthWarning, path: &Path) -> String {
    let path = path.display();
    match warning {
        DepthWarning::AllSky => format!("warning: the depth of {path} is all sky; check --depth-kind"),
        DepthWarning::OutOfRange { found: [far, near], learned: [learned_far, learned_near], better_scale } => format!(
            "warning: the depth of {path} runs from {far:.4} to {near:.4}, but the style learned from \
             {learned_far:.4} to {learned_near:.4}; try --depth-scale {better_scale:.3}, or another --depth-kind"
        ),
    }
}

#[derive(Args)]
pub struct ControlArgs {
    /// How much of the look to apply: 0 is none, and above 1 exaggerates it
    #[arg(long, value_name = "X", default_value = "1", value_parser = finite, allow_negative_numbers = true)]
    strength: f32,
    /// Multiplies depth, to make up for a near plane unlike the training pictures'
    #[arg(long, value_name = "X", default_value = "1", value_parser = positive)]
    depth_scale: f32,
}

impl ControlArgs {
    pub fn controls(&self) -> Controls {
        Controls::new(self.strength, self.depth_scale)
    }
}

#[derive(Args)]
pub struct SceneArg {
    /// A scene's .toml, a ray-marched .wgsl, or a .glb or .gltf model [default: the built-in scene]
    #[arg(value_name = "SCENE")]
    pub path: Option<PathBuf>,
}

impl SceneArg {
    pub fn load(&self) -> Result<(Loader, Scene)> {
        let mut loader = Loader::default();
        let scene = loader.scene(self.path.as_deref())?;
        for warning in scene.warnings() {
            note!("warning: {warning}");
        }
        Ok((loader, scene))
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum Preset {
    /// Four 3x3 layers of nine mat4 and a vec4: the smallest and fastest
    Classic,
    /// Three 3x3 layers of 8 channels and two 1x1 layers of 16
    Wide,
}

#[derive(Args)]
pub struct NetworkArgs {
    /// A fixed network
    #[arg(long)]
    preset: Option<Preset>,
    /// A network of your own, such as 8:3x3,8:3x3:d2,16:input,4
    #[arg(long, conflicts_with = "preset")]
    layers: Option<Network>,
}

impl NetworkArgs {
    pub fn network(&self) -> Option<Network> {
        match self.preset {
            Some(Preset::Classic) => Some(Network::classic()),
            Some(Preset::Wide) => Some(Network::wide()),
            None => self.layers.clone(),
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Device {
    /// A hardware GPU if there is one, or else the CPU
    Auto,
    Cpu,
    Gpu,
}

impl From<Device> for DeviceChoice {
    fn from(device: Device) -> Self {
        match device {
            Device::Auto => Self::Auto,
            Device::Cpu => Self::Cpu,
            Device::Gpu => Self::Gpu,
        }
    }
}

pub fn finite(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|value: &f32| value.is_finite()).ok_or("write a number, such as 0.5")
}

pub fn positive(text: &str) -> Result<f32, &'static str> {
    finite(text).ok().filter(|&value| value > 0.0).ok_or("write a number above 0, such as 0.5")
}

pub fn count(text: &str) -> Result<usize, &'static str> {
    text.parse().ok().filter(|&value| value > 0).ok_or("write a whole number above 0")
}

pub fn size(text: &str) -> Result<[usize; 2]> {
    let malformed = || anyhow!("write a width and a height, such as 1920x1080");
    let (width, height) = text.split_once(['x', 'X', '×']).ok_or_else(malformed)?;
    let width = count(width.trim()).map_err(|_| malformed())?;
    let height = count(height.trim()).map_err(|_| malformed())?;
    if width.saturating_mul(height) as u64 > MAX_PIXELS {
        bail!("a picture has at most {MAX_PIXELS} pixels");
    }
    Ok([width, height])
}

/// A path as a shell takes it.
pub fn quoted(path: &Path) -> String {
    shlex::Quoter::new().allow_nul(true).quote(&path.to_string_lossy()).unwrap_or_default().into()
}

/// Fails if any of these outputs is an input, or if two of them are one file.
pub fn check_outputs(inputs: &Inputs, outputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<()> {
    inputs.check_outputs(outputs).map_err(blame_out)
}

/// Adds the flag that chose a refused output.
pub fn blame_out(error: OutputError) -> Error {
    anyhow!("{error}; choose another --out")
}
