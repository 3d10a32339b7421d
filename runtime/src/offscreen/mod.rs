//! A device of Scumble's own, for applying styles to pictures, drawing the built-in scene and graphs, and timing.

mod bench;
mod filter;
mod gpu;
mod preview;
mod render;
mod transfer;

pub use bench::{Timing, Timings, bench};
pub use filter::Filter;
pub use gpu::{Gpu, GpuError};
pub use preview::Preview;
pub use render::Renderer;
