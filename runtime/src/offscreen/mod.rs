//! A device of Scumble's own, for applying styles to pictures, drawing graphs, and timing.

mod bench;
mod filter;
mod gpu;
mod preview;
mod styler;
mod transfer;

#[doc(hidden)]
pub use bench::{Timing, Timings, bench};
pub use filter::Filter;
pub use gpu::{Gpu, GpuError};
pub use preview::Preview;
pub use styler::{DeviceChoice, Styler};
