//! Just enough Matroska (RFC 9559) to hand ffmpeg raw frames with their times. A bare stream of frames has a constant
//! rate, and phones' and screen recorders' videos would drift from their sound.

/// An element's id, and its length in eight bytes.
fn start(id: u32, length: usize) -> Vec<u8> {
    [&id.to_be_bytes()[id.leading_zeros() as usize / 8..], &(1 << 56 | length as u64).to_be_bytes()].concat()
}

fn element(id: u32, body: &[u8]) -> Vec<u8> {
    [&start(id, body.len()), body].concat()
}

fn number(id: u32, value: u64) -> Vec<u8> {
    element(id, &value.to_be_bytes())
}

/// What comes before the frames. Times are in nanoseconds, and `format` is ffmpeg's code for the pixels.
pub fn head([width, height]: [usize; 2], rate: f64, format: [u8; 4]) -> Vec<u8> {
    let video = [number(0xb0, width as u64), number(0xba, height as u64), element(0x2e_b524, &format)];
    let (track_number, track_type, frame_time) =
        (number(0xd7, 1), number(0x83, 1), number(0x23_e383, (1e9 / rate).round() as u64));
    let language = element(0x22_b59c, b"und");
    let track = [
        track_number,
        track_type,
        frame_time,
        language,
        element(0x86, b"V_UNCOMPRESSED"),
        element(0xe0, &video.concat()),
    ];
    let ebml = element(0x1a45_dfa3, &element(0x4282, b"matroska"));
    let (endless_segment, time_scale) = (vec![0x18, 0x53, 0x80, 0x67, 0xff], number(0x2a_d7b1, 1));
    [ebml, endless_segment, element(0x1549_a966, &time_scale), element(0x1654_ae6b, &element(0xae, &track.concat()))]
        .concat()
}

/// What comes before one frame of so many bytes: a cluster with its time, and a key block of track 1.
pub fn frame(time: u64, bytes: usize) -> Vec<u8> {
    let inner = [number(0xe7, time), start(0xa3, 4 + bytes), vec![0x81, 0, 0, 0x80]].concat();
    [start(0x1f43_b675, inner.len() + bytes), inner].concat()
}
