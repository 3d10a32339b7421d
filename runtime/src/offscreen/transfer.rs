//! Moving pixels to textures and back.

use wgpu::{Buffer, BufferUsages, CommandEncoder, Texture, util::DeviceExt};

use super::{Gpu, GpuError};

fn row_bytes(texture: &Texture) -> u32 {
    texture.width() * texture.format().block_copy_size(None).expect("a colour format has a size")
}

impl Gpu {
    /// Fills a colour texture with rows that have no padding.
    #[doc(hidden)]
    pub fn upload(&self, texture: &Texture, bytes: &[u8]) {
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes(texture)), ..Default::default() };
        self.queue().write_texture(texture.as_image_copy(), bytes, layout, texture.size());
    }

    /// Submits an encoder, and reads what a colour texture then holds, as rows with no padding.
    #[doc(hidden)]
    pub fn download<T: bytemuck::Pod>(
        &self,
        mut encoder: CommandEncoder,
        texture: &Texture,
    ) -> Result<Vec<T>, GpuError> {
        let row = row_bytes(texture) as usize;
        let stride = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize);
        let buffer = self.readable(stride * texture.height() as usize);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride as u32), ..Default::default() };
        let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
        self.read(encoder, &buffer, |bytes| {
            let mut values = Vec::with_capacity(row * texture.height() as usize / size_of::<T>());
            bytes.chunks(stride).for_each(|padded| values.extend_from_slice(bytemuck::cast_slice(&padded[..row])));
            values
        })
    }

    /// Submits an encoder, and reads the first so many timestamps, in ticks.
    pub(crate) fn timestamps(
        &self,
        mut encoder: CommandEncoder,
        queries: &wgpu::QuerySet,
        count: u32,
    ) -> Result<Vec<u64>, GpuError> {
        let resolved = self.buffer(8 * count as usize, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC);
        let readable = self.readable(8 * count as usize);
        encoder.resolve_query_set(queries, 0..count, &resolved, 0);
        encoder.copy_buffer_to_buffer(&resolved, 0, &readable, 0, readable.size());
        self.read(encoder, &readable, |bytes| bytemuck::cast_slice(bytes).to_vec())
    }

    /// Dispatches a grid of workgroups, each of which writes one float to the binding after the inputs.
    #[doc(hidden)]
    pub fn compute(
        &self,
        pipeline: &wgpu::ComputePipeline,
        inputs: &[&Buffer],
        [across, down]: [usize; 2],
    ) -> Result<Vec<f32>, GpuError> {
        let results = self.buffer(4 * across * down, BufferUsages::STORAGE | BufferUsages::COPY_SRC);
        let (readable, mut encoder) = (self.readable(4 * across * down), self.encoder());
        let buffers = (0..).zip(inputs.iter().copied().chain([&results]).map(Buffer::as_entire_binding));
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &crate::textures::bind(self.device(), &pipeline.get_bind_group_layout(0), buffers), &[]);
        pass.dispatch_workgroups(across as u32, down as u32, 1);
        drop(pass);
        encoder.copy_buffer_to_buffer(&results, 0, &readable, 0, readable.size());
        self.read(encoder, &readable, |bytes| bytemuck::cast_slice(bytes).to_vec())
    }

    fn readable(&self, bytes: usize) -> Buffer {
        self.buffer(bytes, BufferUsages::COPY_DST | BufferUsages::MAP_READ)
    }

    #[doc(hidden)]
    pub fn filled<T: bytemuck::Pod>(&self, values: &[T], usage: BufferUsages) -> Buffer {
        let contents = bytemuck::cast_slice(values);
        self.device().create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
    }

    pub(crate) fn buffer(&self, bytes: usize, usage: BufferUsages) -> Buffer {
        self.device().create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: bytes as u64,
            usage,
            mapped_at_creation: false,
        })
    }

    /// Submits an encoder, and hands over what a [readable](Gpu::readable) buffer then holds.
    fn read<T>(&self, encoder: CommandEncoder, buffer: &Buffer, take: impl FnOnce(&[u8]) -> T) -> Result<T, GpuError> {
        self.queue().submit([encoder.finish()]);
        buffer.map_async(wgpu::MapMode::Read, .., drop);
        self.finish()?;
        Ok(take(&buffer.get_mapped_range(..).map_err(|error| GpuError::Failed(error.to_string()))?))
    }

    pub(crate) fn encoder(&self) -> CommandEncoder {
        self.device().create_command_encoder(&Default::default())
    }

    /// A texture that can be used in every way.
    pub(crate) fn texture(&self, size: [usize; 2], format: wgpu::TextureFormat) -> Result<Texture, GpuError> {
        use wgpu::TextureUsages as Usage;
        let wanted = Usage::COPY_SRC
            | Usage::COPY_DST
            | Usage::TEXTURE_BINDING
            | Usage::STORAGE_BINDING
            | Usage::RENDER_ATTACHMENT;
        let guaranteed = format.guaranteed_format_features(self.device().features()).allowed_usages;
        let usage = wanted & guaranteed & self.adapter.get_texture_format_features(format).allowed_usages;
        Ok(crate::textures::create(self.device(), self.extent(size)?, format, usage))
    }
}
