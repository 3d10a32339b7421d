//! One pair in the report: before, the result, the target, and a map of the errors.

use base64::prelude::{BASE64_STANDARD, Engine};
use scumble_pictures::{Frame, Rect, codecs};

use super::escape;
use crate::data::Visibility;

/// The most of a picture that is shown.
const LARGEST: [usize; 2] = [512, 384];
/// An error of this many 255ths is the brightest on the map.
const FULL_ERROR: f32 = 32.0;

/// A piece of a pair and its result, small enough to go in a page.
pub(crate) struct Exhibit {
    name: String,
    psnr: f64,
    before: Frame,
    result: Frame,
    target: Frame,
    learns_alpha: bool,
}

impl Exhibit {
    /// How many a report shows.
    pub const MOST: usize = 4;

    pub fn new(name: &str, psnr: f64, [before, result, target]: [&Frame; 3], learns_alpha: bool) -> Self {
        let whole = Rect { x: 0, y: 0, width: before.width, height: before.height };
        let part = Visibility::of(before, target).focus(whole, LARGEST);
        Self {
            name: name.into(),
            psnr,
            before: cut(before, part),
            result: cut(result, part),
            target: cut(target, part),
            learns_alpha,
        }
    }

    pub(super) fn html(&self) -> String {
        let figures = [
            figure("before", &self.before),
            figure("result", &self.result),
            figure("target", &self.target),
            figure(&format!("error (white is {FULL_ERROR}/255)"), &self.error_map()),
        ];
        let heading = format!("<h2>{}: {:.1} dB</h2>", escape(&self.name), self.psnr);
        format!("{heading}<div class=\"pictures\">{}</div>\n", figures.concat())
    }

    /// Each pixel's largest error in any channel that training counts.
    fn error_map(&self) -> Frame {
        let Frame { width, height, .. } = self.result;
        Frame::from_fn(width, height, |x, y| {
            let result = self.result.pixels.eight(y * width + x);
            let target = self.target.pixels.eight(y * width + x);
            let is_visible = self.before.pixels.eight(y * width + x)[3] > 0 && target[3] > 0;
            let counted = (0..4).filter(|&channel| if channel < 3 { is_visible } else { self.learns_alpha });
            let error = counted.map(|channel| result[channel].abs_diff(target[channel])).fold(0, u8::max);
            heat_colour(f32::from(error) / FULL_ERROR)
        })
    }
}

/// A part of a frame, in 8 bits and without depth.
fn cut(frame: &Frame, part: Rect) -> Frame {
    Frame::from_fn(part.width, part.height, |x, y| frame.pixels.eight((part.y + y) * frame.width + part.x + x))
}

/// From black at 0, through red and yellow, to white at 1. The cast clamps.
fn heat_colour(heat: f32) -> [u8; 4] {
    [3.0 * heat, 2.0 * heat - 0.5, 3.0 * heat - 2.0, 1.0].map(|value| (255.0 * value) as u8)
}

fn figure(caption: &str, frame: &Frame) -> String {
    let data = BASE64_STANDARD.encode(codecs::png_bytes(frame));
    let image = format!(r#"<img alt="{caption}" src="data:image/png;base64,{data}">"#);
    format!("<figure>{image}<figcaption>{caption}</figcaption></figure>")
}
