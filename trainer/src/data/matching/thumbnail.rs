//! A picture's layout in a few small maps, of which at least one survives almost any look.

use ndarray::{Array1, Array2, s};
use scumble_pictures::Frame;

use super::{colour_gap, edge_strength};

/// Cells across and down.
const SIDE: usize = 32;
/// The most pixels of a cell that are read, across and down.
const CELL_SAMPLES: usize = 12;
/// A map keeps only how each cell differs from those within this distance. Most pictures are alike in the large, with
/// a bright sky above.
const SURROUND: usize = 3;
/// Fewer visible cells than this are alike or unlike by chance.
const FEWEST_CELLS: f32 = 150.0;
/// The RMS of a map that shows nothing but rounding and grain.
const FAINT: f32 = 0.002;

/// A value for each cell, or NaN where most of the cell is hidden.
type Cells = Array2<f32>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Flip {
    UpsideDown,
    Mirrored,
    HalfTurn,
}

impl Flip {
    pub const ALL: [Self; 3] = [Self::UpsideDown, Self::Mirrored, Self::HalfTurn];

    fn apply(self, map: &Array1<f32>) -> Array1<f32> {
        let grid = map.view().into_shape_with_order((SIDE, SIDE)).expect("a map has a value for each cell");
        let flipped = match self {
            Self::UpsideDown => grid.slice(s![..;-1, ..]),
            Self::Mirrored => grid.slice(s![.., ..;-1]),
            Self::HalfTurn => grid.slice(s![..;-1, ..;-1]),
        };
        flipped.iter().copied().collect()
    }
}

/// Each map is 0 in the hidden cells.
pub(in crate::data) struct Thumbnail {
    /// 1 in the other cells.
    visible: Array1<f32>,
    brightness: Array1<f32>,
    /// The strength of edges from pixel to pixel.
    detail: Array1<f32>,
    /// The strength of edges from cell to cell.
    outlines: Array1<f32>,
}

/// The correlation of an input and a target, in each respect.
#[derive(Clone, Copy, Debug)]
pub(super) struct Likeness {
    pub brightness: f32,
    detail: f32,
    outlines: f32,
}

impl Likeness {
    pub fn mean(self) -> f32 {
        (self.brightness + self.detail + self.outlines) / 3.0
    }

    pub fn highest(self) -> f32 {
        self.brightness.max(self.detail).max(self.outlines)
    }
}

impl Thumbnail {
    /// `None` if the picture has fewer pixels than cells.
    pub fn new(frame: &Frame) -> Option<Self> {
        if frame.width.min(frame.height) < SIDE {
            return None;
        }
        let means = Array2::from_shape_fn((SIDE, SIDE), |(row, column)| cell_means(frame, column, row));
        let outlines = Cells::from_shape_fn((SIDE, SIDE), |(row, column)| {
            let own = means[[row, column]].colour;
            let at = |row: usize, column: usize| {
                let colour = means[[row.min(SIDE - 1), column.min(SIDE - 1)]].colour;
                if colour[0].is_nan() { own } else { colour }
            };
            let across = colour_gap(at(row, column + 1), at(row, column.saturating_sub(1)));
            let down = colour_gap(at(row + 1, column), at(row.saturating_sub(1), column));
            if own[0].is_nan() { f32::NAN } else { (across + down).sqrt() }
        });
        Some(Self {
            visible: means.iter().map(|cell| f32::from(!cell.edges.is_nan())).collect(),
            brightness: local_contrast(&means.map(|cell| cell.colour[..3].iter().sum::<f32>() / 3.0)),
            detail: local_contrast(&means.map(|cell| cell.edges)),
            outlines: local_contrast(&outlines),
        })
    }

    pub(super) fn flipped(&self, flip: Flip) -> Self {
        Self {
            visible: flip.apply(&self.visible),
            brightness: flip.apply(&self.brightness),
            detail: flip.apply(&self.detail),
            outlines: flip.apply(&self.outlines),
        }
    }

    /// Whether an input shows enough, where this target is visible, for a look to leave a trace of it.
    pub(super) fn has_features_under(&self, target: &Self) -> bool {
        let shown = &self.brightness * &target.visible;
        shown.dot(&shown) > self.visible.dot(&target.visible) * (4.0 * FAINT).powi(2)
    }

    /// Of this input and a target. `None` if too little is visible in both.
    pub(super) fn likeness(&self, target: &Self) -> Option<Likeness> {
        let cells = self.visible.dot(&target.visible);
        if cells < FEWEST_CELLS {
            return None;
        }
        let correlation = |before: &Array1<f32>, after: &Array1<f32>| {
            let length = |map: Array1<f32>| (map.dot(&map) + cells * FAINT * FAINT).sqrt();
            before.dot(after) / (length(before * &target.visible) * length(after * &self.visible))
        };
        // A look may invert brightness, and a sketch turns edges into darkness.
        let brightness = correlation(&self.brightness, &target.brightness).abs();
        let sketched = correlation(&self.detail, &target.brightness).abs();
        let detail = correlation(&self.detail, &target.detail).max(sketched);
        Some(Likeness { brightness, detail, outlines: correlation(&self.outlines, &target.outlines) })
    }
}

/// Means over a cell's visible pixels, or NaN if those are few.
struct CellMeans {
    colour: [f32; 4],
    edges: f32,
}

fn cell_means(frame: &Frame, column: usize, row: usize) -> CellMeans {
    let mut sums = CellMeans { colour: [0.0; 4], edges: 0.0 };
    let mut read = 0;
    let mut visible = 0;
    for y in cell_samples(row, frame.height) {
        for x in cell_samples(column, frame.width) {
            read += 1;
            let Some(strength) = edge_strength(frame, x, y) else { continue };
            visible += 1;
            sums.edges += strength;
            for (sum, value) in sums.colour.iter_mut().zip(frame.pixels.unit(y * frame.width + x)) {
                *sum += value;
            }
        }
    }
    let share = if 2 * visible < read { f32::NAN } else { 1.0 / visible as f32 };
    CellMeans { colour: sums.colour.map(|sum| sum * share), edges: sums.edges * share }
}

/// The columns, or the rows, that are read of one cell along a side of so many pixels.
fn cell_samples(cell: usize, side: usize) -> impl Iterator<Item = usize> {
    let start = cell * side / SIDE;
    let length = (cell + 1) * side / SIDE - start;
    let count = length.min(CELL_SAMPLES);
    (0..count).map(move |sample| start + (2 * sample + 1) * length / (2 * count))
}

/// Each cell less the mean of the visible cells around it.
fn local_contrast(cells: &Cells) -> Array1<f32> {
    let near = |at: usize| at.saturating_sub(SURROUND)..(at + SURROUND + 1).min(SIDE);
    let contrast = |((row, column), &value): ((usize, usize), &f32)| {
        if value.is_nan() {
            return 0.0;
        }
        let surround = cells.slice(s![near(row), near(column)]);
        let visible = || surround.iter().filter(|other| !other.is_nan());
        value - visible().sum::<f32>() / visible().count() as f32
    };
    cells.indexed_iter().map(contrast).collect()
}
