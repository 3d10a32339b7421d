//! Reading a depth picture. Its numbers are data, so neither the rule for colour nor that for alpha applies.

use std::path::Path;

use image::{DynamicImage, RgbImage};

use super::{
    Concern, DepthPacking, PictureError, ReadOptions, Warning,
    formats::{self, Pass},
    stored::Stored,
};
use crate::{Sample, depth::ExpectedDepth};

/// A lossy format leaves a grey's channels this far apart.
const GREY_TOLERANCE: f32 = 3.0 / 255.0;

const LARGEST_24_BITS: f32 = 16_777_215.0;

/// A depth picture, as near/z.
pub(super) struct DepthPicture {
    pub size: [usize; 2],
    pub values: Vec<f32>,
}

/// Adds at most one warning, since the first thing that is wrong makes all that follow from it look wrong too.
pub(super) fn read(
    path: &Path,
    expected: ExpectedDepth,
    options: &ReadOptions,
    warnings: &mut Vec<Warning>,
) -> Result<DepthPicture, PictureError> {
    let stored = formats::decode_file(path, Pass::Depth(options.depth_layer.as_deref()))?;
    let size = stored.size();
    let Channel { mut values, concern } = depth_channel(stored, options.depth_packing);
    let doubt = expected.convert(&mut values);
    if let Some(concern) = concern.or(doubt.map(Concern::Depth)) {
        warnings.push(Warning::new(path, concern));
    }
    Ok(DepthPicture { size, values })
}

/// The numbers that a depth picture stores, one for each pixel.
struct Channel {
    values: Vec<f32>,
    concern: Option<Concern>,
}

fn depth_channel(stored: Stored, packing: Option<DepthPacking>) -> Channel {
    let has_bytes = stored.bytes_per_sample() == 1;
    let plain = |values| Channel { values, concern: None };
    match (stored.image, packing) {
        (DynamicImage::ImageLuma8(grey), _) => plain(grey.iter().map(|value| value.to_unit()).collect()),
        (DynamicImage::ImageLuma16(grey), _) => plain(grey.iter().map(|value| value.to_unit()).collect()),
        (image, Some(packing)) if has_bytes => plain(unpack(&image.into_rgb8(), packing).collect()),
        (image, _) if has_bytes => red_of_bytes(&image.into_rgb8()),
        (image, _) => {
            let colours = image.into_rgb32f();
            let colours = colours.as_chunks().0;
            // A capture of a depth buffer may keep its stencil in green.
            let is_colour = holds_more(colours.iter().copied(), 1) && holds_more(colours.iter().copied(), 2);
            let values = colours.iter().map(|[red, _, _]| *red).collect();
            Channel { values, concern: is_colour.then_some(Concern::DepthInColour) }
        }
    }
}

fn red_of_bytes(image: &RgbImage) -> Channel {
    let colours = || image.pixels().map(|pixel| pixel.0.map(Sample::to_unit));
    let is_packed = holds_more(colours(), 1) || holds_more(colours(), 2);
    let values = colours().map(|[red, _, _]| red).collect();
    Channel { values, concern: is_packed.then(|| Concern::PackedDepth(smoothest_packing(image))) }
}

/// Whether a channel is neither a copy of red nor one value throughout.
fn holds_more(mut colours: impl Iterator<Item = [f32; 3]> + Clone, channel: usize) -> bool {
    let first = colours.clone().next().unwrap_or_default()[channel];
    let differs_from_red = colours.clone().any(|colour| (colour[channel] - colour[0]).abs() > GREY_TOLERANCE);
    differs_from_red && colours.any(|colour| (colour[channel] - first).abs() > GREY_TOLERANCE)
}

fn unpack(image: &RgbImage, packing: DepthPacking) -> impl Iterator<Item = f32> + Clone {
    image.pixels().map(move |pixel| {
        let [red, green, blue] = pixel.0;
        let bytes = match packing {
            DepthPacking::Rgb => [0, red, green, blue],
            DepthPacking::Bgr => [0, blue, green, red],
        };
        u32::from_be_bytes(bytes) as f32 / LARGEST_24_BITS
    })
}

/// In the wrong order the low byte leads, and it jumps about from each pixel to the next.
fn smoothest_packing(image: &RgbImage) -> DepthPacking {
    let roughness = |packing| {
        let values = unpack(image, packing);
        let range = values.clone().fold(0.0, f32::max) - values.clone().fold(1.0, f32::min);
        let steps = values.clone().zip(values.skip(1)).map(|(value, next)| f64::from((value - next).abs()));
        steps.sum::<f64>() / f64::from(range)
    };
    if roughness(DepthPacking::Rgb) <= roughness(DepthPacking::Bgr) { DepthPacking::Rgb } else { DepthPacking::Bgr }
}
