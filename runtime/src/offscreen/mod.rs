//! A device of Scumble's own, for applying styles to pictures, drawing graphs, and timing.

mod bench;
mod filter;
mod gpu;
mod internal;
mod preview;
mod resources;
pub(crate) mod stack;
mod styler;

#[doc(hidden)]
pub use bench::{Timing, Timings, bench, cpu_microseconds};
pub use filter::Filter;
pub use gpu::{Gpu, GpuError};
pub use preview::Preview;
pub use styler::{DeviceChoice, Styler};
