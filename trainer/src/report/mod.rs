//! `report.html`: one page that needs no other file.

mod curve;

use base64::prelude::{BASE64_STANDARD, Engine};
use scumble_model::{Frame, Rect, Style, pictures};

use crate::{Cost, checkpoint::Point, data::middle};

/// An error of this many 255ths is the brightest on the map.
const FULL_ERROR: f32 = 32.0;

/// The middle of a pair and its result, small enough to go in a page.
pub(crate) struct Exhibit {
    name: String,
    psnr: f64,
    /// Before, result and target.
    frames: [Frame; 3],
}

impl Exhibit {
    pub const MOST: usize = 4;

    pub fn new(name: &str, psnr: f64, frames: [&Frame; 3]) -> Self {
        let part = middle(Rect { x: 0, y: 0, width: frames[0].width, height: frames[0].height }, [512, 384]);
        let cut = |frame: &Frame| {
            Frame::from_fn(part.width, part.height, |x, y| frame.pixels.eight((part.y + y) * frame.width + part.x + x))
        };
        Self { name: name.into(), psnr, frames: frames.map(cut) }
    }

    fn html(&self) -> String {
        let [before, result, target] = &self.frames;
        let errors = Frame::from_fn(result.width, result.height, |x, y| {
            let [a, b] = [result, target].map(|frame| frame.pixels.eight(y * frame.width + x));
            let heat = f32::from((0..4).map(|c| a[c].abs_diff(b[c])).max().unwrap_or(0)) / FULL_ERROR;
            [3.0 * heat, 2.0 * heat - 0.5, 3.0 * heat - 2.0, 1.0].map(|value| (255.0 * value) as u8)
        });
        let figure = |(caption, frame): (&str, &Frame)| {
            let data = BASE64_STANDARD.encode(pictures::png_bytes(frame));
            format!(
                r#"<figure><img alt="{caption}" src="data:image/png;base64,{data}"><figcaption>{caption}</figcaption></figure>"#
            )
        };
        let scale = format!("error (white is {FULL_ERROR}/255)");
        let figures =
            [("before", before), ("result", result), ("target", target), (&scale, &errors)].map(figure).concat();
        format!("<h2>{}: {:.1} dB</h2><div class=\"pictures\">{figures}</div>\n", escape(&self.name), self.psnr)
    }
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

fn table<const N: usize>(rows: [(&str, String); N]) -> String {
    let row = |(name, value): &(&str, String)| format!("<tr><th>{name}<td>{}", escape(value));
    rows.iter().filter(|(_, value)| !value.is_empty()).map(row).collect()
}

pub(crate) fn page(name: &str, style: &Style, budget: usize, history: &[Point], exhibits: &[Exhibit]) -> String {
    let (cost, scores) = (Cost::of(style), style.notes.scores.clone().unwrap_or_default());
    let decibels = |value: f64| format!("{value:.2} dB");
    let bits: Vec<_> = style.quantised().iter().map(|layer| format!("{:.1}", f64::from(layer.levels).log2())).collect();
    let fill = |field: &str| match field {
        "name" => Some(escape(name)),
        "summary" => Some(format!(
            "{:.2} dB from {} bytes of shader, on {}.",
            scores.psnr,
            cost.bytes,
            escape(&scores.measured_on)
        )),
        "pictures" => Some(exhibits.iter().map(Exhibit::html).collect()),
        "curve" => Some(curve::svg(history)),
        "scores" => Some(table([
            ("PSNR", decibels(scores.psnr)),
            ("before quantising", decibels(scores.unquantised_psnr)),
            ("input left as it is", decibels(scores.input_psnr)),
            ("alpha", scores.alpha_psnr.map(decibels).unwrap_or_default()),
            ("SSIM", format!("{:.4}", scores.ssim)),
        ])),
        "costs" => Some(table([
            ("effect.wgsl", format!("{} bytes, of a budget of {budget}", cost.bytes)),
            ("code", format!("{} bytes", cost.code_bytes)),
            ("weights", format!("{} bytes", cost.weight_bytes)),
            ("compressed", format!("{} bytes (DEFLATE)", cost.compressed_bytes)),
            ("cost per pixel", format!("{} multiply-adds", cost.multiply_adds)),
            ("layers", style.network().to_string().replace(',', ", ")),
            ("bits per weight", bits.join(", ")),
        ])),
        _ => None,
    };
    // One pass over the template, so that a name is never taken for a field.
    let mut pieces = include_str!("page.html").split('{');
    let head = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(head, |page, piece| {
        let filled = piece.split_once('}').and_then(|(field, rest)| Some(fill(field)? + rest));
        page + &filled.unwrap_or_else(|| format!("{{{piece}"))
    })
}
