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
}

impl Controls {
    /// Controls with these values.
    pub fn new(strength: f32, depth_scale: f32) -> Self {
        Self { strength, depth_scale }
    }
}

impl Default for Controls {
    fn default() -> Self {
        Self::new(1.0, 1.0)
    }
}
