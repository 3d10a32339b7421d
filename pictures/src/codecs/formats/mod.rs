//! The formats: telling which one a file is, and decoding it into what it stores.

mod dds;
mod exr;
mod jpeg;
pub(super) mod png;
mod tga;
pub(super) mod tiff;

use std::{
    fs::{self, File},
    io::{BufRead, BufReader, Read, Seek},
    panic::{self, AssertUnwindSafe},
    path::Path,
};

use image::{
    AnimationDecoder, DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader,
    codecs::{gif::GifDecoder, webp::WebPDecoder},
    error::UnsupportedErrorKind,
};

use super::{MAX_PIXELS, PictureError, colour_space::ColourSpace, error::check_size, stored::Stored};

/// The most that a decoded pixel takes: four 32-bit floats.
const MOST_BYTES_PER_PIXEL: u64 = 16;

/// Every format's signature is within so many bytes.
const SIGNATURE_BYTES: u64 = 16;

/// A file or bytes in memory.
pub(super) trait Source: BufRead + Seek {}

impl<T: BufRead + Seek> Source for T {}

/// What is wanted of a file that has several layers, with the name that the user gave for it, if any.
#[derive(Clone, Copy)]
pub(super) enum Pass<'a> {
    Colour(Option<&'a str>),
    Depth(Option<&'a str>),
    Guide(Option<&'a str>),
}

/// The format that a name stands for, if it is one that is read.
pub(super) fn named_by(path: &Path) -> Option<ImageFormat> {
    let extension = path.extension()?.to_ascii_lowercase();
    match extension.to_str()? {
        "jpe" | "jif" => Some(ImageFormat::Jpeg),
        "dib" => Some(ImageFormat::Bmp),
        other => ImageFormat::from_extension(other).filter(|&format| is_read(format)),
    }
}

pub(super) fn is_read(format: ImageFormat) -> bool {
    format.reading_enabled() || format == ImageFormat::Dds
}

/// The format that a file's first bytes show, if any. A TGA's show none.
pub(super) fn signature_of(path: &Path) -> Option<ImageFormat> {
    signature(&mut open(path).ok()?)
}

/// Whether a file is an EXR with depth beside its colour.
pub(super) fn has_depth_pass(path: &Path, name: Option<&str>) -> bool {
    open(path).is_ok_and(|mut file| exr::has_depth_pass(&mut file, name))
}

pub(super) fn decode_file(path: &Path, pass: Pass) -> Result<Stored, PictureError> {
    decode(path, &mut open(path)?, pass)
}

/// The format is told from the first bytes, or failing that from the name.
pub(super) fn decode(path: &Path, source: &mut dyn Source, pass: Pass) -> Result<Stored, PictureError> {
    let Some(format) = signature(source).or(named_by(path)).filter(|&format| is_read(format)) else {
        return Err(PictureError::undecodable(path, "it is another kind of file"));
    };
    rewind(path, source)?;
    // Decoders have panicked on odd files, and one such file must not end the work on a whole folder.
    let decoded = panic::catch_unwind(AssertUnwindSafe(|| decode_as(format, path, source, pass)));
    decoded.unwrap_or_else(|_| Err(PictureError::undecodable(path, "its decoder failed")))
}

fn decode_as(format: ImageFormat, path: &Path, source: &mut dyn Source, pass: Pass) -> Result<Stored, PictureError> {
    match format {
        ImageFormat::Dds => dds::decode(path, source),
        ImageFormat::Gif => decode_gif(path, source),
        ImageFormat::Jpeg => jpeg::decode(path, source),
        ImageFormat::OpenExr => exr::decode(path, source, pass),
        ImageFormat::Png => png::decode(path, source),
        ImageFormat::Tga => tga::decode(path, source),
        ImageFormat::Tiff => tiff::decode(path, source),
        ImageFormat::WebP => decode_webp(path, source),
        _ => decode_with_image(path, source, format),
    }
}

/// Decoders go back and forth in a file, which a pipe doesn't allow.
fn open(path: &Path) -> Result<BufReader<File>, PictureError> {
    let cannot_open = |cause| PictureError::Open(path.into(), cause);
    if !fs::metadata(path).map_err(cannot_open)?.is_file() {
        return Err(PictureError::NotAFile(path.into()));
    }
    Ok(BufReader::new(File::open(path).map_err(cannot_open)?))
}

fn signature(source: &mut dyn Source) -> Option<ImageFormat> {
    let mut start = Vec::new();
    source.take(SIGNATURE_BYTES).read_to_end(&mut start).ok()?;
    // A true-colour TGA can begin as an icon does, and `image` doesn't know BigTIFF's signature.
    match start[..] {
        [b'I', b'I', 43, 0, ..] | [b'M', b'M', 0, 43, ..] => Some(ImageFormat::Tiff),
        _ => image::guess_format(&start).ok().filter(|&format| format != ImageFormat::Ico),
    }
}

fn rewind(path: &Path, source: &mut dyn Source) -> Result<(), PictureError> {
    source.rewind().map_err(|cause| PictureError::Open(path.into(), cause))
}

/// Decodes from the start with `image`, keeping any ICC profile, and turns the picture as its metadata says.
fn decode_with_image(path: &Path, source: &mut dyn Source, format: ImageFormat) -> Result<Stored, PictureError> {
    let undecodable = |error| PictureError::undecodable(path, error);
    rewind(path, source)?;
    let mut reader = ImageReader::with_format(source, format);
    let mut limits = image::Limits::default();
    limits.max_alloc = Some(MOST_BYTES_PER_PIXEL * MAX_PIXELS);
    reader.limits(limits);
    let mut decoder = reader.into_decoder().map_err(|error| header_error(path, error))?;
    let (width, height) = decoder.dimensions();
    check_size(path, [width as usize, height as usize])?;
    let orientation = decoder.orientation().map_err(undecodable)?;
    let profile = decoder.icc_profile().map_err(undecodable)?;

    let mut stored = Stored::plain(DynamicImage::from_decoder(decoder).map_err(undecodable)?);
    stored.image.apply_orientation(orientation);
    if let Some(profile) = profile {
        stored.colour_space = ColourSpace::Profile(profile);
    }
    Ok(stored)
}

fn header_error(path: &Path, error: ImageError) -> PictureError {
    match &error {
        ImageError::Unsupported(cause) if matches!(cause.kind(), UnsupportedErrorKind::Color(_)) => {
            PictureError::Variety(path.into())
        }
        _ => PictureError::undecodable(path, error),
    }
}

fn decode_gif(path: &Path, source: &mut dyn Source) -> Result<Stored, PictureError> {
    let mut stored = decode_with_image(path, source, ImageFormat::Gif)?;
    rewind(path, source)?;
    let mut decoder = GifDecoder::new(source).map_err(|error| PictureError::undecodable(path, error))?;
    decoder.set_limits(image::Limits::default()).map_err(|error| PictureError::undecodable(path, error))?;
    stored.has_more_frames = decoder.into_frames().nth(1).is_some();
    Ok(stored)
}

fn decode_webp(path: &Path, source: &mut dyn Source) -> Result<Stored, PictureError> {
    let mut stored = decode_with_image(path, source, ImageFormat::WebP)?;
    rewind(path, source)?;
    stored.has_more_frames = WebPDecoder::new(source).is_ok_and(|decoder| decoder.has_animation());
    Ok(stored)
}
