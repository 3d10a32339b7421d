use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use scumble_model::Frame;
use scumble_pictures::{codecs, files::Inputs};
use scumble_runtime::{offscreen::Gpu, scene::Renderer};

use crate::{
    controls::StylingArgs,
    options::{self, SceneArg, finite, frame_count, positive},
    progress::Progress,
};

/// Draw a scene, with or without a look
#[derive(Args)]
#[command(after_help = "\
Examples:
  scumble render --out scene.png
  scumble render knight.glb --style toon --out knight.png
  scumble render --size 3840x2160 --style ink --scale auto --out ink.png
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
    #[arg(long, value_name = "N", value_parser = frame_count)]
    frames: Option<usize>,
    /// Frames a second
    #[arg(long, value_name = "X", default_value = "30", value_parser = positive)]
    fps: f32,
    /// Also write the scene's normals, as NAME.guide.png
    #[arg(long)]
    normals: bool,
    /// Also print each pass's median time on the GPU
    #[arg(long)]
    times: bool,
    #[command(flatten)]
    styling: StylingArgs,
}

impl Render {
    pub fn run(self) -> Result<()> {
        let (mut loader, mut scene) = self.scene.load()?;
        if let Some(path) = &self.style {
            let style = loader.style(path)?;
            // This only notes a scale that is past the limits, which the scene works out itself.
            self.styling.controls.for_style(&style, path)?.for_height(self.size[1]);
            let styling = self.styling.styling(&mut loader)?;
            if styling.guide.is_some() && !style.uses_guide() && !styling.fade_from.iter().any(|it| it.uses_guide()) {
                note!("the style doesn't use a guide, so --guide is ignored");
            }
            scene.push_style_with(&path.display().to_string(), style, styling);
        } else if self.styling.is_given() {
            note!("warning: the look's options are for --style; a scene's own passes take them as keys of [[post]]");
        }
        if self.normals {
            scene.keep_normals();
        }
        let mut inputs = Inputs::default();
        inputs.extend(loader.files());
        let frame_count = self.frames.unwrap_or(1);
        ensure!(self.frame_time(frame_count - 1).is_finite(), "the last frame's time is too large; raise --fps");
        options::check_outputs(&inputs, (0..frame_count).flat_map(|index| self.files_of_frame(index)))?;

        let gpu = Gpu::new()?;
        let mut renderer = Renderer::new(&gpu, &scene)?;
        let mut progress = Progress::new("frame");
        for index in 0..frame_count {
            progress.set(index, frame_count, "");
            let time = self.frame_time(index);
            renderer.draw(self.size, time, scene.view(time))?;
            let frame = if self.writes_depth() { renderer.picture()? } else { renderer.picture_without_depth()? };
            let guide = if self.normals { renderer.normals()? } else { None };
            save(&inputs, &self.frame_path(index), &frame, guide.as_ref())?;
        }
        drop(progress);
        if !self.normals && self.writes_depth() {
            warn_of_earlier_guide(&self.frame_path(0));
        }

        if frame_count == 1 {
            say!("{}", self.frame_path(0).display());
        } else {
            say!("{} to {}", self.frame_path(0).display(), self.frame_path(frame_count - 1).display());
        }
        if self.times {
            say!("{}, median µs", gpu.name());
            for pass in renderer.time_passes(self.size, self.time, scene.view(self.time))? {
                say!("{:12.1}  {}", pass.microseconds, pass.name);
            }
        }
        Ok(())
    }

    fn writes_depth(&self) -> bool {
        self.style.is_none()
    }

    /// In seconds.
    fn frame_time(&self, index: usize) -> f32 {
        self.time + index as f32 / self.fps
    }

    fn files_of_frame(&self, index: usize) -> Vec<PathBuf> {
        let picture = self.frame_path(index);
        let depth = self.writes_depth().then(|| codecs::depth_beside(&picture));
        let guide = self.normals.then(|| codecs::guide_beside(&picture));
        [Some(picture), depth, guide].into_iter().flatten().collect()
    }

    /// With --frames, --out is a name to number if it has an extension, and otherwise a folder.
    fn frame_path(&self, index: usize) -> PathBuf {
        if self.frames.is_none() {
            return self.out.clone();
        }
        match (self.out.file_stem(), self.out.extension()) {
            (Some(stem), Some(extension)) if !self.out.is_dir() => {
                let mut name = stem.to_owned();
                name.push(format!("-{index:04}."));
                name.push(extension);
                self.out.with_file_name(name)
            }
            _ => self.out.join(format!("frame-{index:04}.png")),
        }
    }
}

/// For a picture that has been written without a guide.
pub fn warn_of_earlier_guide(picture: &Path) {
    let guide = codecs::guide_beside(picture);
    if guide.exists() {
        note!("warning: {} is from an earlier run; remove it, or add --normals to draw it again", guide.display());
    }
}

/// Writes a picture with any depth and guide: all of them, or none.
fn save(inputs: &Inputs, path: &Path, frame: &Frame, guide: Option<&Frame>) -> Result<()> {
    let mut batch = inputs.batch();
    codecs::add(&mut batch, path, frame)?;
    codecs::add_depth(&mut batch, path, frame)?;
    if let Some(guide) = guide {
        codecs::add_guide(&mut batch, path, guide)?;
    }
    Ok(batch.commit()?)
}
