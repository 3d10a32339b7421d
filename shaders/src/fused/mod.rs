//! The fused path: as many layers as fit in one dispatch, with nothing between them but registers and one row of
//! workgroup memory.

mod sums;
mod walk;

use std::ops::Range;

use scumble_model::{Network, Style};

use crate::{
    compose::generated,
    passes::{Formats, Pass, Writer},
};

const FRAME: &str = include_str!("../../wgsl/frames/strip.wgsl");
/// The bytes of running sums that an invocation may hold. Beyond this they would no longer stay in registers.
const MOST_HELD: usize = 512;

/// What an adapter has room for, and likes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Strip {
    /// The most invocations in a workgroup: a power of two, at least 64.
    pub lanes: usize,
    /// The most workgroup memory: at least 16 KiB.
    pub memory_bytes: usize,
    /// Whether to work in 16-bit floats.
    pub half: bool,
}

impl Strip {
    /// Whether a layer works in 16-bit floats. Depth stays in 32 bits until it has been differenced.
    fn is_half(self, network: &Network, layer: usize) -> bool {
        self.half && (layer > 0 || network.depth().is_none())
    }

    /// The sum over the 3×3 layers among `layers` of `channels` of them, in bytes.
    fn bytes(self, network: &Network, layers: &Range<usize>, channels: impl Fn(usize) -> usize) -> usize {
        let windowed = layers.clone().filter(|&index| network.layers()[index].dilation > 0);
        windowed.map(|index| channels(index) * if self.is_half(network, index) { 2 } else { 4 }).sum()
    }

    /// The workgroup size for these layers: the largest whose rows fit.
    fn lanes_for(self, network: &Network, layers: &Range<usize>) -> usize {
        let fit = self.memory_bytes / self.bytes(network, layers, |index| network.inputs(index)).max(1);
        self.lanes.min(1 << fit.max(1).ilog2())
    }

    fn fits(self, network: &Network, layers: &Range<usize>) -> bool {
        let held = |index: usize| 2 * network.layers()[index].dilation * network.layers()[index].width;
        let lanes = self.lanes_for(network, layers);
        self.bytes(network, layers, held) <= MOST_HELD && lanes >= 64.max(8 * radius(network, layers))
    }

    /// Cuts the network before each 3×3 layer that would not fit with those before it.
    fn groups(self, network: &Network) -> Vec<Range<usize>> {
        let mut groups: Vec<Range<usize>> = Vec::new();
        for (index, layer) in network.layers().iter().enumerate() {
            match groups.last_mut() {
                Some(group) if layer.dilation == 0 || self.fits(network, &(group.start..index + 1)) => group.end += 1,
                _ => groups.push(index..index + 1),
            }
        }
        groups
    }
}

fn radius(network: &Network, layers: &Range<usize>) -> usize {
    network.layers()[layers.clone()].iter().map(|layer| layer.dilation).sum()
}

/// A compute pass for each group of layers. Most networks are one.
pub fn fused(style: &Style, formats: Formats, strip: Strip) -> Vec<Pass> {
    let network = style.network();
    let pass = |layers: Range<usize>| {
        let (lanes, radius) = (strip.lanes_for(network, &layers), radius(network, &layers));
        let tile = [lanes - 2 * radius, (8 * radius).max(8)];
        let writer = Writer { formats, is_last: layers.end == network.layers().len() };
        let mut text = String::new();
        put!(text, "{}#include <output>", if strip.half { "enable f16;\n" } else { "" });
        if layers.start > 0 {
            put!(text, "#include <hidden>");
        }
        put!(text, "const LANES = {lanes}u;\nconst RADIUS = {radius};");
        put!(text, "const COLUMNS = {};", tile[0]);
        put!(text, "{}\n{FRAME}\n{}", writer.declaration(), walk::write(style, layers.clone(), strip, writer));
        Pass { wgsl: generated(&text), groups: network.layers()[layers.end - 1].width / 4, tile: Some(tile) }
    };
    strip.groups(network).into_iter().map(pass).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_large_networks_are_cut() {
        let strip = Strip { lanes: 128, memory_bytes: 16 << 10, half: false };
        assert_eq!(strip.groups(&Network::classic()).len(), 1);
        assert_eq!(strip.groups(&Network::wide()).len(), 1);
        assert_eq!(strip.groups(&"48:3x3,8,48:3x3,48,4:3x3".parse().unwrap()), [0..2, 2..5]);
    }
}
