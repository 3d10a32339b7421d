//! Matrices that are packed to be the right factor of a product.

use pulp::Simd;

use super::{
    buffer::Buffer,
    kernel::{Left, Product, panel_width},
    vectorise,
};

/// Matrices of one shape, as `[matrix][panel][row][column]`: the order in which the kernel reads them.
#[derive(Default)]
pub(super) struct Packed {
    pub rows: usize,
    pub columns: usize,
    buffer: Buffer,
}

impl Packed {
    pub fn new<S: Simd>(matrices: &[f32], shape: [usize; 2]) -> Self {
        let mut packed = Self::default();
        packed.pack::<S>(matrices, shape);
        packed
    }

    /// `matrices` are `[matrix][row][column]`, and the columns are a multiple of 32.
    #[inline(always)]
    pub fn pack<S: Simd>(&mut self, matrices: &[f32], [rows, columns]: [usize; 2]) {
        self.rows = rows;
        self.columns = columns;
        let width = panel_width::<S>();
        let packed = self.buffer.resize(matrices.len());
        for (packed, matrix) in packed.chunks_exact_mut(rows * columns).zip(matrices.chunks_exact(rows * columns)) {
            for (row, values) in matrix.chunks_exact(columns).enumerate() {
                for (panel, values) in values.chunks_exact(width).enumerate() {
                    packed[(panel * rows + row) * width..][..width].copy_from_slice(values);
                }
            }
        }
    }

    #[inline(always)]
    pub fn floats_mut(&mut self) -> &mut [f32] {
        self.buffer.floats_mut()
    }

    /// Panels are counted through all the matrices.
    #[inline(always)]
    pub fn panel<S: Simd>(&self, index: usize) -> &[f32] {
        let length = self.rows * panel_width::<S>();
        &self.buffer.floats()[index * length..][..length]
    }

    /// Sets `result` to `left` times one of the matrices. Both are `[row][column]`.
    ///
    /// `upcoming` is what the caller will read next, which is fetched into the cache meanwhile.
    pub fn multiply<S: Simd>(&self, simd: S, matrix: usize, left: &[f32], result: &mut [f32], upcoming: &[f32]) {
        let width = panel_width::<S>();
        let panels = self.columns / width;
        let all_panels = self.buffer.floats().len() / (self.rows * width);
        let left = Left { floats: left, rows: left.len() / self.rows, row_stride: self.rows, step_stride: 1 };
        let share = upcoming.len() / panels;
        vectorise(
            simd,
            #[inline(always)]
            || {
                for panel in 0..panels {
                    let index = matrix * panels + panel;
                    let product = Product {
                        left,
                        panel: self.panel::<S>(index),
                        result: &mut result[panel * width..],
                        result_stride: self.columns,
                        accumulate: false,
                        upcoming: [self.panel::<S>((index + 1) % all_panels), &upcoming[panel * share..][..share]],
                    };
                    product.run(simd);
                }
            },
        );
    }
}
