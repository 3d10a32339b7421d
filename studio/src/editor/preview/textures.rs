//! The pictures that TextureSample nodes name, each read again when its file changes.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
    sync::Arc,
    time::SystemTime,
};

use scumble_graph::Texture;
use scumble_model::Frame;
use scumble_pictures::codecs::{self, PictureError};

use super::{Fault, request::Request};
use crate::editor::{kinds::is_texture_sample, paths, pictures::subsampled};

/// A texture is sent to the device for each drawing, so a larger one is thinned to this.
const MAX_TEXTURE_SIDE: usize = 1024;

struct CachedFile {
    modified: Option<SystemTime>,
    picture: Result<Arc<Frame>, PictureError>,
}

#[derive(Default)]
pub(super) struct TextureCache {
    files: HashMap<PathBuf, CachedFile>,
}

impl TextureCache {
    /// The picture that the graph in `base_file` calls `name`. It is the same `Arc` until its file changes.
    pub fn read(&mut self, base_file: &Path, name: &str) -> Result<&Arc<Frame>, &PictureError> {
        let path = paths::texture_path(base_file, name);
        let modified = fs::metadata(&path).and_then(|metadata| metadata.modified()).ok();
        let is_cached = self.files.get(&path).is_some_and(|file| file.modified == modified);
        if !is_cached {
            let picture = codecs::read_texture(&path).map(|frame| Arc::new(subsampled(&frame, MAX_TEXTURE_SIDE)));
            self.files.insert(path.clone(), CachedFile { modified, picture });
        }
        self.files[&path].picture.as_ref()
    }

    /// One for each node on the canvas that names a picture which can't be read.
    pub fn faults(&mut self, request: &Request) -> Vec<Fault> {
        let mut faults = Vec::new();
        for node in request.canvas.nodes() {
            let names_picture = is_texture_sample(node) && !node.text().trim().is_empty();
            if names_picture && let Err(error) = self.read(&request.base_file, node.text()) {
                faults.push(Fault {
                    subgraph: request.opened.last().cloned(),
                    node: Some(node.id()),
                    message: error.to_string(),
                });
            }
        }
        faults
    }

    /// A picture for each of a shader's textures. What can't be read is white.
    pub fn fill_slots(&mut self, slots: &[Texture], base_file: &Path, scene: Option<&Arc<Frame>>) -> Vec<Arc<Frame>> {
        let mut pictures = Vec::new();
        for slot in slots {
            let picture = match slot {
                Texture::File(name) if name.is_empty() => None,
                Texture::File(name) => self.read(base_file, name).ok(),
                // The scene's colour or its depth.
                _ => scene,
            };
            pictures.push(picture.cloned().unwrap_or_else(white));
        }
        pictures
    }
}

fn white() -> Arc<Frame> {
    Arc::new(Frame::from_fn(1, 1, |_, _| [255; 4]))
}
