//! The controls that a host sets for each frame.

/// What can be changed about a look without compiling anything.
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
}

impl Controls {
    /// Controls with these values.
    pub fn new(strength: f32, depth_scale: f32) -> Self {
        Self { strength, depth_scale, marks_seed: 0 }
    }

    /// The seed as every way of running takes it. Shaders get it as a float, which holds 24 bits.
    #[doc(hidden)]
    pub fn seed(self) -> u32 {
        self.marks_seed % (1 << f32::MANTISSA_DIGITS)
    }
}

impl Default for Controls {
    fn default() -> Self {
        Self::new(1.0, 1.0)
    }
}
