//! Drawing graphs without compiling a shader for each.
//!
//! The graph crate's own interpreter draws whole pictures of one graph. These draw scattered pixels of very many: the
//! CPU's also redraws only what one number affects, which tuning rests on, and the GPU's scores a whole generation.

#[macro_use]
mod lanes;
mod cpu;
mod gpu;
mod math;
mod noise;
mod program;

pub(crate) use self::{
    cpu::{Block, Evaluator},
    gpu::{Bytecode, GpuScorer},
    lanes::{LANES, Lanes, bounds, clamp, dispatch},
    program::{Address, Edge, ForwardSlice, Number, Program},
};
