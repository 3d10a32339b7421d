//! A network's weights, rearranged in the order that the inner loops read them.

use scumble_model::Network;

/// A network with weights, ready to run on [tiles](crate::Tile).
#[derive(Debug)]
pub struct Kernel<'a> {
    pub(crate) network: &'a Network,
    pub(crate) layers: Vec<Packed>,
    pub(crate) arch: pulp::Arch,
}

#[derive(Debug)]
pub(crate) struct Packed {
    /// For each group of outputs, a weight for each [live row](Network::live_rows).
    pub forward: Vec<[f32; 4]>,
    pub biases: Vec<[f32; 4]>,
    /// For each group of inputs, a weight for each tap and output.
    pub backward: Vec<[f32; 4]>,
}

impl<'a> Kernel<'a> {
    /// `weights` are in the [network's order](Network), and need not be quantised.
    pub fn new(network: &'a Network, weights: &[f32]) -> Self {
        let pack = |index: usize| {
            let (layer, inputs) = (network.layers()[index], network.inputs(index));
            let matrix = &weights[network.span(index)];
            let (vectors, groups) = (matrix.as_chunks::<4>().0, layer.width / 4);
            let rows: Vec<usize> = network.live_rows(index).map(|(row, ..)| row).collect();
            let taps = if layer.dilation == 0 { 1 } else { 9 };
            let mut backward = Vec::with_capacity(matrix.len() / 4);
            for first in (0..inputs).step_by(4) {
                for row in (0..taps).map(|tap| tap * inputs + first) {
                    let column = |output| std::array::from_fn(|c| matrix[(row + c) * layer.width + output]);
                    backward.extend((0..layer.width).map(column));
                }
            }
            Packed {
                forward: (0..groups).flat_map(|g| rows.iter().map(move |row| vectors[row * groups + g])).collect(),
                biases: vectors[vectors.len() - groups..].to_vec(),
                backward,
            }
        };
        Self { network, layers: (0..network.layers().len()).map(pack).collect(), arch: pulp::Arch::new() }
    }
}
