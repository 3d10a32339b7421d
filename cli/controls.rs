//! The arguments that steer a look, which several commands share.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Result, anyhow, bail};
use clap::Args;
use scumble_model::{Controls, Frame, Style};
use scumble_runtime::scene::{Loader, Styling};

use crate::{
    options::{finite, positive},
    reading,
};

#[derive(Clone, Copy, PartialEq)]
enum Scale {
    Fixed(f32),
    Auto,
}

fn scale(text: &str) -> Result<Scale> {
    if text.eq_ignore_ascii_case("auto") {
        return Ok(Scale::Auto);
    }
    let number = finite(text).ok().filter(|number| Controls::SCALES.contains(number));
    let (least, most) = Controls::SCALES.into_inner();
    number.map(Scale::Fixed).ok_or_else(|| anyhow!("write a number from {least} to {most}, or auto"))
}

fn offset(text: &str) -> Result<[f32; 2], &'static str> {
    let pixels = |text: &str| finite(text.trim()).ok().filter(|pixels| pixels.abs() <= Controls::LARGEST_OFFSET);
    let both = text.split_once(',').and_then(|(right, down)| Some([pixels(right)?, pixels(down)?]));
    both.ok_or("write the pixels to the right and down, each within a million, such as 12,-3.5")
}

#[derive(Args)]
#[command(next_help_heading = "The look")]
pub struct ControlArgs {
    /// How much of the look to apply: 0 is none, and above 1 exaggerates it
    #[arg(long, value_name = "X", default_value = "1", value_parser = finite, allow_negative_numbers = true)]
    strength: f32,
    /// Multiplies depth, to make up for a near plane unlike the training pictures'
    #[arg(long, value_name = "X", default_value = "1", value_parser = positive)]
    depth_scale: f32,
    /// How many pixels a learned one covers, from 0.5 to 8; auto keeps the look its learned size on the screen
    #[arg(long, value_name = "X|auto", default_value = "1", value_parser = scale)]
    scale: Scale,
    /// With a scale of 2 or more, run the network only at the learned size: cheaper, with softer lines
    #[arg(long)]
    at_learned_size: bool,
    /// Chooses where a painted look puts its marks
    #[arg(long, value_name = "N", default_value = "0")]
    marks_seed: u32,
    /// Moves marks and patterns by so many pixels, right and down
    #[arg(long, value_name = "X,Y", default_value = "0,0", value_parser = offset, allow_hyphen_values = true)]
    marks_offset: [f32; 2],
}

impl ControlArgs {
    /// With a scale of 1 for `auto`.
    pub fn controls(&self) -> Controls {
        let mut controls = Controls::new(self.strength, self.depth_scale);
        controls.marks_seed = self.marks_seed;
        controls.marks_offset = self.marks_offset;
        controls.at_learned_size = self.at_learned_size;
        if let Scale::Fixed(scale) = self.scale {
            controls.scale = scale;
        }
        controls
    }

    /// Fails if the style, which was read from `path`, can't give the scale that is asked for.
    pub fn for_style(&self, style: &Style, path: &Path) -> Result<StyleControls> {
        let learned_height = match (self.scale, style.notes.learned_height) {
            (Scale::Auto, None) => bail!(
                "{} doesn't record the height that it learned at, so --scale auto has nothing to go by; \
                 give the frame's height over the training pictures', or train it again",
                path.display()
            ),
            (Scale::Auto, height) => height,
            (Scale::Fixed(_), _) => None,
        };
        Ok(StyleControls { controls: self.controls(), learned_height, has_noted_limit: false })
    }
}

/// One style's controls, for frames of any height.
pub struct StyleControls {
    controls: Controls,
    /// Set if the scale follows from it.
    learned_height: Option<usize>,
    has_noted_limit: bool,
}

impl StyleControls {
    pub fn for_height(&mut self, height: usize) -> Controls {
        let mut controls = self.controls;
        if let Some(learned) = self.learned_height {
            let wanted = height as f32 / learned as f32;
            controls.scale = wanted.clamp(*Controls::SCALES.start(), *Controls::SCALES.end());
            if controls.scale != wanted && !std::mem::replace(&mut self.has_noted_limit, true) {
                let scale = controls.scale;
                note!(
                    "the look learned at a height of {learned}, so {height} wants a scale of {wanted:.2}; it gets {scale}"
                );
            }
        }
        controls
    }
}

/// Where a look shows, and what shows elsewhere.
#[derive(Args)]
#[command(next_help_heading = "The look")]
pub struct BlendArgs {
    /// A grey picture that multiplies the strength at each pixel
    #[arg(long, value_name = "FILE")]
    pub mask: Option<PathBuf>,
    /// Another look, which shows as far as the strength and the mask fall short of 1
    #[arg(long, value_name = "STYLE")]
    pub fade_from: Option<PathBuf>,
}

/// Says so if a mask, which was read from `path`, leaves nothing of a look.
pub fn warn_if_black(mask: &Frame, path: &Path) {
    if (0..mask.area()).all(|index| mask.pixels.eight(index)[0] == 0) {
        note!("warning: {} is black or transparent throughout; paint white where the look should show", path.display());
    }
}

/// How a look is applied to a scene.
#[derive(Args)]
#[command(next_help_heading = "The look")]
pub struct StylingArgs {
    /// Move marks and patterns with what the camera looks at
    #[arg(long)]
    marks_follow: bool,
    /// Draw a painted look's marks anew so many times a second
    #[arg(long, value_name = "RATE", value_parser = positive)]
    boil: Option<f32>,
    /// For a look that reads a guide, a picture to stretch over the frame [default: the scene's normals]
    #[arg(long, value_name = "FILE")]
    guide: Option<PathBuf>,
    #[command(flatten)]
    pub controls: ControlArgs,
    #[command(flatten)]
    blend: BlendArgs,
}

impl StylingArgs {
    pub fn styling(&self, loader: &mut Loader) -> Result<Styling> {
        let mut styling = Styling::new(self.controls.controls());
        styling.is_scale_auto = self.controls.scale == Scale::Auto;
        styling.marks_follow = self.marks_follow;
        styling.boil = self.boil.unwrap_or(0.0);
        let mut warnings = Vec::new();
        styling.guide = self.guide.as_deref().map(|path| loader.guide(path, &mut warnings)).transpose()?;
        reading::note_warnings(&warnings);
        if let Some(path) = &self.blend.mask {
            let mask = styling.mask.insert(loader.mask(path)?);
            warn_if_black(mask, path);
        }
        if let Some(path) = &self.blend.fade_from {
            let style = loader.style(path)?;
            self.controls.for_style(&style, path)?;
            styling.fade_from = Some(Arc::new(style));
        }
        Ok(styling)
    }

    /// Whether any of them asks for something.
    pub fn is_given(&self) -> bool {
        let Self { marks_follow, boil, guide, controls, blend } = self;
        *marks_follow
            || boil.is_some()
            || guide.is_some()
            || controls.scale == Scale::Auto
            || controls.controls() != Controls::default()
            || blend.mask.is_some()
            || blend.fade_from.is_some()
    }
}
