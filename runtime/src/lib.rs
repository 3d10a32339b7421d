//! Applies a Scumble style to rendered frames, on the caller's own wgpu device and textures.
//!
//! ```
//! use scumble_runtime::{CnnEffect, Style};
//! # let gpu = scumble_runtime::offscreen::Gpu::new()?;
//! # let (device, queue, format) = (gpu.device(), gpu.queue(), wgpu::TextureFormat::Rgba8Unorm);
//! # let texture = |format| device.create_texture(&wgpu::TextureDescriptor {
//! #     label: None, size: wgpu::Extent3d::default(), mip_level_count: 1, sample_count: 1, format, view_formats: &[],
//! #     dimension: wgpu::TextureDimension::D2,
//! #     usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::RENDER_ATTACHMENT,
//! # });
//! # let (colour, depth, target) = (texture(format), texture(wgpu::TextureFormat::Depth32Float), texture(format));
//!
//! let mut effect = CnnEffect::new(device, &Style::load("identity")?, format);
//!
//! // Each frame, in the caller's own encoder:
//! let mut encoder = device.create_command_encoder(&Default::default());
//! effect.encode(&mut encoder, &colour, Some(&depth), &target)?;
//! queue.submit([encoder.finish()]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod effect;
#[cfg(feature = "offscreen")]
pub mod offscreen;
#[cfg(feature = "scenes")]
pub mod scene;
mod textures;

pub use effect::{CnnEffect, EffectError, EffectOptions, Path};
pub use scumble_model::{Controls, Style, StyleError};
pub use scumble_shaders::{Effect, EffectPass};
