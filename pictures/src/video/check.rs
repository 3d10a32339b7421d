//! The check of what ffmpeg really wrote, before it replaces anything.

use std::fs::File;

use super::{
    Flaw, Tag, VideoError,
    output::{Account, Output},
    probe::Video,
    report::Report,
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

/// Reads the whole file back, without decoding it. Gives what it holds.
pub fn check(output: &Output, expected: &Expected) -> Result<Video, VideoError> {
    let flawed = |flaw| VideoError::Flawed { path: output.path.into(), flaw };
    let unreadable = |error| match error {
        VideoError::Probe { .. } | VideoError::NoStream(_) => flawed(Flaw::NoPicture),
        other => other,
    };

    // Some file systems report a full disk only when a file is synced.
    let sync = |file: File| file.sync_all().and_then(|()| file.metadata());
    let metadata = File::options().write(true).open(output.staged).and_then(sync);
    let bytes = metadata.map_err(|cause| flawed(Flaw::NotSaved(cause)))?.len();
    if bytes < expected.account.bytes {
        return Err(flawed(Flaw::Bytes { found: bytes, expected: expected.account.bytes }));
    }

    let report = Report::of(output.tools, output.staged, "-count_packets -show_streams").map_err(unreadable)?;
    let frames = report.picture().map_or(0, |picture| picture.packets());
    if frames == 0 {
        return Err(flawed(Flaw::NoPicture));
    }
    let expected_frames = expected.frames_sent.unwrap_or(expected.account.frames);
    if frames < expected_frames {
        return Err(flawed(Flaw::Frames { found: frames, expected: expected_frames }));
    }
    let tracks = report.streams_of("audio").filter(|track| track.packets() > 0).count();
    if tracks < expected.tracks {
        return Err(flawed(Flaw::Tracks { found: tracks, expected: expected.tracks }));
    }
    Video::from_report(output.tools, output.staged, &report).map_err(unreadable)
}

/// What a player needs to be told of `original`, and `written` doesn't tell it.
pub fn lost_tags(output: &Output, original: &Video, written: &Video) -> Vec<Tag> {
    let is_unusual = |tag: &Option<String>| tag.as_deref().is_some_and(|name| !USUAL_COLOUR_TAGS.contains(&name));
    let is_stretched = |video: &Video| video.pixel_aspect.as_deref().is_some_and(|aspect| aspect != "1/1");

    let mut lost = Vec::new();
    if is_unusual(&original.colour.primaries) && written.colour.primaries.is_none() {
        lost.push(Tag::Primaries);
    }
    if is_unusual(&original.colour.transfer) && written.colour.transfer.is_none() {
        lost.push(Tag::Transfer);
    }
    // The caller may have made the pixels square.
    let is_resized = output.user.filters.is_some() || output.user.value("aspect").is_some();
    if is_stretched(original) && !is_stretched(written) && !is_resized && written.size == original.size {
        lost.push(Tag::PixelAspect);
    }
    if original.field_order.is_some() && written.field_order.is_none() && !output.user.filters_deinterlace() {
        lost.push(Tag::FieldOrder);
    }
    lost
}
