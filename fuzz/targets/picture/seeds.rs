//! Tiny pictures of each format, in the varieties that take different routes through the readers.

use std::io::Cursor;

use image::{DynamicImage, ImageEncoder, ImageFormat, RgbaImage};
use moxcms::ColorProfile;

const WIDTH: u32 = 5;
const HEIGHT: u32 = 4;

pub fn all() -> Vec<Vec<u8>> {
    [plain(), with_profiles(), pngs(), tiffs(), exrs(), dds_files()].concat()
}

fn picture() -> DynamicImage {
    let pixel = |x: u32, y: u32| [50 * x as u8, 60 * y as u8, 128, 255 - 60 * x as u8].into();
    RgbaImage::from_fn(WIDTH, HEIGHT, pixel).into()
}

fn plain() -> Vec<Vec<u8>> {
    use ImageFormat::{Bmp, Gif, Jpeg, Png, Tga, Tiff, WebP};
    let picture = picture();
    let varieties: [(DynamicImage, &[ImageFormat]); 5] = [
        (picture.to_luma8().into(), &[Bmp, Jpeg, Png, Tga, Tiff]),
        (picture.to_rgb8().into(), &[Bmp, Jpeg, Tga, WebP]),
        (picture.to_rgba8().into(), &[Bmp, Gif, Png, Tga, Tiff, WebP]),
        (picture.to_rgba16().into(), &[Png, Tiff]),
        (picture.to_rgba32f().into(), &[Tiff]),
    ];
    let mut files = Vec::new();
    for (picture, formats) in varieties {
        for &format in formats {
            let mut file = Vec::new();
            picture.write_to(Cursor::new(&mut file), format).unwrap();
            files.push(file);
        }
    }
    files
}

/// These formats hold a profile uncompressed, where the fuzzer can change it.
fn with_profiles() -> Vec<Vec<u8>> {
    use image::codecs::{jpeg::JpegEncoder, tiff::TiffEncoder, webp::WebPEncoder};
    fn write(picture: &DynamicImage, profile: &ColorProfile, mut encoder: impl ImageEncoder) {
        encoder.set_icc_profile(profile.encode().unwrap()).unwrap();
        picture.write_with_encoder(encoder).unwrap();
    }

    let colour = picture().to_rgb8().into();
    let grey = picture().to_luma8().into();
    let mut jpeg = Vec::new();
    let mut tiff = Vec::new();
    let mut webp = Vec::new();
    write(&colour, &ColorProfile::new_display_p3(), JpegEncoder::new(&mut jpeg));
    write(&grey, &ColorProfile::new_gray_with_gamma(1.8), TiffEncoder::new(Cursor::new(&mut tiff)));
    write(&colour, &ColorProfile::new_adobe_rgb(), WebPEncoder::new_lossless(&mut webp));
    vec![jpeg, tiff, webp]
}

/// Each has a palette, and one chunk that says what its colours mean.
fn pngs() -> Vec<Vec<u8>> {
    use png::chunk::{cHRM, cICP, gAMA, sRGB};
    let gamma = 55_555_u32.to_be_bytes();
    let primaries = [31_270, 32_900, 68_000, 32_000, 26_500, 69_000, 15_000, 6_000].map(u32::to_be_bytes).concat();
    let display_p3 = [12, 13, 0, 1];
    let chunks: [(_, &[u8]); 4] = [(gAMA, &gamma), (cHRM, &primaries), (cICP, &display_p3), (sRGB, &[0])];

    let mut files = Vec::new();
    for (name, data) in chunks {
        let mut plain = Vec::new();
        let mut encoder = png::Encoder::new(&mut plain, 2, 1);
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(vec![200, 40, 0, 0, 90, 250]);
        encoder.set_trns(vec![0]);
        encoder.write_header().unwrap().write_image_data(&[0, 1]).unwrap();

        // The chunk must come before the palette, and so straight after the signature and the header.
        let (header, rest) = plain.split_at(33);
        let mut file = [header, &(data.len() as u32).to_be_bytes(), &name.0, data, &[0; 4], rest].concat();
        super::mend_png_checksums(&mut file);
        files.push(file);
    }
    files
}

/// A palette in each compression, and premultiplied alpha.
fn tiffs() -> Vec<Vec<u8>> {
    use tiff::{
        encoder::{Compression, DeflateLevel, TiffEncoder, colortype},
        tags::{PhotometricInterpretation, Tag},
    };
    const PREMULTIPLIED: u16 = 1;

    let mut files = Vec::new();
    let palette: Vec<u16> = (0..3 * 256).map(|index| 85 * index).collect();
    for compression in [Compression::Lzw, Compression::Packbits, Compression::Deflate(DeflateLevel::Fast)] {
        let mut file = Vec::new();
        let mut encoder = TiffEncoder::new(Cursor::new(&mut file)).unwrap().with_compression(compression);
        let mut page = encoder.new_image::<colortype::Gray8>(WIDTH, HEIGHT).unwrap();
        let tags = page.encoder();
        tags.write_tag(Tag::PhotometricInterpretation, PhotometricInterpretation::RGBPalette.to_u16()).unwrap();
        tags.write_tag(Tag::ColorMap, palette.as_slice()).unwrap();
        page.write_data(&picture().to_luma8()).unwrap();
        files.push(file);
    }

    let mut file = Vec::new();
    let mut encoder = TiffEncoder::new(Cursor::new(&mut file)).unwrap();
    let mut page = encoder.new_image::<colortype::RGBA8>(WIDTH, HEIGHT).unwrap();
    page.encoder().write_tag(Tag::ExtraSamples, PREMULTIPLIED).unwrap();
    page.write_data(&picture().to_rgba8()).unwrap();
    files.push(file);
    files
}

/// Plain channels in each kind of compression and in tiles, layers as Blender names them, and two parts.
fn exrs() -> Vec<Vec<u8>> {
    use exr::prelude::*;

    let size = Vec2(WIDTH as usize, HEIGHT as usize);
    let part = |name: &str, channel_names: &[&str], encoding: Encoding| {
        let ramp = (0..size.area()).map(|index| f16::from_f32(index as f32 / 16.0));
        let samples = FlatSamples::F16(ramp.collect());
        let channels = channel_names.iter().map(|&name| AnyChannel::new(name, samples.clone()));
        Layer::new(size, LayerAttributes::named(name), encoding, AnyChannels::sort(channels.collect()))
    };
    let write = |parts: Vec<Layer<AnyChannels<FlatSamples>>>| {
        let mut attributes = ImageAttributes::new(IntegerBounds::new((-1, 0), size));
        attributes.chromaticities = Some(attribute::Chromaticities {
            red: Vec2(0.713, 0.293),
            green: Vec2(0.165, 0.83),
            blue: Vec2(0.128, 0.044),
            white: Vec2(0.32168, 0.33767),
        });
        let mut file = Vec::new();
        Image::from_layers(attributes, parts).write().non_parallel().to_buffered(Cursor::new(&mut file)).unwrap();
        file
    };

    let plain = Encoding::UNCOMPRESSED;
    let mut files = Vec::new();
    for compression in [Compression::RLE, Compression::ZIP16, Compression::PIZ, Compression::PXR24, Compression::B44] {
        files.push(write(vec![part("main", &["R", "G", "B", "A"], Encoding { compression, ..plain })]));
    }
    files.push(write(vec![part("main", &["Y"], Encoding { blocks: Blocks::Tiles(Vec2(3, 3)), ..plain })]));
    let layers = ["ViewLayer.Combined.R", "ViewLayer.Combined.G", "ViewLayer.Combined.B", "ViewLayer.Depth.Z"];
    files.push(write(vec![part("main", &layers, plain)]));
    files.push(write(vec![part("rgba", &["R", "G", "B"], plain), part("depth", &["Z"], plain)]));
    files
}

fn dds_files() -> Vec<Vec<u8>> {
    use dds::{DataLayout, DataRegion, Format, header::Header};
    const FORMATS: [Format; 7] = [
        Format::B8G8R8_UNORM,
        Format::R16G16B16A16_UNORM,
        Format::R16G16B16A16_FLOAT,
        Format::R32_FLOAT,
        Format::BC1_UNORM,
        Format::BC6H_UF16,
        Format::BC7_UNORM,
    ];
    let mut files = Vec::new();
    for format in FORMATS {
        let header = Header::new_image(WIDTH, HEIGHT, format);
        let mut file = Vec::new();
        header.write(&mut file).unwrap();
        // Any bytes are pixels.
        let data_bytes = DataLayout::from_header(&header).unwrap().data_len();
        file.extend((0..data_bytes).map(|index| index as u8));
        files.push(file);
    }
    files
}
