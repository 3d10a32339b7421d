//! Halving and doubling, and their gradients. Doubling is halving transposed, so two loops do all four.

use std::ops::Range;

use scumble_model::plan::{Filter, Resampling, Value};

use crate::{Kernel, Tile, grid::Grid, vectorise};

impl Kernel<'_> {
    /// Works out a step that resamples.
    pub(crate) fn resample(&self, tile: &mut Tile, value: Value, resampling: Resampling) {
        let step = tile.layout.step(value);
        let written = step.grid.runs(tile.layout.rows(value, tile.bounds), 0);
        for &first_plane in &step.outputs {
            for plane in tile.memory.planes(step.grid, first_plane) {
                plane[written.clone()].fill(0.0);
            }
        }
        let from = Planes::new(tile, resampling.value, &tile.layout.step(resampling.value).outputs);
        let to = Planes::new(tile, value, &step.outputs);
        self.transfer(tile, resampling.filter, &from, &to);
    }

    /// Adds the gradient of a step that resamples to that of the value which it reads.
    pub(crate) fn resample_gradient(&self, tile: &mut Tile, value: Value, resampling: Resampling) {
        let from = Planes::new(tile, value, &tile.layout.step(value).gradients);
        let to = Planes::new(tile, resampling.value, &tile.layout.step(resampling.value).gradients);
        self.transfer(tile, resampling.filter, &from, &to);
    }

    /// Adds one level's planes, filtered, to those of the next finer or coarser level.
    fn transfer(&self, tile: &mut Tile, filter: Filter, from: &Planes, to: &Planes) {
        let is_gathering = from.halvings < to.halvings;
        let (fine, coarse) = if is_gathering { (from, to) } else { (to, from) };
        let link = Link { filter, fine, coarse };
        let floats = tile.memory.floats();
        let mut line = vec![0.0; 2 * coarse.grid.width + 2];
        vectorise(
            self.arch,
            #[inline(always)]
            || {
                for (&fine_plane, &coarse_plane) in fine.offsets.iter().zip(&coarse.offsets) {
                    for y in coarse.rows.clone() {
                        if is_gathering {
                            link.gather(floats, [fine_plane, coarse_plane], y, &mut line);
                        } else {
                            link.scatter(floats, [fine_plane, coarse_plane], y, &mut line);
                        }
                    }
                }
            },
        );
    }
}

/// A step's outputs or gradients.
struct Planes {
    grid: Grid,
    halvings: usize,
    /// Where the grid lies within its level.
    origin: [usize; 2],
    /// The rows that matter.
    rows: Range<usize>,
    /// One for each channel.
    offsets: Vec<usize>,
}

impl Planes {
    fn new(tile: &Tile, value: Value, groups: &[usize]) -> Self {
        let step = tile.layout.step(value);
        let channels = |&first: &usize| (0..4).map(move |channel| first + channel * step.grid.plane);
        Self {
            grid: step.grid,
            halvings: step.level.halvings(),
            origin: tile.bounds.origin_at(step.level),
            rows: tile.layout.rows(value, tile.bounds),
            offsets: groups.iter().flat_map(channels).collect(),
        }
    }
}

/// Two neighbouring levels. A *line* is a row of the finer one, padded so that the taps of coarse pixel `x` are at `2x`
/// to `2x + 3`.
struct Link<'a> {
    filter: Filter,
    fine: &'a Planes,
    coarse: &'a Planes,
}

impl Link<'_> {
    /// Halving reads beyond the finer level, whose edges repeat. Doubling just makes nothing there.
    #[inline(always)]
    fn repeats_edges(&self) -> bool {
        self.filter != Filter::Double
    }

    /// Where the finer level's pixels lie in a line.
    #[inline(always)]
    fn columns(&self) -> Range<usize> {
        let start = self.fine.origin[0] + Filter::LEAD;
        start..start + self.fine.grid.width
    }

    /// The finer level's row at one tap of a coarse row, unless it counts for nothing.
    #[inline(always)]
    fn fine_row(&self, coarse_y: usize, tap: usize) -> Option<Range<usize>> {
        let above = self.fine.origin[1] + Filter::LEAD;
        let y = if self.repeats_edges() {
            (2 * coarse_y + tap).saturating_sub(above).min(self.fine.grid.height - 1)
        } else {
            (2 * coarse_y + tap).checked_sub(above)?
        };
        (self.filter.weights()[tap] != 0.0 && self.fine.rows.contains(&y)).then(|| self.fine.grid.row(y))
    }

    /// Adds to a coarse row from the fine ones under it.
    #[inline(always)]
    fn gather(&self, floats: &mut [f32], [fine, coarse]: [usize; 2], y: usize, line: &mut [f32]) {
        let weights = self.filter.weights();
        let columns = self.columns();
        line.fill(0.0);
        for (tap, weight) in weights.into_iter().enumerate() {
            if let Some(row) = self.fine_row(y, tap) {
                add_scaled(&mut line[columns.clone()], weight, &floats[fine..][row]);
            }
        }
        if self.repeats_edges() {
            let first = line[columns.start];
            let last = line[columns.end - 1];
            line[..columns.start].fill(first);
            line[columns.end..].fill(last);
        }
        let (pairs, _) = line.as_chunks::<2>();
        let row = &mut floats[coarse..][self.coarse.grid.row(y)];
        for ((sum, left), right) in row.iter_mut().zip(pairs).zip(&pairs[1..]) {
            *sum += weights[0] * left[0] + weights[1] * left[1] + weights[2] * right[0] + weights[3] * right[1];
        }
    }

    /// Adds a coarse row to the fine ones under it.
    #[inline(always)]
    fn scatter(&self, floats: &mut [f32], [fine, coarse]: [usize; 2], y: usize, line: &mut [f32]) {
        let weights = self.filter.weights();
        let columns = self.columns();
        let row = &floats[coarse..][self.coarse.grid.row(y)];
        let (pairs, _) = line.as_chunks_mut::<2>();
        let last = row.len() - 1;
        pairs[0] = [weights[0] * row[0], weights[1] * row[0]];
        pairs[last + 1] = [weights[2] * row[last], weights[3] * row[last]];
        for ((pair, &left), &right) in pairs[1..].iter_mut().zip(row).zip(&row[1..]) {
            *pair = [weights[2] * left + weights[0] * right, weights[3] * left + weights[1] * right];
        }
        if self.repeats_edges() {
            line[columns.start] += line[..columns.start].iter().sum::<f32>();
            line[columns.end - 1] += line[columns.end..].iter().sum::<f32>();
        }
        for (tap, weight) in weights.into_iter().enumerate() {
            if let Some(row) = self.fine_row(y, tap) {
                add_scaled(&mut floats[fine..][row], weight, &line[columns.clone()]);
            }
        }
    }
}

#[inline(always)]
fn add_scaled(sums: &mut [f32], weight: f32, values: &[f32]) {
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum += weight * value;
    }
}
