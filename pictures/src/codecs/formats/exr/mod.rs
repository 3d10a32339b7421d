//! Reading EXR: one layer, as it lies in the display window.

mod layers;

use std::path::Path;

use exr::{
    block::{self, lines::LineRef, reader::ChunksReader},
    meta::{
        MetaData,
        attribute::{AttributeValue, SampleType},
        header::Header,
    },
    prelude::{Text, Vec2, f16},
};
use image::{Rgba, Rgba32FImage};

use self::layers::{Channel, Choice, Layers};
use super::{Pass, Source};
use crate::codecs::{
    PictureError,
    colour_space::{Chromaticities, ColourSpace},
    error::check_size,
    stored::{AlphaKind, Stored},
};

pub(super) fn has_depth_pass(source: &mut dyn Source, name: Option<&str>) -> bool {
    MetaData::read_from_buffered(source, false).is_ok_and(|meta| Layers::of(&meta.headers).has_depth_pass(name))
}

/// Only the chosen layer's channels are held, however many the file has.
pub(super) fn decode(path: &Path, source: &mut dyn Source, pass: Pass) -> Result<Stored, PictureError> {
    let undecodable = |error| match error {
        exr::error::Error::NotSupported(_) => PictureError::Variety(path.into()),
        _ => PictureError::undecodable(path, error),
    };
    let reader = block::read(source, false).map_err(undecodable)?;
    for header in reader.headers() {
        check_size(path, [header.layer_size.width(), header.layer_size.height()])?;
    }
    let choice = Layers::of(reader.headers()).choose(path, pass)?;
    let is_wanted = |part| choice.channels().any(|channel| channel.part == part);
    let mut parts = reader.headers().iter().enumerate().filter(|(part, _)| is_wanted(*part));
    if parts.any(|(_, header)| header.channels.list.iter().any(|channel| channel.sampling != Vec2(1, 1))) {
        return Err(PictureError::Variety(path.into()));
    }
    let header = &reader.headers()[choice.colour[0].part];
    let colour_space = colour_space(header);
    let size = header.shared_attributes.display_window.size;
    check_size(path, [size.width(), size.height()])?;

    let mut picture = Rgba32FImage::from_pixel(size.width() as u32, size.height() as u32, background(&choice, pass));
    let chunks = reader.filter_chunks(false, |_, _, block| is_wanted(block.layer) && block.level == Vec2(0, 0));
    let decoded = chunks.map_err(undecodable)?.decompress_sequential(false, |meta, block| {
        let header = &meta.headers[block.index.layer];
        block.lines(&header.channels).try_for_each(|line| place_line(&mut picture, header, &choice, line))
    });
    decoded.map_err(undecodable)?;

    let mut stored = Stored::plain(picture);
    stored.alpha = AlphaKind::Premultiplied;
    stored.colour_space = colour_space;
    Ok(stored)
}

/// What lies outside the data window. A depth of NaN is the sky in every encoding.
fn background(choice: &Choice, pass: Pass) -> Rgba<f32> {
    match pass {
        Pass::Depth(_) => Rgba([f32::NAN; 4]),
        Pass::Colour(_) | Pass::Guide(_) if choice.alpha.is_some() => Rgba([0.0; 4]),
        Pass::Colour(_) | Pass::Guide(_) => Rgba([0.0, 0.0, 0.0, 1.0]),
    }
}

/// Copies a run of one channel's samples, if it is a chosen channel, as far as it lies in the display window.
fn place_line(picture: &mut Rgba32FImage, header: &Header, choice: &Choice, line: LineRef) -> exr::error::UnitResult {
    let channel = Channel { part: line.location.layer, index: line.location.channel };
    if !choice.channels().any(|wanted| wanted == channel) {
        return Ok(());
    }
    let values: Result<Vec<f32>, _> = match header.channels.list[channel.index].sample_type {
        SampleType::F16 => line.read_samples::<f16>().map(|value| value.map(f16::to_f32)).collect(),
        SampleType::F32 => line.read_samples::<f32>().collect(),
        SampleType::U32 => line.read_samples::<u32>().map(|value| value.map(|whole| whole as f32)).collect(),
    };
    let data = header.own_attributes.layer_position;
    let display = header.shared_attributes.display_window.position;
    let left = line.location.position.x() as i64 + i64::from(data.x()) - i64::from(display.x());
    let y = line.location.position.y() as i64 + i64::from(data.y()) - i64::from(display.y());
    for (x, value) in (left..).zip(values?) {
        if let (Ok(x), Ok(y)) = (x.try_into(), y.try_into())
            && let Some(pixel) = picture.get_pixel_mut_checked(x, y)
        {
            for (sample, wanted) in pixel.0.iter_mut().zip(choice.channels()) {
                if wanted == channel {
                    *sample = value;
                }
            }
        }
    }
    Ok(())
}

/// The name that the Color Interop Forum gives a colour space comes before the older chromaticities.
fn colour_space(header: &Header) -> ColourSpace {
    let key = Text::from("colorInteropID");
    let name = match header.own_attributes.other.get(&key).or(header.shared_attributes.other.get(&key)) {
        Some(AttributeValue::Text(name)) => name.to_string(),
        _ => String::new(),
    };
    match name.trim_end_matches("_scene").trim_end_matches("_display") {
        "" | "unknown" => ColourSpace::Linear(chromaticities(header)),
        "lin_rec709" | "data" => ColourSpace::Linear(None),
        "lin_ap0" => ColourSpace::Linear(Some(Chromaticities::ACES_AP0)),
        "lin_ap1" => ColourSpace::Linear(Some(Chromaticities::ACES_AP1)),
        "lin_p3d65" => ColourSpace::Linear(Some(Chromaticities::DISPLAY_P3)),
        "lin_rec2020" => ColourSpace::Linear(Some(Chromaticities::BT2020)),
        "srgb_rec709" | "g22_rec709" => ColourSpace::Srgb,
        "srgb_p3d65" => ColourSpace::Described { gamma: None, primaries: Some(Chromaticities::DISPLAY_P3) },
        other => ColourSpace::Unknown { is_linear: other.contains("lin"), name: name.clone() },
    }
}

fn chromaticities(header: &Header) -> Option<Chromaticities> {
    let stated = header.shared_attributes.chromaticities?;
    let [red, green, blue, white] = [stated.red, stated.green, stated.blue, stated.white].map(|Vec2(x, y)| [x, y]);
    Some(Chromaticities { red, green, blue, white })
}
