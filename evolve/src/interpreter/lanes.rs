//! One number for each of a block of pixels, and loops over them that compile to vector instructions.

use std::ops::{Deref, DerefMut};

use pulp::{Simd, WithSimd};

/// The pixels in a block.
pub(crate) const LANES: usize = 256;

#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Lanes(pub [f32; LANES]);

impl Deref for Lanes {
    type Target = [f32; LANES];

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for Lanes {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

/// Runs code with the widest vector instructions that this processor has. What it calls must be inlined.
macro_rules! vectorised {
    ($code:expr) => {
        $crate::interpreter::dispatch(
            #[inline(always)]
            || $code,
        )
    };
}

/// The bound makes the closure one that is only called once. Any other is reached through a shim that isn't inlined.
#[inline(always)]
pub(crate) fn dispatch<T>(code: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(code)
}

/// Sets each lane. It is a macro so that the value is always inlined, and may read the lanes that are being set.
macro_rules! set_lanes {
    ($lanes:expr, |$lane:ident| $value:expr) => {
        for $lane in 0..$crate::interpreter::LANES {
            let value = $value;
            $lanes.0[$lane] = value;
        }
    };
}

/// Adds a value up over the lanes.
macro_rules! sum_lanes {
    (|$lane:ident| $value:expr) => {{
        let mut terms = $crate::interpreter::Lanes::ZERO;
        set_lanes!(terms, |$lane| $value);
        terms.sum()
    }};
}

/// Written with explicit vectors, since a compiler may not reorder a loop that adds floats.
struct DotProducts<'a, const N: usize> {
    left: &'a Lanes,
    rights: [&'a Lanes; N],
}

impl<const N: usize> WithSimd for DotProducts<'_, N> {
    type Output = [f32; N];

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> [f32; N] {
        // Even and odd vectors have a sum each, so that an addition needn't wait for the one before.
        let mut sums = [[simd.splat_f32s(0.0); 2]; N];
        let (left, _) = S::as_simd_f32s(&self.left.0);
        let (left_pairs, _) = left.as_chunks::<2>();
        for (pair, [left_even, left_odd]) in left_pairs.iter().enumerate() {
            for ([even, odd], right) in sums.iter_mut().zip(self.rights) {
                let (right, _) = S::as_simd_f32s(&right.0);
                *even = simd.mul_add_e_f32s(*left_even, right[2 * pair], *even);
                *odd = simd.mul_add_e_f32s(*left_odd, right[2 * pair + 1], *odd);
            }
        }
        let mut products = [0.0; N];
        for (product, [even, odd]) in products.iter_mut().zip(sums) {
            *product = simd.reduce_sum_f32s(simd.add_f32s(even, odd));
        }
        products
    }
}

/// Unlike `f32::clamp`, it takes NaN to the lower bound.
#[inline(always)]
pub(crate) fn clamp(value: f32, low: f32, high: f32) -> f32 {
    let raised = if value > low { value } else { low };
    if raised < high { raised } else { high }
}

/// The least and the most of some numbers.
pub(crate) fn bounds(values: &[f32]) -> (f32, f32) {
    let least = values.iter().copied().fold(f32::MAX, f32::min);
    let most = values.iter().copied().fold(f32::MIN, f32::max);
    (least, most)
}

impl Lanes {
    pub const ZERO: Self = Self([0.0; LANES]);
    pub const ONE: Self = Self([1.0; LANES]);

    pub fn from_fn(value: impl FnMut(usize) -> f32) -> Self {
        Self(std::array::from_fn(value))
    }

    /// Its dot products with several others, in one pass over it.
    #[inline]
    pub fn dots<const N: usize>(&self, others: [&Self; N]) -> [f32; N] {
        pulp::Arch::new().dispatch(DotProducts { left: self, rights: others })
    }

    #[inline]
    pub fn dot(&self, other: &Self) -> f32 {
        self.dots([other])[0]
    }

    #[inline]
    pub fn sum(&self) -> f32 {
        self.dot(&Self::ONE)
    }

    pub fn sum_of_squares(&self) -> f32 {
        self.dot(self)
    }

    pub fn add(&mut self, other: &Self) {
        vectorised!(set_lanes!(self, |lane| self[lane] + other[lane]));
    }

    pub fn mean(&self) -> f32 {
        self.sum() / LANES as f32
    }

    pub fn standard_deviation(&self) -> f32 {
        let mean = self.mean();
        (sum_lanes!(|lane| (self[lane] - mean).powi(2)) / LANES as f32).sqrt()
    }
}
