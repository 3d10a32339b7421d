//! Picture files: finding them, pairing them up, reading and writing them.

mod decode;
mod depth;
mod encode;
mod listing;

use std::path::PathBuf;

pub use decode::{read, read_embedded};
pub use depth::{DepthEncoding, depth_range};
pub use encode::{add, add_depth, linear, png_bytes};
pub use listing::{PairFiles, Pairing, PictureFile, list, pair};

use crate::files::WriteError;

/// The most pixels that a picture may have: 16,384 × 16,384.
pub const MAX_PIXELS: u64 = 1 << 28;

/// Why pictures can't be found, read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum PictureError {
    #[error("cannot open {}: {}; check the path", .0.display(), .1)]
    Open(PathBuf, std::io::Error),
    #[error(
        "cannot read {} as a picture: {}; check that it is a whole PNG, JPEG, WebP, TGA, BMP, TIFF, DDS or EXR file",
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
}

fn same_size(paths: [&std::path::Path; 2], sizes: [[usize; 2]; 2]) -> Result<(), PictureError> {
    match sizes[0] == sizes[1] {
        true => Ok(()),
        false => Err(PictureError::Mismatch { paths: paths.map(PathBuf::from), sizes }),
    }
}
