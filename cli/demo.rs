use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use scumble_studio::{DemoEvent, demo_with_observer};

use crate::options::{ControlArgs, SceneArg};

/// Show a scene in a window, and follow its files as they are saved
#[derive(Args)]
#[command(after_help = "\
Examples:
  scumble demo --style ink
  scumble demo data/scenes/harbour.toml --style looks/mine")]
pub struct Demo {
    #[command(flatten)]
    scene: SceneArg,
    /// A style's folder, its style.json, or a built-in name. A folder may still be in training
    #[arg(long)]
    style: Option<PathBuf>,
    #[command(flatten)]
    controls: ControlArgs,
}

impl Demo {
    pub fn run(self) -> Result<()> {
        Ok(demo_with_observer(self.scene.path, self.style, self.controls.controls(), &mut log)?)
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
