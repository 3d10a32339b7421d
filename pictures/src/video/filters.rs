//! The filters that take changed frames, in RGBA, to what the encoder stores. The caller's own go in the middle.

use super::{
    SCALER_FLAGS,
    encoding::Encoding,
    formats::Kind,
    output::Output,
    probe::{FieldOrder, Video},
    timing,
};

/// Gives each frame a palette of its own.
const PALETTE: &str = "split[scumble_colours][scumble_frames];\
    [scumble_colours]palettegen=stats_mode=single[scumble_palette];[scumble_frames][scumble_palette]paletteuse=new=1";

/// The value of `-vf`.
pub fn graph(output: &Output, video: &Video, encoding: &Encoding) -> String {
    let first = describe_frames(video);
    let last = match output.format.kind {
        Kind::Gif if output.user.filters_make_a_palette() => "null".into(),
        Kind::Gif => PALETTE.into(),
        _ if encoding.needs_even_size() => format!("{},{}", pad(output, video), convert(output, video, encoding)),
        _ => convert(output, video, encoding),
    };
    let last = match timing::rate_filter(output, video) {
        Some(rate) => format!("{rate},{last}"),
        None => last,
    };
    let Some(middle) = &output.user.filters else {
        return format!("{first},{last}");
    };
    // A graph of several chains may label its input and its output.
    let inward = if middle.contains("[in]") { "[in];" } else { "," };
    let outward = if middle.contains("[out]") { ";[out]" } else { "," };
    format!("{first}{inward}{middle}{outward}{last}")
}

/// The size that padding gives a video, if that is another than its own. The caller's filters would make it unknown.
pub fn padded_size(output: &Output, video: &Video, encoding: &Encoding) -> Option<[usize; 2]> {
    let even_size = video.size.map(|side| side.next_multiple_of(2));
    (encoding.needs_even_size() && output.user.filters.is_none() && even_size != video.size).then_some(even_size)
}

/// Gives raw frames the original's tags. From ffmpeg 7.1 on, encoders take these from frames and not from options.
fn describe_frames(video: &Video) -> String {
    let aspect = video.pixel_aspect.as_deref().unwrap_or("0");
    let fields = match video.field_order {
        Some(FieldOrder::TopFirst) => "tff",
        Some(FieldOrder::BottomFirst) => "bff",
        None => "prog",
    };
    let primaries = video.colour.primaries.as_deref().unwrap_or("auto");
    let transfer = video.colour.transfer.as_deref().unwrap_or("auto");
    format!("setsar={aspect}:65535,setparams=field_mode={fields}:color_primaries={primaries}:color_trc={transfer}")
}

/// Makes the size even. Where it is known, the new column or row repeats the last.
fn pad(output: &Output, video: &Video) -> String {
    let [columns, rows] = video.size.map(|side| side % 2);
    let pad = "pad=ceil(iw/2)*2:ceil(ih/2)*2";
    if output.user.filters.is_some() {
        pad.into()
    } else if columns + rows > 0 {
        format!("{pad},fillborders=right={columns}:bottom={rows}:mode=smear")
    } else {
        "null".into()
    }
}

/// Converts to the encoder's pixel format, and tags the matrix and the range.
fn convert(output: &Output, video: &Video, encoding: &Encoding) -> String {
    // `interl=-1` subsamples the fields of an interlaced frame apart.
    let scale = format!("scale=interl=-1:{SCALER_FLAGS}");
    if !encoding.stored_format.is_yuv() {
        return scale;
    }
    let is_faithful = output.format.kind == Kind::Faithful;
    let matrix = if is_faithful { video.matrix() } else { video.assumed_matrix() };
    let is_full_range = encoding.stored_format.is_full_range() || (is_faithful && video.range() == "pc");
    let range = if is_full_range { "pc" } else { "tv" };

    // YUV without tags stays so, and whatever a player makes of the original it will make of the result.
    let stays_untagged = |tag: &Option<String>| tag.is_none() && video.pixel_format.is_yuv();
    // Players guess the matrix from the size, so a new size needs the tag.
    let matrix_tag = match &video.colour.matrix {
        Some(tag) if is_faithful => tag,
        tag if stays_untagged(tag) && !output.user.may_resize() => "unknown",
        _ => matrix,
    };
    let range_tag = if stays_untagged(&video.colour.range) && !is_full_range { "unknown" } else { range };
    format!("{scale}:out_color_matrix={matrix}:out_range={range},setparams=colorspace={matrix_tag}:range={range_tag}")
}
