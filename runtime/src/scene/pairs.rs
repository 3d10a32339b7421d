//! Making pairs to train on, by drawing a scene from varied viewpoints.

use std::path::{Path, PathBuf};

use scumble_model::{Frame, Pixels};
use scumble_pictures::{
    Sample,
    codecs::{self, PictureError},
    files::Batch,
};

use super::{Renderer, Scene, SceneError, camera::Camera};
use crate::offscreen::{Gpu, GpuError};

/// One pair in so many is for validation.
const VALIDATION_EVERY: usize = 5;

/// One view of a scene, before and after a look.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Pair {
    /// With its depth.
    pub before: Frame,
    /// `None` where there is no look.
    pub after: Option<Frame>,
    /// The [normals](Renderer::normals), if the scene [keeps them](Scene::keep_normals).
    pub guide: Option<Frame>,
}

/// Draws an endless series of pairs, from views that spread evenly along a scene's camera path and round it.
///
/// ```
/// use scumble_runtime::{Controls, Style, offscreen::Gpu, scene::{PairRenderer, Scene}};
///
/// let mut scene = Scene::builtin();
/// scene.push_style("ink", Style::load("ink")?, Controls::default());
/// let pair = PairRenderer::new(&Gpu::new()?, &scene)?.draw([32, 18], 0)?;
/// assert!(pair.before.depth.is_some());
/// assert!(pair.after.is_some_and(|after| after.pixels != pair.before.pixels));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct PairRenderer {
    renderer: Renderer,
    camera: Camera,
    /// Which of the renderer's stages the look reads.
    look_input: Option<usize>,
    has_guides: bool,
}

impl PairRenderer {
    /// The look is the last pass of the scene's chain, if that has any. Earlier passes show in both pictures.
    pub fn new(gpu: &Gpu, scene: &Scene) -> Result<Self, SceneError> {
        let look_input = scene.post.len().checked_sub(1);
        Ok(Self { look_input, ..Self::without_look(gpu, scene)? })
    }

    /// Draws only the pictures before, with the scene's whole chain, for someone to paint over.
    pub fn without_look(gpu: &Gpu, scene: &Scene) -> Result<Self, SceneError> {
        Ok(Self {
            renderer: Renderer::new(gpu, scene)?,
            camera: scene.camera.clone(),
            look_input: None,
            has_guides: scene.keeps_normals,
        })
    }

    /// Draws one pair of the series. An index always gives the same view, however many are drawn.
    pub fn draw(&mut self, size: [usize; 2], index: usize) -> Result<Pair, GpuError> {
        let shot = self.camera.varied(index);
        self.renderer.draw(size, shot.time, shot.view)?;
        let mut last = self.renderer.picture()?;
        let guide = if self.has_guides { self.renderer.normals()? } else { None };
        let Some(look_input) = self.look_input else {
            return Ok(Pair { before: last, after: None, guide });
        };
        let mut before = self.renderer.read(&self.renderer.stages()[look_input])?;
        before.depth = last.depth.take();
        Ok(Pair { before, after: Some(last), guide })
    }
}

/// Where a series of pairs goes: `before/` and `after/`, each with `train/` and `val/`.
#[derive(Clone, Debug)]
pub struct PairFolder {
    root: PathBuf,
}

impl PairFolder {
    /// It makes and reads nothing.
    pub fn new(root: impl Into<PathBuf>) -> Self {
        Self { root: root.into() }
    }

    /// Whether a pair is kept for validation. Every fifth is, from the second on, so that two pairs give one of each.
    pub fn is_validation(index: usize) -> bool {
        index % VALIDATION_EVERY == 1
    }

    /// The file of a pair's picture before. Its depth goes beside it in `NAME.depth.png`, and any guide in
    /// `NAME.guide.png`.
    pub fn before(&self, index: usize) -> PathBuf {
        self.path("before", index)
    }

    /// The file of a pair's picture after.
    pub fn after(&self, index: usize) -> PathBuf {
        self.path("after", index)
    }

    fn path(&self, side: &str, index: usize) -> PathBuf {
        let set = if Self::is_validation(index) { "val" } else { "train" };
        self.root.join(side).join(set).join(format!("{index:03}.png"))
    }

    /// Stages a pair's files.
    pub fn add(&self, batch: &mut Batch, index: usize, pair: &Pair) -> Result<(), PictureError> {
        codecs::add_depth(batch, &self.before(index), &pair.before)?;
        codecs::add(batch, &self.before(index), &pair.before)?;
        if let Some(guide) = &pair.guide {
            codecs::add_guide(batch, &self.before(index), guide)?;
        }
        if let Some(after) = &pair.after {
            codecs::add(batch, &self.after(index), after)?;
        }
        Ok(())
    }

    /// A file that is there already, and that saving this pair would change.
    ///
    /// Someone may have painted over it, or painted a partner for it.
    pub fn conflict(&self, index: usize, pair: &Pair) -> Option<PathBuf> {
        let before_path = self.before(index);
        let depth_path = codecs::depth_beside(&before_path);
        if let Some(depth) = depth_as_saved(&pair.before)
            && holds_other_than(&depth_path, &depth)
        {
            return Some(depth_path);
        }
        let guide_path = codecs::guide_beside(&before_path);
        if pair.guide.as_ref().is_some_and(|guide| holds_other_than(&guide_path, guide)) {
            return Some(guide_path);
        }
        if holds_other_than(&before_path, &pair.before) {
            return Some(before_path);
        }
        let after = pair.after.as_ref()?;
        let after_path = self.after(index);
        holds_other_than(&after_path, after).then_some(after_path)
    }
}

/// Whether there is a file that is not this picture. Depth is not compared.
fn holds_other_than(path: &Path, picture: &Frame) -> bool {
    if !path.exists() {
        return false;
    }
    // As stored, since the picture to be written keeps its colour under alpha 0.
    match codecs::read_texture(path) {
        Ok(saved) => saved.size() != picture.size() || saved.pixels != picture.pixels,
        Err(_) => true,
    }
}

/// A frame's depth as the 16-bit grey picture that its file reads back as.
fn depth_as_saved(frame: &Frame) -> Option<Frame> {
    let greys = frame.depth.as_ref()?.iter().map(|&depth| u16::from_unit(depth));
    let pixels = greys.map(|grey| [grey, grey, grey, u16::MAX]).collect();
    Some(frame.with_pixels(Pixels::Sixteen(pixels)))
}
