//! Reading one picture file.

use std::{
    fs,
    io::{self, BufRead, Cursor, Seek},
    path::Path,
};

use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, error::UnsupportedErrorKind};

use super::{MAX_PIXELS, PictureError, dds, error::check_size, exr, jpeg};
use crate::{Frame, Pixels, Sample, colour, depth::DepthEncoding};

/// The most that a decoded pixel takes: four 32-bit floats.
const MOST_BYTES_PER_PIXEL: u64 = 16;

/// Reads a picture upright, without depth. Float pictures are linear light: they are clamped to 0..1, with NaN as 0,
/// and become 16-bit sRGB.
pub fn read(path: &Path) -> Result<Frame, PictureError> {
    decode_file(path).map(into_frame)
}

/// Reads a PNG, JPEG or WebP from memory, as [`read`] does from a file. Errors call it `name`.
pub fn read_embedded(name: &Path, bytes: &[u8]) -> Result<Frame, PictureError> {
    let reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format();
    let reader = reader.map_err(|error| PictureError::undecodable(name, error))?;
    decode_upright(name, reader).map(into_frame)
}

/// A depth picture, as near/z.
pub(super) struct DepthPicture {
    pub size: [usize; 2],
    pub values: Vec<f32>,
}

/// Reads a picture's first channel as depth.
pub(super) fn read_depth(path: &Path, encoding: DepthEncoding) -> Result<DepthPicture, PictureError> {
    let image = decode_file(path)?;
    let size = [image.width() as usize, image.height() as usize];
    let mut values: Vec<f32> = match image {
        DynamicImage::ImageLuma8(grey) => grey.iter().map(|value| value.to_unit()).collect(),
        DynamicImage::ImageLuma16(grey) => grey.iter().map(|value| value.to_unit()).collect(),
        other => other.into_rgba32f().pixels().map(|pixel| pixel[0]).collect(),
    };
    encoding.convert(&mut values);
    Ok(DepthPicture { size, values })
}

/// The format is told from the file's first bytes, or failing that from its name.
fn decode_file(path: &Path) -> Result<DynamicImage, PictureError> {
    let cannot_open = |cause: io::Error| PictureError::Open(path.into(), cause);
    let reader = ImageReader::open(path).and_then(ImageReader::with_guessed_format).map_err(cannot_open)?;
    match reader.format() {
        Some(ImageFormat::OpenExr) => exr::decode(path),
        Some(ImageFormat::Dds) => dds::decode(path),
        Some(ImageFormat::Jpeg) => {
            if !jpeg::is_whole(&fs::read(path).map_err(cannot_open)?) {
                return Err(PictureError::undecodable(path, "it is cut short"));
            }
            decode_upright(path, reader)
        }
        _ => decode_upright(path, reader),
    }
}

/// Decodes a format that `image` reads well, and turns the picture as its metadata says.
fn decode_upright(path: &Path, mut reader: ImageReader<impl BufRead + Seek>) -> Result<DynamicImage, PictureError> {
    let mut limits = image::Limits::default();
    limits.max_alloc = Some(MOST_BYTES_PER_PIXEL * MAX_PIXELS);
    reader.limits(limits);
    let mut decoder = reader.into_decoder().map_err(|error| header_error(path, error))?;
    let (width, height) = decoder.dimensions();
    check_size(path, [width as usize, height as usize])?;
    let orientation = decoder.orientation().map_err(|error| PictureError::undecodable(path, error))?;
    let mut image = DynamicImage::from_decoder(decoder).map_err(|error| PictureError::undecodable(path, error))?;
    image.apply_orientation(orientation);
    Ok(image)
}

fn header_error(path: &Path, error: ImageError) -> PictureError {
    let ImageError::Unsupported(unsupported) = &error else {
        return PictureError::undecodable(path, error);
    };
    match unsupported.kind() {
        UnsupportedErrorKind::Color(_) => PictureError::Variety(path.into()),
        UnsupportedErrorKind::Format(_) => PictureError::undecodable(path, "it is another kind of file"),
        _ => PictureError::undecodable(path, error),
    }
}

fn into_frame(image: DynamicImage) -> Frame {
    let width = image.width() as usize;
    let height = image.height() as usize;
    let bytes_per_sample = image.color().bytes_per_pixel() / image.color().channel_count();
    let pixels = match bytes_per_sample {
        1 => Pixels::Eight(group_in_fours(image.into_rgba8().into_raw())),
        2 => Pixels::Sixteen(group_in_fours(image.into_rgba16().into_raw())),
        _ => Pixels::Sixteen(image.into_rgba32f().pixels().map(|pixel| encode_light(pixel.0)).collect()),
    };
    Frame { width, height, pixels, depth: None }
}

/// Makes pixels of samples, without copying them.
fn group_in_fours<T: bytemuck::Pod>(samples: Vec<T>) -> Vec<[T; 4]> {
    // Casting a `Vec` in place needs a capacity that is a whole number of pixels.
    let without_spare_capacity = samples.into_boxed_slice().into_vec();
    bytemuck::cast_vec(without_spare_capacity)
}

fn encode_light([red, green, blue, alpha]: [f32; 4]) -> [u16; 4] {
    [colour::encoded(red), colour::encoded(green), colour::encoded(blue), alpha].map(Sample::from_unit)
}
