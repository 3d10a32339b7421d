//! Reading JPEG. The decoder fills a missing end with grey and reports nothing, so that is looked for first.

use std::path::Path;

use image::ImageFormat;

use super::{Source, decode_with_image};
use crate::codecs::{PictureError, stored::Stored};

/// The byte that begins every marker.
const MARKER: u8 = 0xff;
const START_OF_SCAN: u8 = 0xda;
const END_OF_IMAGE: u8 = 0xd9;

pub(super) fn decode(path: &Path, source: &mut dyn Source) -> Result<Stored, PictureError> {
    let mut bytes = Vec::new();
    source.read_to_end(&mut bytes).map_err(|cause| PictureError::Open(path.into(), cause))?;
    if !is_whole(&bytes) {
        return Err(PictureError::undecodable(path, "it is cut short"));
    }
    decode_with_image(path, source, ImageFormat::Jpeg)
}

/// Whether an end marker follows the picture's first scan. The segments before that scan are skipped, since a thumbnail
/// in one of them has an end marker of its own.
fn is_whole(bytes: &[u8]) -> bool {
    // The first two bytes are the start marker, which has no length.
    let mut rest = bytes.get(2..).unwrap_or_default();
    loop {
        match rest {
            [MARKER, START_OF_SCAN, scans @ ..] => return scans.windows(2).any(|pair| pair == [MARKER, END_OF_IMAGE]),
            [MARKER, 0xc0..=0xfe, high, low, ..] => {
                // A segment's length counts its own two bytes, but not the marker's.
                let length = usize::from(u16::from_be_bytes([*high, *low]));
                rest = rest.get(2 + length..).unwrap_or_default();
            }
            [_padding, after @ ..] => rest = after,
            [] => return false,
        }
    }
}
