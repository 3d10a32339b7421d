use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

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
        Ok(scumble_studio::demo(self.scene.path, self.style, self.controls.controls())?)
    }
}
