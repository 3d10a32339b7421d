use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

use anyhow::Result;
use clap::Args;
use scumble_model::{files::Batch, pictures};
use scumble_runtime::{
    offscreen::Gpu,
    scene::{Renderer, Scene},
};

use crate::{
    options::{self, ControlArgs, SceneArg, count, finite, positive},
    progress::Progress,
};

/// Draw a scene, with or without a look
#[derive(Args)]
#[command(after_help = "\
Examples:
  scumble render --out scene.png
  scumble render knight.glb --style toon --out knight.png
  scumble render data/scenes/harbour.toml --frames 60 --out frames")]
pub struct Render {
    #[command(flatten)]
    scene: SceneArg,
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
    /// Also print each pass's median time on the GPU
    #[arg(long)]
    times: bool,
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
        let (mut loader, mut scene) = self.scene.load()?;
        if let Some(path) = &self.style {
            scene.push_style(&path.display().to_string(), loader.style(path)?, self.controls.controls());
        }
        let gpu = Gpu::new()?;
        let mut renderer = Renderer::new(&gpu, &scene)?;
        let (mut progress, frames) = (Progress::new("frame"), self.frames.unwrap_or(1));
        for index in 0..frames {
            progress.set(index, frames, "");
            let (time, path, mut batch) = (self.time + index as f32 / self.fps, self.path(index), Batch::default());
            loader.files().try_for_each(|input| options::keep_apart(&path, input))?;
            renderer.draw(self.size, time, scene.view(time))?;
            // A styled frame is written without its depth, so that isn't read back.
            let frame = match self.style {
                Some(_) => renderer.read(&renderer.stages()[scene.passes()])?,
                None => renderer.picture()?,
            };
            pictures::add(&mut batch, &path, &frame)?;
            pictures::add_depth(&mut batch, &path, &frame)?;
            batch.commit()?;
        }
        drop(progress);
        match frames {
            1 => say!("{}", self.path(0).display()),
            _ => say!("{} to {}", self.path(0).display(), self.path(frames - 1).display()),
        }
        if self.times {
            say!("{}, median µs", gpu.name());
            self.say_times(&mut renderer, &scene)?;
        }
        Ok(())
    }

    /// The first half of the frames only brings the card up to speed.
    fn say_times(&self, renderer: &mut Renderer, scene: &Scene) -> Result<()> {
        let (start, mut frames) = (Instant::now(), Vec::new());
        while frames.len() < 4 || start.elapsed() < Duration::from_secs(1) {
            frames.push(renderer.draw_timed(self.size, self.time, scene.view(self.time))?);
        }
        for (pass, (name, _)) in frames[0].iter().enumerate() {
            let mut times: Vec<_> = frames[frames.len() / 2..].iter().map(|frame| frame[pass].1).collect();
            times.sort_by(f64::total_cmp);
            say!("{:12.1}  {name}", times[times.len() / 2]);
        }
        Ok(())
    }
}
