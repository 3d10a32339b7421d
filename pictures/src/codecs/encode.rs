//! Writing one picture file.

use std::{
    io::{self, Seek, Write},
    path::{Path, PathBuf},
};

use image::{DynamicImage, ImageBuffer, ImageFormat, Rgb, Rgba, codecs::jpeg::JpegEncoder};

use super::{
    Concern, Gains, PictureError, Warning,
    formats::{
        self,
        png::{self, Compression},
        tiff,
    },
};
use crate::{Frame, Sample, colour, files::Batch};

/// Out of 100.
const JPEG_QUALITY: u8 = 95;

/// Stages a picture in the format that its name gives, with its bit depth and alpha as far as the format has them.
/// Where it has no alpha, the picture is laid over white.
pub fn add(batch: &mut Batch, path: &Path, frame: &Frame) -> Result<(), PictureError> {
    let format = formats::named_by(path).ok_or_else(|| PictureError::Extension(path.into()))?;
    let longest_side = longest_side(format).ok_or_else(|| PictureError::Extension(path.into()))?;
    if frame.width.max(frame.height) > longest_side {
        return Err(PictureError::TooLong { path: path.into(), size: frame.size(), longest_side });
    }
    batch.add_with(path, |file| encode(file, frame, format))?;
    Ok(())
}

/// Stages a picture that was [read tone-mapped](super::PictureFile::read_hdr), with its light taken back. Only an EXR
/// holds what lies above 1, and for any other format this adds to `warnings` if some is lost.
pub fn add_hdr(
    batch: &mut Batch,
    path: &Path,
    frame: &Frame,
    gains: &Gains,
    warnings: &mut Vec<Warning>,
) -> Result<(), PictureError> {
    if formats::named_by(path) == Some(ImageFormat::OpenExr) {
        let light = premultiplied(frame, |index| gains.light(frame, index));
        return Ok(batch.add_with(path, |file| light.write_to(file, ImageFormat::OpenExr).map_err(io::Error::other))?);
    }
    let (frame, is_light_lost) = gains.cut_off(frame);
    if is_light_lost {
        warnings.push(Warning::new(path, Concern::LightNotWritten));
    }
    add(batch, path, &frame)
}

/// Stages a frame's depth, if it has any, as a 16-bit `NAME.depth.png` beside the picture at `path`.
pub fn add_depth(batch: &mut Batch, path: &Path, frame: &Frame) -> Result<(), PictureError> {
    if let Some(depth) = &frame.depth {
        batch.add_with(&depth_beside(path), |file| png::write_depth(file, frame.size(), depth))?;
    }
    Ok(())
}

/// Stages a guide as `NAME.guide.png` beside the picture at `path`.
pub fn add_guide(batch: &mut Batch, path: &Path, guide: &Frame) -> Result<(), PictureError> {
    add(batch, &guide_beside(path), guide)
}

/// Where a picture's depth is written.
#[doc(hidden)]
pub fn depth_beside(picture: &Path) -> PathBuf {
    picture.with_extension("depth.png")
}

/// Where a picture's guide is written.
#[doc(hidden)]
pub fn guide_beside(picture: &Path) -> PathBuf {
    picture.with_extension("guide.png")
}

/// A well-compressed PNG in memory.
pub fn png_bytes(frame: &Frame) -> Vec<u8> {
    let mut bytes = Vec::new();
    png::write_colour(&mut bytes, frame, Compression::Balanced).expect("writing to memory succeeds");
    bytes
}

/// The most pixels that a format holds across or down. `None` if it is not written.
fn longest_side(format: ImageFormat) -> Option<usize> {
    match format {
        ImageFormat::WebP => Some(16_384),
        ImageFormat::Jpeg | ImageFormat::Tga => Some(65_535),
        ImageFormat::Bmp | ImageFormat::OpenExr | ImageFormat::Png | ImageFormat::Tiff => Some(usize::MAX),
        _ => None,
    }
}

fn encode(file: &mut (impl Write + Seek), frame: &Frame, format: ImageFormat) -> io::Result<()> {
    let written = match format {
        ImageFormat::Png => return png::write_colour(file, frame, Compression::Fast),
        ImageFormat::Tiff => return tiff::write(file, frame).map_err(io::Error::other),
        ImageFormat::Jpeg => over_white(frame).write_with_encoder(JpegEncoder::new_with_quality(file, JPEG_QUALITY)),
        ImageFormat::OpenExr => premultiplied(frame, |index| light(frame, index)).write_to(file, format),
        _ => eight_bit(frame).write_to(file, format),
    };
    written.map_err(io::Error::other)
}

fn eight_bit(frame: &Frame) -> DynamicImage {
    image_buffer(frame, |index| Rgba(frame.pixels.eight(index))).into()
}

fn over_white(frame: &Frame) -> DynamicImage {
    let blend = |index| {
        let [red, green, blue, alpha] = frame.pixels.unit(index);
        Rgb([red, green, blue].map(|value| u8::from_unit(value * alpha + 1.0 - alpha)))
    };
    image_buffer(frame, blend).into()
}

fn light(frame: &Frame, index: usize) -> [f32; 4] {
    let [red, green, blue, alpha] = frame.pixels.unit(index);
    [colour::linear(red), colour::linear(green), colour::linear(blue), alpha]
}

fn premultiplied(frame: &Frame, light: impl Fn(usize) -> [f32; 4]) -> DynamicImage {
    let pixel = |index| {
        let [red, green, blue, alpha] = light(index);
        Rgba([red * alpha, green * alpha, blue * alpha, alpha])
    };
    image_buffer(frame, pixel).into()
}

/// A picture of a frame's size, from a function of a pixel's index.
fn image_buffer<P: image::Pixel>(frame: &Frame, pixel: impl Fn(usize) -> P) -> ImageBuffer<P, Vec<P::Subpixel>> {
    ImageBuffer::from_fn(frame.width as u32, frame.height as u32, |x, y| pixel(y as usize * frame.width + x as usize))
}
