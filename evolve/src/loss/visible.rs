//! The pixels of a target that aren't wholly transparent. The colours of the others are never read.

use scumble_model::Frame;

use super::ALPHA;

pub(crate) fn is_visible(picture: &Frame, index: usize) -> bool {
    picture.pixels.unit(index)[ALPHA] > 0.0
}

pub(super) struct Visible {
    /// In order. It is `None` for an opaque picture, which needs no list.
    indices: Option<Vec<u32>>,
    area: usize,
    /// Their red, green and blue. An opaque picture has no use for it, and gets black.
    pub mean_colour: [f32; 3],
}

impl Visible {
    pub fn of(picture: &Frame) -> Self {
        let area = picture.area();
        if picture.is_opaque() {
            return Self { indices: None, area, mean_colour: [0.0; 3] };
        }
        let mut indices = Vec::new();
        let mut sums = [0.0; 3];
        for index in (0..area).filter(|&index| is_visible(picture, index)) {
            indices.push(index as u32);
            for (sum, value) in sums.iter_mut().zip(picture.pixels.unit(index)) {
                *sum += f64::from(value);
            }
        }
        let mean_colour = sums.map(|sum| (sum / indices.len() as f64) as f32);
        Self { indices: Some(indices), area, mean_colour }
    }

    pub fn count(&self) -> usize {
        self.indices.as_ref().map_or(self.area, Vec::len)
    }

    /// The index in the picture of the one that has so many before it.
    pub fn index(&self, rank: usize) -> usize {
        self.indices.as_ref().map_or(rank, |indices| indices[rank] as usize)
    }
}
