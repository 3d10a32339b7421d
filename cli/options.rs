//! Arguments that several commands share, and checks on them.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Result, bail};
use clap::{Args, ValueEnum};
use scumble_model::{
    Controls, Frame, Network, Style,
    pictures::{self, DepthEncoding, MAX_PIXELS, PictureFile},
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
        Ok(match (self.depth_kind, self.near, self.far) {
            (_, Some(near), Some(far)) if near >= far => bail!("--near {near} is not less than --far {far}; swap them"),
            (DepthKind::Reversed, None, None) => DepthEncoding::Reversed,
            (DepthKind::Reversed, ..) => bail!("--near and --far go with --depth-kind linear or standard"),
            (DepthKind::Linear, near, far) => DepthEncoding::Linear { near, far },
            (DepthKind::Standard, Some(near), Some(far)) => DepthEncoding::Standard { near_over_far: near / far },
            (DepthKind::Standard, None, Some(_)) => bail!("a standard depth buffer with --far needs --near too"),
            (DepthKind::Standard, _, None) => DepthEncoding::Standard { near_over_far: 0.0 },
        })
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
        scene.warnings().iter().for_each(|warning| note!("warning: {warning}"));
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

pub fn size(text: &str) -> Result<[usize; 2], String> {
    let side = |text: &str| count(text.trim()).ok();
    match text.split_once(['x', 'X', '×']).and_then(|(width, height)| side(width).zip(side(height))) {
        Some((width, height)) if width.saturating_mul(height) as u64 <= MAX_PIXELS => Ok([width, height]),
        Some(_) => Err(format!("a picture has at most {MAX_PIXELS} pixels")),
        None => Err("write a width and a height, such as 1920x1080".into()),
    }
}

/// A path as a shell takes it.
pub fn quoted(path: &Path) -> String {
    shlex::Quoter::new().allow_nul(true).quote(&path.to_string_lossy()).unwrap_or_default().into()
}

/// Fails if writing `out` would replace `input`.
pub fn keep_apart(out: &Path, input: &Path) -> Result<()> {
    match (fs::canonicalize(out), fs::canonicalize(input)) {
        (Ok(a), Ok(b)) if a == b => {
            bail!("{} is an input, and would be overwritten; choose another --out", out.display())
        }
        _ => Ok(()),
    }
}

/// How to read a picture's depth for a style, which is not at all if it doesn't use any.
pub fn depth_for(
    style: &Style,
    file: &PictureFile,
    encoding: DepthEncoding,
    how_else: &str,
) -> Result<Option<DepthEncoding>> {
    if style.uses_depth() && file.depth.is_none() {
        let (path, name) = (file.path.display(), &file.name);
        bail!("the style learned from depth, and {path} has none; put {name}.depth.png (or .exr) beside it{how_else}");
    }
    Ok(style.uses_depth().then_some(encoding))
}

/// A warning, if a frame's depth is far outside what a style has seen.
pub fn depth_warning(style: &Style, frame: &Frame, path: &Path, controls: Controls) -> Option<String> {
    let ([seen_far, seen_near], depth, path) = (style.notes.depth_range?, frame.depth.as_deref()?, path.display());
    let Some([far, near]) = pictures::depth_range([depth]).map(|range| range.map(|end| end * controls.depth_scale))
    else {
        return Some(format!("warning: the depth of {path} is all sky; check --depth-kind"));
    };
    (near < seen_near / 8.0 || near > seen_near * 3.0).then(|| {
        format!(
            "warning: the depth of {path} runs from {far:.4} to {near:.4}, but the style learned from {seen_far:.4} to \
             {seen_near:.4}; try --depth-scale {:.3}, or another --depth-kind",
            controls.depth_scale * seen_near / near
        )
    })
}
