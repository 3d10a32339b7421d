//! `cnn_weights_generated.wgsl`: the weights as named constants, for use with the snippet library.

use scumble_model::{QuantisedLayer, Source, Style};

use crate::MARK;

/// One argument of a convolution: a constant's name, and what it is applied to.
pub(crate) struct Term {
    pub constant: String,
    /// For a window, its first tap.
    pub source: Source,
    /// The blocks of four rows that it holds: nine for a window, otherwise one.
    blocks: Vec<usize>,
}

/// The prefix of the constants for a group of four outputs.
pub(crate) fn prefix(layer: usize, output: usize) -> String {
    format!("CNN_L{layer}_OUT{output}")
}

pub(crate) fn terms(style: &Style, layer: usize, output: usize) -> Vec<Term> {
    let mut terms: Vec<Term> = Vec::new();
    for (block, source) in style.network().sources(layer).enumerate() {
        let constant = match source {
            Source::Tap { group, .. } => format!("{}_IN{group}", prefix(layer, output)),
            Source::Input => format!("{}_INPUT", prefix(layer, output)),
            Source::Position => format!("{}_POSITION", prefix(layer, output)),
        };
        match terms.iter_mut().find(|term| term.constant == constant) {
            Some(term) => term.blocks.push(block),
            None => terms.push(Term { constant, source, blocks: vec![block] }),
        }
    }
    terms
}

/// One layer's constants.
pub(crate) fn layer_weights(style: &Style, index: usize) -> String {
    let (layer, numbers) = (style.network().layers()[index], &style.quantised()[index]);
    let mut text = String::new();
    let shape = if layer.dilation == 0 { "1x1".into() } else { format!("3x3 with dilation {}", layer.dilation) };
    put!(text, "// Layer {index}: {shape}, {} outputs, then cnn_{}.", layer.width, layer.activation);
    for output in 0..layer.width / 4 {
        let row = |row: usize| &numbers.weights[row * layer.width + 4 * output..][..4];
        let word = |index| row(index).iter().rev().fold(0, |word, &weight| word << 8 | u32::from(weight as u8));
        let matrix = |block: usize| vector("vec4u", (0..4).map(|c| format!("{:#010x}u", word(4 * block + c))));
        for Term { constant, blocks, .. } in terms(style, index, output) {
            if let [block] = blocks[..] {
                put!(text, "const {constant} = {};", matrix(block));
            } else {
                let lines: Vec<_> = blocks.into_iter().map(|block| format!("    {},\n", matrix(block))).collect();
                put!(text, "const {constant} = array<vec4u, 9>(\n{});", lines.concat());
            }
        }
        let biases = row(style.network().rows(index) - 1).iter().map(|bias| format!("{bias}.0"));
        let steps = numbers.scales[4 * output..][..4].iter().map(|&code| format!("{:e}", QuantisedLayer::step(code)));
        put!(text, "const {}_BIASES = {};", prefix(index, output), vector("vec4f", biases));
        put!(text, "const {}_STEPS = {};\n", prefix(index, output), vector("vec4f", steps));
    }
    text
}

pub(crate) fn vector(kind: &str, parts: impl Iterator<Item = String>) -> String {
    format!("{kind}({})", parts.collect::<Vec<_>>().join(", "))
}

/// The whole file.
pub(crate) fn all_weights(style: &Style) -> String {
    let mut text = String::new();
    put!(text, "{MARK} Layers: {}", style.network());
    put!(text, "// The input is cnn_{}(pixel), from <input>.", crate::snippets::input_function(style.network()));
    put!(
        text,
        "// Four outputs are (BIASES + a cnn_convolve_1x1 or _3x3 for each other constant) * STEPS, activated.\n"
    );
    text.extend((0..style.network().layers().len()).map(|index| layer_weights(style, index)));
    text.trim_end().to_owned() + "\n"
}
