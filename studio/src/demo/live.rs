//! A scene and a style that follow their files.

use std::{
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use scumble_model::{Controls, Style};
use scumble_runtime::{
    offscreen::Gpu,
    scene::{Loader, Renderer, Scene, SceneError},
};

/// How often the files are looked at.
pub(super) const POLL: Duration = Duration::from_millis(100);

/// What the files last gave.
pub(super) struct Files {
    loader: Loader,
    path: Option<PathBuf>,
    pub scene: Scene,
    /// No style, the user's own, and the built-in ones.
    styles: Vec<Option<PathBuf>>,
    chosen: usize,
    pub style: Option<Style>,
    pub controls: Controls,
}

impl Files {
    pub fn open(path: Option<PathBuf>, style: Option<PathBuf>, controls: Controls) -> Result<Self, SceneError> {
        let builtin = Style::builtin_names().filter(|&name| name != "identity").map(|name| Some(name.into()));
        let mut styles: Vec<_> = [None].into_iter().chain(builtin).collect();
        if !styles.contains(&style) {
            styles.insert(1, style.clone());
        }
        let (mut loader, chosen) =
            (Loader::with_drafts(), styles.iter().position(|other| *other == style).unwrap_or(0));
        let (scene, style) = (loader.scene(path.as_deref())?, style.map(|path| loader.style(&path)).transpose()?);
        scene.warnings().iter().for_each(|warning| note!("warning: {warning}"));
        Ok(Self { loader, path, scene, styles, chosen, style, controls })
    }

    pub fn style_name(&self) -> String {
        self.styles[self.chosen].as_deref().map_or("no style".into(), |path: &Path| path.display().to_string())
    }

    fn styled(&self, scene: &Scene, style: &Option<Style>) -> Scene {
        let mut scene = scene.clone();
        if let Some(style) = style {
            scene.push_style(&self.style_name(), style.clone(), self.controls);
        }
        scene
    }
}

pub(super) struct Live {
    pub files: Files,
    pub renderer: Renderer,
    /// Why the picture is not that of the files as they now are.
    pub error: Option<String>,
    /// Counts the scenes that the renderer has been given.
    pub revision: usize,
    polled: Instant,
}

impl Live {
    pub fn new(gpu: &Gpu, files: Files) -> Result<Self, SceneError> {
        let renderer = Renderer::new(gpu, &files.styled(&files.scene, &files.style))?;
        Ok(Self { files, renderer, error: None, revision: 0, polled: Instant::now() })
    }

    pub fn poll(&mut self) {
        if self.polled.elapsed() < POLL {
            return;
        }
        self.polled = Instant::now();
        if self.files.loader.is_stale() {
            let compiled = self.renderer.compiled();
            self.reload();
            match &self.error {
                Some(error) => note!("error: {error}"),
                None => note!(
                    "reloaded in {} ms, compiling {}",
                    self.polled.elapsed().as_millis(),
                    self.renderer.compiled() - compiled
                ),
            }
        }
    }

    pub fn step_style(&mut self, by: isize) {
        let files = &mut self.files;
        files.chosen = (files.chosen as isize + by).rem_euclid(files.styles.len() as isize) as usize;
        self.reload();
    }

    pub fn step_strength(&mut self, by: f32) {
        self.files.controls.strength = (10.0 * (self.files.controls.strength + by)).round().clamp(0.0, 40.0) / 10.0;
        self.show(self.files.scene.clone(), self.files.style.clone());
    }

    /// A part that fails stays as it was, and the other is still taken.
    fn reload(&mut self) {
        let files = &mut self.files;
        let scene = files.loader.scene(files.path.as_deref());
        let style = files.styles[files.chosen].as_ref().map(|path| files.loader.style(path)).transpose();
        self.error = scene.as_ref().err().or(style.as_ref().err()).map(SceneError::to_string);
        let (scene, style) =
            (scene.unwrap_or_else(|_| files.scene.clone()), style.unwrap_or_else(|_| files.style.clone()));
        self.show(scene, style);
    }

    fn show(&mut self, scene: Scene, style: Option<Style>) {
        self.revision += 1;
        match self.renderer.set_scene(&self.files.styled(&scene, &style)) {
            Ok(()) => (self.files.scene, self.files.style) = (scene, style),
            Err(error) => self.error = Some(error.to_string()),
        }
    }
}
