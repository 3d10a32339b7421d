//! Pictures that are scored and not trained on.

use scumble_cpu::Kernel;
use scumble_model::{Controls, Guided};
use scumble_pictures::{
    Frame, Halo, Place, Rect,
    codecs::{PairFiles, PictureError, ReadOptions},
};

use super::{Pair, alpha::hide_soft_edges, colour_target};
use crate::Alpha;

/// A pair on disk, of which all or one side is held back.
#[derive(Clone, Debug)]
pub(crate) struct Held {
    pub files: PairFiles,
    pub options: ReadOptions,
    pub alpha: Alpha,
    pub part: Rect,
}

/// A part of a pair in memory.
#[derive(Clone, Debug)]
pub(crate) struct Probe {
    pub name: String,
    /// With the margin that the network looks into.
    pub input: Frame,
    pub guide: Option<Frame>,
    pub place: Place,
    /// Where the target lies within the input.
    kept: Rect,
    pub target: Frame,
    /// The same, hidden wherever the input is.
    pub colour_target: Frame,
}

impl Held {
    /// All of the part that is held back.
    pub fn read(&self, halo: Halo) -> Result<Probe, PictureError> {
        // Its warnings were given when it was first read.
        let mut pair = self.files.read_with(&self.options, &mut Vec::new())?;
        if self.alpha == Alpha::Keep {
            hide_soft_edges(&mut pair);
        }
        Ok(Probe::new(&self.files, &pair, self.part, halo))
    }
}

impl Probe {
    pub(super) fn new(files: &PairFiles, pair: &Pair, part: Rect, halo: Halo) -> Self {
        let Pair { input, target, guide, .. } = pair;
        let read = halo.around(part, input.size());
        let target = target.crop(part);
        Self {
            name: files.input.name.clone(),
            input: input.crop(read),
            guide: guide.as_ref().map(|guide| guide.crop(read)),
            place: input.whole().of(read),
            kept: Rect { x: part.x - read.x, y: part.y - read.y, ..part },
            colour_target: colour_target(&input.crop(part), &target),
            target,
        }
    }

    /// The input, cut as the target is.
    pub fn before(&self) -> Frame {
        self.input.crop(self.kept)
    }

    /// What a network makes of the input, cut as the target is.
    pub fn result(&self, kernel: &Kernel) -> Frame {
        let picture = Guided { frame: &self.input, guide: self.guide.as_ref() };
        self.input.with_pixels(kernel.apply(picture, self.place, Controls::default())).crop(self.kept)
    }
}
