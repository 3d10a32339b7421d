//! Reading TGA, with what its header and its extension area say of its fourth channel.

use std::{
    io::{self, SeekFrom},
    path::Path,
};

use image::ImageFormat;

use super::{Source, decode_with_image};
use crate::codecs::{
    PictureError,
    colour_space::ColourSpace,
    stored::{AlphaKind, Stored},
};

/// Where the header's image descriptor is. Its low four bits count the bits of alpha.
const DESCRIPTOR_AT: u64 = 17;

/// A file of version 2 ends with the extension area's offset, another offset, and this.
const SIGNATURE: &[u8; 18] = b"TRUEVISION-XFILE.\0";
const FOOTER_BYTES: usize = 8 + SIGNATURE.len();

const EXTENSION_BYTES: usize = 495;
const GAMMA_AT: usize = 478;
const ATTRIBUTES_TYPE_AT: usize = 494;

pub(super) fn decode(path: &Path, source: &mut dyn Source) -> Result<Stored, PictureError> {
    let mut stored = decode_with_image(path, source, ImageFormat::Tga)?;
    let descriptor = read_at(source, SeekFrom::Start(DESCRIPTOR_AT));
    let [descriptor] = descriptor.map_err(|error| PictureError::undecodable(path, error))?;
    if descriptor & 0x0f == 0 {
        stored.alpha = AlphaKind::Undeclared;
    }
    if let Some(extension) = extension_area(source) {
        stored.alpha = match extension[ATTRIBUTES_TYPE_AT] {
            0 => AlphaKind::Undeclared,
            1 | 2 => AlphaKind::Unused,
            4 => AlphaKind::Premultiplied,
            _ => AlphaKind::Straight,
        };
        stored.colour_space = ColourSpace::Described { gamma: gamma(&extension), primaries: None };
    }
    Ok(stored)
}

fn extension_area(source: &mut dyn Source) -> Option<[u8; EXTENSION_BYTES]> {
    let footer: [u8; FOOTER_BYTES] = read_at(source, SeekFrom::End(-(FOOTER_BYTES as i64))).ok()?;
    let offset = u32::from_le_bytes(*footer.first_chunk()?);
    if !footer.ends_with(SIGNATURE) || offset == 0 {
        return None;
    }
    read_at(source, SeekFrom::Start(offset.into())).ok()
}

/// A ratio of two numbers. A denominator of 0 means that it isn't stated, and a ratio of 1 that no correction is wanted.
fn gamma(extension: &[u8; EXTENSION_BYTES]) -> Option<f32> {
    let number = |at: usize| f32::from(u16::from_le_bytes([extension[at], extension[at + 1]]));
    let ratio = number(GAMMA_AT) / number(GAMMA_AT + 2);
    (ratio.is_normal() && ratio != 1.0).then_some(ratio)
}

fn read_at<const N: usize>(source: &mut dyn Source, position: SeekFrom) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    source.seek(position)?;
    source.read_exact(&mut bytes)?;
    Ok(bytes)
}
