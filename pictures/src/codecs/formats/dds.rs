//! Reading DDS, of whose many formats `image` reads only three.

use std::path::Path;

use dds::{
    ColorFormat, Decoder, DecodingError, Format, ImageViewMut, Precision,
    header::{AlphaMode, Dx9Header, Dx9PixelFormat, DxgiFormat, Header, ParseOptions, PixelFormatFlags},
};
use image::{DynamicImage, ImageBuffer, Pixel, Rgb, Rgb32FImage, Rgba, RgbaImage};

use super::Source;
use crate::codecs::{
    PictureError,
    colour_space::ColourSpace,
    error::check_size,
    stored::{AlphaKind, Stored},
};

const DEPTH_OF_24_BITS: [DxgiFormat; 3] =
    [DxgiFormat::D24_UNORM_S8_UINT, DxgiFormat::R24G8_TYPELESS, DxgiFormat::R24_UNORM_X8_TYPELESS];
const LARGEST_24_BITS: f32 = 16_777_215.0;

/// The first surface's top level, in its own precision.
pub(super) fn decode(path: &Path, mut source: &mut dyn Source) -> Result<Stored, PictureError> {
    let undecodable = |error| PictureError::undecodable(path, error);
    let header = Header::read(&mut source, &ParseOptions::new_permissive(None));
    let mut header = header.map_err(|error| PictureError::undecodable(path, error))?;
    // RenderDoc says of every plain format that it has alpha.
    if let Header::Dx9(Dx9Header { pixel_format: Dx9PixelFormat::Mask(masks), .. }) = &mut header
        && masks.a_bit_mask == 0
    {
        masks.flags.remove(PixelFormatFlags::ALPHAPIXELS);
        if masks.g_bit_mask == 0 && masks.b_bit_mask == 0 {
            masks.flags = PixelFormatFlags::LUMINANCE;
        }
    }
    check_size(path, [header.width() as usize, header.height() as usize])?;
    let dxgi_format = header.dx10().map(|dx10| dx10.dxgi_format);
    let format = match dxgi_format.and_then(twin_of_depth_buffer) {
        Some(twin) => twin,
        None => Format::from_header(&header).map_err(|_| PictureError::Variety(path.into()))?,
    };
    let alpha = alpha_kind(&header, format);

    let mut decoder = Decoder::from_header_with(source, header, format).map_err(undecodable)?;
    let image: DynamicImage = match format.precision() {
        Precision::U8 => read_surface::<Rgba<u8>>(&mut decoder, ColorFormat::RGBA_U8).map_err(undecodable)?.into(),
        Precision::U16 => read_surface::<Rgba<u16>>(&mut decoder, ColorFormat::RGBA_U16).map_err(undecodable)?.into(),
        Precision::F32 => read_surface::<Rgba<f32>>(&mut decoder, ColorFormat::RGBA_F32).map_err(undecodable)?.into(),
    };
    if dxgi_format.is_some_and(|format| DEPTH_OF_24_BITS.contains(&format)) {
        return Ok(Stored::plain(depth_of_24_bits(&image.into_rgba8())));
    }

    let mut stored = Stored::plain(image);
    stored.alpha = alpha;
    if format.precision() == Precision::F32 {
        stored.colour_space = ColourSpace::Linear(None);
    }
    Ok(stored)
}

/// The library doesn't know the formats of captured depth buffers. This is one that lays its bytes out as they do.
fn twin_of_depth_buffer(format: DxgiFormat) -> Option<Format> {
    match format {
        DxgiFormat::D16_UNORM => Some(Format::R16_UNORM),
        _ if DEPTH_OF_24_BITS.contains(&format) => Some(Format::R8G8B8A8_UNORM),
        DxgiFormat::D32_FLOAT => Some(Format::R32_FLOAT),
        DxgiFormat::D32_FLOAT_S8X24_UINT | DxgiFormat::R32G8X24_TYPELESS | DxgiFormat::R32_FLOAT_X8X24_TYPELESS => {
            Some(Format::R32G32_FLOAT)
        }
        _ => None,
    }
}

fn alpha_kind(header: &Header, format: Format) -> AlphaKind {
    // The library itself divides these two by alpha.
    if matches!(format, Format::BC2_UNORM_PREMULTIPLIED_ALPHA | Format::BC3_UNORM_PREMULTIPLIED_ALPHA) {
        return AlphaKind::Straight;
    }
    match header.alpha_mode() {
        AlphaMode::Unknown | AlphaMode::Straight => AlphaKind::Straight,
        AlphaMode::Premultiplied => AlphaKind::Premultiplied,
        AlphaMode::Opaque | AlphaMode::Custom => AlphaKind::Unused,
    }
}

/// `layout` is the library's name for `P`.
fn read_surface<P: Pixel<Subpixel: bytemuck::Pod>>(
    decoder: &mut Decoder<&mut dyn Source>,
    layout: ColorFormat,
) -> Result<ImageBuffer<P, Vec<P::Subpixel>>, DecodingError> {
    let size = decoder.main_size();
    let mut picture = ImageBuffer::new(size.width, size.height);
    let view = ImageViewMut::new(bytemuck::cast_slice_mut(&mut picture), size, layout).expect("it is of that size");
    decoder.read_surface(view)?;
    Ok(picture)
}

/// Each pixel's first three bytes are depth, and the fourth is the stencil.
fn depth_of_24_bits(bytes: &RgbaImage) -> Rgb32FImage {
    Rgb32FImage::from_fn(bytes.width(), bytes.height(), |x, y| {
        let [low, middle, high, _stencil] = bytes.get_pixel(x, y).0;
        Rgb([u32::from_le_bytes([low, middle, high, 0]) as f32 / LARGEST_24_BITS; 3])
    })
}
