use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use scumble_model::{Style, files::Batch, pictures};
use scumble_runtime::offscreen::{Gpu, Renderer};

use crate::{
    options::{self, ControlArgs, count, finite, positive},
    progress::Progress,
};

/// Draw the built-in scene, with or without a look
#[derive(Args)]
#[command(after_help = "\
Examples:
  scumble render --out scene.png
  scumble render --style looks/mine --frames 60 --out frames")]
pub struct Render {
    /// The picture to write; without a style, NAME.depth.png is written beside it. With --frames, a folder or a name to number
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
    /// A style's folder, its style.json, or a built-in name
    #[arg(long)]
    style: Option<PathBuf>,
    /// The size of a frame
    #[arg(long, value_name = "WxH", default_value = "960x540", value_parser = options::size)]
    size: [usize; 2],
    /// The time of the first frame
    #[arg(long, value_name = "SECONDS", default_value = "0", value_parser = finite, allow_negative_numbers = true)]
    time: f32,
    /// Write this many numbered frames
    #[arg(long, value_name = "N", value_parser = count)]
    frames: Option<usize>,
    /// Frames a second
    #[arg(long, value_name = "X", default_value = "30", value_parser = positive)]
    fps: f32,
    #[command(flatten)]
    controls: ControlArgs,
}

impl Render {
    fn path(&self, index: usize) -> PathBuf {
        match (self.frames, self.out.file_stem().zip(self.out.extension()).filter(|_| !self.out.is_dir())) {
            (None, _) => self.out.clone(),
            (Some(_), None) => self.out.join(format!("frame-{index:04}.png")),
            (Some(_), Some((stem, extension))) => {
                self.out.with_file_name(format!("{}-{index:04}.{}", stem.display(), extension.display()))
            }
        }
    }

    pub fn run(self) -> Result<()> {
        let style = self.style.as_ref().map(Style::load).transpose()?;
        let styled = style.as_ref().map(|style| (style, self.controls.controls()));
        let mut renderer = Renderer::new(&Gpu::new()?, self.size, styled)?;
        let (mut progress, frames) = (Progress::new("frame"), self.frames.unwrap_or(1));
        for index in 0..frames {
            progress.set(index, frames, "");
            let (frame, mut batch) = (renderer.draw(self.time + index as f32 / self.fps)?, Batch::default());
            pictures::add(&mut batch, &self.path(index), &frame)?;
            pictures::add_depth(&mut batch, &self.path(index), &frame)?;
            batch.commit()?;
        }
        drop(progress);
        match frames {
            1 => say!("{}", self.path(0).display()),
            _ => say!("{} to {}", self.path(0).display(), self.path(frames - 1).display()),
        }
        Ok(())
    }
}
