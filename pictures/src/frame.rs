//! A picture in memory: sRGB-encoded colour, straight alpha, and optional depth.

use crate::Place;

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
        Self::truncate((saturate(value) * Self::ONE + 8_388_608.0).to_bits())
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

/// RGBA pixels, row by row from the top left.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pixels {
    /// 8 bits a channel.
    Eight(Vec<[u8; 4]>),
    /// 16 bits a channel.
    Sixteen(Vec<[u16; 4]>),
}

impl Pixels {
    /// One pixel, in 0..1.
    #[inline]
    pub fn unit(&self, index: usize) -> [f32; 4] {
        match self {
            Self::Eight(pixels) => pixels[index].map(Sample::to_unit),
            Self::Sixteen(pixels) => pixels[index].map(Sample::to_unit),
        }
    }

    /// One pixel, rounded to 8 bits.
    #[inline]
    pub fn eight(&self, index: usize) -> [u8; 4] {
        match self {
            Self::Eight(pixels) => pixels[index],
            Self::Sixteen(_) => self.unit(index).map(Sample::from_unit),
        }
    }

    /// New pixels of the same bit depth as these, from values in 0..1.
    #[doc(hidden)]
    pub fn alike(&self, values: impl Iterator<Item = [f32; 4]>) -> Self {
        match self {
            Self::Eight(_) => Self::Eight(values.map(|pixel| pixel.map(Sample::from_unit)).collect()),
            Self::Sixteen(_) => Self::Sixteen(values.map(|pixel| pixel.map(Sample::from_unit)).collect()),
        }
    }
}

/// A rectangle of pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rect {
    /// The leftmost column.
    pub x: usize,
    /// The top row.
    pub y: usize,
    /// Columns.
    pub width: usize,
    /// Rows.
    pub height: usize,
}

impl Rect {
    /// The rectangle with a margin round it, as far as a picture of this size goes.
    #[doc(hidden)]
    pub fn grown(self, margin: usize, [width, height]: [usize; 2]) -> Self {
        let (x, y) = (self.x.saturating_sub(margin), self.y.saturating_sub(margin));
        let (right, bottom) = (self.x + self.width + margin, self.y + self.height + margin);
        Self { x, y, width: right.min(width) - x, height: bottom.min(height) - y }
    }

    /// The index ranges of its rows, in a picture `stride` pixels wide.
    #[doc(hidden)]
    pub fn rows(self, stride: usize) -> impl Iterator<Item = std::ops::Range<usize>> {
        (self.y..self.y + self.height).map(move |y| y * stride + self.x..y * stride + self.x + self.width)
    }
}

/// A picture, with its depth if it has any.
#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    /// Columns: at least 1.
    pub width: usize,
    /// Rows: at least 1.
    pub height: usize,
    /// `width * height` colours.
    pub pixels: Pixels,
    /// `width * height` values of near/z: 1 at the near plane, 0 at the sky.
    pub depth: Option<Vec<f32>>,
}

impl Frame {
    /// An 8-bit picture from a function of column and row.
    pub fn from_fn(width: usize, height: usize, mut pixel: impl FnMut(usize, usize) -> [u8; 4]) -> Self {
        let pixels = Pixels::Eight((0..width * height).map(|index| pixel(index % width, index / width)).collect());
        Self { width, height, pixels, depth: None }
    }

    /// Width and height.
    pub fn size(&self) -> [usize; 2] {
        [self.width, self.height]
    }

    /// The number of pixels.
    pub fn area(&self) -> usize {
        self.width * self.height
    }

    /// The place of a frame that is the whole picture.
    #[doc(hidden)]
    pub fn whole(&self) -> Place {
        Place { origin: [0, 0], picture: self.size() }
    }

    /// A picture of the same size with other pixels and no depth.
    #[doc(hidden)]
    pub fn with_pixels(&self, pixels: Pixels) -> Self {
        Self { width: self.width, height: self.height, pixels, depth: None }
    }

    /// Whether every pixel has full alpha.
    pub fn is_opaque(&self) -> bool {
        match &self.pixels {
            Pixels::Eight(pixels) => pixels.iter().all(|pixel| pixel[3] == u8::MAX),
            Pixels::Sixteen(pixels) => pixels.iter().all(|pixel| pixel[3] == u16::MAX),
        }
    }

    /// A copy of a part that lies inside it.
    pub fn crop(&self, part: Rect) -> Self {
        fn copy<T: Copy>(values: &[T], stride: usize, part: Rect) -> Vec<T> {
            part.rows(stride).map(|row| &values[row]).collect::<Vec<_>>().concat()
        }
        let pixels = match &self.pixels {
            Pixels::Eight(pixels) => Pixels::Eight(copy(pixels, self.width, part)),
            Pixels::Sixteen(pixels) => Pixels::Sixteen(copy(pixels, self.width, part)),
        };
        let depth = self.depth.as_ref().map(|depth| copy(depth, self.width, part));
        Self { width: part.width, height: part.height, pixels, depth }
    }
}
