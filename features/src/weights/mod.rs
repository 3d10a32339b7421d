//! The weights of VGG-16's first eight layers, from a file, the cache or the hub.

mod cache;
mod download;
mod error;
mod file;
mod safetensors;
#[cfg(test)]
mod tests;

use std::{
    fmt,
    path::{Path, PathBuf},
    sync::atomic::AtomicBool,
};

pub use self::error::{OfflineCause, WeightsError};
use self::{download::Hub, file::LocalFile};
use crate::layer::{Layer, SHAPES};

/// The weights of the eight layers. All are finite.
#[derive(Clone, PartialEq)]
pub struct Weights {
    layers: Vec<Layer>,
}

impl Weights {
    /// Reads a safetensors file: the published one, or a cut of it. Only the 12 MB of these layers are read.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, WeightsError> {
        safetensors::read(&mut LocalFile::open(path.as_ref())?)
    }

    /// The published weights, from [the cache](Self::cache_path) if they are there and intact, or else downloaded.
    ///
    /// `progress` is given the bytes done and the bytes in all, during a download only. Setting `stop` ends a download
    /// when its next bytes arrive or it times out. `HF_ENDPOINT` names another hub, and `HF_HUB_OFFLINE` forbids the
    /// download. A cache that cannot be written is no error: the next call downloads again.
    pub fn cached_or_downloaded(progress: &mut dyn FnMut(u64, u64), stop: &AtomicBool) -> Result<Self, WeightsError> {
        cache::read_or_download(Self::cache_path().as_deref(), &Hub::from_environment(), progress, stop)
    }

    /// Where the download is kept. `None` if the user has no cache folder.
    pub fn cache_path() -> Option<PathBuf> {
        Some(dirs::cache_dir()?.join("scumble").join("vgg16-features.safetensors"))
    }

    /// Weights for tests, scaled as He et al. do, so that every layer's values are of about the same size.
    pub fn random(seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut uniform = |count: usize, limit: f32| (0..count).map(|_| (2.0 * random.f32() - 1.0) * limit).collect();
        let layers = SHAPES.map(|shape| {
            let fan_in = 9 * shape.inputs;
            let taps = uniform(fan_in * shape.outputs, (6.0 / fan_in as f32).sqrt());
            let biases = uniform(shape.outputs, 0.1);
            Layer { shape, taps, biases }
        });
        Self { layers: layers.into() }
    }

    /// A safetensors file that holds only these layers.
    pub fn to_bytes(&self) -> Vec<u8> {
        safetensors::write(self)
    }

    /// The eight layers, in the order that they run.
    pub fn layers(&self) -> &[Layer] {
        &self.layers
    }
}

impl fmt::Debug for Weights {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Weights").finish_non_exhaustive()
    }
}
