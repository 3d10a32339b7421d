//! The sRGB transfer curve. Frames hold encoded values, and float files and lighting hold linear light.

/// The light that an sRGB-encoded value stands for.
pub fn linear(encoded: f32) -> f32 {
    if encoded > 0.04045 { ((encoded + 0.055) / 1.055).powf(2.4) } else { encoded / 12.92 }
}

/// The sRGB-encoded value that stands for so much light.
pub fn encoded(linear: f32) -> f32 {
    if linear > 0.003_130_8 { 1.055 * linear.powf(1.0 / 2.4) - 0.055 } else { 12.92 * linear }
}
