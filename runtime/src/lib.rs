//! Applies a Scumble style to rendered frames, on the caller's own wgpu device and textures.
//!
//! ```
//! use scumble_runtime::{CnnEffect, Style, wgpu};
//! # fn frame(
//! #     device: &wgpu::Device, queue: &wgpu::Queue, format: wgpu::TextureFormat, [colour, depth, target]: [wgpu::Texture; 3],
//! # ) -> Result<(), Box<dyn std::error::Error>> {
//!
//! let mut effect = CnnEffect::new(device, &Style::load("identity")?, format);
//!
//! // Each frame, in the caller's own encoder:
//! let mut encoder = device.create_command_encoder(&Default::default());
//! effect.encode(&mut encoder, &colour, Some(&depth), &target)?;
//! queue.submit([encoder.finish()]);
//! # Ok(())
//! # }
//! ```

mod effect;
#[cfg(feature = "offscreen")]
mod graph_bindings;
#[cfg(feature = "offscreen")]
pub mod offscreen;
#[cfg(feature = "scenes")]
pub mod scene;
mod textures;

pub use effect::{CnnEffect, EffectError, EffectOptions, ExtraViews, Path, View};
pub use scumble_model::{Controls, Extras, Style, StyleError};
pub use scumble_shaders::{Effect, EffectPass};
/// The wgpu that this crate is built with. Devices and textures must come from the same version.
pub use wgpu;
