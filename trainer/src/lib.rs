//! Learns a Scumble style from before/after pictures, on burn
