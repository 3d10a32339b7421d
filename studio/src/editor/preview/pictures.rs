//! The pictures that TextureSample nodes name, each read again when its file changes.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
    sync::Arc,
    time::SystemTime,
};

use scumble_graph::{Graph, Texture};
use scumble_model::{Frame, pictures};

use super::painter::Fault;
use crate::editor::{job::shrunk, paths};

/// A texture is sent to the device for each drawing, so a larger one is thinned to this.
const LARGEST_TEXTURE: usize = 1024;

type Reading = Result<Arc<Frame>, String>;

#[derive(Default)]
pub(super) struct Pictures(HashMap<PathBuf, (Option<SystemTime>, Reading)>);

impl Pictures {
    pub fn read(&mut self, beside: &Path, name: &str) -> Reading {
        let path = paths::texture(beside, name);
        let time = fs::metadata(&path).and_then(|about| about.modified()).ok();
        if self.0.get(&path).is_none_or(|known| known.0 != time) {
            let picture = pictures::read(&path).map(|frame| Arc::new(shrunk(&frame, LARGEST_TEXTURE)));
            self.0.insert(path.clone(), (time, picture.map_err(|error| error.to_string())));
        }
        self.0[&path].1.clone()
    }

    pub fn faults(&mut self, graph: &Graph, file: &Path) -> Vec<Fault> {
        let named =
            graph.nodes().iter().filter(|node| node.kind() == "TextureSample" && !node.text().trim().is_empty());
        named.filter_map(|node| Some((Some(node.id()), self.read(file, node.text()).err()?))).collect()
    }

    /// One for each slot. What can't be read is white.
    pub fn slots(&mut self, textures: &[Texture], file: &Path, scene: Option<&Arc<Frame>>) -> Vec<Arc<Frame>> {
        let mut slot = |texture: &Texture| match texture {
            Texture::File(name) if name.is_empty() => None,
            Texture::File(name) => self.read(file, name).ok(),
            _ => scene.cloned(),
        };
        textures.iter().map(|it| slot(it).unwrap_or_else(|| Arc::new(Frame::from_fn(1, 1, |_, _| [255; 4])))).collect()
    }
}
