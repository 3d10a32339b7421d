//! A style's layers as calls into `compact.wgsl`.

use std::collections::BTreeSet;

use scumble_model::{Source, Style};

use crate::snippets::input_function;

/// The base in which scale codes are written.
const SCALE_LEVELS: u32 = 100;

/// The function `network` with its helpers, and the room that it needs.
#[derive(Default)]
pub(super) struct Program {
    pub text: String,
    pub tape: usize,
    pub history: usize,
    pub weight_bytes: usize,
}

impl Program {
    pub fn new(style: &Style) -> Self {
        let (mut program, layers) = (Self::default(), style.network().layers());
        for dilation in layers.iter().map(|layer| layer.dilation).filter(|&d| d > 0).collect::<BTreeSet<_>>() {
            let above = |value| format!("{}{value}{}", "above(".repeat(dilation), ")".repeat(dilation));
            let (middle, top) = (above("c"), above("b"));
            put!(
                program.text,
                "fn window_{dilation}() {{ let c = below(); let b = {middle}; push_window({top}, b, c, {dilation}); }}"
            );
        }
        put!(program.text, "fn network() -> Value {{ {}();", input_function(style.network()));
        for index in 0..layers.len() {
            program.push_sources(style, index);
            program.multiply(style, index);
        }
        put!(program.text, "}}");
        program
    }

    fn push_sources(&mut self, style: &Style, index: usize) {
        let network = style.network();
        let (layer, groups) = (network.layers()[index], network.inputs(index) / 4);
        if layer.dilation > 0 {
            put!(
                self.text,
                "{} pixel.y -= {1};",
                format!("window_{}();", layer.dilation).repeat(groups),
                layer.dilation
            );
        }
        if layer.reads_input {
            put!(self.text, "{}();", input_function(network));
        }
        if layer.reads_position {
            put!(self.text, "position();");
        }
        self.history += 2 * layer.dilation * groups;
        self.tape = self.tape.max(network.sources(index).count() + layer.width / 4);
    }

    fn multiply(&mut self, style: &Style, index: usize) {
        let (network, numbers) = (style.network(), &style.quantised()[index]);
        let layer = network.layers()[index];
        if index > 0 && numbers.levels != style.quantised()[index - 1].levels {
            put!(self.text, "levels = {};", numbers.levels);
        }
        // The tape holds taps group by group and column by column.
        let mut blocks: Vec<_> = network.sources(index).enumerate().collect();
        blocks.sort_by_key(|&(_, source)| match source {
            Source::Tap { dx, dy, group } => (group, dx, dy),
            Source::Input | Source::Position => (usize::MAX, 0, 0),
        });
        for first in (0..layer.width).step_by(4) {
            let row = |row: usize| word(&numbers.weights[row * layer.width + first..][..4], numbers.levels);
            for (block, _) in &blocks {
                let [a, b, c, d] = std::array::from_fn(|channel| row(4 * block + channel));
                self.weights(format!("add({a},{b},{c},{d});"), "add");
            }
            let (biases, scales) = (row(network.rows(index) - 1), word(&numbers.scales[first..][..4], SCALE_LEVELS));
            let back = if first + 4 < layer.width { blocks.len() } else { 0 };
            let mut function = layer.activation.to_string();
            if index + 1 == network.layers().len() {
                self.text += "return ";
                function = "finish".into();
            }
            self.weights(format!("{function}({biases},{scales},{back});"), &function);
        }
    }

    /// Appends a call, and counts the bytes that it takes once its function's name is one letter.
    fn weights(&mut self, call: String, function: &str) {
        self.weight_bytes += call.len() - function.len() + 1;
        put!(self.text, "{call}");
    }
}

/// Four numbers as the digits of one, lowest first. Zeros stay zeros, so unused weights take little room.
fn word(numbers: &[i32], base: u32) -> u32 {
    numbers.iter().rev().fold(0, |word, number| word * base + number.rem_euclid(base as i32) as u32)
}
