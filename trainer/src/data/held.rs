//! Pictures that are scored and not trained on.

use scumble_cpu::Kernel;
use scumble_model::Controls;
use scumble_pictures::{
    Frame, Place, Rect,
    codecs::{DepthEncoding, PairFiles, PictureError},
};

/// A pair on disk, of which all or one side is held back.
#[derive(Clone, Debug)]
pub(crate) struct Held {
    pub files: PairFiles,
    pub depth: Option<DepthEncoding>,
    pub part: Rect,
}

/// A part of a pair in memory.
#[derive(Clone, Debug)]
pub(crate) struct Probe {
    pub name: String,
    /// With the margin that the network looks into.
    pub input: Frame,
    pub place: Place,
    /// Where the target lies within the input.
    kept: Rect,
    pub target: Frame,
}

impl Held {
    /// All of the part that is held back.
    pub fn read(&self, radius: usize) -> Result<Probe, PictureError> {
        let [input, target] = self.files.read(self.depth)?;
        Ok(Probe::new(&self.files, &input, &target, self.part, radius))
    }
}

/// The middle of a rectangle, at most this wide and high.
pub(crate) fn middle(part: Rect, most: [usize; 2]) -> Rect {
    let width = part.width.min(most[0]);
    let height = part.height.min(most[1]);
    Rect { x: part.x + (part.width - width) / 2, y: part.y + (part.height - height) / 2, width, height }
}

impl Probe {
    pub(super) fn new(files: &PairFiles, input: &Frame, target: &Frame, part: Rect, radius: usize) -> Self {
        let read = part.grown(radius, input.size());
        Self {
            name: files.input.name.clone(),
            input: input.crop(read),
            place: input.whole().of(read),
            kept: Rect { x: part.x - read.x, y: part.y - read.y, ..part },
            target: target.crop(part),
        }
    }

    /// The input, cut as the target is.
    pub fn before(&self) -> Frame {
        self.input.crop(self.kept)
    }

    /// What a network makes of the input, cut as the target is.
    pub fn result(&self, kernel: &Kernel) -> Frame {
        self.input.with_pixels(kernel.apply(&self.input, self.place, Controls::default())).crop(self.kept)
    }
}
