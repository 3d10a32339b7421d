//! Noticing a JPEG that is cut short. The decoder fills a missing end with grey, and reports nothing.

/// The byte that begins every marker.
const MARKER: u8 = 0xff;
const START_OF_SCAN: u8 = 0xda;
const END_OF_IMAGE: u8 = 0xd9;

/// Whether an end marker follows the picture's first scan. The segments before that scan are skipped, since a thumbnail
/// in one of them has an end marker of its own.
pub(super) fn is_whole(bytes: &[u8]) -> bool {
    // The first two bytes are the start marker, which has no length.
    let mut rest = bytes.get(2..).unwrap_or_default();
    loop {
        match rest {
            [MARKER, START_OF_SCAN, scans @ ..] => return scans.windows(2).any(|pair| pair == [MARKER, END_OF_IMAGE]),
            [MARKER, 0xc0..=0xfe, high, low, ..] => {
                // A segment's length counts its own two bytes, but not the marker's.
                let length = usize::from(u16::from_be_bytes([*high, *low]));
                rest = rest.get(2 + length..).unwrap_or_default();
            }
            [_padding, after @ ..] => rest = after,
            [] => return false,
        }
    }
}
