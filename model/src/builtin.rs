//! The styles that need no file.

use crate::{Network, Style, plan::QuantisedMatrix};

const IDENTITY: &str = "identity";

macro_rules! trained {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../styles/", $name, ".json")))),*]
    };
}

/// `scripts/train-styles` makes these.
static TRAINED: [(&str, &str); 11] =
    trained!["bloom", "depth", "grade", "hatch", "ink", "paint", "pencil", "sharpen", "starry", "toon", "wave"];

pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    [IDENTITY].into_iter().chain(TRAINED.iter().map(|&(name, _)| name))
}

pub(crate) fn find(name: &str) -> Option<Style> {
    if name == IDENTITY {
        return Some(identity());
    }
    let (_, json) = TRAINED.iter().find(|&&(known, _)| known == name)?;
    Some(Style::from_json(json).expect("tests read each one"))
}

/// A network's output is added to its input, so one with no weights changes nothing.
fn identity() -> Style {
    let network: Network = "4".parse().expect("one layer is a network");
    let zeros = QuantisedMatrix { levels: 255, scales: vec![0; 4], weights: vec![0; network.weight_count()] };
    let mut style = Style::new(network, vec![zeros]).expect("the zeros fit the layer");
    style.notes.half_precision = true;
    style
}
