//! Telling one set of pairs from another by their pixels, whatever their names and formats.
//!
//! Checkpoints store the result, so the way in which it is worked out must never change.

use crc32fast::Hasher;
use scumble_pictures::Frame;
use serde::{Deserialize, Serialize};

use super::{Pair, visible::sixteen_bits};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Fingerprint {
    /// Pairs, those for validation included.
    pub count: usize,
    checksum: u32,
}

impl Fingerprint {
    /// From each pair's [`checksum`], in any order, and those of the pictures that have no partner.
    pub(super) fn new(mut checksums: Vec<u32>, unpartnered: &[u32]) -> Self {
        let count = checksums.len();
        checksums.sort_unstable();
        checksums.extend(unpartnered);
        let bytes: Vec<u8> = checksums.iter().flat_map(|checksum| checksum.to_le_bytes()).collect();
        Self { count, checksum: crc32fast::hash(&bytes) }
    }
}

pub(super) fn checksum(pair: &Pair, is_for_validation: bool) -> u32 {
    let mut hasher = Hasher::new();
    hasher.update(&[is_for_validation.into()]);
    hasher.update(&(pair.input.width as u64).to_le_bytes());
    add_frame(&mut hasher, &pair.input);
    add_frame(&mut hasher, &pair.target);
    if let Some(guide) = &pair.guide {
        let samples = Vec::from_iter((0..guide.area()).map(|index| sixteen_bits(guide, index).map(u16::to_le)));
        hasher.update(bytemuck::cast_slice(&samples));
    }
    hasher.finalize()
}

/// That of a picture with no partner.
pub(super) fn checksum_alone(frame: &Frame) -> u32 {
    let mut hasher = Hasher::new();
    hasher.update(&(frame.width as u64).to_le_bytes());
    add_frame(&mut hasher, frame);
    hasher.finalize()
}

/// A row at a time, since the hasher is fast only on long runs of bytes.
fn add_frame(hasher: &mut Hasher, frame: &Frame) {
    let mut samples = vec![[0; 4]; frame.width];
    for y in 0..frame.height {
        for (x, pixel) in samples.iter_mut().enumerate() {
            let stored = sixteen_bits(frame, y * frame.width + x);
            // Colour under alpha 0 is no part of the picture.
            *pixel = if stored[3] == 0 { [0; 4] } else { stored.map(u16::to_le) };
        }
        hasher.update(bytemuck::cast_slice(&samples));
    }
    for row in frame.depth.iter().flat_map(|depth| depth.chunks(frame.width)) {
        let words: Vec<u32> = row.iter().map(|depth| depth.to_bits().to_le()).collect();
        hasher.update(bytemuck::cast_slice(&words));
    }
}
