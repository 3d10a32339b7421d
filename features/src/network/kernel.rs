//! The inner loop of every matrix product: a few rows times one panel, with the sums held in registers.
//!
//! This is the crate's only `unsafe` code. Bounds are checked once for a whole product, and not at each load.

#![allow(unsafe_code)]

use pulp::Simd;

/// The columns in a panel: two vectors where vectors are wide, and a cache line where they are not.
pub(super) const fn panel_width<S: Simd>() -> usize {
    if S::F32_LANES == 16 { 32 } else { 16 }
}

/// The left factor of a product: the value at `row` and `step` is `floats[row * row_stride + step * step_stride]`.
#[derive(Clone, Copy)]
pub(super) struct Left<'a> {
    pub floats: &'a [f32],
    pub rows: usize,
    pub row_stride: usize,
    pub step_stride: usize,
}

/// `left` times `panel`, which fills [`panel_width`] columns of the result.
pub(super) struct Product<'a> {
    pub left: Left<'a>,
    /// `[step][column]`.
    pub panel: &'a [f32],
    /// Starts at the first of the columns.
    pub result: &'a mut [f32],
    pub result_stride: usize,
    /// Whether to add to the result, or else overwrite it.
    pub accumulate: bool,
    /// What later products will read. It is fetched into the cache at an even pace during this one.
    pub upcoming: [&'a [f32]; 2],
}

impl Product<'_> {
    #[inline(always)]
    pub fn run<S: Simd>(self, simd: S) {
        // The sums take 16 of AVX-512's 32 registers, 12 of AVX2's 16, and 24 of NEON's 32.
        match S::F32_LANES {
            16 => self.run_in_groups::<S, 8, 2>(simd),
            8 => self.run_in_groups::<S, 6, 2>(simd),
            4 => self.run_in_groups::<S, 6, 4>(simd),
            _ => self.run_in_groups::<S, 2, 16>(simd),
        }
    }

    /// Works on at most `ROWS` rows at once. A panel is `VECTORS` wide.
    #[inline(always)]
    fn run_in_groups<S: Simd, const ROWS: usize, const VECTORS: usize>(self, simd: S) {
        let Self { left, panel, result, result_stride, accumulate, upcoming } = self;
        let width = VECTORS * S::F32_LANES;
        let steps = panel.len() / width;
        assert!(width == panel_width::<S>() && left.rows > 0 && steps > 0);
        assert!(reach(left.rows, left.row_stride).saturating_add(reach(steps, left.step_stride)) < left.floats.len());
        assert!(reach(left.rows, result_stride).saturating_add(width) <= result.len());

        let groups = left.rows.div_ceil(ROWS);
        let rounds = groups * (steps / UNROLL).max(1);
        let mut prefetches = [Prefetch::new(upcoming[0], rounds), Prefetch::new(upcoming[1], rounds)];
        // The groups are as equal as can be, since one of few rows has too few sums to hide a multiplication's latency.
        let fewest_rows = left.rows / groups;
        let larger_groups = left.rows % groups;
        let mut first = 0;
        for index in 0..groups {
            let rows = fewest_rows + usize::from(index < larger_groups);
            let group = Group {
                left: left.floats[first * left.row_stride..].as_ptr(),
                row_stride: left.row_stride,
                step_stride: left.step_stride,
                steps,
                panel: panel.as_ptr(),
                result: result[first * result_stride..].as_mut_ptr(),
                result_stride,
                accumulate,
            };
            // SAFETY: The group's rows are among `left.rows`, for all of which the assertions above hold.
            unsafe {
                match rows {
                    1 => group.run::<S, 1, VECTORS>(simd, &mut prefetches),
                    2 => group.run::<S, 2, VECTORS>(simd, &mut prefetches),
                    3 if ROWS >= 3 => group.run::<S, 3, VECTORS>(simd, &mut prefetches),
                    4 if ROWS >= 4 => group.run::<S, 4, VECTORS>(simd, &mut prefetches),
                    5 if ROWS >= 5 => group.run::<S, 5, VECTORS>(simd, &mut prefetches),
                    6 if ROWS >= 6 => group.run::<S, 6, VECTORS>(simd, &mut prefetches),
                    7 if ROWS >= 7 => group.run::<S, 7, VECTORS>(simd, &mut prefetches),
                    8 if ROWS >= 8 => group.run::<S, 8, VECTORS>(simd, &mut prefetches),
                    _ => unreachable!("a group has 1 to {ROWS} rows"),
                }
            }
            first += rows;
        }
    }
}

/// How far the last of `count` values lies from the first.
#[inline(always)]
fn reach(count: usize, stride: usize) -> usize {
    (count - 1).saturating_mul(stride)
}

/// The steps in a round of the inner loop. Each round prefetches once.
const UNROLL: usize = 2;

/// A few rows of a [`Product`].
struct Group {
    left: *const f32,
    row_stride: usize,
    step_stride: usize,
    steps: usize,
    panel: *const f32,
    result: *mut f32,
    result_stride: usize,
    accumulate: bool,
}

impl Group {
    /// # Safety
    ///
    /// `left` and `result` must hold `ROWS` rows, `left` and `panel` must hold `steps` steps, and `panel` and `result`
    /// must be `VECTORS` wide.
    #[inline(always)]
    unsafe fn run<S: Simd, const ROWS: usize, const VECTORS: usize>(&self, simd: S, prefetches: &mut [Prefetch; 2]) {
        let mut sums = [[simd.splat_f32s(0.0); VECTORS]; ROWS];
        // SAFETY: Every step is below `steps`, every row below `ROWS`, and every vector below `VECTORS`.
        unsafe {
            for round in 0..self.steps / UNROLL {
                prefetches[0].advance();
                prefetches[1].advance();
                for step in 0..UNROLL {
                    self.add_step(simd, round * UNROLL + step, &mut sums);
                }
            }
            for step in self.steps / UNROLL * UNROLL..self.steps {
                self.add_step(simd, step, &mut sums);
            }
            for (row, sums) in sums.iter().enumerate() {
                let result = self.result.add(row * self.result_stride).cast::<S::f32s>();
                for (vector, &sum) in sums.iter().enumerate() {
                    let place = result.add(vector);
                    let total = if self.accumulate { simd.add_f32s(place.read_unaligned(), sum) } else { sum };
                    place.write_unaligned(total);
                }
            }
        }
    }

    /// # Safety
    ///
    /// As for [`run`](Self::run), and `step` must be below `steps`.
    #[inline(always)]
    unsafe fn add_step<S: Simd, const ROWS: usize, const VECTORS: usize>(
        &self,
        simd: S,
        step: usize,
        sums: &mut [[S::f32s; VECTORS]; ROWS],
    ) {
        // SAFETY: The caller vouches for the step, and every row is below `ROWS`.
        unsafe {
            let columns = self.panel.cast::<[S::f32s; VECTORS]>().add(step).read_unaligned();
            for (row, sums) in sums.iter_mut().enumerate() {
                let factor = simd.splat_f32s(*self.left.add(row * self.row_stride + step * self.step_stride));
                for vector in 0..VECTORS {
                    sums[vector] = simd.mul_add_e_f32s(factor, columns[vector], sums[vector]);
                }
            }
        }
    }
}

/// Walks over some memory, asking for it to be cached.
struct Prefetch {
    next: *const u8,
    /// In bytes.
    stride: usize,
}

impl Prefetch {
    #[inline(always)]
    fn new(floats: &[f32], rounds: usize) -> Self {
        // An empty slice points at no page, and a prefetch there would search the page tables every time.
        let floats = if floats.is_empty() { &[0.0] } else { floats };
        Self { next: floats.as_ptr().cast(), stride: size_of_val(floats).div_ceil(rounds) }
    }

    /// Rust has no stable prefetch on other processors, which are left to notice the stream themselves.
    #[inline(always)]
    fn advance(&mut self) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: Every x86-64 processor has SSE, and a prefetch does not fault at any address.
        unsafe {
            use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
            _mm_prefetch::<_MM_HINT_T1>(self.next.cast());
        }
        self.next = self.next.wrapping_add(self.stride);
    }
}
