//! Arguments that several commands share, and the messages that name them.

use std::path::{Path, PathBuf};

use anyhow::{Error, Result, anyhow, bail};
use clap::{Args, ValueEnum};
use scumble_model::Network;
use scumble_pictures::{
    codecs::MAX_PIXELS,
    files::{Inputs, OutputError},
};
use scumble_runtime::scene::{Loader, Scene};
use scumble_shaders::BakeOptions;
use scumble_trainer::DeviceChoice;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum BuiltIn {
    /// The host gives the scale
    Scale,
    /// The host gives a mask
    Mask,
    /// The host gives an offset for the marks
    Marks,
    /// The host gives a picture to fade from, such as another look's result
    Fade,
    /// The frame is linear light
    Linear,
    /// The frame is linear light, and what lies above 1 is kept
    Hdr,
    /// effect.wgsl multiplies in 16-bit floats, which is faster and needs the feature shader-f16
    F16,
    /// GLSL and HLSL passes draw into several targets at once, which needs fewer of them
    Mrt,
}

#[derive(Args)]
pub struct WithArg {
    /// What to build into the shaders, with commas between; each costs bytes
    #[arg(long, value_name = "WHAT", value_delimiter = ',', ignore_case = true)]
    with: Vec<BuiltIn>,
}

impl WithArg {
    pub fn options(&self) -> BakeOptions {
        let mut options = BakeOptions::default();
        options.scale = self.with.contains(&BuiltIn::Scale);
        options.mask = self.with.contains(&BuiltIn::Mask);
        options.marks = self.with.contains(&BuiltIn::Marks);
        options.fade = self.with.contains(&BuiltIn::Fade);
        options.linear = self.with.contains(&BuiltIn::Linear);
        options.hdr = self.with.contains(&BuiltIn::Hdr);
        options.f16 = self.with.contains(&BuiltIn::F16);
        options.mrt = self.with.contains(&BuiltIn::Mrt);
        options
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

/// A count of frames or pairs. Every file that they will make is checked first, which takes time and memory.
pub fn frame_count(text: &str) -> Result<usize> {
    const MOST: usize = 1_000_000;
    count(text).ok().filter(|&count| count <= MOST).ok_or_else(|| anyhow!("write a whole number from 1 to {MOST}"))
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

/// A path as a shell takes it, and as no program takes for a flag.
pub fn quoted(path: &Path) -> String {
    let looks_like_a_flag = path.as_os_str().as_encoded_bytes().starts_with(b"-");
    let mut word = String::from(if looks_like_a_flag { "./" } else { "" });
    for chunk in path.as_os_str().as_encoded_bytes().utf8_chunks() {
        if !chunk.valid().is_empty() {
            word += &shlex::Quoter::new().allow_nul(true).quote(chunk.valid()).unwrap_or_default();
        }
        // A terminal can't show these, so the shell is asked to make them.
        for byte in chunk.invalid() {
            word += &format!("\"$(printf '\\{byte:o}')\"");
        }
    }
    word
}

/// Fails if any of these outputs is an input, or if two of them are one file.
pub fn check_outputs(inputs: &Inputs, outputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<()> {
    inputs.check_outputs(outputs).map_err(blame_out)
}

/// Adds the flag that chose a refused output.
pub fn blame_out(error: OutputError) -> Error {
    anyhow!("{error}; choose another --out")
}
