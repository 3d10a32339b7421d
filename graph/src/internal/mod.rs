//! All that Scumble's other crates need beyond the promised API. It is hidden from rustdoc, and may change.

mod editor;
mod files;
pub mod flat;
mod hosted;
pub mod testing;

pub use self::hosted::{Hosted, host_helpers};
pub use crate::{
    file::Draft,
    interpret::{Map, Maps},
    language::{Easing, Stop, Stops},
};
