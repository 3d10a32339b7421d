//! The user's own screenshot, with any depth beside it, for a screen effect to be shown on.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use scumble_model::Frame;
use scumble_pictures::codecs::{self, PictureError, ReadOptions};

use super::request::Request;
use crate::editor::files::SCENES;

/// It is sent to the device for each drawing, so a larger one is thinned to this.
const MAX_SIDE: usize = 1280;

#[derive(Default)]
pub(super) struct Screenshot {
    last_read: Option<(PathBuf, Arc<Frame>)>,
}

impl Screenshot {
    /// It is `None` unless the request's subject is a picture.
    pub fn of(&mut self, request: &Request) -> Result<Option<Arc<Frame>>, PictureError> {
        let Some(path) = request.subject.as_ref().filter(|path| !SCENES.matches(path)) else {
            self.last_read = None;
            return Ok(None);
        };
        if self.last_read.as_ref().is_none_or(|(last, _)| last != path) {
            self.last_read = Some((path.clone(), Arc::new(read(path)?)));
        }
        Ok(self.last_read.as_ref().map(|(_, frame)| frame.clone()))
    }
}

fn read(path: &Path) -> Result<Frame, PictureError> {
    let options = ReadOptions::default().with_depth(Some(Default::default()));
    let frame = codecs::list(path)?.remove(0).read_with(&options, &mut Vec::new())?;
    let step = frame.width.max(frame.height).div_ceil(MAX_SIDE);
    Ok(resampled(&frame, frame.size().map(|side| side.div_ceil(step))))
}

/// By the nearest pixel, with its depth.
pub(super) fn resampled(frame: &Frame, [width, height]: [usize; 2]) -> Frame {
    let source = |x: usize, y: usize| y * frame.height / height * frame.width + x * frame.width / width;
    let depth =
        |depth: &Vec<f32>| (0..width * height).map(|index| depth[source(index % width, index / width)]).collect();
    Frame {
        depth: frame.depth.as_ref().map(depth),
        ..Frame::from_fn(width, height, |x, y| frame.pixels.eight(source(x, y)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_depth_beside_a_screenshot_comes_with_it() {
        let frame =
            read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../data/pairs/before-with-depth/train/015.png")).unwrap();
        assert!(frame.depth.unwrap().iter().any(|&depth| depth > 0.0));
    }
}
