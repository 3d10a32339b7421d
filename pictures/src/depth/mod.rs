//! Depth: the forms that engines write it in, and whether a picture's suits a style.

mod encoding;
mod range;

pub use encoding::DepthEncoding;
pub use range::{DepthWarning, ExpectedDepth, depth_range};
