//! The bindings of group 0, which every WGSL shader of ours keeps to.

use super::Handed;

/// The frame.
pub const COLOUR: u32 = 0;
/// Its depth.
pub const DEPTH: u32 = 1;
/// What a compute pass writes.
pub const RESULT: u32 = 2;
/// The strength, the depth scale and the marks seed.
pub const CONTROLS: u32 = 3;
/// The scale and the marks' offset.
pub const VIEW: u32 = 5;
/// What multiplies the strength.
pub const MASK: u32 = 6;
/// Four more channels.
pub const GUIDE: u32 = 7;
/// What a strength of 0 gives.
pub const UNDER: u32 = 10;
/// A grid's learned pixels.
pub const PREPARED: u32 = 11;
/// What the network made of those.
pub const CHANGE: u32 = 12;

/// The texture array that the last pass at a level wrote.
pub fn of_level(handed: Handed) -> u32 {
    match handed {
        Handed::Own => 4,
        Handed::Finer => 8,
        Handed::Coarser => 9,
    }
}
