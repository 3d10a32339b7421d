//! Opening a scene and the files that it names, and keeping what is slow to read.

use std::{
    collections::{HashMap, hash_map::Entry},
    path::Path,
    sync::Arc,
};

use scumble_model::{Frame, Style};
use scumble_pictures::codecs::{self, PictureError, ReadOptions, Warning};

use super::{
    PostPass, Scene, SceneError,
    builder::SceneBuilder,
    file::{Parameters, SceneFile},
    graphs,
    march::MarchShader,
    model::Model,
    read::{self, FileKey},
    values::RelativePath,
    watch::{Stamp, Watcher},
};

#[derive(Debug, thiserror::Error)]
#[error("a scene is a .toml, .wgsl, .glb or .gltf file")]
struct UnknownExtension;

/// Reads scenes, and remembers every file that it tried, so that it can say when to read again.
#[derive(Debug, Default)]
pub struct Loader {
    watcher: Watcher,
    models: HashMap<FileKey, Arc<Model>>,
    /// Graphs' textures.
    pictures: HashMap<FileKey, Arc<Frame>>,
    /// Materials' textures.
    colour_pictures: HashMap<FileKey, Arc<Frame>>,
    masks: HashMap<FileKey, Arc<Frame>>,
    guides: HashMap<FileKey, Arc<Frame>>,
    /// The picture files that models name, which glTF has read exactly as they are stored.
    pub(super) model_images: HashMap<FileKey, Arc<Frame>>,
    follows_drafts: bool,
}

impl Loader {
    /// One that reads a style's draft, where training has left one that is newer than the style.
    pub fn with_drafts() -> Self {
        Self { follows_drafts: true, ..Self::default() }
    }

    /// Whether any file has been saved, made or removed since it was tried.
    pub fn is_stale(&self) -> bool {
        self.watcher.has_changes()
    }

    /// The files that it has tried.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.watcher.paths()
    }

    /// Reads what [`Scene::load`] does, or else the built-in scene. It forgets the files of any scene before.
    pub fn scene(&mut self, path: Option<&Path>) -> Result<Scene, SceneError> {
        self.begin_scene();
        match path {
            Some(path) => self.scene_in_file(path),
            None => self.builtin_scene(),
        }
    }

    /// Reads a style as [`Style::load`] does.
    pub fn style(&mut self, path: &Path) -> Result<Style, SceneError> {
        let file = if path.is_file() { path.into() } else { path.join(Style::FILE) };
        self.watch(&file);
        if self.follows_drafts
            && let Some(draft) = self.newer_draft(&file)
        {
            return Ok(draft);
        }
        Style::load(path).map_err(SceneError::part)
    }

    /// Ends a scene's chain with a screen graph.
    pub fn push_graph(&mut self, scene: &mut Scene, path: &Path) -> Result<(), SceneError> {
        let program = graphs::load_screen_pass(self, path)?.program(&Parameters::new(), &mut scene.warnings)?;
        scene.post.push(PostPass::Graph(Arc::new(program)));
        Ok(())
    }

    /// Forgets the last scene's files. Models and pictures are slow to read, so they stay until one of them changes.
    pub(super) fn begin_scene(&mut self) {
        self.watcher.forget_uncached();
        if self.watcher.has_changes() {
            self.watcher = Watcher::default();
            self.models.clear();
            self.pictures.clear();
            self.colour_pictures.clear();
            self.masks.clear();
            self.guides.clear();
            self.model_images.clear();
        }
    }

    fn scene_in_file(&mut self, path: &Path) -> Result<Scene, SceneError> {
        self.watch(path);
        let own_name = RelativePath(path.file_name().unwrap_or_default().into());
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        match extension.to_str() {
            Some("toml") => {
                let text = read::text(path).map_err(|cause| SceneError::in_file(path, cause))?;
                self.scene_in_toml(path, &text)
            }
            Some("wgsl") => SceneBuilder::new(self, path, None).build(SceneFile::of_march(own_name)),
            Some("glb" | "gltf") => SceneBuilder::new(self, path, None).build(SceneFile::of_model(own_name)),
            _ => Err(SceneError::in_file(path, UnknownExtension)),
        }
    }

    /// `path` is named in errors, and the text's own paths start from it.
    pub(super) fn scene_in_toml(&mut self, path: &Path, text: &str) -> Result<Scene, SceneError> {
        let file = SceneFile::parse(text).map_err(|cause| SceneError::in_file(path, cause))?;
        SceneBuilder::new(self, path, Some(text)).build(file)
    }

    fn builtin_scene(&mut self) -> Result<Scene, SceneError> {
        let name = Path::new("the built-in scene");
        let mut scene = self.scene_in_toml(name, include_str!("builtin.toml"))?;
        scene.march = Some(MarchShader::from_source(self, name, "#include <island>")?);
        Ok(scene)
    }

    fn newer_draft(&mut self, style_file: &Path) -> Option<Style> {
        if !style_file.ends_with(Style::FILE) {
            return None;
        }
        let draft = style_file.with_file_name(Style::DRAFT);
        self.watch(&draft);
        if Stamp::of(&draft) <= Stamp::of(style_file) {
            return None;
        }
        // The draft goes when training ends, which may be at this moment.
        Style::load(&draft).ok()
    }

    /// Call it before the file is read.
    pub(super) fn watch(&mut self, path: &Path) {
        self.watcher.watch(path);
    }

    /// The same, for a file that goes into a model or a picture.
    pub(super) fn watch_cached(&mut self, path: &Path) {
        self.watcher.watch_cached(path);
    }

    /// Reads a picture's numbers as they are stored.
    pub(super) fn picture(&mut self, path: &Path) -> Result<Arc<Frame>, PictureError> {
        self.watch_cached(path);
        read_once(&mut self.pictures, path, codecs::read_texture)
    }

    /// Reads a picture as it looks, by the rules for alpha and colour.
    pub(super) fn colour_picture(&mut self, path: &Path) -> Result<Arc<Frame>, PictureError> {
        self.watch_cached(path);
        read_once(&mut self.colour_pictures, path, codecs::read)
    }

    /// Reads a look's mask.
    pub fn mask(&mut self, path: &Path) -> Result<Arc<Frame>, PictureError> {
        self.watch_cached(path);
        read_once(&mut self.masks, path, codecs::read_mask)
    }

    /// Reads a look's guide. The first time, it adds to `warnings`.
    pub fn guide(&mut self, path: &Path, warnings: &mut Vec<Warning>) -> Result<Arc<Frame>, PictureError> {
        self.watch_cached(path);
        read_once(&mut self.guides, path, |path| codecs::read_guide(path, &ReadOptions::default(), warnings))
    }

    pub(super) fn model(&mut self, path: &Path) -> Result<Arc<Model>, SceneError> {
        self.watch_cached(path);
        let key = FileKey::of(path);
        if let Some(model) = self.models.get(&key) {
            return Ok(model.clone());
        }
        let model = Model::load(self, path).map_err(|cause| SceneError::in_file(path, cause))?;
        let model = Arc::new(model);
        self.models.insert(key, model.clone());
        Ok(model)
    }
}

fn read_once(
    cache: &mut HashMap<FileKey, Arc<Frame>>,
    path: &Path,
    read: impl FnOnce(&Path) -> Result<Frame, PictureError>,
) -> Result<Arc<Frame>, PictureError> {
    Ok(match cache.entry(FileKey::of(path)) {
        Entry::Occupied(entry) => entry.get().clone(),
        Entry::Vacant(entry) => entry.insert(Arc::new(read(path)?)).clone(),
    })
}
