//! What VGG-16's first eight layers are, whatever runs them.

/// The network's input is `(rgb - INPUT_MEAN) / INPUT_DEVIATION`, with `rgb` in 0..=1.
pub const INPUT_MEAN: f32 = 0.45;
/// See [`INPUT_MEAN`].
pub const INPUT_DEVIATION: f32 = 0.226;
/// A picture's sides are multiples of this, since it is halved three times.
pub const SIDE_MULTIPLE: usize = 8;
/// The channels of each kept map. The first is as large as the picture, and each has half the sides of the last.
pub const KEPT_CHANNELS: [usize; 4] = [64, 128, 256, 512];

/// The layers, in the order that they run.
pub const SHAPES: [Shape; 8] = [
    Shape { number: 0, inputs: 3, outputs: 64, pooled: false, kept: None },
    Shape { number: 2, inputs: 64, outputs: 64, pooled: false, kept: Some(0) },
    Shape { number: 5, inputs: 64, outputs: 128, pooled: true, kept: None },
    Shape { number: 7, inputs: 128, outputs: 128, pooled: false, kept: Some(1) },
    Shape { number: 10, inputs: 128, outputs: 256, pooled: true, kept: None },
    Shape { number: 12, inputs: 256, outputs: 256, pooled: false, kept: Some(2) },
    Shape { number: 14, inputs: 256, outputs: 256, pooled: false, kept: None },
    Shape { number: 17, inputs: 256, outputs: 512, pooled: true, kept: Some(3) },
];

/// A 3×3 convolution with zero padding, followed by ReLU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// The `N` in the names of its tensors, `features.N.weight` and `features.N.bias`.
    pub number: usize,
    /// Channels in.
    pub inputs: usize,
    /// Channels out.
    pub outputs: usize,
    /// Whether 2×2 average pooling precedes it.
    pub pooled: bool,
    /// Which kept map its output is, if any.
    pub kept: Option<usize>,
}

/// Which way a convolution runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// From the input to the output.
    Forward,
    /// From the output's gradient to the input's: a convolution with the taps flipped and the channels swapped.
    Backward,
}

/// A layer with its weights.
#[derive(Clone, Debug, PartialEq)]
pub struct Layer {
    /// Its channels, and its place in the network.
    pub shape: Shape,
    /// `[output][input][y][x]`, as PyTorch has them.
    pub taps: Vec<f32>,
    /// One for each output.
    pub biases: Vec<f32>,
}

/// The values in a tile of Winograd's F(4×4, 3×3), once transformed: six by six.
pub(crate) const POINTS: usize = 36;

impl Layer {
    /// The weights of Winograd's F(4×4, 3×3), `G g Gᵀ`, as `[6 * y + x][channel read][channel written]`.
    ///
    /// [`Direction::Backward`] reads the layer's outputs and writes its inputs. `G` is Lavin and Gray's, with rows for
    /// the points 0, 1, -1, 2, -2 and ∞.
    pub fn winograd(&self, direction: Direction) -> Vec<f32> {
        let [read, written] = self.channels(direction);
        let mut matrices = vec![0.0; POINTS * read * written];
        // A row of every matrix is gathered first, since values a whole matrix apart evict each other from the cache.
        let mut rows = vec![[0.0; POINTS]; written];
        for from in 0..read {
            for (to, points) in rows.iter_mut().enumerate() {
                *points = transform_filter(self.filter(direction, from, to));
            }
            for point in 0..POINTS {
                let row = &mut matrices[(point * read + from) * written..][..written];
                for (weight, points) in row.iter_mut().zip(&rows) {
                    *weight = points[point];
                }
            }
        }
        matrices
    }

    /// How many channels are read, and how many written.
    pub(crate) fn channels(&self, direction: Direction) -> [usize; 2] {
        match direction {
            Direction::Forward => [self.shape.inputs, self.shape.outputs],
            Direction::Backward => [self.shape.outputs, self.shape.inputs],
        }
    }

    /// The nine taps, row by row, from one channel that is read to one that is written.
    pub(crate) fn filter(&self, direction: Direction, from: usize, to: usize) -> [f32; 9] {
        let (filters, _) = self.taps.as_chunks::<9>();
        match direction {
            Direction::Forward => filters[to * self.shape.inputs + from],
            Direction::Backward => {
                let mut filter = filters[from * self.shape.inputs + to];
                filter.reverse();
                filter
            }
        }
    }
}

/// `G g Gᵀ`.
fn transform_filter(filter: [f32; 9]) -> [f32; POINTS] {
    let taps = filter.map(f64::from);
    let columns = [0, 1, 2].map(|x| transform_taps([taps[x], taps[3 + x], taps[6 + x]]));
    let mut points = [0.0; POINTS];
    for y in 0..6 {
        let row = transform_taps([columns[0][y], columns[1][y], columns[2][y]]);
        for x in 0..6 {
            points[6 * y + x] = row[x] as f32;
        }
    }
    points
}

/// `G g`.
fn transform_taps([a, b, c]: [f64; 3]) -> [f64; 6] {
    [
        a * (1.0 / 4.0),
        (a + b + c) * (-1.0 / 6.0),
        (a - b + c) * (-1.0 / 6.0),
        (a + 2.0 * b + 4.0 * c) * (1.0 / 24.0),
        (a - 2.0 * b + 4.0 * c) * (1.0 / 24.0),
        c,
    ]
}
