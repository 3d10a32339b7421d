//! A scene and a style that follow their files.

use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

use scumble_model::{Controls, Style};
use scumble_runtime::{
    offscreen::Gpu,
    scene::{Loader, Renderer, Scene, SceneError, Styling},
};

use super::DemoEvent;

/// How often the files are looked at.
pub(super) const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// How many times a second the marks boil, once that is turned on.
const BOIL_RATE: f32 = 4.0;

/// The files, and the last scene and style from them that could be shown.
pub(super) struct Sources {
    loader: Loader,
    /// None for the built-in scene.
    scene_path: Option<PathBuf>,
    pub scene: Scene,
    /// What the arrow keys step through: no style, the user's own, and the built-in ones.
    style_choices: Vec<Option<PathBuf>>,
    chosen_style: usize,
    pub style: Option<Style>,
    pub styling: Styling,
}

impl Sources {
    pub fn open(
        scene_path: Option<PathBuf>,
        style_path: Option<PathBuf>,
        styling: Styling,
    ) -> Result<Self, SceneError> {
        let mut loader = Loader::with_drafts();
        let scene = loader.scene(scene_path.as_deref())?;
        let style = style_path.as_ref().map(|path| loader.style(path)).transpose()?;

        let mut style_choices = vec![None];
        for name in Style::builtin_names().filter(|&name| name != "identity") {
            style_choices.push(Some(PathBuf::from(name)));
        }
        let chosen_style = match style_choices.iter().position(|choice| *choice == style_path) {
            Some(index) => index,
            None => {
                style_choices.insert(1, style_path);
                1
            }
        };
        Ok(Self { loader, scene_path, scene, style_choices, chosen_style, style, styling })
    }

    pub fn style_name(&self) -> String {
        match &self.style_choices[self.chosen_style] {
            Some(path) => path.display().to_string(),
            None => "no style".into(),
        }
    }

    fn read_scene(&mut self) -> Result<Scene, SceneError> {
        self.loader.scene(self.scene_path.as_deref())
    }

    fn read_style(&mut self) -> Result<Option<Style>, SceneError> {
        match &self.style_choices[self.chosen_style] {
            Some(path) => self.loader.style(path).map(Some),
            None => Ok(None),
        }
    }

    /// A scene with a style at the end of its chain.
    fn combine(&self, scene: &Scene, style: Option<&Style>) -> Scene {
        let mut scene = scene.clone();
        if let Some(style) = style {
            scene.push_style_with(&self.style_name(), style.clone(), self.styling.clone());
        }
        scene
    }
}

pub(super) struct LiveScene {
    pub sources: Sources,
    pub renderer: Renderer,
    /// Why the picture is not that of the files as they now are.
    pub error: Option<SceneError>,
    /// Counts the scenes that the renderer has been given.
    pub revision: usize,
    polled_at: Instant,
}

impl LiveScene {
    pub fn new(gpu: &Gpu, sources: Sources) -> Result<Self, SceneError> {
        let renderer = Renderer::new(gpu, &sources.combine(&sources.scene, sources.style.as_ref()))?;
        Ok(Self { sources, renderer, error: None, revision: 0, polled_at: Instant::now() })
    }

    /// Reloads if a file has changed.
    pub fn poll(&mut self, observer: &mut dyn FnMut(DemoEvent)) {
        if self.polled_at.elapsed() < POLL_INTERVAL {
            return;
        }
        self.polled_at = Instant::now();
        if !self.sources.loader.is_stale() {
            return;
        }
        let compiled_before = self.renderer.compiled();
        self.reload();
        match &self.error {
            Some(error) => observer(DemoEvent::Failed(error)),
            None => observer(DemoEvent::Reloaded {
                took: self.polled_at.elapsed(),
                compiled: self.renderer.compiled() - compiled_before,
            }),
        }
    }

    pub fn step_style(&mut self, by: isize) {
        let count = self.sources.style_choices.len() as isize;
        self.sources.chosen_style = (self.sources.chosen_style as isize + by).rem_euclid(count) as usize;
        self.reload();
    }

    /// The strength stays a whole number of tenths, from 0 to 4.
    pub fn step_strength(&mut self, by: f32) {
        self.restyle(|Styling { controls, .. }| {
            controls.strength = (10.0 * (controls.strength + by)).round().clamp(0.0, 40.0) / 10.0;
        });
    }

    /// The scale stays a whole number of halves.
    pub fn step_scale(&mut self, by: f32) {
        self.restyle(|styling| {
            let halves = (2.0 * (styling.controls.scale + by)).round();
            styling.controls.scale = (halves / 2.0).clamp(*Controls::SCALES.start(), *Controls::SCALES.end());
            styling.is_scale_auto = false;
        });
    }

    pub fn toggle_boil(&mut self) {
        self.restyle(|styling| styling.boil = if styling.boil > 0.0 { 0.0 } else { BOIL_RATE });
    }

    pub fn restyle(&mut self, change: impl FnOnce(&mut Styling)) {
        change(&mut self.sources.styling);
        self.show(self.sources.scene.clone(), self.sources.style.clone());
    }

    /// A part that fails stays as it was, and the other is still taken. If both fail, the scene's error is kept.
    fn reload(&mut self) {
        self.error = None;
        let scene = match self.sources.read_scene() {
            Ok(scene) => scene,
            Err(error) => {
                self.error = Some(error);
                self.sources.scene.clone()
            }
        };
        let style = match self.sources.read_style() {
            Ok(style) => style,
            Err(error) => {
                self.error.get_or_insert(error);
                self.sources.style.clone()
            }
        };
        self.show(scene, style);
    }

    fn show(&mut self, scene: Scene, style: Option<Style>) {
        self.revision += 1;
        match self.renderer.set_scene(&self.sources.combine(&scene, style.as_ref())) {
            Ok(()) => {
                self.sources.scene = scene;
                self.sources.style = style;
            }
            Err(error) => self.error = Some(error),
        }
    }
}
