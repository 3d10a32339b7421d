//! A cell's sums that have no weights to learn: its fixed filters, and the gradient of adding to its state.

use std::ops::Range;

use scumble_model::plan::{Value, perceived_taps};

use crate::{Kernel, Tile, vectorise};

/// Floats that are summed over all taps before moving on, so that they stay in registers. It divides every range.
const RUN: usize = 32;

/// A plane at an offset, times a weight. An offset below zero wraps round.
struct Term {
    offset: usize,
    weight: f32,
}

impl Kernel<'_> {
    /// Works out a step that perceives.
    pub(crate) fn perceive(&self, tile: &mut Tile, value: Value, perceived: Value) {
        let step = tile.layout.step(value);
        let read = &tile.layout.step(perceived).outputs;
        let range = tile.layout.runs(value, tile.bounds);
        for (group, &first_plane) in step.outputs.iter().enumerate() {
            let terms = Vec::from_iter(perceived_taps(group / read.len()).map(|tap| Term {
                offset: read[group % read.len()].wrapping_add_signed(step.grid.shift(tap.dx, tap.dy)),
                weight: tap.weight,
            }));
            self.sum_planes(tile.memory.floats(), first_plane, step.grid.plane, range.clone(), &terms);
        }
    }

    /// Adds the gradient of a step that perceives to that of the value which it reads.
    pub(crate) fn perception_gradient(&self, tile: &mut Tile, reader: Value, perceived: Value) {
        let step = tile.layout.step(perceived);
        let range = tile.layout.runs_with_border(perceived, tile.bounds);
        for (group, &first_plane) in step.gradients.iter().enumerate() {
            let mut terms = vec![Term { offset: first_plane, weight: 1.0 }];
            for (filter, planes) in tile.layout.step(reader).gradients.chunks(step.gradients.len()).enumerate() {
                terms.extend(perceived_taps(filter).map(|tap| Term {
                    offset: planes[group].wrapping_add_signed(-step.grid.shift(tap.dx, tap.dy)),
                    weight: tap.weight,
                }));
            }
            self.sum_planes(tile.memory.floats(), first_plane, step.grid.plane, range.clone(), &terms);
        }
    }

    /// Adds the gradient of a convolution's sums to that of the value which was added to them.
    pub(crate) fn addition_gradient(&self, tile: &mut Tile, reader: Value, added: Value) {
        let step = tile.layout.step(added);
        let range = tile.layout.runs_with_border(added, tile.bounds);
        for (&first_plane, &of_reader) in step.gradients.iter().zip(&tile.layout.step(reader).gradients) {
            let terms = [first_plane, of_reader].map(|offset| Term { offset, weight: 1.0 });
            self.sum_planes(tile.memory.floats(), first_plane, step.grid.plane, range.clone(), &terms);
        }
    }

    /// Writes the sum of the terms over a range of four planes, which lie `plane` floats apart as the terms' do.
    fn sum_planes(&self, floats: &mut [f32], first_plane: usize, plane: usize, range: Range<usize>, terms: &[Term]) {
        vectorise(
            self.arch,
            #[inline(always)]
            || {
                for channel in 0..4 {
                    for at in range.clone().step_by(RUN) {
                        let at = channel * plane + at;
                        let mut sums = [0.0; RUN];
                        for term in terms {
                            let values = &floats[term.offset.wrapping_add(at)..][..RUN];
                            for (sum, value) in sums.iter_mut().zip(values) {
                                *sum += term.weight * value;
                            }
                        }
                        floats[first_plane + at..][..RUN].copy_from_slice(&sums);
                    }
                }
            },
        );
    }
}
