//! Opening an adapter, and turning its failures into errors.

use std::sync::{Arc, OnceLock};

use wgpu::Features;

use crate::EffectError;

/// Why work on the GPU can't be done.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum GpuError {
    #[error("there is no graphics adapter; install a GPU driver, or a software one such as mesa-vulkan-drivers")]
    NoAdapter,
    #[error("the graphics adapter failed: {0}")]
    Failed(String),
    #[error("{w}x{h} is larger than this adapter's limit of {1} pixels a side; choose a smaller size", w = .0[0], h = .0[1])]
    Size([usize; 2], u32),
    #[error("this adapter has no timestamp queries, so it can't be timed")]
    NoTimestamps,
    #[error(transparent)]
    Effect(#[from] EffectError),
}

/// The best adapter there is, opened with all that helps. The variables `WGPU_BACKEND` and `WGPU_ADAPTER_NAME` choose
/// another.
#[derive(Clone, Debug)]
pub struct Gpu {
    pub(super) adapter: wgpu::Adapter,
    device: wgpu::Device,
    queue: wgpu::Queue,
    failure: Arc<OnceLock<String>>,
}

impl Gpu {
    /// Opens it.
    pub fn new() -> Result<Self, GpuError> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let wanted = std::env::var("WGPU_ADAPTER_NAME").unwrap_or_default().to_lowercase();
        let rank = |adapter: &wgpu::Adapter| {
            use wgpu::DeviceType::*;
            let info = adapter.get_info();
            let kind =
                [DiscreteGpu, IntegratedGpu, VirtualGpu, Other, Cpu].iter().position(|&kind| kind == info.device_type);
            (kind, info.backend == wgpu::Backend::Gl)
        };
        let adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all())).into_iter();
        let adapter =
            adapters.filter(|adapter| adapter.get_info().name.to_lowercase().contains(&wanted)).min_by_key(rank);
        let adapter = adapter.ok_or(GpuError::NoAdapter)?;
        let opened = pollster::block_on(adapter.request_device(&Self::descriptor(&adapter)));
        let (device, queue) = opened.map_err(|error| GpuError::Failed(error.to_string()))?;
        Ok(Self::adopt(adapter, device, queue))
    }

    /// All that helps, of what an adapter has.
    #[doc(hidden)]
    pub fn descriptor(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
        wgpu::DeviceDescriptor {
            required_features: adapter.features()
                & (Features::SHADER_F16 | Features::TIMESTAMP_QUERY | Features::PASSTHROUGH_SHADERS),
            required_limits: adapter.limits(),
            ..Default::default()
        }
    }

    /// Takes over a device that a window has opened.
    #[doc(hidden)]
    pub fn adopt(adapter: wgpu::Adapter, device: wgpu::Device, queue: wgpu::Queue) -> Self {
        let failure = Arc::<OnceLock<String>>::default();
        let first = failure.clone();
        device.on_uncaptured_error(Arc::new(move |error| _ = first.set(error.to_string())));
        Self { adapter, device, queue, failure }
    }

    /// The device.
    pub fn device(&self) -> &wgpu::Device {
        &self.device
    }

    /// Its queue.
    pub fn queue(&self) -> &wgpu::Queue {
        &self.queue
    }

    /// The adapter's name, and the API that reaches it.
    pub fn name(&self) -> String {
        let info = self.device.adapter_info();
        format!("{} ({:?})", info.name, info.backend)
    }

    /// Whether the adapter is a program on the CPU.
    pub fn is_software(&self) -> bool {
        self.device.adapter_info().device_type == wgpu::DeviceType::Cpu
    }

    /// Waits for all submitted work, and reports the first failure that the device has had.
    pub fn finish(&self) -> Result<(), GpuError> {
        let waited = self.device.poll(wgpu::PollType::wait_indefinitely());
        let failure = self.failure.get().cloned().or(waited.err().map(|error| error.to_string()));
        failure.map_or(Ok(()), |failure| Err(GpuError::Failed(failure)))
    }

    /// A shader's only entry point, with the layout that it implies.
    #[doc(hidden)]
    pub fn compute_pipeline(&self, wgsl: &str) -> wgpu::ComputePipeline {
        let source = wgpu::ShaderSource::Wgsl(wgsl.into());
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        })
    }

    /// The extent of a texture of this size, if the adapter allows one.
    pub(crate) fn extent(&self, size: [usize; 2]) -> Result<[u32; 3], GpuError> {
        let limit = self.device.limits().max_texture_dimension_2d;
        match size.iter().all(|&side| side <= limit as usize) {
            true => Ok([size[0] as u32, size[1] as u32, 1]),
            false => Err(GpuError::Size(size, limit)),
        }
    }
}
