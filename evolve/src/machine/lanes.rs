//! One number for each of a block of pixels.

use std::ops::{Deref, DerefMut};

use pulp::{Simd, WithSimd};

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
macro_rules! wide {
    ($code:expr) => {
        $crate::machine::dispatch(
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

/// Sets each lane.
macro_rules! each {
    ($lanes:expr, |$lane:ident| $value:expr) => {
        for $lane in 0..$crate::machine::LANES {
            let value = $value;
            $lanes.0[$lane] = value;
        }
    };
}

/// Adds up over the lanes.
macro_rules! total {
    (|$lane:ident| $value:expr) => {{
        let mut terms = $crate::machine::Lanes::ZERO;
        each!(terms, |$lane| $value);
        terms.dots([&$crate::machine::Lanes::ONE])[0]
    }};
}

/// Sums are written with vectors, since a compiler may not reorder a loop that adds floats.
struct Dots<'a, const N: usize>(&'a Lanes, [&'a Lanes; N]);

impl<const N: usize> WithSimd for Dots<'_, N> {
    type Output = [f32; N];

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> [f32; N] {
        let (mut sums, mut results) = ([[simd.splat_f32s(0.0); 2]; N], [0.0; N]);
        for (pair, [first, second]) in S::as_simd_f32s(&self.0.0).0.as_chunks().0.iter().enumerate() {
            for ([even, odd], other) in sums.iter_mut().zip(self.1) {
                let other = S::as_simd_f32s(&other.0).0;
                *even = simd.mul_add_e_f32s(*first, other[2 * pair], *even);
                *odd = simd.mul_add_e_f32s(*second, other[2 * pair + 1], *odd);
            }
        }
        for (result, [even, odd]) in results.iter_mut().zip(sums) {
            *result = simd.reduce_sum_f32s(simd.add_f32s(even, odd));
        }
        results
    }
}

/// Within the bounds, with NaN at the lower.
#[inline(always)]
pub(crate) fn within(value: f32, low: f32, high: f32) -> f32 {
    let raised = if value > low { value } else { low };
    if raised < high { raised } else { high }
}

impl Lanes {
    pub const ZERO: Self = Self([0.0; LANES]);
    pub const ONE: Self = Self([1.0; LANES]);

    /// The sums of its products with some others.
    #[inline]
    pub fn dots<const N: usize>(&self, others: [&Self; N]) -> [f32; N] {
        pulp::Arch::new().dispatch(Dots(self, others))
    }

    /// The sum of its squares.
    pub fn energy(&self) -> f32 {
        self.dots([self])[0]
    }

    pub fn add(&mut self, other: &Self) {
        wide!(each!(self, |lane| self[lane] + other[lane]));
    }

    pub fn mean(&self) -> f32 {
        self.dots([&Self::ONE])[0] / LANES as f32
    }

    /// The standard deviation.
    pub fn spread(&self) -> f32 {
        let mean = self.mean();
        (total!(|lane| (self[lane] - mean).powi(2)) / LANES as f32).sqrt()
    }

    /// The least and the most.
    pub fn range(&self) -> [f32; 2] {
        self.iter().fold([f32::MAX, f32::MIN], |[least, most], &value| [least.min(value), most.max(value)])
    }
}
