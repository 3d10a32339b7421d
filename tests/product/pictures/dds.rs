//! DDS, as engines and frame debuggers save it.

use half::f16;
use scumble_model::{
    Pixels,
    pictures::{self, DepthEncoding},
};

use super::assert_first_pixel;
use crate::support::{Folder, opaque};

// DXGI's numbers for formats.
const R16G16B16A16_FLOAT: u32 = 10;
const R16G16B16A16_UNORM: u32 = 11;
const D32_FLOAT_S8X24_UINT: u32 = 20;
const R8G8B8A8_UNORM: u32 = 28;
const D32_FLOAT: u32 = 40;
const R32_FLOAT: u32 = 41;
const D24_UNORM_S8_UINT: u32 = 45;
const D16_UNORM: u32 = 55;

// And for what alpha is.
const STRAIGHT: u32 = 1;
const PREMULTIPLIED: u32 = 2;
const CUSTOM: u32 = 4;

/// A file of one pixel.
fn dds(format: u32, alpha_mode: u32, pixel: &[u8]) -> Vec<u8> {
    let mut words = vec![u32::from_le_bytes(*b"DDS "), 124, 0x1007, 1, 1, 0, 0, 1];
    words.extend([0; 11]);
    words.extend([32, 4, u32::from_le_bytes(*b"DX10"), 0, 0, 0, 0, 0]);
    words.extend([0x1000, 0, 0, 0, 0]);
    words.extend([format, 3, 0, 1, alpha_mode]);
    words.into_iter().flat_map(u32::to_le_bytes).chain(pixel.iter().copied()).collect()
}

#[test]
fn colour_keeps_its_precision_and_its_kind_of_alpha() {
    let folder = Folder::new();
    let halves = |values: [f32; 4]| values.map(|value| f16::from_f32(value).to_le_bytes()).concat();
    for (bytes, expected) in [
        (dds(R16G16B16A16_FLOAT, STRAIGHT, &halves([7.0, 0.2159, 0.0, 0.5])), [255, 128, 0, 128]),
        (dds(R16G16B16A16_FLOAT, PREMULTIPLIED, &halves([0.5, 0.108, 0.0, 0.5])), [255, 128, 0, 128]),
        (dds(R8G8B8A8_UNORM, PREMULTIPLIED, &[128, 64, 0, 128]), [255, 128, 0, 128]),
        (dds(R8G8B8A8_UNORM, CUSTOM, &[128, 64, 0, 0]), [128, 64, 0, 255]),
    ] {
        folder.write("a.dds", bytes);
        assert_first_pixel(&folder.picture("a.dds"), expected, "a DDS");
    }
    let samples = [1, 300, 40_001, 65_535];
    folder.write("a.dds", dds(R16G16B16A16_UNORM, STRAIGHT, &samples.map(u16::to_le_bytes).concat()));
    assert_eq!(folder.picture("a.dds").pixels, Pixels::Sixteen(vec![samples]));
}

#[test]
fn depth_buffers_keep_their_range_and_precision() {
    let folder = Folder::new();
    folder.save("a.png", &opaque([1, 1], 0));
    let with_stencil = [0.001_25_f32.to_le_bytes(), [3, 0, 0, 0]].concat();
    for (format, pixel, expected) in [
        (R32_FLOAT, &123.456_f32.to_le_bytes()[..], 123.456),
        (D32_FLOAT, &0.001_25_f32.to_le_bytes(), 0.001_25),
        (D32_FLOAT_S8X24_UINT, &with_stencil, 0.001_25),
        (D24_UNORM_S8_UINT, &[3, 2, 1, 99], 66_051.0 / 16_777_215.0),
        (D16_UNORM, &[2, 1], 258.0 / 65_535.0),
    ] {
        folder.write("a.depth.dds", dds(format, 0, pixel));
        let frame = pictures::list(&folder.path("a.png")).unwrap()[0].read(Some(DepthEncoding::Reversed)).unwrap();
        let depth = frame.depth.unwrap()[0];
        assert!((depth / expected - 1.0).abs() < 1e-6, "format {format} gave {depth}");
    }
}

#[test]
fn an_old_header_that_claims_alpha_and_has_no_mask_for_it_is_read() {
    let folder = Folder::new();
    let mut bytes = dds(0, 0, &[]);
    // The pixel format's flags, four characters, bits and red mask, as RenderDoc writes them for 16 bits of red.
    bytes.splice(80..96, [0x41_u32, 0, 16, 0xffff].into_iter().flat_map(u32::to_le_bytes));
    bytes.splice(128.., 300_u16.to_le_bytes());
    folder.write("a.dds", bytes);
    assert_eq!(folder.picture("a.dds").pixels, Pixels::Sixteen(vec![[300, 300, 300, u16::MAX]]));
}
