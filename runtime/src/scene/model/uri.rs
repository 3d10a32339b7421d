//! The URIs by which a model names its buffers and pictures.

use std::path::{Path, PathBuf};

use base64::{Engine, prelude::BASE64_STANDARD};

use super::error::InvalidGltf;

pub(super) enum Resource {
    /// What a `data:` URI holds.
    Embedded(Vec<u8>),
    File(PathBuf),
}

/// A file's name starts from the folder of `model`.
pub(super) fn resolve(model: &Path, uri: &str) -> Result<Resource, InvalidGltf> {
    if let Some(data) = uri.strip_prefix("data:")
        && let Some((_media_type, encoded)) = data.split_once(',')
    {
        return Ok(Resource::Embedded(BASE64_STANDARD.decode(encoded)?));
    }
    let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
    let folder = model.parent().unwrap_or(model);
    Ok(Resource::File(folder.join(name.replace('\\', "/"))))
}
