//! Reading one picture file.

use std::{
    fs,
    io::{BufRead, Cursor, Seek},
    path::Path,
};

use exr::prelude::{MetaData, read_first_flat_layer_from_file};
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, Rgba32FImage, error::UnsupportedErrorKind};

use super::{MAX_PIXELS, PictureError};
use crate::{Frame, Pixels, Sample};

/// Reads a picture upright, without depth. Float pictures are linear light: they are clamped to 0..1, with NaN as 0,
/// and become 16-bit sRGB.
pub fn read(path: &Path) -> Result<Frame, PictureError> {
    decode(path).map(frame)
}

/// The same for a PNG, JPEG or WebP that lies inside another file. Errors call it `name`.
#[doc(hidden)]
pub fn read_embedded(name: &Path, bytes: &[u8]) -> Result<Frame, PictureError> {
    let reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format();
    decode_from(name, reader.map_err(|error| unreadable(name, error))?).map(frame)
}

fn frame(image: DynamicImage) -> Frame {
    let (width, height, colour) = (image.width() as usize, image.height() as usize, image.color());
    let pixels = match colour.bytes_per_pixel() / colour.channel_count() {
        1 => Pixels::Eight(bytemuck::cast_vec(exact(image.into_rgba8().into_raw()))),
        2 => Pixels::Sixteen(bytemuck::cast_vec(exact(image.into_rgba16().into_raw()))),
        _ => Pixels::Sixteen(image.into_rgba32f().pixels().map(|pixel| encode_srgb(pixel.0)).collect()),
    };
    Frame { width, height, pixels, depth: None }
}

/// Casting a `Vec` in place needs a capacity that is a whole number of pixels.
fn exact<T>(samples: Vec<T>) -> Vec<T> {
    samples.into_boxed_slice().into_vec()
}

fn encode_srgb([r, g, b, a]: [f32; 4]) -> [u16; 4] {
    let curve = |x: f32| if x > 0.003_130_8 { 1.055 * x.powf(1.0 / 2.4) - 0.055 } else { 12.92 * x };
    [curve(r), curve(g), curve(b), a].map(Sample::from_unit)
}

pub(super) fn decode(path: &Path) -> Result<DynamicImage, PictureError> {
    let unopened = |cause| PictureError::Open(path.into(), cause);
    let reader = ImageReader::open(path).and_then(ImageReader::with_guessed_format).map_err(unopened)?;
    match reader.format() {
        Some(ImageFormat::OpenExr) => decode_exr(path),
        Some(ImageFormat::Dds) => decode_dds(path),
        Some(ImageFormat::Jpeg) if !jpeg_is_whole(&fs::read(path).map_err(unopened)?) => {
            Err(unreadable(path, "it is cut short"))
        }
        _ => decode_from(path, reader),
    }
}

fn decode_from(path: &Path, mut reader: ImageReader<impl BufRead + Seek>) -> Result<DynamicImage, PictureError> {
    let mut limits = image::Limits::default();
    limits.max_alloc = Some(16 * MAX_PIXELS);
    reader.limits(limits);
    let mut decoder = reader.into_decoder().map_err(|error| match error {
        image::ImageError::Unsupported(cause) if matches!(cause.kind(), UnsupportedErrorKind::Color(_)) => {
            PictureError::Variety(path.into())
        }
        image::ImageError::Unsupported(cause) if matches!(cause.kind(), UnsupportedErrorKind::Format(_)) => {
            unreadable(path, "it is another kind of file")
        }
        error => unreadable(path, error),
    })?;
    let (width, height) = decoder.dimensions();
    check_size(path, [width as usize, height as usize])?;
    let orientation = decoder.orientation().map_err(|error| unreadable(path, error))?;
    let mut image = DynamicImage::from_decoder(decoder).map_err(|error| unreadable(path, error))?;
    image.apply_orientation(orientation);
    Ok(image)
}

fn unreadable(path: &Path, cause: impl ToString) -> PictureError {
    PictureError::Decode(path.into(), cause.to_string().trim_end().into())
}

fn check_size(path: &Path, size: [usize; 2]) -> Result<(), PictureError> {
    match (1..=MAX_PIXELS).contains(&(size[0] as u64).saturating_mul(size[1] as u64)) {
        true => Ok(()),
        false => Err(PictureError::Size(path.into(), size)),
    }
}

/// The JPEG decoder fills a missing end with grey and reports nothing, so look for the end marker. The search starts
/// at the picture's first scan, since a thumbnail before it has an end marker of its own.
fn jpeg_is_whole(bytes: &[u8]) -> bool {
    let mut rest = bytes.get(2..).unwrap_or_default();
    loop {
        rest = match rest {
            [0xff, 0xda, scans @ ..] => return scans.windows(2).any(|pair| pair == [0xff, 0xd9]),
            [0xff, 0xc0..=0xfe, high, low, ..] => {
                rest.get(2 + usize::from(u16::from_be_bytes([*high, *low]))..).unwrap_or_default()
            }
            [_, after @ ..] => after,
            [] => return false,
        };
    }
}

/// `image` reads only three of DDS's many formats. This gives the first surface's top level.
fn decode_dds(path: &Path) -> Result<DynamicImage, PictureError> {
    let file = fs::File::open(path).map_err(|cause| PictureError::Open(path.into(), cause))?;
    let mut decoder = dds::Decoder::new(std::io::BufReader::new(file)).map_err(|error| unreadable(path, error))?;
    let size = decoder.main_size();
    check_size(path, [size.width as usize, size.height as usize])?;
    let mut picture = image::RgbaImage::new(size.width, size.height);
    let view = dds::ImageViewMut::new(&mut picture, size, dds::ColorFormat::RGBA_U8).expect("it is of that size");
    decoder.read_surface(view).map_err(|error| unreadable(path, error))?;
    Ok(picture.into())
}

/// `image` reads only EXR files with R, G and B, and renderers write depth as one channel under many names.
fn decode_exr(path: &Path) -> Result<DynamicImage, PictureError> {
    for header in MetaData::read_from_file(path, false).map_err(|error| unreadable(path, error))?.headers {
        check_size(path, [header.layer_size.0, header.layer_size.1])?;
    }
    let layer = read_first_flat_layer_from_file(path).map_err(|error| unreadable(path, error))?.layer_data;
    let channels = &layer.channel_data.list;
    let named = |name: &str| channels.iter().find(|channel| channel.name.to_string().rsplit('.').next() == Some(name));
    let grey = named("Y").or(named("Z")).or(channels.last());
    let rgba = [named("R").or(grey), named("G").or(grey), named("B").or(grey), named("A")];
    if channels.iter().any(|channel| channel.sample_data.len() != layer.size.area()) {
        return Err(unreadable(path, "its channels are subsampled"));
    }
    let pixel = |x: u32, y: u32| {
        let index = y as usize * layer.size.0 + x as usize;
        image::Rgba(rgba.map(|channel| channel.map_or(1.0, |it| it.sample_data.value_by_flat_index(index).to_f32())))
    };
    Ok(Rgba32FImage::from_fn(layer.size.0 as u32, layer.size.1 as u32, pixel).into())
}
