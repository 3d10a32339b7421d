//! What Scumble's other crates and its tests need beyond the public API. These items may change in any release.

use std::sync::{Arc, OnceLock};

use scumble_graph::Compiled;
use wgpu::{Buffer, BufferUsages, CommandEncoder, ComputePipeline, Features, ShaderModule, Texture, util::DeviceExt};

use super::{
    Gpu, GpuError, Preview,
    preview::{MatrixOrder, Stage},
};
use crate::textures;

impl Gpu {
    /// All that helps, of what an adapter has.
    #[doc(hidden)]
    pub fn descriptor(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
        let helpful = Features::SHADER_F16
            | Features::BGRA8UNORM_STORAGE
            | Features::TIMESTAMP_QUERY
            | Features::PASSTHROUGH_SHADERS;
        wgpu::DeviceDescriptor {
            required_features: adapter.features() & helpful,
            required_limits: adapter.limits(),
            ..Default::default()
        }
    }

    /// Takes over a device that is open already, such as a window's.
    #[doc(hidden)]
    pub fn adopt(adapter: wgpu::Adapter, device: wgpu::Device, queue: wgpu::Queue) -> Self {
        let first_failure = Arc::new(OnceLock::new());
        let failure = first_failure.clone();
        device.on_uncaptured_error(Arc::new(move |error| {
            failure.get_or_init(|| error.to_string());
        }));
        Self { adapter, device, queue, first_failure }
    }

    /// A buffer that holds these values.
    #[doc(hidden)]
    pub fn filled<T: bytemuck::Pod>(&self, values: &[T], usage: BufferUsages) -> Buffer {
        let contents = bytemuck::cast_slice(values);
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
    }

    /// Fills a colour texture with rows that have no padding.
    #[doc(hidden)]
    pub fn upload(&self, texture: &Texture, bytes: &[u8]) {
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes(texture)), ..Default::default() };
        self.queue.write_texture(texture.as_image_copy(), bytes, layout, texture.size());
    }

    /// Submits an encoder, and reads what a colour texture then holds, as rows with no padding.
    #[doc(hidden)]
    pub fn download<T: bytemuck::Pod>(
        &self,
        mut encoder: CommandEncoder,
        texture: &Texture,
    ) -> Result<Vec<T>, GpuError> {
        let height = texture.height() as usize;
        let row_bytes = row_bytes(texture) as usize;
        let stride = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize);
        let staging = self.staging_buffer(stride * height);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride as u32), ..Default::default() };
        let destination = wgpu::TexelCopyBufferInfo { buffer: &staging, layout };
        encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());

        let bytes = self.submit_and_map(encoder, &staging)?;
        let mut values = Vec::with_capacity(row_bytes * height / size_of::<T>());
        for padded_row in bytes.chunks(stride) {
            values.extend_from_slice(bytemuck::cast_slice(&padded_row[..row_bytes]));
        }
        Ok(values)
    }

    /// A shader's only entry point, with the layout that it implies.
    #[doc(hidden)]
    pub fn compute_pipeline(&self, wgsl: &str) -> ComputePipeline {
        self.entry_pipeline(&self.shader_module(wgsl), None)
    }

    pub(super) fn shader_module(&self, wgsl: &str) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(wgsl.into());
        self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
    }

    /// A module with one entry point needs no name for it.
    pub(super) fn entry_pipeline(&self, module: &wgpu::ShaderModule, entry_point: Option<&str>) -> ComputePipeline {
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module,
            entry_point,
            compilation_options: Default::default(),
            cache: None,
        })
    }

    /// Dispatches a grid of workgroups, each of which writes one float to the binding after the inputs.
    #[doc(hidden)]
    pub fn compute(
        &self,
        pipeline: &ComputePipeline,
        inputs: &[&Buffer],
        [across, down]: [usize; 2],
    ) -> Result<Vec<f32>, GpuError> {
        let results = self.buffer(size_of::<f32>() * across * down, BufferUsages::STORAGE | BufferUsages::COPY_SRC);
        let mut buffers: Vec<_> = inputs.iter().map(|input| input.as_entire_binding()).collect();
        buffers.push(results.as_entire_binding());
        let bindings = textures::bind(&self.device, &pipeline.get_bind_group_layout(0), (0..).zip(buffers));

        let mut encoder = self.encoder();
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &bindings, &[]);
        pass.dispatch_workgroups(across as u32, down as u32, 1);
        drop(pass);
        self.download_buffer(encoder, &results)
    }
}

fn row_bytes(texture: &Texture) -> u32 {
    texture.width() * texture.format().block_copy_size(None).expect("a colour format has a size")
}

impl Preview {
    /// Takes a module and an entry point for each stage, in any language, with the bindings of the WGSL. HLSL's have
    /// `row_vectors`.
    #[doc(hidden)]
    pub fn from_stages(
        gpu: &Gpu,
        compiled: &Compiled,
        [vertex, pixel]: [(&ShaderModule, &str); 2],
        row_vectors: bool,
    ) -> Self {
        let vertex = Stage { module: vertex.0, entry_point: vertex.1 };
        let pixel = Stage { module: pixel.0, entry_point: pixel.1 };
        let order = if row_vectors { MatrixOrder::Rows } else { MatrixOrder::Columns };
        Self::with_stages(gpu, compiled, vertex, pixel, order)
    }
}
