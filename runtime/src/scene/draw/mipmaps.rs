//! The smaller copies of a texture that are read from far away.

use std::sync::LazyLock;

use scumble_pictures::{Frame, Sample, colour};

use crate::scene::material::Content;

/// The light of each 8-bit sRGB value.
static LIGHT: LazyLock<[f32; 256]> = LazyLock::new(|| std::array::from_fn(|code| colour::linear(code as f32 / 255.0)));
/// The 8-bit sRGB value of each 16-bit level of light.
static CODES: LazyLock<Vec<u8>> =
    LazyLock::new(|| (0..=u16::MAX).map(|light| u8::from_unit(colour::encoded(light.to_unit()))).collect());

/// The next level below a picture. Each pixel is the mean of the area that it covers, of light if it holds colour.
pub(super) fn halved(frame: &Frame, content: Content) -> Frame {
    let is_colour = content != Content::Data;
    let light_of = &*LIGHT;
    let code_of = &*CODES;
    let columns = footprints(frame.width);
    let rows = footprints(frame.height);
    Frame::from_fn(columns.len(), rows.len(), |x, y| {
        let mut mean = [0.0; 4];
        for row in &rows[y] {
            for column in &columns[x] {
                let texel = frame.pixels.eight(row.index * frame.width + column.index);
                for (channel, code) in texel.into_iter().enumerate() {
                    let value = if is_colour && channel < 3 { light_of[usize::from(code)] } else { code.to_unit() };
                    mean[channel] += row.weight * column.weight * value;
                }
            }
        }
        std::array::from_fn(|channel| {
            let value = mean[channel];
            if is_colour && channel < 3 { code_of[usize::from(u16::from_unit(value))] } else { u8::from_unit(value) }
        })
    })
}

/// A row or column of the larger level, and its share of one of the smaller.
struct Tap {
    index: usize,
    weight: f32,
}

/// What each row or column of the next level covers, of a side of this length.
fn footprints(length: usize) -> Vec<Vec<Tap>> {
    if length == 1 {
        return vec![vec![Tap { index: 0, weight: 1.0 }]];
    }
    let half = length / 2;
    let footprint = |place: usize| {
        // Of an odd length, each covers a little more than two.
        let shares = if length.is_multiple_of(2) { vec![half, half] } else { vec![half - place, half, place + 1] };
        let tap = |(index, share)| Tap { index, weight: share as f32 / length as f32 };
        (2 * place..).zip(shares).map(tap).collect()
    };
    (0..half).map(footprint).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colour_is_averaged_as_light_and_data_and_alpha_as_stored() {
        let checker = Frame::from_fn(2, 2, |x, y| if x == y { [0; 4] } else { [255; 4] });
        assert_eq!(halved(&checker, Content::Light).pixels.eight(0), [188, 188, 188, 128]);
        assert_eq!(halved(&checker, Content::EncodedColour).pixels.eight(0), [188, 188, 188, 128]);
        assert_eq!(halved(&checker, Content::Data).pixels.eight(0), [128; 4]);
    }

    #[test]
    fn a_flat_colour_stays_and_an_odd_side_loses_no_column() {
        for code in 0..=255 {
            let flat = Frame::from_fn(3, 2, |_, _| [code; 4]);
            assert_eq!(halved(&flat, Content::Light).pixels.eight(0), [code; 4]);
        }
        let last_is_white = Frame::from_fn(5, 1, |x, _| if x == 4 { [255; 4] } else { [0; 4] });
        let smaller = halved(&last_is_white, Content::Data);
        assert_eq!([smaller.pixels.eight(0)[0], smaller.pixels.eight(1)[0]], [0, 102]);
    }
}
