use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use scumble_runtime::scene::Loader;
use scumble_studio::{DemoEvent, demo_with_observer};

use crate::{controls::StylingArgs, options::SceneArg};

/// Show a scene in a window, and follow its files as they are saved
#[derive(Args)]
#[command(after_help = "\
Examples:
  scumble demo --style ink
  scumble demo --style starry --scale auto --marks-follow --boil 4
  scumble demo data/scenes/harbour.toml --style looks/mine")]
pub struct Demo {
    #[command(flatten)]
    scene: SceneArg,
    /// A style's folder, its style.json, or a built-in name. A folder may still be in training
    #[arg(long)]
    style: Option<PathBuf>,
    #[command(flatten)]
    styling: StylingArgs,
}

impl Demo {
    pub fn run(self) -> Result<()> {
        let mut loader = Loader::with_drafts();
        // The demo itself reports a style that can't be read.
        if let Some(path) = &self.style
            && let Ok(style) = loader.style(path)
        {
            self.styling.controls.for_style(&style, path)?;
        }
        let styling = self.styling.styling(&mut loader)?;
        Ok(demo_with_observer(self.scene.path, self.style, styling, &mut log)?)
    }
}

fn log(event: DemoEvent) {
    match event {
        DemoEvent::Warning(warning) => note!("warning: {warning}"),
        DemoEvent::Reloaded { took, compiled, .. } => {
            note!("reloaded in {} ms, compiling {compiled}", took.as_millis())
        }
        DemoEvent::ScreenshotSaved(path) => note!("saved {}", path.display()),
        DemoEvent::Failed(error) => note!("error: {error}"),
        _ => {}
    }
}
