//! What a pass writes, and in which format.

/// A format that a compute shader can write.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs, reason = "these are WebGPU's names")]
pub enum StorageFormat {
    Rgba8Unorm,
    /// Only on some adapters.
    Bgra8Unorm,
    Rgba16Float,
    Rgba32Float,
    Rgba32Sint,
}

impl StorageFormat {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Rgba8Unorm => "rgba8unorm",
            Self::Bgra8Unorm => "bgra8unorm",
            Self::Rgba16Float => "rgba16float",
            Self::Rgba32Float => "rgba32float",
            Self::Rgba32Sint => "rgba32sint",
        }
    }
}

/// What a shader writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Written {
    /// A grid's learned pixels.
    Prepared,
    /// A texture array for later passes of the network. The fused rounds of cells keep two channels in each integer.
    Hidden(StorageFormat),
    /// What the network makes of a grid.
    Change,
    /// The finished frame.
    Result,
}

impl Written {
    /// Its format, given that of the finished frame.
    pub fn format(self, result: StorageFormat) -> StorageFormat {
        match self {
            Self::Prepared => StorageFormat::Rgba32Float,
            Self::Hidden(format) => format,
            Self::Change => StorageFormat::Rgba16Float,
            Self::Result => result,
        }
    }

    /// Whether it is a texture array.
    pub fn is_array(self) -> bool {
        matches!(self, Self::Hidden(_))
    }
}
