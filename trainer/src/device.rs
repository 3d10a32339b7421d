//! Choosing and opening the device that burn trains on.

use std::sync::OnceLock;

use burn::tensor::Device;

use crate::TrainError;

/// Where to train.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum DeviceChoice {
    /// A hardware GPU if there is one, or else the CPU.
    #[default]
    Auto,
    /// All cores of the CPU.
    Cpu,
    /// The best graphics adapter, even a software one.
    Gpu,
}

#[derive(Clone, Debug)]
pub(crate) struct Hardware {
    pub device: Device,
    /// The adapter's name, or `None` on the CPU.
    pub adapter: Option<String>,
    /// The most bytes of pictures to keep for drawing patches from.
    pub pool_bytes: usize,
    /// The most bytes that a shader can work in, or `None` on the CPU.
    pub largest_buffer: Option<usize>,
}

const POOL_BYTES: usize = 1 << 30;

impl Hardware {
    pub fn open(choice: DeviceChoice) -> Result<Self, TrainError> {
        match choice {
            DeviceChoice::Cpu => Ok(Self::cpu()),
            DeviceChoice::Auto => match Gpu::best() {
                Ok(gpu) if !gpu.is_software => Ok(gpu.hardware.clone()),
                _ => Ok(Self::cpu()),
            },
            DeviceChoice::Gpu => match Gpu::best() {
                Ok(gpu) => Ok(gpu.hardware.clone()),
                Err(NoAdapter(cause)) => Err(TrainError::NoAdapter(cause.clone())),
            },
        }
    }

    pub fn cpu() -> Self {
        Self { device: Device::flex(), adapter: None, pool_bytes: POOL_BYTES, largest_buffer: None }
    }
}

struct Gpu {
    hardware: Hardware,
    is_software: bool,
}

/// What burn said when it could open none.
struct NoAdapter(String);

impl Gpu {
    /// The best adapter. burn lets a process open it only once.
    fn best() -> &'static Result<Self, NoAdapter> {
        static OPENED: OnceLock<Result<Gpu, NoAdapter>> = OnceLock::new();
        OPENED.get_or_init(Self::open)
    }

    fn open() -> Result<Self, NoAdapter> {
        let (device, setup) = Device::wgpu_options().init_with_setup().map_err(|error| NoAdapter(error.to_string()))?;
        let info = setup.adapter.get_info();
        let limits = setup.device.limits();
        let largest_buffer = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size) as usize;
        Ok(Self {
            hardware: Hardware {
                device,
                adapter: Some(info.name),
                pool_bytes: POOL_BYTES.min(largest_buffer / 2),
                largest_buffer: Some(largest_buffer),
            },
            is_software: info.device_type == wgpu::DeviceType::Cpu,
        })
    }
}
