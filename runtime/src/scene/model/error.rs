//! What can be wrong with a model.

use std::path::PathBuf;

use scumble_model::pictures::PictureError;

use super::MAX_VERTICES;
use crate::scene::read::ReadError;

#[derive(Debug, thiserror::Error)]
pub(in crate::scene) enum ModelError {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error("{}: {cause}", .path.display())]
    ReadBuffer { path: PathBuf, cause: ReadError },
    #[error(transparent)]
    Picture(#[from] PictureError),
    #[error("this is cut short, or is not valid glTF 2.0 ({0}); export it again")]
    Invalid(#[from] InvalidGltf),
    #[error("the model needs {}, which Scumble does not support; export it without", .0.join(", "))]
    RequiredExtensions(Vec<String>),
    #[error("a model has at most {MAX_VERTICES} vertices; simplify it")]
    TooManyVertices,
    #[error("the model has no triangles; export it with its meshes")]
    NoTriangles,
}

/// How a file breaks glTF's specification.
#[derive(Debug, thiserror::Error)]
pub(in crate::scene) enum InvalidGltf {
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    #[error(transparent)]
    Structure(#[from] gltf::Error),
    #[error(transparent)]
    DataUri(#[from] base64::DecodeError),
    #[error("a buffer has no data")]
    EmptyBuffer,
    #[error("there is no accessor {0}")]
    MissingAccessor(u64),
    #[error("accessor {0} does not fit its data")]
    AccessorOutOfBounds(usize),
    #[error("accessor {0} is not as long as its positions")]
    AttributeLength(usize),
    #[error("node {0} has several parents")]
    SeveralParents(usize),
    #[error("a triangle names a vertex that is not there")]
    MissingVertex,
    #[error("a vertex names a joint that is not there")]
    MissingJoint,
    #[error("a position is not a finite number")]
    PositionNotFinite,
}

/// What a model is drawn without.
#[derive(Debug, thiserror::Error)]
pub(super) enum Warning {
    #[error("{} is not supported, and is ignored", .0.join(", "))]
    Extensions(Vec<String>),
    #[error("points and lines are left out")]
    PointsAndLines,
    #[error("a texture is left out: {0}")]
    Texture(ModelError),
}
