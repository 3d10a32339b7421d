//! Applying a style to pictures in memory, on whichever device suits.

use scumble_model::{Controls, Extras, Frame, Style};

use super::{Filter, Gpu, GpuError};
use crate::Path;

/// Where a [`Styler`] runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum DeviceChoice {
    /// A hardware GPU if there is one, or else the CPU, whose kernels are faster than a software adapter.
    #[default]
    Auto,
    /// All cores.
    Cpu,
    /// The best adapter there is, even a software one, along this path.
    Gpu(Path),
}

/// A style, ready to be applied to pictures of any size on a GPU or on the CPU.
#[derive(Debug)]
pub struct Styler<'a> {
    style: &'a Style,
    /// `None` on the CPU.
    gpu_filter: Option<Filter>,
}

impl<'a> Styler<'a> {
    /// Opens a device and compiles a style for it. Only [`DeviceChoice::Gpu`] can fail.
    pub fn new(style: &'a Style, device: DeviceChoice) -> Result<Self, GpuError> {
        let gpu_filter = match device {
            DeviceChoice::Auto => hardware_gpu().map(|gpu| Filter::new(&gpu, style, Path::Auto)),
            DeviceChoice::Cpu => None,
            DeviceChoice::Gpu(path) => Some(Filter::new(&Gpu::new()?, style, path)),
        };
        Ok(Self { style, gpu_filter })
    }

    /// Applies the style to a picture in place. Only a GPU can fail.
    pub fn apply(&mut self, frame: &mut Frame, controls: Controls) -> Result<(), GpuError> {
        self.apply_with(frame, controls, Extras::default())
    }

    /// The same as [`Styler::apply`], with a guide, a mask or another picture under the look.
    pub fn apply_with(&mut self, frame: &mut Frame, controls: Controls, extras: Extras) -> Result<(), GpuError> {
        match &mut self.gpu_filter {
            Some(filter) => filter.apply_with(frame, controls, extras)?,
            None => scumble_cpu::apply_with(self.style, frame, controls, extras),
        }
        Ok(())
    }
}

fn hardware_gpu() -> Option<Gpu> {
    Gpu::new().ok().filter(|gpu| !gpu.is_software())
}
