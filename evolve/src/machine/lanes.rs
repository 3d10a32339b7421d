//! One number for each of a block of pixels.

use std::ops::{Deref, DerefMut};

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
        pulp::Arch::new().dispatch(
            #[inline(always)]
            || $code,
        )
    };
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

/// Adds up over the lanes, in an order that vectorises and is the same on every processor.
macro_rules! total {
    (|$lane:ident| $value:expr) => {{
        let mut sums = [0.0_f32; 16];
        for start in 0..$crate::machine::LANES / 16 {
            for (offset, sum) in sums.iter_mut().enumerate() {
                let $lane = 16 * start + offset;
                *sum += $value;
            }
        }
        $crate::machine::fold(sums)
    }};
}

#[inline(always)]
pub(crate) fn fold(sums: [f32; 16]) -> f32 {
    let quarters: [f32; 4] = std::array::from_fn(|at| (sums[at] + sums[at + 8]) + (sums[at + 4] + sums[at + 12]));
    (quarters[0] + quarters[2]) + (quarters[1] + quarters[3])
}

/// Within the bounds, with NaN at the lower.
#[inline(always)]
pub(crate) fn within(value: f32, low: f32, high: f32) -> f32 {
    let raised = if value > low { value } else { low };
    if raised < high { raised } else { high }
}

impl Lanes {
    pub const ZERO: Self = Self([0.0; LANES]);

    pub fn mean(&self) -> f32 {
        total!(|lane| self[lane]) / LANES as f32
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
