//! What can be wrong with a model.

use std::path::PathBuf;

use scumble_model::pictures::PictureError;

use super::limits::{
    MAX_ALL_BUFFERS_MIB, MAX_FILE_MIB, MAX_JOINT_SETS, MAX_PARTS, MAX_TEXTURE_PIXELS, MAX_TRIANGLES, MAX_VERTICES,
};
use crate::scene::{mesh::MAX_COORDINATE, read::ReadError};

#[derive(Debug, thiserror::Error)]
pub(in crate::scene) enum ModelError {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error("{}: {cause}", .path.display())]
    ReadNamedFile { path: PathBuf, cause: ReadError },
    #[error(transparent)]
    Picture(#[from] PictureError),
    #[error("this is cut short, or is not valid glTF 2.0 ({0}); export it again")]
    Invalid(#[from] InvalidGltf),
    #[error("the model needs {}, which Scumble does not support; export it without", .0.join(", "))]
    RequiredExtensions(Vec<String>),
    #[error("a model has at most {MAX_VERTICES} vertices; simplify it")]
    TooManyVertices,
    #[error("a model has at most {MAX_TRIANGLES} triangles; simplify it")]
    TooManyTriangles,
    #[error("a model's nodes show at most {MAX_PARTS} primitives; join some")]
    TooManyParts,
    #[error("a vertex has at most {MAX_JOINT_SETS} sets of four joints; export the model with fewer")]
    TooManyJointSets,
    #[error("a model's buffers are at most {MAX_FILE_MIB} MiB each, and {MAX_ALL_BUFFERS_MIB} MiB together; split it")]
    BuffersTooLarge,
    #[error(
        "a model's textures have at most {MAX_TEXTURE_PIXELS} pixels together, and these have {0}; scale them down"
    )]
    TooManyPixels(u64),
    #[error("a vertex lies further than {MAX_COORDINATE:e} from the origin; check the positions and the nodes' scales")]
    TooFarOut,
    #[error("image {0} has no data; export the model again")]
    EmptyImage(usize),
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
    #[error("node {0} lies in or under a cycle of nodes")]
    Cycle(usize),
    #[error("its header gives a length shorter than itself")]
    GlbLength,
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
