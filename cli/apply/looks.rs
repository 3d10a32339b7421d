//! What `scumble apply` does to each frame.

use std::path::Path;

use anyhow::{Result, bail};
use scumble_model::{Extras, Frame, Style};
use scumble_pictures::codecs;
use scumble_runtime::offscreen::Styler;

use super::Apply;
use crate::{
    controls::{self, StyleControls},
    reading,
};

/// The look, any that it fades from, and any mask and guide that were named.
pub(super) struct Looks<'a> {
    own: Look<'a>,
    faded_from: Option<Look<'a>>,
    mask: Option<Given>,
    guide: Option<Given>,
}

/// A picture that serves every frame.
struct Given {
    /// What it is, and its file.
    name: String,
    picture: Frame,
}

impl Given {
    fn for_frame(&self, frame: &Frame) -> Result<&Frame> {
        let Self { name, picture } = self;
        if picture.size() != frame.size() {
            let [[own_width, own_height], [width, height]] = [picture.size(), frame.size()];
            bail!("{name} is {own_width}x{own_height} but the picture is {width}x{height}; make them the same size");
        }
        Ok(picture)
    }
}

struct Look<'a> {
    styler: Styler<'a>,
    controls: StyleControls,
}

/// A style, with the path that it was read from.
pub(super) type NamedStyle<'a> = (&'a Path, Style);

impl<'a> Looks<'a> {
    /// `styles` are the look, and then any that it fades from.
    pub fn new(arguments: &Apply, styles: &'a [NamedStyle]) -> Result<Self> {
        let mut mask = None;
        if let Some(path) = &arguments.blend.mask {
            let picture = codecs::read_mask(path)?;
            controls::warn_if_black(&picture, path);
            mask = Some(Given { name: format!("the mask {}", path.display()), picture });
        }
        let mut guide = None;
        if let Some(path) = arguments.guide.as_ref().filter(|_| styles.iter().any(|(_, style)| style.uses_guide())) {
            let mut warnings = Vec::new();
            let picture = codecs::read_guide(path, &arguments.pictures.options()?, &mut warnings)
                .map_err(reading::with_advice)?;
            reading::note_warnings(&warnings);
            guide = Some(Given { name: format!("the guide {}", path.display()), picture });
        }
        let look = |(path, style): &'a NamedStyle| -> Result<Look<'a>> {
            let controls = arguments.controls.for_style(style, path)?;
            Ok(Look { styler: Styler::new(style, arguments.path.into())?, controls })
        };
        Ok(Self { own: look(&styles[0])?, faded_from: styles.get(1).map(look).transpose()?, mask, guide })
    }

    /// `guide` is the one that lay beside the frame.
    pub fn apply(&mut self, frame: &mut Frame, guide: Option<&Frame>) -> Result<()> {
        let mask = self.mask.as_ref().map(|mask| mask.for_frame(frame)).transpose()?;
        let mut extras = Extras::default();
        extras.guide = self.guide.as_ref().map(|guide| guide.for_frame(frame)).transpose()?.or(guide);
        let mut under = None;
        if let Some(Look { styler, controls }) = &mut self.faded_from {
            let mut controls = controls.for_height(frame.height);
            controls.strength = 1.0;
            styler.apply_with(under.insert(frame.clone()), controls, extras)?;
        }
        extras.mask = mask;
        extras.under = under.as_ref();
        let controls = self.own.controls.for_height(frame.height);
        Ok(self.own.styler.apply_with(frame, controls, extras)?)
    }
}
