//! Just enough Matroska (RFC 9559) to hand ffmpeg raw frames with their times. A bare stream of frames has a constant
//! rate, and phones' and screen recorders' videos would drift from their sound.

// The elements' ids, under the RFC's names.
const EBML: u32 = 0x1a45_dfa3;
const DOC_TYPE: u32 = 0x4282;
const SEGMENT: u32 = 0x1853_8067;
const INFO: u32 = 0x1549_a966;
const TIMESTAMP_SCALE: u32 = 0x2a_d7b1;
const TRACKS: u32 = 0x1654_ae6b;
const TRACK_ENTRY: u32 = 0xae;
const TRACK_NUMBER: u32 = 0xd7;
const TRACK_TYPE: u32 = 0x83;
const DEFAULT_DURATION: u32 = 0x23_e383;
const LANGUAGE: u32 = 0x22_b59c;
const CODEC_ID: u32 = 0x86;
const VIDEO: u32 = 0xe0;
const PIXEL_WIDTH: u32 = 0xb0;
const PIXEL_HEIGHT: u32 = 0xba;
const UNCOMPRESSED_FOURCC: u32 = 0x2e_b524;
const CLUSTER: u32 = 0x1f43_b675;
const TIMESTAMP: u32 = 0xe7;
const BLOCK_GROUP: u32 = 0xa0;
const BLOCK: u32 = 0xa1;
const BLOCK_DURATION: u32 = 0x9b;

const TRACK_TYPE_VIDEO: u64 = 1;

/// The length of an element that runs to the end of the stream.
const UNKNOWN_LENGTH: u8 = 0xff;

/// How each block begins: track 1, two bytes of time since the cluster's, and no flags.
const BLOCK_HEADER: [u8; 4] = [0x81, 0, 0, 0];

/// What comes before all frames, for RGBA in 8 bits a channel, or in 16 if `is_deep`. `rate` is in frames a second.
pub fn stream_header([width, height]: [usize; 2], rate: f64, is_deep: bool) -> Vec<u8> {
    // ffmpeg's codes for `rgba64le` and `rgba`.
    let fourcc = if is_deep { b"RBA\x40" } else { b"RGBA" };
    let video =
        [number(PIXEL_WIDTH, width as u64), number(PIXEL_HEIGHT, height as u64), element(UNCOMPRESSED_FOURCC, fourcc)];
    let track = [
        number(TRACK_NUMBER, 1),
        number(TRACK_TYPE, TRACK_TYPE_VIDEO),
        number(DEFAULT_DURATION, (1e9 / rate).round() as u64),
        element(LANGUAGE, b"und"),
        element(CODEC_ID, b"V_UNCOMPRESSED"),
        element(VIDEO, &video.concat()),
    ];
    let mut header = element(EBML, &element(DOC_TYPE, b"matroska"));
    header.extend(SEGMENT.to_be_bytes());
    header.push(UNKNOWN_LENGTH);
    // Times are in nanoseconds.
    header.extend(element(INFO, &number(TIMESTAMP_SCALE, 1)));
    header.extend(element(TRACKS, &element(TRACK_ENTRY, &track.concat())));
    header
}

/// What comes before one frame of so many bytes: a cluster with its time, and the start of a block. Without a
/// `duration`, it lasts as long as the stream's rate says. Both are in nanoseconds.
pub fn frame_header(time: u64, duration: Option<u64>, frame_bytes: usize) -> Vec<u8> {
    let mut group = duration.map(|duration| number(BLOCK_DURATION, duration)).unwrap_or_default();
    group.extend(element_start(BLOCK, BLOCK_HEADER.len() + frame_bytes));
    group.extend(BLOCK_HEADER);

    let mut cluster = number(TIMESTAMP, time);
    cluster.extend(element_start(BLOCK_GROUP, group.len() + frame_bytes));
    cluster.extend(group);
    [element_start(CLUSTER, cluster.len() + frame_bytes), cluster].concat()
}

/// An element's id without its leading zeros, and its length in eight bytes.
fn element_start(id: u32, length: usize) -> Vec<u8> {
    let zero_bytes = id.leading_zeros() as usize / 8;
    // The place of a length's first set bit says how many bytes it has.
    let marked_length = (1 << 56) | length as u64;
    [&id.to_be_bytes()[zero_bytes..], &marked_length.to_be_bytes()].concat()
}

fn element(id: u32, body: &[u8]) -> Vec<u8> {
    [&element_start(id, body.len()), body].concat()
}

fn number(id: u32, value: u64) -> Vec<u8> {
    element(id, &value.to_be_bytes())
}
