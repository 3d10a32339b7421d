//! Writing one picture file.

use std::{
    io::{self, Write},
    path::Path,
};

use image::{DynamicImage, ImageBuffer, ImageFormat, Rgba, codecs::jpeg::JpegEncoder};
use png::{BitDepth, ColorType};

use super::PictureError;
use crate::{Frame, Pixels, Sample, files::Batch};

/// Stages a picture in the format that its name gives, with its bit depth and alpha as far as the format has them.
pub fn add(batch: &mut Batch, path: &Path, frame: &Frame) -> Result<(), PictureError> {
    let format = ImageFormat::from_path(path).ok().filter(ImageFormat::writing_enabled);
    let format = format.ok_or_else(|| PictureError::Extension(path.into()))?;
    Ok(batch.add_with(path, |file| match format {
        ImageFormat::Png => write_png(file, frame, png::Compression::Fast),
        ImageFormat::Jpeg => {
            convert(frame, format).write_with_encoder(JpegEncoder::new_with_quality(file, 95)).map_err(io::Error::other)
        }
        _ => convert(frame, format).write_to(file, format).map_err(io::Error::other),
    })?)
}

/// Stages a frame's depth, if it has any, as a 16-bit `NAME.depth.png` beside the picture at `path`.
pub fn add_depth(batch: &mut Batch, path: &Path, frame: &Frame) -> Result<(), PictureError> {
    let Some(depth) = &frame.depth else { return Ok(()) };
    Ok(batch.add_with(&path.with_extension("depth.png"), |file| {
        let form = (ColorType::Grayscale, BitDepth::Sixteen, png::Compression::Fast);
        stream_png(file, frame, form, |index, row| row.extend(u16::from_unit(depth[index]).to_be_bytes()))
    })?)
}

/// A well-compressed PNG in memory.
#[doc(hidden)]
pub fn png_bytes(frame: &Frame) -> Vec<u8> {
    let mut bytes = Vec::new();
    write_png(&mut bytes, frame, png::Compression::Balanced).expect("writing to memory succeeds");
    bytes
}

fn write_png(file: impl Write, frame: &Frame, compression: png::Compression) -> io::Result<()> {
    let colour = if frame.is_opaque() { ColorType::Rgb } else { ColorType::Rgba };
    let channels = colour.samples();
    match &frame.pixels {
        Pixels::Eight(pixels) => stream_png(file, frame, (colour, BitDepth::Eight, compression), |index, row| {
            row.extend_from_slice(&pixels[index][..channels]);
        }),
        Pixels::Sixteen(pixels) => stream_png(file, frame, (colour, BitDepth::Sixteen, compression), |index, row| {
            row.extend(pixels[index][..channels].iter().flat_map(|sample| sample.to_be_bytes()));
        }),
    }
}

/// Encodes a row at a time, so that a huge picture isn't held twice.
fn stream_png(
    file: impl Write,
    frame: &Frame,
    (colour, depth, compression): (ColorType, BitDepth, png::Compression),
    push_pixel: impl Fn(usize, &mut Vec<u8>),
) -> io::Result<()> {
    let mut encoder = png::Encoder::new(file, frame.width as u32, frame.height as u32);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    encoder.set_compression(compression);
    let mut writer = encoder.write_header()?;
    let mut stream = writer.stream_writer_with_size(1 << 16)?;
    let mut row = Vec::new();
    for start in (0..frame.area()).step_by(frame.width) {
        row.clear();
        (start..start + frame.width).for_each(|index| push_pixel(index, &mut row));
        stream.write_all(&row)?;
    }
    stream.finish()?;
    Ok(writer.finish()?)
}

/// The light that an sRGB-encoded value stands for.
#[doc(hidden)]
pub fn linear(x: f32) -> f32 {
    if x > 0.04045 { ((x + 0.055) / 1.055).powf(2.4) } else { x / 12.92 }
}

fn convert(frame: &Frame, format: ImageFormat) -> DynamicImage {
    let (width, height) = (frame.width as u32, frame.height as u32);
    let index = |x: u32, y: u32| y as usize * frame.width + x as usize;
    match (format, &frame.pixels) {
        (ImageFormat::OpenExr, pixels) => DynamicImage::from(ImageBuffer::from_fn(width, height, |x, y| {
            let [r, g, b, a] = pixels.unit(index(x, y));
            Rgba([linear(r), linear(g), linear(b), a])
        })),
        (ImageFormat::Tiff, Pixels::Sixteen(pixels)) => {
            ImageBuffer::from_fn(width, height, |x, y| Rgba(pixels[index(x, y)])).into()
        }
        (_, pixels) => ImageBuffer::from_fn(width, height, |x, y| Rgba(pixels.eight(index(x, y)))).into(),
    }
}
