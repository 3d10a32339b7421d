//! What the name of one of ffmpeg's pixel formats says of it.

use std::fmt;

/// Such as `yuv420p10le`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PixelFormat(String);

impl PixelFormat {
    pub fn new(name: impl Into<String>) -> Self {
        Self(name.into())
    }

    /// Whether it has more than 8 bits a channel. Only such formats have a byte order.
    pub fn is_deep(&self) -> bool {
        self.0.ends_with("le") || self.0.ends_with("be")
    }

    pub fn has_alpha(&self) -> bool {
        self.starts_with_any(&["yuva", "gbrap", "rgba", "bgra", "argb", "abgr", "ya", "ayuv", "vuya"])
    }

    /// A palette's colours may have alpha too.
    pub fn has_palette(&self) -> bool {
        self.0 == "pal8"
    }

    /// Whether it has a matrix and a range, as RGB and grey don't.
    pub fn is_yuv(&self) -> bool {
        self.starts_with_any(&["yuv", "yuyv", "uyvy", "yvyu", "nv", "p01", "p21", "p41", "ayuv", "vuy"])
    }

    /// Whether its name says that it is YUV of full range.
    pub fn is_full_range(&self) -> bool {
        self.0.starts_with("yuvj")
    }

    /// Whether it is YUV in planes, with no alpha, and with chroma sampled in a way that H.264 and VP9 have.
    pub fn is_usual_yuv(&self) -> bool {
        self.starts_with_any(&["yuv420p", "yuv422p", "yuv444p", "yuvj420p", "yuvj422p", "yuvj444p"])
    }

    pub fn is_subsampled(&self) -> bool {
        self.is_yuv() && *self != self.with_full_chroma()
    }

    pub fn has_half_the_rows_of_chroma(&self) -> bool {
        self.0.contains("420")
    }

    pub fn with_full_chroma(&self) -> Self {
        Self(self.0.replace("420", "444").replace("422", "444"))
    }

    /// Changes only YUV in planes.
    pub fn without_alpha_plane(&self) -> Self {
        Self(self.0.replace("yuva", "yuv"))
    }

    fn starts_with_any(&self, prefixes: &[&str]) -> bool {
        prefixes.iter().any(|prefix| self.0.starts_with(prefix))
    }
}

impl fmt::Display for PixelFormat {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}
