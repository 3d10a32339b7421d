//! TIFF, through the `tiff` crate. `image` reads neither palettes nor grey floats, and ignores what kind alpha is.

use std::{
    io::{Cursor, Seek, Write},
    path::Path,
};

use image::{DynamicImage, ImageBuffer, Rgba, metadata::Orientation};
use tiff::{
    ColorType, TiffError, TiffResult,
    decoder::{BufferLayoutPreference, ChunkType, Decoder, DecodingResult, Limits, ifd::Value},
    encoder::{TiffEncoder, TiffValue, colortype},
    tags::{ExtraSamples, PhotometricInterpretation, SampleFormat, Tag},
};

use super::{Source, rewind};
use crate::{
    Frame, Pixels, Sample,
    codecs::{
        PictureError,
        colour_space::{Chromaticities, ColourSpace},
        error::check_size,
        stored::{AlphaKind, Stored},
    },
};

/// CMYK and alpha.
const MOST_CHANNELS: usize = 5;

/// A profile for a printer can have a few megabytes.
const MOST_TAG_BYTES: usize = 1 << 28;

type Reader<'a> = Decoder<&'a mut dyn Source>;

pub(super) fn decode(path: &Path, source: &mut dyn Source) -> Result<Stored, PictureError> {
    let mut reader = open(source).map_err(|error| describe(path, error))?;
    let (width, height) = reader.dimensions().map_err(|error| describe(path, error))?;
    check_size(path, [width as usize, height as usize])?;
    let palette = palette(&mut reader).map_err(|error| describe(path, error))?;
    let Some(palette) = palette else {
        return read_page(path, &mut reader, None);
    };

    // The library refuses a picture with a palette, but reads its indices if it is told that they are greys.
    let directory = reader.ifd_pointer().map_or(0, |pointer| pointer.0 as usize);
    let mut bytes = Vec::new();
    rewind(path, source)?;
    source.read_to_end(&mut bytes).map_err(|cause| PictureError::Open(path.into(), cause))?;
    relabel_as_grey(&mut bytes, directory);
    let mut relabelled = Cursor::new(bytes);
    let mut reader = open(&mut relabelled).map_err(|error| describe(path, error))?;
    read_page(path, &mut reader, Some(&palette))
}

/// The picture's own size is checked apart from the library's limits.
fn open(source: &mut dyn Source) -> TiffResult<Reader<'_>> {
    let mut limits = Limits::unlimited();
    limits.ifd_value_size = MOST_TAG_BYTES;
    limits.decoding_buffer_size = MOST_TAG_BYTES;
    Ok(Decoder::new(source)?.with_limits(limits))
}

fn describe(path: &Path, error: TiffError) -> PictureError {
    match error {
        TiffError::UnsupportedError(_) => PictureError::Variety(path.into()),
        _ => PictureError::undecodable(path, error),
    }
}

/// All the reds, then all the greens, then all the blues.
fn palette(reader: &mut Reader) -> TiffResult<Option<Vec<u16>>> {
    let interpretation = reader.get_tag_unsigned::<u16>(Tag::PhotometricInterpretation)?;
    if interpretation != PhotometricInterpretation::RGBPalette.to_u16() {
        return Ok(None);
    }
    reader.get_tag_u16_vec(Tag::ColorMap).map(Some)
}

/// Changes the photometric interpretation in the directory that begins at this offset.
fn relabel_as_grey(file: &mut [u8], directory: usize) {
    let is_little_endian = file.starts_with(b"II");
    let encode = |number: u16| if is_little_endian { number.to_le_bytes() } else { number.to_be_bytes() };
    let is_big_tiff = file[2..4] == encode(43);
    let count_bytes = if is_big_tiff { 8 } else { 2 };
    let entry_bytes = if is_big_tiff { 20 } else { 12 };
    let value_at = if is_big_tiff { 12 } else { 8 };

    let mut entries = file.get_mut(directory + count_bytes..).unwrap_or_default().chunks_exact_mut(entry_bytes);
    if let Some(entry) = entries.find(|entry| entry[..2] == encode(Tag::PhotometricInterpretation.to_u16())) {
        entry[value_at..][..2].copy_from_slice(&encode(PhotometricInterpretation::BlackIsZero.to_u16()));
    }
}

fn read_page(path: &Path, reader: &mut Reader, palette: Option<&[u16]>) -> Result<Stored, PictureError> {
    let undecodable = |error| describe(path, error);
    let samples = Samples::read(reader).map_err(undecodable)?.ok_or_else(|| PictureError::Variety(path.into()))?;
    let mut stored = Stored::plain(samples.image(palette));

    let extra_samples = reader.find_tag_unsigned_vec::<u16>(Tag::ExtraSamples).map_err(undecodable)?;
    stored.alpha = match extra_samples.unwrap_or_default().first().copied().and_then(ExtraSamples::from_u16) {
        Some(ExtraSamples::AssociatedAlpha) => AlphaKind::Premultiplied,
        Some(ExtraSamples::Unspecified) => AlphaKind::Unused,
        _ => AlphaKind::Straight,
    };
    if let Ok(profile) = reader.get_tag_u8_vec(Tag::IccProfile) {
        stored.colour_space = ColourSpace::Profile(profile);
    } else if samples.layout.sample_format == SampleFormat::IEEEFP {
        stored.colour_space = ColourSpace::Linear(chromaticities(reader));
    } else if let Some(primaries) = chromaticities(reader) {
        stored.colour_space = ColourSpace::Described { gamma: None, primaries: Some(primaries) };
    }
    if let Some(orientation) = reader.get_tag_unsigned(Tag::Orientation).ok().and_then(Orientation::from_exif) {
        stored.image.apply_orientation(orientation);
    }
    stored.has_more_frames = has_another_page(reader);
    Ok(stored)
}

fn chromaticities(reader: &mut Reader) -> Option<Chromaticities> {
    const WHITE_POINT: Tag = Tag::Unknown(318);
    const PRIMARY_CHROMATICITIES: Tag = Tag::Unknown(319);
    let mut fractions = |tag| {
        let Ok(Value::List(values)) = reader.get_tag(tag) else { return None };
        let fraction = |value| match value {
            Value::Rational(numerator, denominator) => Some(numerator as f32 / denominator as f32),
            _ => None,
        };
        values.into_iter().map(fraction).collect::<Option<Vec<_>>>()
    };
    let white = fractions(WHITE_POINT)?.try_into().ok()?;
    let primaries = fractions(PRIMARY_CHROMATICITIES)?;
    let &[red, green, blue] = primaries.as_chunks().0 else { return None };
    Some(Chromaticities { red, green, blue, white })
}

/// A thumbnail or a smaller copy is no page.
fn has_another_page(reader: &mut Reader) -> bool {
    const REDUCED_COPY: u32 = 1;
    reader.more_images()
        && reader.next_image().is_ok()
        && reader.get_tag_u32(Tag::NewSubfileType).unwrap_or(0) & REDUCED_COPY == 0
}

/// What the first channels of a pixel are. One more is alpha.
#[derive(Clone, Copy)]
enum Model {
    Grey,
    Rgb,
    Cmyk,
    /// As JPEG has it.
    YCbCr,
}

/// A page's numbers, as the library lays them out.
struct Samples {
    buffer: DecodingResult,
    layout: BufferLayoutPreference,
    size: (u32, u32),
    model: Model,
    channels: usize,
    bits: usize,
}

impl Samples {
    /// `None` for a kind of pixel that is not read.
    fn read(reader: &mut Reader) -> TiffResult<Option<Self>> {
        let colour_type = reader.colortype()?;
        let model = match colour_type {
            ColorType::Gray(_) | ColorType::GrayA(_) | ColorType::Multiband { .. } => Model::Grey,
            ColorType::RGB(_) | ColorType::RGBA(_) => Model::Rgb,
            ColorType::CMYK(_) | ColorType::CMYKA(_) => Model::Cmyk,
            ColorType::YCbCr(_) => Model::YCbCr,
            _ => return Ok(None),
        };
        let channels = usize::from(colour_type.num_samples());
        let bits = usize::from(colour_type.bit_depth());
        let layout = reader.image_buffer_layout()?;
        let count = layout.complete_len / bits.div_ceil(8);
        let size = reader.dimensions()?;
        // The library misplaces the last row of tiles in every plane but the first, unless that row is full.
        let has_short_tiles = reader.get_chunk_type() == ChunkType::Tile && size.1 % reader.chunk_dimensions().1 != 0;
        if channels > MOST_CHANNELS || layout.planes > MOST_CHANNELS || (layout.planes > 1 && has_short_tiles) {
            return Ok(None);
        }
        let mut buffer = match (layout.sample_format, bits) {
            (SampleFormat::Uint, 1 | 2 | 4 | 8) => DecodingResult::U8(vec![0; count]),
            (SampleFormat::Uint, 16) => DecodingResult::U16(vec![0; count]),
            (SampleFormat::Uint, 32) => DecodingResult::U32(vec![0; count]),
            (SampleFormat::IEEEFP, 16) => DecodingResult::F16(vec![Default::default(); count]),
            (SampleFormat::IEEEFP, 32) => DecodingResult::F32(vec![0.0; count]),
            (SampleFormat::IEEEFP, 64) => DecodingResult::F64(vec![0.0; count]),
            _ => return Ok(None),
        };
        reader.read_image_bytes(buffer.as_buffer(0).as_bytes_mut())?;
        Ok(Some(Self { buffer, layout, size, model, channels, bits }))
    }

    /// An integer runs from 0 to 1, and a float is as it is.
    fn get(&self, x: usize, y: usize, channel: usize) -> f32 {
        let row_start = y * self.layout.row_stride.map_or(0, usize::from);
        let bit = if self.layout.planes > 1 {
            let plane_start = channel * self.layout.plane_stride.map_or(0, usize::from);
            8 * (plane_start + row_start) + x * self.bits
        } else {
            8 * row_start + (x * self.channels + channel) * self.bits
        };
        let index = bit / self.bits.max(8);
        match &self.buffer {
            DecodingResult::U8(bytes) => {
                // Samples of fewer than 8 bits fill a byte from its top.
                let largest = u8::MAX >> (8 - self.bits);
                f32::from((bytes[index] >> (8 - self.bits - bit % 8)) & largest) / f32::from(largest)
            }
            DecodingResult::U16(values) => values[index].to_unit(),
            DecodingResult::U32(values) => values[index] as f32 / u32::MAX as f32,
            DecodingResult::F16(values) => values[index].to_f32(),
            DecodingResult::F32(values) => values[index],
            DecodingResult::F64(values) => values[index] as f32,
            _ => unreachable!("`read` makes no other buffer"),
        }
    }

    fn pixel(&self, x: u32, y: u32, palette: Option<&[u16]>) -> [f32; 4] {
        let get = |channel| if channel < self.channels { self.get(x as usize, y as usize, channel) } else { 1.0 };
        match (self.model, palette) {
            (Model::Grey, None) => [get(0), get(0), get(0), get(1)],
            (Model::Grey, Some(palette)) => {
                let index = (get(0) * (2_f32.powi(self.bits as i32) - 1.0)).round() as usize;
                let entry = |channel| palette.get(index.saturating_add(channel * palette.len() / 3));
                let [red, green, blue] = [0, 1, 2].map(|channel| entry(channel).map_or(0.0, |value| value.to_unit()));
                [red, green, blue, get(1)]
            }
            (Model::Rgb, _) => [get(0), get(1), get(2), get(3)],
            (Model::YCbCr, _) => {
                let [blue, red] = [1, 2].map(|channel| get(channel) - 128.0 / 255.0);
                [get(0) + 1.402 * red, get(0) - 0.344_136 * blue - 0.714_136 * red, get(0) + 1.772 * blue, 1.0]
            }
            (Model::Cmyk, _) => {
                let [red, green, blue] = [0, 1, 2].map(|ink| (1.0 - get(ink)) * (1.0 - get(3)));
                [red, green, blue, get(4)]
            }
        }
    }

    fn image(&self, palette: Option<&[u16]>) -> DynamicImage {
        let (width, height) = self.size;
        let pixel = |x, y| self.pixel(x, y, palette);
        match self.buffer {
            DecodingResult::U8(_) => {
                ImageBuffer::from_fn(width, height, |x, y| Rgba(pixel(x, y).map(u8::from_unit))).into()
            }
            DecodingResult::U16(_) => {
                ImageBuffer::from_fn(width, height, |x, y| Rgba(pixel(x, y).map(u16::from_unit))).into()
            }
            _ => ImageBuffer::from_fn(width, height, |x, y| Rgba(pixel(x, y))).into(),
        }
    }
}

/// Writes RGBA in the frame's bit depth, saying that its alpha is straight.
pub fn write(file: impl Write + Seek, frame: &Frame) -> TiffResult<()> {
    match &frame.pixels {
        Pixels::Eight(pixels) => write_samples::<colortype::RGBA8>(file, frame, pixels.as_flattened()),
        Pixels::Sixteen(pixels) => write_samples::<colortype::RGBA16>(file, frame, pixels.as_flattened()),
    }
}

fn write_samples<C: colortype::ColorType>(
    file: impl Write + Seek,
    frame: &Frame,
    samples: &[C::Inner],
) -> TiffResult<()>
where
    [C::Inner]: TiffValue,
{
    let mut encoder = TiffEncoder::new(file)?;
    let mut page = encoder.new_image::<C>(frame.width as u32, frame.height as u32)?;
    page.encoder().write_tag(Tag::ExtraSamples, ExtraSamples::UnassociatedAlpha.to_u16())?;
    page.write_data(samples)
}
