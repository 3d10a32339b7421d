//! What a host sets for each frame: the controls, and the pictures that steer a look.

use std::{borrow::Cow, ops::RangeInclusive};

use crate::Frame;

/// What can be changed about a look from frame to frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Controls {
    /// 0 leaves the picture as it is, 1 (the default) is the look as learned, and more exaggerates it.
    pub strength: f32,
    /// Multiplies depth, which is then clamped to 0..1. It makes up for a near plane unlike the training pictures':
    /// their near distance divided by yours. The default is 1.
    pub depth_scale: f32,
    /// Chooses where a painted look puts its marks. Only its lowest 24 bits count, and the default is 0.
    pub marks_seed: u32,
    /// Moves marks, waves and noise by so many of the frame's pixels, right and down, up to [`Controls::LARGEST_OFFSET`].
    pub marks_offset: [f32; 2],
    /// How many of the frame's pixels a learned one covers. It is clamped to [`Controls::SCALES`], and the default is 1.
    /// [`Style::scale_for`](crate::Style::scale_for) gives the one that keeps a look its learned size on the screen.
    pub scale: f32,
    /// Runs the network only at the learned size. From a scale of 2 on, that is cheaper, and its lines are softer.
    pub at_learned_size: bool,
}

impl Controls {
    /// The scales that a look can run at.
    pub const SCALES: RangeInclusive<f32> = 0.5..=8.0;

    /// The most pixels by which marks can be moved each way. Beyond this, 32-bit floats can't place them.
    pub const LARGEST_OFFSET: f32 = 1e6;

    /// Controls with these values.
    pub fn new(strength: f32, depth_scale: f32) -> Self {
        Self { strength, depth_scale, marks_seed: 0, marks_offset: [0.0; 2], scale: 1.0, at_learned_size: false }
    }

    /// The seed as every way of running takes it. Shaders get it as a float, which holds 24 bits.
    #[doc(hidden)]
    pub fn seed(self) -> u32 {
        self.marks_seed % (1 << f32::MANTISSA_DIGITS)
    }

    /// The same for the scale, the choice of size and the offset, in the order of the shaders' `cnn_view`.
    #[doc(hidden)]
    pub fn view(self) -> [f32; 4] {
        let scale = if self.scale.is_nan() { 1.0 } else { self.scale };
        let [right, down] = self
            .marks_offset
            .map(|moved| if moved.is_nan() { 0.0 } else { moved.clamp(-Self::LARGEST_OFFSET, Self::LARGEST_OFFSET) });
        [scale.clamp(*Self::SCALES.start(), *Self::SCALES.end()), self.at_learned_size.into(), right, down]
    }
}

impl Default for Controls {
    fn default() -> Self {
        Self::new(1.0, 1.0)
    }
}

/// Pictures that steer a look. Each is stretched over the frame, with no filtering.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Extras<'a> {
    /// Its red multiplies the strength at each pixel.
    pub mask: Option<&'a Frame>,
    /// What a strength of 0 gives, in place of the frame. With another look's result here, the two cross-fade.
    pub under: Option<&'a Frame>,
    /// Four more channels, such as normals, for a style that [learned from them](crate::Style::uses_guide). Its numbers
    /// are taken as they are.
    pub guide: Option<&'a Frame>,
}

impl<'a> Extras<'a> {
    /// Whether it has a mask, or a picture under the look.
    #[doc(hidden)]
    pub fn changes_blend(&self) -> bool {
        self.mask.is_some() || self.under.is_some()
    }

    /// The guide at a frame's size.
    #[doc(hidden)]
    pub fn guide_for(&self, frame: &Frame) -> Option<Cow<'a, Frame>> {
        self.guide.map(|guide| guide.stretched(frame.size()))
    }
}

/// All the pictures that a plan's sources read. A missing guide counts as zeros.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Guided<'a> {
    /// With any depth.
    pub frame: &'a Frame,
    /// It has the frame's size.
    pub guide: Option<&'a Frame>,
}

impl<'a> From<&'a Frame> for Guided<'a> {
    fn from(frame: &'a Frame) -> Self {
        Self { frame, guide: None }
    }
}
