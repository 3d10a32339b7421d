//! Making buffers and textures on a [`Gpu`], and reading them back.

use scumble_model::{Frame, Pixels};
use scumble_pictures::Sample;
use wgpu::{Buffer, BufferUsages, CommandEncoder, QuerySet, Texture, TextureFormat, TextureUsages};

use super::{Gpu, GpuError};
use crate::textures;

impl Gpu {
    pub(crate) fn encoder(&self) -> CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    pub(crate) fn buffer(&self, bytes: usize, usage: BufferUsages) -> Buffer {
        let descriptor = wgpu::BufferDescriptor { label: None, size: bytes as u64, usage, mapped_at_creation: false };
        self.device.create_buffer(&descriptor)
    }

    /// A graph's parameters, and a row of zeros, since an empty buffer can't be bound.
    pub(crate) fn parameter_buffer(&self, parameters: &[[f32; 4]]) -> Buffer {
        let mut rows = parameters.to_vec();
        rows.push([0.0; 4]);
        self.filled(&rows, BufferUsages::UNIFORM)
    }

    /// The extent of a texture of this size, if the adapter allows one.
    pub(crate) fn extent(&self, size: [usize; 2]) -> Result<[u32; 3], GpuError> {
        let limit = self.device.limits().max_texture_dimension_2d;
        if size.iter().any(|&side| side > limit as usize) {
            return Err(GpuError::Size(size, limit));
        }
        Ok([size[0] as u32, size[1] as u32, 1])
    }

    /// A texture that can be used in every way that its format allows.
    pub(crate) fn texture(&self, size: [usize; 2], format: TextureFormat) -> Result<Texture, GpuError> {
        let wanted = TextureUsages::COPY_SRC
            | TextureUsages::COPY_DST
            | TextureUsages::TEXTURE_BINDING
            | TextureUsages::STORAGE_BINDING
            | TextureUsages::RENDER_ATTACHMENT;
        let allowed_by_webgpu = format.guaranteed_format_features(self.device.features()).allowed_usages;
        let allowed_by_adapter = self.adapter.get_texture_format_features(format).allowed_usages;
        let usage = wanted & allowed_by_webgpu & allowed_by_adapter;
        Ok(textures::create(&self.device, self.extent(size)?, format, usage))
    }

    /// The same, holding these values.
    pub(crate) fn filled_texture<T: bytemuck::Pod>(
        &self,
        size: [usize; 2],
        format: TextureFormat,
        values: &[T],
    ) -> Result<Texture, GpuError> {
        let texture = self.texture(size, format)?;
        self.upload(&texture, bytemuck::cast_slice(values));
        Ok(texture)
    }

    /// A texture of a picture's colour, with its numbers as they are. Sixteen bits become floats.
    pub(crate) fn texture_of(&self, frame: &Frame) -> Result<Texture, GpuError> {
        match &frame.pixels {
            Pixels::Eight(pixels) => self.filled_texture(frame.size(), TextureFormat::Rgba8Unorm, pixels),
            Pixels::Sixteen(pixels) => {
                let floats = Vec::from_iter(pixels.as_flattened().iter().map(|sample| sample.to_unit()));
                self.filled_texture(frame.size(), TextureFormat::Rgba32Float, &floats)
            }
        }
    }

    /// Submits an encoder, and reads what an `Rgba8Unorm` texture then holds.
    pub(crate) fn download_frame(&self, encoder: CommandEncoder, texture: &Texture) -> Result<Frame, GpuError> {
        let pixels = Pixels::Eight(self.download(encoder, texture)?);
        Ok(Frame { width: texture.width() as usize, height: texture.height() as usize, pixels, depth: None })
    }

    /// Submits an encoder, and reads the first so many timestamps, in ticks.
    pub(crate) fn timestamps(
        &self,
        mut encoder: CommandEncoder,
        queries: &QuerySet,
        count: u32,
    ) -> Result<Vec<u64>, GpuError> {
        let bytes = size_of::<u64>() * count as usize;
        let resolved = self.buffer(bytes, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC);
        encoder.resolve_query_set(queries, 0..count, &resolved, 0);
        self.download_buffer(encoder, &resolved)
    }

    /// Submits an encoder, and reads what a buffer then holds.
    pub(super) fn download_buffer<T: bytemuck::Pod>(
        &self,
        mut encoder: CommandEncoder,
        buffer: &Buffer,
    ) -> Result<Vec<T>, GpuError> {
        let staging = self.staging_buffer(buffer.size() as usize);
        encoder.copy_buffer_to_buffer(buffer, 0, &staging, 0, buffer.size());
        let bytes = self.submit_and_map(encoder, &staging)?;
        Ok(bytemuck::cast_slice(&bytes).to_vec())
    }

    /// One that is copied into, for the CPU to read.
    pub(super) fn staging_buffer(&self, bytes: usize) -> Buffer {
        self.buffer(bytes, BufferUsages::COPY_DST | BufferUsages::MAP_READ)
    }

    /// Submits an encoder, waits for it, and gives what a staging buffer then holds.
    pub(super) fn submit_and_map(
        &self,
        encoder: CommandEncoder,
        staging: &Buffer,
    ) -> Result<wgpu::BufferView, GpuError> {
        self.queue.submit([encoder.finish()]);
        // If mapping fails, so does asking for the range.
        staging.map_async(wgpu::MapMode::Read, .., drop);
        self.finish()?;
        staging.get_mapped_range(..).map_err(|error| GpuError::Failed(error.to_string()))
    }
}
