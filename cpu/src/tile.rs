//! The working memory for one tile: its input, each layer's output, and their gradients.

use scumble_model::{Network, Source};

use crate::{Edges, activation::has_gate, grid::Grid};

/// Memory in which a [`Kernel`](crate::Kernel) runs over one tile. Keep one for each thread: it is reused.
#[derive(Debug, Default)]
pub struct Tile {
    lines: Vec<CacheLine>,
    pub(crate) layout: Layout,
    pub(crate) edges: Edges,
    /// Running sums for one layer's weight gradient, a vector for each weight.
    pub(crate) sums: Vec<CacheLine>,
    shape: Option<(Network, [usize; 2], bool)>,
}

#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub(crate) struct CacheLine([f32; 16]);

/// Offsets, in floats, of the first plane of each set. The input's four planes come first.
#[derive(Debug, Default)]
pub(crate) struct Layout {
    pub grid: Grid,
    pub layers: Vec<LayerLayout>,
}

#[derive(Debug)]
pub(crate) struct LayerLayout {
    pub outputs: usize,
    /// Kept only for training.
    pub gates: Option<usize>,
    /// The gradient of the sums. Layers take turns with two sets.
    pub gradients: usize,
    /// The radius of this layer and those before it.
    pub radius: usize,
    /// For each block of four inputs, its first plane moved by its tap. Moves backwards wrap round.
    pub blocks: Vec<usize>,
    /// The same for each live row.
    pub rows: Vec<usize>,
    /// For each tap and output, the gradient's plane moved against the tap.
    pub transposed: Vec<usize>,
}

const POSITION_PLANE: usize = 4;

impl Layout {
    /// The layout, and the floats that it takes.
    fn new(network: &Network, size: [usize; 2], training: bool) -> (Self, usize) {
        let grid = Grid::new(size, network.layers().iter().map(|layer| layer.dilation).max().unwrap_or(0));
        let widest = network.widest();
        let mut planes = POSITION_PLANE + 4;
        let mut take = |count: usize| {
            planes += count;
            (planes - count) * grid.plane
        };
        let turns = [take(widest), take(widest)];
        let shift = |dx: i32, dy: i32| dy as isize * grid.stride as isize + dx as isize;
        let mut layers: Vec<LayerLayout> = Vec::new();
        for (index, layer) in network.layers().iter().enumerate() {
            let (before, radius) = layers.last().map_or((0, 0), |before| (before.outputs, before.radius));
            let place = |source| match source {
                Source::Tap { dx, dy, group } => (before + 4 * group * grid.plane).wrapping_add_signed(shift(dx, dy)),
                Source::Input => 0,
                Source::Position => POSITION_PLANE * grid.plane,
            };
            let gradients = turns[index % 2];
            let against = network.sources(index).filter_map(|source| match source {
                Source::Tap { dx, dy, group: 0 } => Some(gradients.wrapping_add_signed(-shift(dx, dy))),
                _ => None,
            });
            layers.push(LayerLayout {
                outputs: if training { take(layer.width) } else { turns[index % 2] },
                gates: (training && has_gate(layer.activation)).then(|| take(layer.width)),
                gradients,
                radius: radius + layer.dilation,
                blocks: network.sources(index).map(place).collect(),
                rows: network.live_rows(index).map(|(_, from, c)| place(from).wrapping_add(c * grid.plane)).collect(),
                transposed: against.flat_map(|tap| (0..layer.width).map(move |c| tap + c * grid.plane)).collect(),
            });
        }
        (Self { grid, layers }, planes * grid.plane)
    }
}

impl Tile {
    /// Prepares for a tile of this size. Only with `training` is enough kept for a backward pass.
    pub fn begin(&mut self, network: &Network, size: [usize; 2], edges: Edges, training: bool) {
        self.edges = edges;
        if self.shape.as_ref().is_some_and(|shape| (&shape.0, shape.1, shape.2) == (network, size, training)) {
            return;
        }
        let floats;
        (self.layout, floats) = Layout::new(network, size, training);
        if training {
            // The backward pass relies on gradients being zero outside the tile.
            self.lines.clear();
        }
        self.lines.resize(self.lines.len().max(floats / 16), CacheLine::default());
        self.shape = Some((network.clone(), size, training));
    }

    /// Forgets what it holds. Call it after a pass that overflowed, whose NaNs would linger in the pads.
    pub fn reset(&mut self) {
        self.shape = None;
    }

    #[inline(always)]
    pub(crate) fn parts(&mut self) -> (&mut [f32], &Layout, &mut Vec<CacheLine>) {
        (bytemuck::cast_slice_mut(&mut self.lines), &self.layout, &mut self.sums)
    }

    #[inline(always)]
    fn rows(&mut self, first_plane: usize, y: usize) -> [&mut [f32]; 4] {
        let grid = self.layout.grid;
        let (first, rest) = self.parts().0[first_plane..].split_at_mut(grid.plane);
        let (second, rest) = rest.split_at_mut(grid.plane);
        let (third, fourth) = rest.split_at_mut(grid.plane);
        [&mut first[grid.row(y)], &mut second[grid.row(y)], &mut third[grid.row(y)], &mut fourth[grid.row(y)]]
    }

    /// A row of the network's four inputs, to be filled before the forward pass.
    #[inline(always)]
    pub fn input(&mut self, y: usize) -> [&mut [f32]; 4] {
        self.rows(0, y)
    }

    /// Fills a row of the four position inputs, from a function of the column. Needed if the network reads them.
    pub fn set_position(&mut self, y: usize, position: impl Fn(usize) -> [f32; 4]) {
        let [u, v, uu, vv] = self.rows(POSITION_PLANE * self.layout.grid.plane, y);
        for x in 0..u.len() {
            [u[x], v[x], uu[x], vv[x]] = position(x);
        }
    }

    /// A row of the network's four outputs, after the forward pass. To go on to the backward pass, overwrite every
    /// row with the loss's gradient, which must be zero outside the [valid part](Edges::valid).
    #[inline(always)]
    pub fn output(&mut self, y: usize) -> [&mut [f32]; 4] {
        self.rows(self.layout.layers[self.layout.layers.len() - 1].outputs, y)
    }
}
