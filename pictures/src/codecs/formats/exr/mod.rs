//! Reading EXR: one layer of one part, as it lies in the display window.

mod layers;

use std::path::Path;

use exr::{
    block::{self, lines::LineRef, reader::ChunksReader},
    meta::{MetaData, attribute::SampleType, header::Header},
    prelude::{Vec2, f16},
};
use image::{Rgba, Rgba32FImage};

use self::layers::{Choice, Layers};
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
    let undecodable = |error| PictureError::undecodable(path, error);
    let reader = block::read(source, false).map_err(undecodable)?;
    for header in reader.headers() {
        check_size(path, [header.layer_size.width(), header.layer_size.height()])?;
    }
    let choice = Layers::of(reader.headers()).choose(path, pass)?;
    let header = reader.headers()[choice.part].clone();
    if header.channels.list.iter().any(|channel| channel.sampling != Vec2(1, 1)) {
        return Err(PictureError::Variety(path.into()));
    }
    let size = header.shared_attributes.display_window.size;
    check_size(path, [size.width(), size.height()])?;

    let mut picture = Rgba32FImage::from_pixel(size.width() as u32, size.height() as u32, background(&choice, pass));
    let chunks = reader.filter_chunks(false, |_, _, block| block.layer == choice.part && block.level == Vec2(0, 0));
    let decoded = chunks.map_err(undecodable)?.decompress_sequential(false, |_, block| {
        block.lines(&header.channels).try_for_each(|line| place_line(&mut picture, &header, &choice, line))
    });
    decoded.map_err(undecodable)?;

    let mut stored = Stored::plain(picture);
    stored.alpha = AlphaKind::Premultiplied;
    stored.colour_space = ColourSpace::Linear(chromaticities(&header));
    Ok(stored)
}

/// What lies outside the data window. A depth of NaN is the sky in every encoding.
fn background(choice: &Choice, pass: Pass) -> Rgba<f32> {
    match pass {
        Pass::Depth(_) => Rgba([f32::NAN; 4]),
        Pass::Colour(_) if choice.channels[3].is_some() => Rgba([0.0; 4]),
        Pass::Colour(_) => Rgba([0.0, 0.0, 0.0, 1.0]),
    }
}

/// Copies a run of one channel's samples, if it is a chosen channel, as far as it lies in the display window.
fn place_line(picture: &mut Rgba32FImage, header: &Header, choice: &Choice, line: LineRef) -> exr::error::UnitResult {
    let channel = Some(line.location.channel);
    if !choice.channels.contains(&channel) {
        return Ok(());
    }
    let values: Result<Vec<f32>, _> = match header.channels.list[line.location.channel].sample_type {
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
            for (sample, wanted) in pixel.0.iter_mut().zip(choice.channels) {
                if wanted == channel {
                    *sample = value;
                }
            }
        }
    }
    Ok(())
}

fn chromaticities(header: &Header) -> Option<Chromaticities> {
    let stated = header.shared_attributes.chromaticities?;
    let [red, green, blue, white] = [stated.red, stated.green, stated.blue, stated.white].map(|Vec2(x, y)| [x, y]);
    Some(Chromaticities { red, green, blue, white })
}
