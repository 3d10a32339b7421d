//! What can go wrong with picture files.

use std::path::{Path, PathBuf};

use super::MAX_PIXELS;
use crate::files::WriteError;

/// Why pictures can't be found, read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum PictureError {
    #[error("cannot open {}: {}; check the path", .0.display(), .1)]
    Open(PathBuf, std::io::Error),
    #[error(
        "cannot read {} as a picture: {}; check that it is a whole PNG, JPEG, WebP, GIF, TGA, BMP, TIFF, DDS or EXR file",
        .0.display(), .1
    )]
    Decode(PathBuf, String),
    #[error("{} is {}x{}, but a picture has from 1 to {MAX_PIXELS} pixels; scale it or cut it up", .0.display(), .1[0], .1[1])]
    Size(PathBuf, [usize; 2]),
    #[error(
        "{} is {}x{} but {} is {}x{}; make them the same size",
        paths[0].display(), sizes[0][0], sizes[0][1], paths[1].display(), sizes[1][0], sizes[1][1]
    )]
    Mismatch { paths: [PathBuf; 2], sizes: [[usize; 2]; 2] },
    #[error("cannot align {} with {}: {cause}; crop and resize it by hand", paths[1].display(), paths[0].display())]
    #[non_exhaustive]
    Unaligned { paths: [PathBuf; 2], cause: String },
    #[error("there are no pictures in {}{}", .0.display(), .1)]
    Empty(PathBuf, String),
    #[error("{} and {} have the same name but for case or extension; rename or remove one", .0.display(), .1.display())]
    Ambiguous(PathBuf, PathBuf),
    #[error("no pictures pair up by name: the inputs are {0}, and the targets are {1}; give each pair one name")]
    NoPairs(String, String),
    #[error("{} stores its pixels in a way that Scumble does not read; save it as a PNG, or as an EXR if it holds floats", .0.display())]
    Variety(PathBuf),
    #[error("cannot tell a picture format from the name {}; end it in .png, .jpg, .webp, .tga, .bmp, .tiff or .exr", .0.display())]
    Extension(PathBuf),
    #[error(transparent)]
    Write(#[from] WriteError),
    #[error("{} is a folder, a pipe or a device; name a picture's file", .0.display())]
    NotAFile(PathBuf),
    #[error("{} {}. Its layers are {}", path.display(), layer_problem(*wanted, name.as_deref()), layers.join(", "))]
    #[non_exhaustive]
    Layer { path: PathBuf, wanted: WantedLayer, name: Option<String>, layers: Vec<String> },
    #[error(
        "cannot write {}: the picture is {}x{}, and that format holds at most {longest_side} pixels a side; use .png",
        path.display(), size[0], size[1]
    )]
    #[non_exhaustive]
    TooLong { path: PathBuf, size: [usize; 2], longest_side: usize },
    #[error("{} holds {}, but a guide's numbers lie in 0..1, or in -1..1; scale them to fit", .0.display(), .1)]
    GuideRange(PathBuf, f32),
}

/// What was looked for among a file's layers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum WantedLayer {
    /// Its main picture.
    Colour,
    /// Its depth pass.
    Depth,
    /// Its normals, or a layer that is called a guide.
    Guide,
}

fn layer_problem(wanted: WantedLayer, name: Option<&str>) -> String {
    match (name, wanted) {
        (Some(name), _) => format!("has no one layer that is called {name}"),
        (None, WantedLayer::Colour) => "has no one layer that is plainly its main picture".into(),
        (None, WantedLayer::Depth) => "has no one layer that is plainly its depth".into(),
        (None, WantedLayer::Guide) => "has no one layer that is plainly a guide".into(),
    }
}

impl PictureError {
    /// A file that its decoder gave up on.
    pub(super) fn undecodable(path: &Path, cause: impl ToString) -> Self {
        Self::Decode(path.into(), cause.to_string().trim_end().into())
    }
}

/// Fails unless a picture's header gives a size that can be held.
pub(super) fn check_size(path: &Path, [width, height]: [usize; 2]) -> Result<(), PictureError> {
    let area = (width as u64).saturating_mul(height as u64);
    if area == 0 || area > MAX_PIXELS {
        return Err(PictureError::Size(path.into(), [width, height]));
    }
    Ok(())
}

/// Fails unless two pictures that belong together are of one size.
pub(super) fn check_same_size(paths: [&Path; 2], sizes: [[usize; 2]; 2]) -> Result<(), PictureError> {
    if sizes[0] != sizes[1] {
        return Err(PictureError::Mismatch { paths: paths.map(PathBuf::from), sizes });
    }
    Ok(())
}
