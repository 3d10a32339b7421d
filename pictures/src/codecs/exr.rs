//! Reading EXR. `image` reads only files with R, G and B, and renderers write depth as one channel under many names.

use std::path::Path;

use exr::prelude::{AnyChannel, FlatSamples, MetaData, read_first_flat_layer_from_file};
use image::{DynamicImage, Rgba, Rgba32FImage};

use super::{PictureError, error::check_size};

type Channel = AnyChannel<FlatSamples>;

/// The first layer. Where it lacks red, green or blue, its luminance, its depth or its last channel stands in.
pub(super) fn decode(path: &Path) -> Result<DynamicImage, PictureError> {
    let metadata = MetaData::read_from_file(path, false).map_err(|error| PictureError::undecodable(path, error))?;
    for header in metadata.headers {
        check_size(path, [header.layer_size.width(), header.layer_size.height()])?;
    }
    let image = read_first_flat_layer_from_file(path).map_err(|error| PictureError::undecodable(path, error))?;
    let size = image.layer_data.size;
    let channels = &image.layer_data.channel_data.list;
    if channels.iter().any(|channel| channel.sample_data.len() != size.area()) {
        return Err(PictureError::undecodable(path, "its channels are subsampled"));
    }

    let grey = find(channels, "Y").or(find(channels, "Z")).or(channels.last());
    let red = find(channels, "R").or(grey);
    let green = find(channels, "G").or(grey);
    let blue = find(channels, "B").or(grey);
    let alpha = find(channels, "A");
    let picture = Rgba32FImage::from_fn(size.width() as u32, size.height() as u32, |x, y| {
        let index = y as usize * size.width() + x as usize;
        Rgba([red, green, blue, alpha].map(|channel| value_or_one(channel, index)))
    });
    Ok(picture.into())
}

/// The first channel called `name`, with or without a prefix such as `diffuse.`.
fn find<'a>(channels: &'a [Channel], name: &str) -> Option<&'a Channel> {
    channels.iter().find(|channel| channel.name.to_string().rsplit('.').next() == Some(name))
}

fn value_or_one(channel: Option<&Channel>, index: usize) -> f32 {
    match channel {
        Some(channel) => channel.sample_data.value_by_flat_index(index).to_f32(),
        None => 1.0,
    }
}
