//! PNG: reading what its chunks state of its colour, and writing it a row at a time, so that a huge picture isn't held
//! twice.

use std::{
    io::{self, Write},
    path::Path,
};

use image::ImageFormat;
pub use png::Compression;
use png::{BitDepth, ColorType, Decoder, Encoder, Info, Limits, ScaledFloat};

use super::{Source, decode_with_image, rewind};
use crate::{
    Frame, Pixels, Sample,
    codecs::{
        PictureError,
        colour_space::{Chromaticities, ColourSpace},
        stored::Stored,
    },
};

/// The most bytes in one chunk of image data.
const CHUNK_BYTES: usize = 1 << 16;

pub(super) fn decode(path: &Path, source: &mut dyn Source) -> Result<Stored, PictureError> {
    let mut stored = decode_with_image(path, source, ImageFormat::Png)?;
    rewind(path, source)?;
    // The file has just been decoded within limits, and only its header is read again.
    let header = Decoder::new_with_limits(source, Limits { bytes: usize::MAX }).read_info();
    let header = header.map_err(|error| PictureError::undecodable(path, error))?;
    stored.colour_space = colour_space(header.info());
    stored.has_more_frames = header.info().animation_control.is_some_and(|animation| animation.num_frames > 1);
    Ok(stored)
}

/// The chunks are tried in the order of precedence that the specification gives them.
fn colour_space(info: &Info) -> ColourSpace {
    const UNSPECIFIED: u8 = 2;
    if let Some(codes) = info.coding_independent_code_points
        && codes.color_primaries != UNSPECIFIED
        && codes.transfer_function != UNSPECIFIED
    {
        return ColourSpace::CodePoints { primaries: codes.color_primaries, transfer: codes.transfer_function };
    }
    if let Some(profile) = &info.icc_profile {
        return ColourSpace::Profile(profile.to_vec());
    }
    if info.srgb.is_some() {
        return ColourSpace::Srgb;
    }
    let point = |(x, y): (ScaledFloat, ScaledFloat)| [x.into_value(), y.into_value()];
    ColourSpace::Described {
        gamma: info.gama_chunk.map(|file_gamma| 1.0 / file_gamma.into_value()),
        primaries: info.chrm_chunk.map(|chunk| Chromaticities {
            red: point(chunk.red),
            green: point(chunk.green),
            blue: point(chunk.blue),
            white: point(chunk.white),
        }),
    }
}

/// How a file stores its pixels.
struct Layout {
    size: [usize; 2],
    colour: ColorType,
    bits: BitDepth,
    compression: Compression,
}

/// Writes a frame's colour in its own bit depth, with alpha unless it is opaque.
pub fn write_colour(file: impl Write, frame: &Frame, compression: Compression) -> io::Result<()> {
    let colour = if frame.is_opaque() { ColorType::Rgb } else { ColorType::Rgba };
    let channels = colour.samples();
    let layout = |bits| Layout { size: frame.size(), colour, bits, compression };
    match &frame.pixels {
        Pixels::Eight(pixels) => write_rows(file, layout(BitDepth::Eight), |index, row| {
            row.extend_from_slice(&pixels[index][..channels]);
        }),
        Pixels::Sixteen(pixels) => write_rows(file, layout(BitDepth::Sixteen), |index, row| {
            row.extend(pixels[index][..channels].iter().flat_map(|sample| sample.to_be_bytes()));
        }),
    }
}

/// Writes depth as 16-bit grey.
pub fn write_depth(file: impl Write, size: [usize; 2], depth: &[f32]) -> io::Result<()> {
    let layout = Layout { size, colour: ColorType::Grayscale, bits: BitDepth::Sixteen, compression: Compression::Fast };
    write_rows(file, layout, |index, row| row.extend(u16::from_unit(depth[index]).to_be_bytes()))
}

/// `push_pixel` appends the bytes of the pixel with an index to a row.
fn write_rows(file: impl Write, layout: Layout, push_pixel: impl Fn(usize, &mut Vec<u8>)) -> io::Result<()> {
    let [width, height] = layout.size;
    let mut encoder = Encoder::new(file, width as u32, height as u32);
    encoder.set_color(layout.colour);
    encoder.set_depth(layout.bits);
    encoder.set_compression(layout.compression);
    let mut writer = encoder.write_header()?;
    let mut stream = writer.stream_writer_with_size(CHUNK_BYTES)?;
    let mut row = Vec::new();
    for y in 0..height {
        row.clear();
        for x in 0..width {
            push_pixel(y * width + x, &mut row);
        }
        stream.write_all(&row)?;
    }
    stream.finish()?;
    Ok(writer.finish()?)
}
