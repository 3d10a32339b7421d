//! A plane wave that is fixed to the screen.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A whole turn, in the units of a wave's phase.
const TURN: f64 = 4_294_967_296.0;

/// A wave's frequency: how far its phase moves with a pixel across and with a pixel down, in 2³²nds of a turn. Whole
/// turns wrap round, so the phase is exact however large the frame is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Wave(pub [u32; 2]);

impl Wave {
    /// The most that a network can read.
    pub const MOST: usize = 8;

    /// From its turns for each pixel across and down.
    pub fn from_turns(turns: [f64; 2]) -> Self {
        Self(turns.map(|turns| (turns * TURN).round() as i64 as u32))
    }

    /// The wave whose crests are `period` pixels apart in a direction, in degrees clockwise from the right.
    pub fn from_period(period: f64, degrees: f64) -> Self {
        let (down, across) = degrees.to_radians().sin_cos();
        Self::from_turns([across / period, down / period])
    }

    /// Its turns for each pixel across and down, from -0.5 to 0.5.
    pub fn turns(self) -> [f64; 2] {
        self.0.map(|phase| f64::from(phase as i32) / TURN)
    }
}

impl fmt::Display for Wave {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [across, down] = self.turns();
        let degrees = down.atan2(across).to_degrees().round().rem_euclid(180.0).abs();
        write!(f, "{:.2} pixels at {degrees}°", 1.0 / across.hypot(down))
    }
}
