//! Writing PNG a row at a time, so that a huge picture isn't held twice.

use std::io::{self, Write};

pub(super) use png::Compression;
use png::{BitDepth, ColorType, Encoder};

use crate::{Frame, Pixels, Sample};

/// The most bytes in one chunk of image data.
const CHUNK_BYTES: usize = 1 << 16;

/// How a file stores its pixels.
struct Layout {
    size: [usize; 2],
    colour: ColorType,
    bits: BitDepth,
    compression: Compression,
}

/// Writes a frame's colour in its own bit depth, with alpha unless it is opaque.
pub(super) fn write_colour(file: impl Write, frame: &Frame, compression: Compression) -> io::Result<()> {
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
pub(super) fn write_depth(file: impl Write, size: [usize; 2], depth: &[f32]) -> io::Result<()> {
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
