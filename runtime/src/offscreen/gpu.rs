//! Opening an adapter, and turning its failures into errors.

use std::sync::{Arc, OnceLock};

use wgpu::DeviceType;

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
    pub(super) device: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    /// wgpu reports errors to a callback, which leaves the first here.
    pub(super) first_failure: Arc<OnceLock<String>>,
}

impl Gpu {
    /// Opens it.
    pub fn new() -> Result<Self, GpuError> {
        let adapter = best_adapter().ok_or(GpuError::NoAdapter)?;
        let opened = pollster::block_on(adapter.request_device(&Self::descriptor(&adapter)));
        let (device, queue) = opened.map_err(|error| GpuError::Failed(error.to_string()))?;
        Ok(Self::adopt(adapter, device, queue))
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
        self.device.adapter_info().device_type == DeviceType::Cpu
    }

    /// Waits for all submitted work, and reports the first failure that the device has had.
    pub fn finish(&self) -> Result<(), GpuError> {
        let waited = self.device.poll(wgpu::PollType::wait_indefinitely());
        if let Some(failure) = self.first_failure.get() {
            return Err(GpuError::Failed(failure.clone()));
        }
        waited.map_err(|error| GpuError::Failed(error.to_string()))?;
        Ok(())
    }
}

fn best_adapter() -> Option<wgpu::Adapter> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let wanted_name = std::env::var("WGPU_ADAPTER_NAME").unwrap_or_default().to_lowercase();
    let mut adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
    adapters.retain(|adapter| adapter.get_info().name.to_lowercase().contains(&wanted_name));
    adapters.into_iter().min_by_key(|adapter| Rank::of(&adapter.get_info()))
}

/// The least is the best adapter. The kind of device counts first, and then any other API beats OpenGL.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    device_type: u8,
    is_opengl: bool,
}

impl Rank {
    fn of(info: &wgpu::AdapterInfo) -> Self {
        let device_type = match info.device_type {
            DeviceType::DiscreteGpu => 0,
            DeviceType::IntegratedGpu => 1,
            DeviceType::VirtualGpu => 2,
            DeviceType::Other => 3,
            DeviceType::Cpu => 4,
        };
        Self { device_type, is_opengl: info.backend == wgpu::Backend::Gl }
    }
}
