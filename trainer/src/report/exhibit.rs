//! The pictures in the report.

use base64::prelude::{BASE64_STANDARD, Engine};
use scumble_pictures::{Frame, Rect, codecs};

use super::escape;
use crate::data::Visibility;

/// The most of a picture that is shown, in a row of four and in a shorter one.
const LARGEST: [usize; 2] = [512, 384];
const LARGEST_ALONE: [usize; 2] = [768, 512];
/// An error of this many 255ths is the brightest on the map.
const FULL_ERROR: f32 = 32.0;

/// A row of pictures, small enough to go in a page.
pub(crate) struct Exhibit {
    pub(super) heading: String,
    pub(super) figures: Vec<Figure>,
}

pub(super) struct Figure {
    caption: String,
    frame: Frame,
}

impl Figure {
    /// The middle of a picture.
    pub fn new(caption: &str, frame: &Frame) -> Self {
        let whole = Rect { x: 0, y: 0, width: frame.width, height: frame.height };
        Self { caption: caption.into(), frame: cut(frame, Visibility::of(frame, frame).focus(whole, LARGEST_ALONE)) }
    }

    fn html(&self) -> String {
        let Self { caption, frame } = self;
        let data = BASE64_STANDARD.encode(codecs::png_bytes(frame));
        let image = format!(r#"<img alt="{caption}" src="data:image/png;base64,{data}">"#);
        format!("<figure>{image}<figcaption>{caption}</figcaption></figure>")
    }
}

impl Exhibit {
    /// How many pairs a report shows.
    pub const MOST: usize = 4;

    /// A pair: before, the result, the target, and a map of the errors.
    pub fn new(name: &str, psnr: f64, pictures: [&Frame; 3], learns_alpha: bool) -> Self {
        let [before, _, target] = pictures;
        let whole = Rect { x: 0, y: 0, width: before.width, height: before.height };
        let part = Visibility::of(before, target).focus(whole, LARGEST);
        let [before, result, target] = pictures.map(|frame| cut(frame, part));
        let errors = error_map([&before, &result, &target], learns_alpha);
        let captions =
            ["before".into(), "result".into(), "target".into(), format!("error (white is {FULL_ERROR}/255)")];
        let figures = captions.into_iter().zip([before, result, target, errors]);
        Self {
            heading: format!("{name}: {psnr:.1} dB"),
            figures: figures.map(|(caption, frame)| Figure { caption, frame }).collect(),
        }
    }

    pub(super) fn html(&self) -> String {
        let figures: String = self.figures.iter().map(Figure::html).collect();
        format!("<h2>{}</h2><div class=\"pictures\">{figures}</div>\n", escape(&self.heading))
    }
}

/// Each pixel's largest error in any channel that training counts.
fn error_map([before, result, target]: [&Frame; 3], learns_alpha: bool) -> Frame {
    Frame::from_fn(result.width, result.height, |x, y| {
        let [before, result, target] = [before, result, target].map(|frame| frame.pixels.eight(y * frame.width + x));
        let is_visible = before[3] > 0 && target[3] > 0;
        let counted = (0..4).filter(|&channel| if channel < 3 { is_visible } else { learns_alpha });
        let error = counted.map(|channel| result[channel].abs_diff(target[channel])).fold(0, u8::max);
        heat_colour(f32::from(error) / FULL_ERROR)
    })
}

/// A part of a frame, in 8 bits and without depth.
fn cut(frame: &Frame, part: Rect) -> Frame {
    Frame::from_fn(part.width, part.height, |x, y| frame.pixels.eight((part.y + y) * frame.width + part.x + x))
}

/// From black at 0, through red and yellow, to white at 1. The cast clamps.
fn heat_colour(heat: f32) -> [u8; 4] {
    [3.0 * heat, 2.0 * heat - 0.5, 3.0 * heat - 2.0, 1.0].map(|value| (255.0 * value) as u8)
}
