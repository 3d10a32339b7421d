//! What a user should hear about a file that was read all the same, or left out.

use std::{
    fmt,
    path::{Path, PathBuf},
};

use super::DepthPacking;
use crate::depth::DepthWarning;

/// A file, and what is doubtful about it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Warning {
    /// The file.
    pub path: PathBuf,
    /// What is doubtful.
    pub concern: Concern,
}

impl Warning {
    /// A warning about the file at `path`.
    pub fn new(path: &Path, concern: Concern) -> Self {
        Self { path: path.into(), concern }
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", self.path.display(), self.concern)
    }
}

/// What is doubtful about a file. Each message follows the file's name.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Concern {
    #[error("is left out, as its format is not read; save it as a PNG")]
    UnreadFormat,
    #[error("is left out, as its name doesn't end in a picture's extension; rename it")]
    Misnamed,
    #[error("is left out, as it leads to no file")]
    NoFile,
    #[error("is left out, as {} has the same name; rename one", .0.display())]
    SameName(PathBuf),
    #[error("is left out, as it is named like depth and no picture goes with it")]
    DepthAlone,
    #[error("is left out, as it is named like a guide and no picture goes with it")]
    GuideAlone,
    #[error("has negative numbers, so its -1..1 is taken as 0..1; give the look its guide in 0..1 in a game")]
    SignedGuide,
    #[error("is an animation or has several pages, and only its first frame is used")]
    MoreFrames,
    #[error("has a colour profile that can't be applied ({0}), so it is taken as sRGB; convert it to sRGB first")]
    UnusableProfile(String),
    #[error("is HDR, and light above its reference white is cut off; tone-map it first")]
    Hdr,
    #[error("has colours, but an alpha of 0 throughout, so it is taken as opaque")]
    AllHidden,
    #[error("declares no alpha, but has a fourth channel that varies, which is taken as alpha")]
    UndeclaredAlpha,
    #[error("has an alpha that hides what its target shows, so it is taken as opaque")]
    JunkAlpha,
    #[error("is transparent where its target is not, and a look can't be learned from those pixels")]
    HiddenUnderTarget,
    #[error("has a depth pass, which is not used")]
    UnusedDepthPass,
    /// The order is the one in which depth is smoothest.
    #[error("is read as depth from its red, but its green and blue differ, as if depth were packed into them")]
    PackedDepth(DepthPacking),
    #[error("is read as depth from its red, but it is a colour picture; save depth as grey")]
    DepthInColour,
    #[error("holds depth that {0}")]
    Depth(DepthWarning),
    /// What had been done to it, in words.
    #[error("was {0}, which has been undone")]
    Aligned(String),
    #[error("has light above 1, which is cut off")]
    LightCutOff,
    #[error("can't hold light above 1, which is cut off")]
    LightNotWritten,
}
