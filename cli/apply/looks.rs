//! What `scumble apply` does to each frame.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use scumble_model::{Extras, Frame, Style};
use scumble_pictures::codecs;
use scumble_runtime::offscreen::Styler;

use super::Apply;
use crate::controls::{self, StyleControls};

/// The look, any that it fades from, and any mask.
pub(super) struct Looks<'a> {
    own: Look<'a>,
    faded_from: Option<Look<'a>>,
    mask: Option<(PathBuf, Frame)>,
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
            let (_, picture) = mask.insert((path.clone(), codecs::read_mask(path)?));
            controls::warn_if_black(picture, path);
        }
        let look = |(path, style): &'a NamedStyle| -> Result<Look<'a>> {
            let controls = arguments.controls.for_style(style, path)?;
            Ok(Look { styler: Styler::new(style, arguments.path.into())?, controls })
        };
        Ok(Self { own: look(&styles[0])?, faded_from: styles.get(1).map(look).transpose()?, mask })
    }

    pub fn apply(&mut self, frame: &mut Frame) -> Result<()> {
        let mut extras = Extras::default();
        if let Some((path, mask)) = &self.mask {
            if mask.size() != frame.size() {
                let [[mask_width, mask_height], [width, height]] = [mask.size(), frame.size()];
                let name = path.display();
                bail!(
                    "the mask {name} is {mask_width}x{mask_height} but the picture is {width}x{height}; make them the same size"
                );
            }
            extras.mask = Some(mask);
        }
        let mut under = None;
        if let Some(Look { styler, controls }) = &mut self.faded_from {
            let mut controls = controls.for_height(frame.height);
            controls.strength = 1.0;
            styler.apply(under.insert(frame.clone()), controls)?;
        }
        extras.under = under.as_ref();
        let controls = self.own.controls.for_height(frame.height);
        Ok(self.own.styler.apply_with(frame, controls, extras)?)
    }
}
