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
}

const POOL_BYTES: usize = 1 << 30;

impl Hardware {
    pub fn open(choice: DeviceChoice) -> Result<Self, TrainError> {
        let cpu = || Self { device: Device::flex(), adapter: None, pool_bytes: POOL_BYTES };
        match choice {
            DeviceChoice::Cpu => Ok(cpu()),
            DeviceChoice::Auto => {
                Ok(gpu().ok().filter(|(_, is_software)| !is_software).map_or_else(cpu, |(gpu, _)| gpu))
            }
            DeviceChoice::Gpu => Ok(gpu().map_err(TrainError::NoAdapter)?.0),
        }
    }
}

/// The best adapter, and whether it is a software one. burn lets a process open it only once.
fn gpu() -> Result<(Hardware, bool), String> {
    static OPENED: OnceLock<Result<(Hardware, bool), String>> = OnceLock::new();
    let open = || {
        let (device, setup) = Device::wgpu_options().init_with_setup().map_err(|error| error.to_string())?;
        let (info, binding) = (setup.adapter.get_info(), setup.device.limits().max_storage_buffer_binding_size);
        let hardware = Hardware { device, adapter: Some(info.name), pool_bytes: POOL_BYTES.min(binding as usize / 2) };
        Ok((hardware, info.device_type == wgpu::DeviceType::Cpu))
    };
    OPENED.get_or_init(open).clone()
}
