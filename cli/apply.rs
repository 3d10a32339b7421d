use std::path::{self, PathBuf};

use anyhow::{Result, bail};
use clap::{Args, ValueEnum};
use scumble_model::{
    Frame, Style,
    files::Batch,
    pictures::{self, PictureFile},
};
use scumble_runtime::{
    Path,
    offscreen::{Filter, Gpu},
};

use crate::{
    options::{self, ControlArgs, DepthArgs},
    overlap::overlap,
    progress::Progress,
    video,
};

#[derive(Clone, Copy, ValueEnum)]
enum PathChoice {
    /// The fused path on a hardware GPU, or else the CPU
    Auto,
    /// A compute pass for each layer
    PingPong,
    /// A fragment pass for each layer
    Fragment,
    /// One compute dispatch
    Fused,
    Cpu,
}

/// Put a look on a picture, a folder of them, or a video
#[derive(Args)]
#[command(after_help = "\
Examples:
  scumble apply looks/mine photo.jpg --out styled.png
  scumble apply looks/mist shots --out styled --depth-scale 4
  scumble apply ink clip.mp4 --out inked.mp4")]
pub struct Apply {
    /// A style's folder, its style.json, or a built-in name
    style: PathBuf,
    /// A picture, a folder of them, or a video
    input: PathBuf,
    /// The picture or video to write, or the folder for NAME.png of each
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
    /// How to run
    #[arg(long, default_value = "auto")]
    path: PathChoice,
    #[command(flatten)]
    controls: ControlArgs,
    #[command(flatten)]
    depth_args: DepthArgs,
    /// The picture's depth [default: NAME.depth.png or .exr beside it]
    #[arg(long, value_name = "FILE")]
    depth: Option<PathBuf>,
    /// For a video, options for ffmpeg's encoder, such as -c:v libx265
    #[arg(last = true, value_name = "FFMPEG OPTIONS", help_heading = "Video")]
    ffmpeg: Vec<String>,
}

impl Apply {
    pub fn run(self) -> Result<()> {
        let style = Style::load(&self.style)?;
        let (encoding, controls) = (self.depth_args.encoding()?, self.controls.controls());
        if self.depth.is_some() && !style.uses_depth() {
            note!("the style doesn't use depth, so --depth is ignored");
        }
        if video::is_video(&self.input) {
            return self.video(&style);
        } else if !self.ffmpeg.is_empty() {
            bail!("options after -- are for ffmpeg, and {} is not a video; remove them", self.input.display());
        }
        let (jobs, mut filter) = (self.jobs()?, self.filter(&style)?);
        let (mut progress, mut done, mut failures) = (Progress::new("picture"), 0, 0);
        progress.set(0, jobs.len(), "");
        let read = |file: &PictureFile| {
            anyhow::Ok(file.read(options::depth_for(&style, file, encoding, ", or give --depth FILE")?)?)
        };
        let frames = jobs.iter().map(|job| (job, read(&job.0)));
        let work = |(job, frame): (_, Result<Frame>)| {
            Ok((job, frame.and_then(|mut frame| filter(&mut frame).map(|()| frame))))
        };
        overlap(frames, work, |((file, out), frame): (&(PictureFile, PathBuf), _)| {
            let write = |frame: Frame| {
                options::depth_warning(&style, &frame, &file.path, controls).inspect(|warning| progress.note(warning));
                let mut batch = Batch::default();
                pictures::add(&mut batch, out, &frame)?;
                Ok(batch.commit()?)
            };
            match frame.and_then(write) {
                Ok(()) => {}
                Err(error) if jobs.len() == 1 => return Err(error),
                Err(error) => {
                    progress.note(&format!("error: {error:#}"));
                    failures += 1;
                }
            }
            done += 1;
            progress.set(done, jobs.len(), "");
            Ok(())
        })?;
        drop(progress);
        match (failures, &jobs[..]) {
            (0, [(_, out)]) => say!("{}", out.display()),
            (0, _) => say!("{} pictures in {}", jobs.len(), self.out.display()),
            _ => bail!("{failures} of {} pictures failed", jobs.len()),
        }
        Ok(())
    }

    fn is_out_a_folder(&self) -> bool {
        self.out.is_dir() || self.out.to_string_lossy().ends_with(path::is_separator)
    }

    fn video(&self, style: &Style) -> Result<()> {
        if style.uses_depth() {
            bail!("{}: {}", self.style.display(), scumble_shaders::BakeError::NeedsDepth);
        }
        let out = if self.is_out_a_folder() {
            self.out.join(self.input.file_name().unwrap_or_default())
        } else {
            self.out.clone()
        };
        options::keep_apart(&out, &self.input)?;
        let frames = video::filter(&self.input, &out, &self.ffmpeg, self.filter(style)?)?;
        say!("{}, {frames} frames", out.display());
        Ok(())
    }

    /// Each picture, with where its result goes.
    fn jobs(&self) -> Result<Vec<(PictureFile, PathBuf)>> {
        let mut files = pictures::list(&self.input)?;
        if self.depth.is_some() {
            if self.input.is_dir() {
                bail!("--depth is for one picture; in a folder, put NAME.depth.png beside each NAME.png");
            }
            files[0].depth.clone_from(&self.depth);
        }
        options::keep_apart(&self.out, &self.input)?;
        let is_folder = self.input.is_dir() || self.is_out_a_folder();
        let job = |file: PictureFile| {
            let out = if is_folder { self.out.join(format!("{}.png", file.name)) } else { self.out.clone() };
            [&file.path, &self.style]
                .into_iter()
                .chain(&file.depth)
                .try_for_each(|input| options::keep_apart(&out, input))?;
            Ok((file, out))
        };
        files.into_iter().map(job).collect()
    }

    /// What puts the look on a frame.
    fn filter(&self, style: &Style) -> Result<impl FnMut(&mut Frame) -> Result<()>> {
        let (gpu, path) = match self.path {
            PathChoice::Cpu => (None, Path::Auto),
            PathChoice::Auto => (Gpu::new().ok().filter(|gpu| !gpu.is_software()), Path::Auto),
            PathChoice::PingPong => (Some(Gpu::new()?), Path::PingPong),
            PathChoice::Fragment => (Some(Gpu::new()?), Path::Fragment),
            PathChoice::Fused => (Some(Gpu::new()?), Path::Fused),
        };
        let (mut filter, controls) = (gpu.map(|gpu| Filter::new(&gpu, style, path)), self.controls.controls());
        Ok(move |frame: &mut Frame| {
            match &mut filter {
                Some(filter) => filter.apply(frame, controls)?,
                None => scumble_cpu::apply(style, frame, controls),
            }
            Ok(())
        })
    }
}
