//! Drawing graphs without compiling a shader for each.
//!
//! The graph crate's own interpreter draws whole pictures of one graph. This draws scattered pixels of very many, and
//! redraws only what one number affects, which tuning rests on.

#[macro_use]
mod lanes;
mod cpu;
mod math;
mod noise;
mod program;

pub(crate) use self::{
    cpu::{Block, Evaluator},
    lanes::{LANES, Lanes, bounds, clamp, dispatch},
    program::{Address, Edge, ForwardSlice, Number, Program},
};
