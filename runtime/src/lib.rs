//! Applies a Scumble style to rendered frames, on the caller's wgpu device
