use std::path::{self, PathBuf};

use anyhow::{Result, bail};
use clap::{Args, ValueEnum};
use scumble_model::{
    Style,
    files::Batch,
    pictures::{self, PictureFile},
};
use scumble_runtime::{
    Path,
    offscreen::{Filter, Gpu},
};

use crate::{
    options::{self, ControlArgs, DepthArgs},
    progress::Progress,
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

/// Put a look on a picture, or on a folder of them
#[derive(Args)]
#[command(after_help = "\
Examples:
  scumble apply looks/mine photo.jpg --out styled.png
  scumble apply looks/mist shots --out styled --depth-scale 4")]
pub struct Apply {
    /// A style's folder, its style.json, or a built-in name
    style: PathBuf,
    /// A picture, or a folder of them
    input: PathBuf,
    /// The picture to write, or the folder for NAME.png of each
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
}

impl Apply {
    pub fn run(self) -> Result<()> {
        let style = Style::load(&self.style)?;
        let jobs = self.jobs()?;
        self.depth_args.encoding()?;
        if self.depth.is_some() && !style.uses_depth() {
            note!("the style doesn't use depth, so --depth is ignored");
        }
        let mut filter = self.filter(&style)?;
        let (mut progress, mut failures) = (Progress::new("picture"), 0);
        for (index, (file, out)) in jobs.iter().enumerate() {
            progress.set(index, jobs.len(), "");
            match self.apply(&style, filter.as_mut(), file, out, &progress) {
                Ok(()) => {}
                Err(error) if jobs.len() == 1 => return Err(error),
                Err(error) => {
                    progress.note(&format!("error: {error:#}"));
                    failures += 1;
                }
            }
        }
        drop(progress);
        match (failures, &jobs[..]) {
            (0, [(_, out)]) => say!("{}", out.display()),
            (0, _) => say!("{} pictures in {}", jobs.len(), self.out.display()),
            _ => bail!("{failures} of {} pictures failed", jobs.len()),
        }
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
        let is_folder =
            self.input.is_dir() || self.out.is_dir() || self.out.to_string_lossy().ends_with(path::is_separator);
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

    /// `None` is the CPU.
    fn filter(&self, style: &Style) -> Result<Option<Filter>> {
        let (gpu, path) = match self.path {
            PathChoice::Cpu => (None, Path::Auto),
            PathChoice::Auto => (Gpu::new().ok().filter(|gpu| !gpu.is_software()), Path::Auto),
            PathChoice::PingPong => (Some(Gpu::new()?), Path::PingPong),
            PathChoice::Fragment => (Some(Gpu::new()?), Path::Fragment),
            PathChoice::Fused => (Some(Gpu::new()?), Path::Fused),
        };
        Ok(gpu.map(|gpu| Filter::new(&gpu, style, path)))
    }

    fn apply(
        &self,
        style: &Style,
        filter: Option<&mut Filter>,
        file: &PictureFile,
        out: &path::Path,
        progress: &Progress,
    ) -> Result<()> {
        let controls = self.controls.controls();
        let mut frame =
            file.read(options::depth_for(style, file, self.depth_args.encoding()?, ", or give --depth FILE")?)?;
        if let Some(warning) = options::depth_warning(style, &frame, &file.path, controls) {
            progress.note(&warning);
        }
        match filter {
            Some(filter) => filter.apply(&mut frame, controls)?,
            None => scumble_cpu::apply(style, &mut frame, controls),
        }
        let mut batch = Batch::default();
        pictures::add(&mut batch, out, &frame)?;
        Ok(batch.commit()?)
    }
}
