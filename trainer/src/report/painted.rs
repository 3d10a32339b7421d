//! The pictures in the report of a painted look, which is judged by eye on what it has not seen.

use scumble_model::{Controls, Style};
use scumble_pictures::{Frame, Sample, codecs};

use super::{Exhibit, exhibit::Figure};
use crate::data::Dataset;

/// `pairs` are those of the pairs that were held back.
pub(crate) fn exhibits(style: &Style, data: &Dataset, mut pairs: Vec<Exhibit>) -> Vec<Exhibit> {
    let harbour = codecs::harbour();
    let own = data.unpainted.unseen.iter().map(|(name, frame)| (name.as_str(), frame));
    let mut exhibits = Vec::new();
    for (name, before) in own.chain([("A frame of the built-in scene", &harbour)]) {
        exhibits
            .push(Exhibit { heading: format!("{name}, which was not trained on"), figures: applied(style, before) });
    }
    // Marks that lie elsewhere than the target's are no errors, so the map of errors goes.
    for pair in &mut pairs {
        pair.figures.pop();
    }
    exhibits.extend(pairs);
    exhibits.push(learned_from(style, data));
    exhibits
}

fn applied(style: &Style, before: &Frame) -> Vec<Figure> {
    let mut result = before.clone();
    scumble_cpu::apply(style, &mut result, Controls::default());
    vec![Figure::new("before", before), Figure::new("result", &result)]
}

/// The painting, or the first of the pairs.
fn learned_from(style: &Style, data: &Dataset) -> Exhibit {
    let window = &data.pool.windows[0];
    let [width, height] = window.size.map(|side| side as usize);
    let texel = |x: usize, y: usize| data.pool.mirrored(window, x as isize, y as isize);
    let eight_bits = |samples: [u16; 4]| samples.map(|sample| u8::from_unit(sample.to_unit()));
    let mut figures = Vec::new();
    if !data.is_painting {
        figures = applied(style, &Frame::from_fn(width, height, |x, y| eight_bits(texel(x, y).input)));
    }
    figures.push(Figure::new("painting", &Frame::from_fn(width, height, |x, y| eight_bits(texel(x, y).target))));
    Exhibit { heading: "What it learned from".into(), figures }
}
