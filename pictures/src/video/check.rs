//! The check of what ffmpeg really wrote, before it replaces anything.

use std::fs::File;

use super::{
    Flaw, Tag, VideoError,
    output::{Account, Output},
    probe::{Video, field_order, stated_tag},
    report::Stream,
};

/// Primaries and transfer curves that are much like what players assume of a file without tags.
const USUAL_COLOUR_TAGS: [&str; 6] = ["bt709", "bt470bg", "bt470m", "smpte170m", "smpte240m", "iec61966-2-1"];

/// The least that the file must hold.
pub struct Expected {
    /// ffmpeg's own counts, which allow for whatever the caller's options did to the frames.
    pub account: Account,
    /// The frames that were sent, where each must have become one in the file.
    pub frames_sent: Option<usize>,
    pub tracks: usize,
}

/// Reads the whole file back, without decoding it. Gives its picture's stream.
pub fn check(output: &Output, expected: &Expected) -> Result<Stream, VideoError> {
    let flawed = |flaw| VideoError::Flawed { path: output.path.into(), flaw };

    // Some file systems report a full disk only when a file is synced.
    let sync = |file: File| file.sync_all().and_then(|()| file.metadata());
    let metadata = File::options().write(true).open(output.staged).and_then(sync);
    let bytes = metadata.map_err(|cause| flawed(Flaw::NotSaved(cause)))?.len();
    if bytes < expected.account.bytes {
        return Err(flawed(Flaw::Bytes { found: bytes, expected: expected.account.bytes }));
    }

    let report = output.read_back("-count_packets -show_streams")?;
    let picture = report.picture().filter(|picture| picture.packets() > 0).ok_or_else(|| flawed(Flaw::NoPicture))?;
    let expected_frames = expected.frames_sent.unwrap_or(expected.account.frames);
    // Theora has no packet for a frame that is the same as the one before.
    if picture.packets() < expected_frames && picture.codec_name.as_deref() != Some("theora") {
        return Err(flawed(Flaw::Frames { found: picture.packets(), expected: expected_frames }));
    }
    let tracks = report.streams_of("audio").filter(|track| track.packets() > 0).count();
    if tracks < expected.tracks {
        return Err(flawed(Flaw::Tracks { found: tracks, expected: expected.tracks }));
    }
    Ok(picture.clone())
}

/// What a player needs to be told of `original`, and `written` doesn't tell it.
pub fn lost_tags(output: &Output, original: &Video, written: &Stream) -> Result<Vec<Tag>, VideoError> {
    let is_unusual = |tag: &Option<String>| tag.as_deref().is_some_and(|name| !USUAL_COLOUR_TAGS.contains(&name));
    let is_stretched = |aspect: &Option<String>| aspect.as_deref().is_some_and(|aspect| aspect != "1/1");

    let mut lost = Vec::new();
    if is_unusual(&original.colour.primaries) && stated_tag(&written.color_primaries).is_none() {
        lost.push(Tag::Primaries);
    }
    if is_unusual(&original.colour.transfer) && stated_tag(&written.color_transfer).is_none() {
        lost.push(Tag::Transfer);
    }
    let user = output.user;
    let may_be_made_square = user.filters.is_some() || user.value("aspect").is_some() || user.value("s").is_some();
    if is_stretched(&original.pixel_aspect) && !is_stretched(&written.upright_pixel_aspect()) && !may_be_made_square {
        lost.push(Tag::PixelAspect);
    }
    let stays_interlaced = original.field_order.is_some() && !user.filters_deinterlace();
    if stays_interlaced && field_order(output.tools, output.staged, written)?.is_none() {
        lost.push(Tag::FieldOrder);
    }
    Ok(lost)
}
