//! `scumble apply`.

mod looks;
mod video;

use std::path::{self, PathBuf};

use anyhow::{Error, Result, anyhow, bail};
use clap::{Args, ValueEnum};
use scumble_model::Style;
use scumble_pictures::{
    codecs::{self, ReadOptions},
    files::Inputs,
    folder::{Job, JobError, Missing, Queue},
};
use scumble_runtime::{Path, offscreen::DeviceChoice};

use self::looks::{Looks, NamedStyle};
use crate::{
    controls::{BlendArgs, ControlArgs},
    options,
    progress::Progress,
    reading::{self, PictureArgs},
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

impl From<PathChoice> for DeviceChoice {
    fn from(choice: PathChoice) -> Self {
        match choice {
            PathChoice::Auto => Self::Auto,
            PathChoice::PingPong => Self::Gpu(Path::PingPong),
            PathChoice::Fragment => Self::Gpu(Path::Fragment),
            PathChoice::Fused => Self::Gpu(Path::Fused),
            PathChoice::Cpu => Self::Cpu,
        }
    }
}

/// Put a look on a picture, a folder of them, or a video
#[derive(Args)]
#[command(after_help = "\
Examples:
  scumble apply looks/mine photo.jpg --out styled.png
  scumble apply looks/mist shots --out styled --depth-scale 4
  scumble apply ink frame.exr --out inked.exr --scale auto --hdr --mask hero.png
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
    /// Keep light above 1: the look sees the picture tone-mapped, and its result is mapped back. A folder gets NAME.exr
    #[arg(long)]
    hdr: bool,
    #[command(flatten)]
    controls: ControlArgs,
    #[command(flatten)]
    blend: BlendArgs,
    /// Four more channels, for a look that learned from them. One file serves every picture or frame [default:
    /// NAME.guide.png or .exr beside each picture]
    #[arg(long, value_name = "FILE", help_heading = "The look")]
    guide: Option<PathBuf>,
    /// The picture's depth [default: NAME.depth.png or .exr beside it, or an EXR's own depth pass]
    #[arg(long, value_name = "FILE", help_heading = "Depth")]
    depth: Option<PathBuf>,
    #[command(flatten)]
    pictures: PictureArgs,
    /// For a video, options for ffmpeg's encoder, such as -c:v libx265
    #[arg(last = true, value_name = "FFMPEG OPTIONS", help_heading = "Video")]
    ffmpeg: Vec<String>,
}

impl Apply {
    pub fn run(self) -> Result<()> {
        let load = |path| Ok((path, Style::load(path)?));
        let styles = self.style_paths().map(load).collect::<Result<Vec<NamedStyle>>>()?;
        let with_depth = styles.iter().find(|(_, style)| style.uses_depth());
        let (_, style) = with_depth.unwrap_or(&styles[0]);
        let mut read_options = self.pictures.options_for(style, self.controls.controls())?;
        let uses_guide = styles.iter().any(|(_, style)| style.uses_guide());
        read_options.guide = uses_guide && self.guide.is_none();
        if self.guide.is_some() && !uses_guide {
            note!("the style doesn't use a guide, so --guide is ignored");
        }
        if self.depth.is_some() && with_depth.is_none() {
            note!("the style doesn't use depth, so --depth is ignored");
        }
        if self.is_for_video() {
            return self.apply_to_video(&styles);
        }
        if !self.ffmpeg.is_empty() {
            bail!("options after -- are for ffmpeg, and {} is not a video; remove them", self.input.display());
        }
        self.apply_to_pictures(&styles, &read_options)
    }

    /// The look's, and then that of any that it fades from.
    fn style_paths(&self) -> impl Iterator<Item = &path::Path> {
        [self.style.as_path()].into_iter().chain(self.blend.fade_from.as_deref())
    }

    fn apply_to_pictures(&self, styles: &[NamedStyle], read_options: &ReadOptions) -> Result<()> {
        let queue = self.queue()?;
        let total = queue.jobs().len();
        let mut looks = Looks::new(self, styles)?;

        let mut progress = Progress::new("picture");
        progress.set(0, total, "");
        let mut done = 0;
        let mut errors = Vec::new();
        queue.run(
            read_options,
            |frame, guide| looks.apply(frame, guide),
            |job, outcome| {
                match outcome.map_err(|error| describe_job_error(error, job)) {
                    Ok(warnings) => {
                        for warning in &warnings {
                            progress.note(&reading::describe_warning(warning));
                        }
                    }
                    Err(error) => {
                        // A lone picture's error is the command's own, and is printed as that.
                        if total > 1 {
                            progress.note(&format!("error: {error:#}"));
                        }
                        errors.push(error);
                    }
                }
                done += 1;
                progress.set(done, total, "");
            },
        );
        drop(progress);

        if let [only_job] = queue.jobs() {
            if let Some(error) = errors.pop() {
                return Err(error);
            }
            say!("{}", only_job.output.display());
        } else if errors.is_empty() {
            say!("{total} pictures in {}", self.out.display());
        } else {
            bail!("{} of {total} pictures failed", errors.len());
        }
        Ok(())
    }

    /// Each picture, with where its result goes.
    fn queue(&self) -> Result<Queue> {
        let mut left_out = Vec::new();
        let mut pictures = codecs::list_with(&self.input, &mut left_out)?;
        reading::note_warnings(&left_out);
        if self.depth.is_some() {
            if self.input.is_dir() {
                bail!("--depth is for one picture; in a folder, put NAME.depth.png beside each NAME.png");
            }
            pictures[0].depth.clone_from(&self.depth);
        }
        let mut inputs = self.style_inputs();
        inputs.add(&self.input);
        // For a folder, it says more to name that than the first picture in it.
        options::check_outputs(&inputs, [&self.out])?;

        let jobs = if self.input.is_dir() || self.is_out_a_folder() {
            let mut jobs = Vec::from_iter(pictures.into_iter().map(|picture| Job::in_folder(picture, &self.out)));
            for job in jobs.iter_mut().filter(|_| self.hdr) {
                job.output.set_extension("exr");
            }
            jobs
        } else {
            vec![Job::new(pictures.remove(0), self.out.clone())]
        };
        Ok(Queue::new(jobs, inputs).map_err(options::blame_out)?.with_hdr(self.hdr))
    }

    fn style_inputs(&self) -> Inputs {
        let mut inputs = Inputs::default();
        inputs.extend(self.style_paths().map(Style::file_at));
        inputs.extend(self.blend.mask.iter().chain(&self.guide));
        inputs
    }

    fn is_out_a_folder(&self) -> bool {
        self.out.is_dir() || self.out.to_string_lossy().ends_with(path::is_separator)
    }
}

fn describe_job_error(error: JobError<Error>, job: &Job) -> Error {
    match error {
        JobError::Missing(missing @ Missing::Depth(_)) => anyhow!("{missing}, or give --depth FILE"),
        JobError::Missing(missing @ Missing::Guide(_)) => anyhow!("{missing}, or give --guide FILE"),
        JobError::Picture(error) => reading::with_advice(error),
        JobError::Filter(error) => anyhow!("{}: {error}", job.picture.path.display()),
        other => anyhow!("{other}"),
    }
}
