//! Converting between stored integers and numbers from 0 to 1.

/// Clamps to 0..1, with NaN becoming 0.
#[inline]
pub fn saturate(value: f32) -> f32 {
    if value > 0.0 { value.min(1.0) } else { 0.0 }
}

/// An integer that stands for a number from 0 to 1.
pub trait Sample: Copy + Default + Send + Sync + Into<f32> {
    /// The integer that stands for 1.
    const ONE: f32;

    /// The integer with these low bits.
    fn truncate(bits: u32) -> Self;

    /// The number that it stands for.
    #[inline]
    fn to_unit(self) -> f32 {
        self.into() * (1.0 / Self::ONE)
    }

    /// The nearest integer. Values outside 0..1 are clamped, and NaN becomes 0.
    #[inline]
    fn from_unit(value: f32) -> Self {
        // Adding 2^23 leaves the rounded integer in the low bits. Unlike a saturating cast, this vectorises.
        let rounded = saturate(value) * Self::ONE + 8_388_608.0;
        Self::truncate(rounded.to_bits())
    }
}

impl Sample for u8 {
    const ONE: f32 = 255.0;

    #[inline]
    fn truncate(bits: u32) -> Self {
        bits as u8
    }
}

impl Sample for u16 {
    const ONE: f32 = 65_535.0;

    #[inline]
    fn truncate(bits: u32) -> Self {
        bits as u16
    }
}
