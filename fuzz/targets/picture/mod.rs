//! Any bytes are read as a picture or refused. A picture that is read has as many pixels as its size says.

mod seeds;

use scumble_pictures::{Pixels, codecs};

use super::{Target, accepted};
use crate::SCRATCH;

pub const TARGET: Target = Target { name: "picture", is_text: false, seeds: seeds::all, run };

fn run(bytes: &[u8]) {
    // Every other format is told from its first bytes, whatever the name.
    let path = SCRATCH.join("picture.tga");
    std::fs::write(&path, bytes).unwrap();
    let Some(frame) = accepted(codecs::read(&path)) else { return };
    let pixel_count = match &frame.pixels {
        Pixels::Eight(pixels) => pixels.len(),
        Pixels::Sixteen(pixels) => pixels.len(),
    };
    assert_eq!(pixel_count, frame.area());
    assert!((1..=codecs::MAX_PIXELS).contains(&(pixel_count as u64)));
}

/// If the file is a PNG, gives each chunk its right checksum, without which the reader would skip every changed chunk.
pub fn mend_png_checksums(file: &mut [u8]) {
    const SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";
    const NAME_BYTES: usize = 4;

    if !file.starts_with(SIGNATURE) {
        return;
    }
    let mut rest = &mut file[SIGNATURE.len()..];
    while let Some((length, chunk)) = rest.split_first_chunk_mut()
        && let Some((named_data, tail)) = chunk.split_at_mut_checked(NAME_BYTES + u32::from_be_bytes(*length) as usize)
        && let Some((checksum, next)) = tail.split_first_chunk_mut()
    {
        *checksum = crc32fast::hash(named_data).to_be_bytes();
        rest = next;
    }
}
