//! Writing one picture file.

use std::{
    io::{self, Seek, Write},
    path::Path,
};

use image::{DynamicImage, ImageBuffer, ImageFormat, Rgba, codecs::jpeg::JpegEncoder};

use super::{
    PictureError,
    png::{self, Compression},
};
use crate::{Frame, Pixels, colour, files::Batch};

/// Out of 100.
const JPEG_QUALITY: u8 = 95;

/// Stages a picture in the format that its name gives, with its bit depth and alpha as far as the format has them.
pub fn add(batch: &mut Batch, path: &Path, frame: &Frame) -> Result<(), PictureError> {
    let Some(format) = ImageFormat::from_path(path).ok().filter(ImageFormat::writing_enabled) else {
        return Err(PictureError::Extension(path.into()));
    };
    batch.add_with(path, |file| encode(file, frame, format))?;
    Ok(())
}

/// Stages a frame's depth, if it has any, as a 16-bit `NAME.depth.png` beside the picture at `path`.
pub fn add_depth(batch: &mut Batch, path: &Path, frame: &Frame) -> Result<(), PictureError> {
    if let Some(depth) = &frame.depth {
        batch.add_with(&path.with_extension("depth.png"), |file| png::write_depth(file, frame.size(), depth))?;
    }
    Ok(())
}

/// A well-compressed PNG in memory.
pub fn png_bytes(frame: &Frame) -> Vec<u8> {
    let mut bytes = Vec::new();
    png::write_colour(&mut bytes, frame, Compression::Balanced).expect("writing to memory succeeds");
    bytes
}

fn encode(file: &mut (impl Write + Seek), frame: &Frame, format: ImageFormat) -> io::Result<()> {
    let written = match format {
        ImageFormat::Png => return png::write_colour(file, frame, Compression::Fast),
        ImageFormat::Jpeg => eight_bit(frame).write_with_encoder(JpegEncoder::new_with_quality(file, JPEG_QUALITY)),
        ImageFormat::OpenExr => linear_light(frame).write_to(file, format),
        ImageFormat::Tiff => own_bit_depth(frame).write_to(file, format),
        _ => eight_bit(frame).write_to(file, format),
    };
    written.map_err(io::Error::other)
}

fn eight_bit(frame: &Frame) -> DynamicImage {
    image_buffer(frame, |index| Rgba(frame.pixels.eight(index))).into()
}

fn own_bit_depth(frame: &Frame) -> DynamicImage {
    match &frame.pixels {
        Pixels::Eight(_) => eight_bit(frame),
        Pixels::Sixteen(pixels) => image_buffer(frame, |index| Rgba(pixels[index])).into(),
    }
}

fn linear_light(frame: &Frame) -> DynamicImage {
    let light = |index| {
        let [red, green, blue, alpha] = frame.pixels.unit(index);
        Rgba([colour::linear(red), colour::linear(green), colour::linear(blue), alpha])
    };
    image_buffer(frame, light).into()
}

/// A picture of a frame's size, from a function of a pixel's index.
fn image_buffer<P: image::Pixel>(frame: &Frame, pixel: impl Fn(usize) -> P) -> ImageBuffer<P, Vec<P::Subpixel>> {
    ImageBuffer::from_fn(frame.width as u32, frame.height as u32, |x, y| pixel(y as usize * frame.width + x as usize))
}
