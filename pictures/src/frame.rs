//! A picture in memory: sRGB-encoded colour, straight alpha, and optional depth.

use crate::Sample;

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
}

/// A rectangle of pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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
        let pixels = (0..width * height).map(|index| pixel(index % width, index / width));
        Self { width, height, pixels: Pixels::Eight(pixels.collect()), depth: None }
    }

    /// Width and height.
    pub fn size(&self) -> [usize; 2] {
        [self.width, self.height]
    }

    /// The number of pixels.
    pub fn area(&self) -> usize {
        self.width * self.height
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
        let pixels = match &self.pixels {
            Pixels::Eight(pixels) => Pixels::Eight(copy_part(pixels, self.width, part)),
            Pixels::Sixteen(pixels) => Pixels::Sixteen(copy_part(pixels, self.width, part)),
        };
        let depth = self.depth.as_ref().map(|depth| copy_part(depth, self.width, part));
        Self { width: part.width, height: part.height, pixels, depth }
    }
}

/// The values within `part` of a picture `stride` pixels wide.
fn copy_part<T: Copy>(values: &[T], stride: usize, part: Rect) -> Vec<T> {
    let mut copy = Vec::with_capacity(part.width * part.height);
    for row in part.rows(stride) {
        copy.extend_from_slice(&values[row]);
    }
    copy
}
