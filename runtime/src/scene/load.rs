//! Opening a scene's file, of whichever kind.

use std::{collections::BTreeMap, path::Path, sync::Arc};

use scumble_shaders::Shader;
use toml::Spanned;

use super::{
    Loader, Post, Scene, SceneError,
    file::{self, SceneFile},
    reading::Reading,
    sources,
    values::Link,
};

const MAX_TEXT_MIB: u64 = 16;

impl Scene {
    /// A few shapes on a floor, to show a graph on.
    #[doc(hidden)]
    pub fn showroom() -> Self {
        let (path, text) = (Path::new("the showroom"), include_str!("showroom.toml"));
        let file = SceneFile::parse(text).expect("tests draw it");
        Reading { loader: &mut Loader::default(), path, text }.scene(file).expect("tests draw it")
    }
}

impl Loader {
    /// Reads what [`Scene::load`] does, or else the built-in scene. It forgets the files of any scene before.
    pub fn scene(&mut self, path: Option<&Path>) -> Result<Scene, SceneError> {
        self.start();
        let Some(path) = path else {
            let (name, text) = (Path::new("the built-in scene"), include_str!("builtin.toml"));
            let march = Some((name.into(), self.march(name, "#include <island>")?));
            let file = SceneFile::parse(text).map_err(|cause| SceneError::of(name, cause))?;
            return Ok(Scene { march, ..Reading { loader: self, path: name, text }.scene(file)? });
        };
        self.note(path);
        let (mut file, mut text) = (SceneFile::default(), String::new());
        let link = Some(Link(path.file_name().unwrap_or_default().into()));
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("wgsl") => file.march = link,
            Some("glb" | "gltf") => {
                file.object.push(Spanned::new(0..0, file::Object { model: link, ..Default::default() }))
            }
            Some("toml") => {
                text = read_text(path)?;
                file = SceneFile::parse(&text).map_err(|cause| SceneError::of(path, cause))?;
            }
            _ => return Err(SceneError::of(path, "a scene is a .toml, .wgsl, .glb or .gltf file")),
        }
        Reading { loader: self, path, text: &text }.scene(file)
    }

    /// Ends a scene's chain with a screen graph.
    pub fn push_graph(&mut self, scene: &mut Scene, path: &Path) -> Result<(), SceneError> {
        scene.post.push(Post::Graph(Arc::new(self.screen_graph(path, &BTreeMap::new())?)));
        Ok(())
    }

    pub(super) fn march(&mut self, path: &Path, source: &str) -> Result<Arc<str>, SceneError> {
        let whole = [source, "\n", include_str!("draw/wgsl/view.wgsl"), include_str!("draw/wgsl/march.wgsl")].concat();
        let shader = Shader::compose_noting(path, &whole, &mut |file| self.note(file)).map_err(SceneError::part)?;
        shader.validate().map_err(|error| {
            let is_ours = (source.lines().count() + 1..=whole.lines().count())
                .any(|line| error.to_string().starts_with(&format!("{}:{line}: ", path.display())));
            let needed = "fn scene(origin: vec3f, direction: vec3f, time: f32) -> SceneSample";
            match is_ours {
                true => SceneError::of(path, format!("a ray-marched scene closes every bracket, and defines {needed}")),
                false => SceneError::part(error),
            }
        })?;
        Ok(shader.into_text().into())
    }
}

pub(super) fn read_text(path: &Path) -> Result<String, SceneError> {
    String::from_utf8(sources::read(path, MAX_TEXT_MIB)?)
        .map_err(|_| SceneError::of(path, "the file is not UTF-8; save it as UTF-8"))
}
