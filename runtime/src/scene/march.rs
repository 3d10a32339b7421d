//! Ray-marched scenes: a user's WGSL, with the stages that draw it.

use std::{
    ops::RangeInclusive,
    path::{Path, PathBuf},
    sync::Arc,
};

use scumble_shaders::{ComposeError, Shader};

use super::{Loader, SceneError, read};

/// They go after the user's source, so that its lines keep their numbers.
const STAGES: &str = concat!(include_str!("draw/wgsl/view.wgsl"), include_str!("draw/wgsl/march.wgsl"));
const NORMALS_STAGE: &str = include_str!("draw/wgsl/march_normals.wgsl");

#[derive(Debug, thiserror::Error)]
#[error(
    "a ray-marched scene closes every bracket, and defines \
     fn scene(origin: vec3f, direction: vec3f, time: f32) -> SceneSample"
)]
struct NoSceneFunction;

#[derive(Clone, Debug)]
pub(super) struct MarchShader {
    pub file: PathBuf,
    /// A whole, valid module.
    pub wgsl: Arc<str>,
    /// The same with the stage for normals. That takes it nearer to the limits, so it is checked only if it is needed.
    with_normals: Arc<Shader>,
}

impl MarchShader {
    pub fn load(loader: &mut Loader, path: &Path) -> Result<Self, SceneError> {
        loader.watch(path);
        let source = read::text(path).map_err(|cause| SceneError::in_file(path, cause))?;
        Self::from_source(loader, path, &source)
    }

    /// `path` is named in errors, and includes start from it.
    pub fn from_source(loader: &mut Loader, path: &Path, source: &str) -> Result<Self, SceneError> {
        let whole = format!("{source}\n{STAGES}");
        let shader =
            Shader::compose_noting(path, &whole, &mut |included| loader.watch(included)).map_err(SceneError::part)?;
        if let Err(error) = shader.validate() {
            // The user can't see the stages' lines, so an error there is explained by what the stages need.
            let stage_lines = source.lines().count() + 1..=whole.lines().count();
            if points_into(&error, path, stage_lines) {
                return Err(SceneError::in_file(path, NoSceneFunction));
            }
            return Err(SceneError::part(error));
        }
        let with_normals = Shader::compose(path, &format!("{whole}\n{NORMALS_STAGE}")).map_err(SceneError::part)?;
        Ok(Self { file: path.into(), wgsl: shader.into_text().into(), with_normals: Arc::new(with_normals) })
    }

    /// A whole, valid module that also draws its normals.
    pub fn normals_wgsl(&self) -> Result<String, SceneError> {
        self.with_normals.validate().map_err(SceneError::part)?;
        Ok(Shader::clone(&self.with_normals).into_text())
    }
}

fn points_into(error: &ComposeError, file: &Path, mut lines: RangeInclusive<usize>) -> bool {
    let ComposeError::Wgsl(place, _) = error else { return false };
    lines.any(|line| *place == format!("{}:{line}", file.display()))
}
