use std::{
    ffi::OsStr,
    path::{Path, PathBuf},
    time::Instant,
};

use anyhow::{Result, anyhow, bail};
use clap::{Args, ValueEnum};
use scumble_pictures::{codecs::PictureError, files::Inputs};
use scumble_trainer::{Cost, Event, Job, Outcome, TrainError};

use crate::{
    interrupt,
    options::{self, Device, NetworkArgs, count, finite, positive},
    progress::Progress,
    reading::{self, PictureArgs},
};

#[derive(Clone, Copy, ValueEnum)]
enum Loss {
    /// For targets that match their inputs pixel for pixel
    Pixel,
    /// For fine grain that a pixel loss would blur
    Texture,
    /// For painted or generated targets: match marks, not pixels. Downloads 12 MB of VGG-16, once
    Paint,
}

impl From<Loss> for scumble_trainer::Loss {
    fn from(loss: Loss) -> Self {
        match loss {
            Loss::Pixel => Self::Pixel,
            Loss::Texture => Self::Texture,
            Loss::Paint => Self::Paint,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum Alpha {
    /// It is a part of the look, as in a chroma key
    Learn,
    /// It marks what was left unpainted, and the look leaves alpha as it is
    Keep,
}

impl From<Alpha> for scumble_trainer::Alpha {
    fn from(alpha: Alpha) -> Self {
        match alpha {
            Alpha::Learn => Self::Learn,
            Alpha::Keep => Self::Keep,
        }
    }
}

#[derive(Args)]
struct PaintArgs {
    /// With --painting, how large the marks come out, from 0.25 to 4 [default: 1]
    #[arg(long, value_name = "X", value_parser = finite)]
    mark_size: Option<f32>,
    /// For a painted look, how far marks may stray from the scene's shapes, from 0.25 to 4 [default: 1]
    #[arg(long, value_name = "X", value_parser = finite)]
    mark_strength: Option<f32>,
    /// With --painting, how much of the scene's own colour stays, from 0 to 1 [default: 0]
    #[arg(long, value_name = "X", value_parser = finite, alias = "keep-color")]
    keep_colour: Option<f32>,
    /// VGG-16's weights as a safetensors file, for painted looks on a machine that is offline
    #[arg(long, value_name = "FILE")]
    features: Option<PathBuf>,
}

/// Learn a look from before/after pictures, or from a painting
#[derive(Args)]
#[command(after_help = "\
Limits of a network:
  Up to 32 layers and 65536 weights. A width is a multiple of 4, up to 64, and the last is 4.
  A dilation is up to 16, and the dilations add up to 64 at most.
  Over the 3x3 layers, the dilation times the wider of a layer's input and output adds up to 512 at most.
  Each :down is undone by a later :up, up to 6 deep. The layers before the first :down are 1x1.
  Cells, as in cell:36:2-3-3-3-1:blind5, have 2 to 7 levels and up to 32 rounds, with one at the last level.

Examples:
  scumble train --input scene.png --target stylized.png
  scumble train --input shots/before --target shots/after --budget 4096 --out looks/mine
  scumble train --input shots/before --target shots/glowing --reach --goal 40
  scumble train --input shots/before --target shots/inked --motion 1
  scumble train --input frame.png --target painted-over.png --loss paint --align --also shots
  scumble train --painting sunflowers.jpg --keep-colour 0.5 --out looks/sunflowers")]
pub struct Train {
    /// The picture before, or a folder of them. NAME.depth.png beside NAME.png is its depth, and NAME.guide.png its
    /// guide. With --painting, your own scenes [default: built-in ones]
    #[arg(long, value_name = "PATH", required_unless_present = "painting")]
    input: Option<PathBuf>,
    /// The picture after, or a folder of them with the same names
    #[arg(long, value_name = "PATH", required_unless_present = "painting")]
    target: Option<PathBuf>,
    /// Learn the marks and colours of this picture alone, with no pair
    #[arg(long, value_name = "FILE", conflicts_with_all = ["target", "val_input", "val_target", "align"])]
    painting: Option<PathBuf>,
    /// More befores, which have no partner and show the look more colours. It may be given again [default: built-in ones]
    #[arg(long, value_name = "PATH")]
    also: Vec<PathBuf>,
    /// Undo a small shift, crop or change of size between the pictures of each pair
    #[arg(long)]
    align: bool,
    /// The folder for the style, its shaders and its report [default: looks/NAME, after the target]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Inputs to score on [default: a part of the pairs is held back]
    #[arg(long, value_name = "PATH", requires = "val_target")]
    val_input: Option<PathBuf>,
    /// Their targets
    #[arg(long, value_name = "PATH", requires = "val_input")]
    val_target: Option<PathBuf>,
    /// The most bytes that effect.wgsl may take. Too few for the layers is an error that gives the least [default: 8192]
    #[arg(long, value_name = "BYTES")]
    budget: Option<usize>,
    /// The most bytes that effect.wgsl may take after brotli -q 11. With it, --budget has no default
    #[arg(long, value_name = "BYTES")]
    compressed_budget: Option<usize>,
    /// The most multiply-adds a pixel. Too few is an error that gives the least
    #[arg(long, value_name = "N")]
    max_cost: Option<usize>,
    #[command(flatten)]
    network: NetworkArgs,
    /// Let the look see far, as glows and blurs do, if the pairs need it. The shader then has several passes
    #[arg(long)]
    reach: bool,
    /// Train the smallest network within the budget that reaches this score, or else the best
    #[arg(long, value_name = "DB")]
    goal: Option<f64>,
    /// Let the look depend on the screen position, even if the pairs don't show that it must
    #[arg(long)]
    position: bool,
    /// What to make small [default: pixel]
    #[arg(long)]
    loss: Option<Loss>,
    #[command(flatten)]
    paint: PaintArgs,
    /// What the targets' transparency means [default: chosen from the pictures]
    #[arg(long)]
    alpha: Option<Alpha>,
    /// Trade score for steadiness, by learning to ignore noise of this many 255ths, from 0 to 32; try 2
    #[arg(long, value_name = "X", value_parser = finite)]
    steady: Option<f32>,
    /// How much to care about flicker when the camera moves, from 0 to 10; try 1 [default: 0]
    #[arg(long, value_name = "X", value_parser = finite, allow_negative_numbers = true)]
    motion: Option<f32>,
    /// Steps to take, from 1 to 1000000000
    #[arg(long, value_name = "N", value_parser = count)]
    steps: Option<usize>,
    /// Patches in a step, from 1 to 1024, or to 32 for a painted look
    #[arg(long, value_name = "N", value_parser = count)]
    batch: Option<usize>,
    /// A patch's side in pixels, from 1 to 512, or to 256 for a painted look. It is raised to 4 more than twice the radius at full size
    #[arg(long, value_name = "N", value_parser = count)]
    patch: Option<usize>,
    /// The highest learning rate, from 1e-9 to 1e9
    #[arg(long, value_name = "X", value_parser = positive)]
    rate: Option<f32>,
    /// Seeds every random choice: from 0 to 18446744073709551615 [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Where to train
    #[arg(long, default_value = "auto")]
    device: Device,
    /// Go on from the checkpoint in --out, with its settings unless others are given. The pairs must be the same
    #[arg(long)]
    resume: bool,
    #[command(flatten)]
    pictures: PictureArgs,
    /// Ignore depth pictures
    #[arg(long)]
    no_depth: bool,
    /// Ignore guides
    #[arg(long)]
    no_guide: bool,
}

/// `looks/ink` for the targets `ink.png`, `ink` and `ink/train`.
fn default_out(target: &Path) -> PathBuf {
    let is_generic = |name: &OsStr| ["train", "after", "target"].iter().any(|word| name.eq_ignore_ascii_case(word));
    let name = target.ancestors().filter_map(Path::file_stem).find(|name| !is_generic(name));
    Path::new("looks").join(name.unwrap_or("look".as_ref()))
}

fn is_depth_or_guide(path: &Path) -> bool {
    let word = Path::new(path.file_stem().unwrap_or_default()).extension().unwrap_or_default();
    word.eq_ignore_ascii_case("depth") || word.eq_ignore_ascii_case("guide")
}

/// The trainer's error, with the flags that get round it.
pub fn with_advice(error: TrainError) -> anyhow::Error {
    match error {
        TrainError::Picture(PictureError::Mismatch { ref paths, .. }) if !is_depth_or_guide(&paths[1]) => {
            anyhow!("{error}, or add --align")
        }
        TrainError::Picture(cause) => reading::with_advice(cause),
        TrainError::MixedDepth(..) => anyhow!("{error}, or train with --no-depth"),
        TrainError::MixedGuides(..) => anyhow!("{error}, or train with --no-guide"),
        TrainError::NoAdapter(_) => anyhow!("{error}, or use --device cpu"),
        TrainError::Device(_) => anyhow!("{error}; go on with --resume --device cpu"),
        TrainError::Diverged => anyhow!("{error}; try a lower --rate or other layers"),
        TrainError::Checkpoint(..) => anyhow!("{error}. To start again, leave out --resume"),
        TrainError::Download(_) => anyhow!(
            "{error}. On a machine that is online, fetch that file, or take the smaller one that Scumble keeps in its \
             cache folder there, and give it with --features FILE"
        ),
        TrainError::Output(cause) => options::blame_out(cause),
        _ => error.into(),
    }
}

impl Train {
    fn job(self) -> Result<Job> {
        let named_after = self.target.as_ref().or(self.painting.as_ref()).expect("one of them is required");
        let out = self.out.unwrap_or_else(|| default_out(named_after));
        let mut job = match self.painting {
            Some(painting) => {
                let mut job = Job::from_painting(painting, out);
                job.also.extend(self.input);
                job
            }
            None => Job::new(self.input.unwrap_or_default(), self.target.unwrap_or_default(), out),
        };
        job.also.extend(self.also);
        if let (Some(input), Some(target)) = (self.val_input, self.val_target) {
            job.validation = Some([input, target]);
        }
        // The trainer checks each file. This keeps a look's files from being strewn among its pictures.
        let mut inputs = Inputs::default();
        match &job.painting {
            Some(painting) => inputs.add(painting),
            None => inputs.extend([&job.input, &job.target]),
        }
        inputs.extend(&job.also);
        inputs.extend(job.validation.iter().flatten());
        options::check_outputs(&inputs, [&job.out])?;
        let depth = self.pictures.encoding()?;

        let settings = &mut job.settings;
        settings.network = self.network.network();
        settings.budget = self.budget;
        settings.compressed_budget = self.compressed_budget;
        settings.max_cost = self.max_cost;
        settings.reach = self.reach;
        settings.goal = self.goal;
        settings.position = self.position;
        settings.loss = self.loss.map(Into::into);
        settings.alpha = self.alpha.map(Into::into);
        settings.steady = self.steady;
        settings.motion = self.motion;
        settings.steps = self.steps;
        settings.batch = self.batch;
        settings.patch = self.patch;
        settings.seed = self.seed;
        settings.rate = self.rate.map(f64::from);
        settings.depth = if self.no_depth { None } else { Some(depth) };
        settings.guide = !self.no_guide;
        settings.reading = self.pictures.options()?;
        settings.reading.align = self.align;
        settings.mark_size = self.paint.mark_size;
        settings.mark_strength = self.paint.mark_strength;
        settings.keep_colour = self.paint.keep_colour;
        settings.features = self.paint.features;
        settings.device = self.device.into();
        settings.resume = self.resume;
        Ok(job)
    }

    pub fn run(self) -> Result<()> {
        let job = self.job()?;
        let start = Instant::now();
        interrupt::catch("stopping, and saving the best so far");
        let outcome = train_with_progress(&job).map_err(with_advice)?;

        let notes = &outcome.style.notes;
        if let Some(scores) = &notes.paint_scores {
            say!(
                "paint loss {:.3} on pictures held back (the input scores {:.3}; lower is better)",
                scores.loss,
                scores.input_loss
            );
        } else if let Some(scores) = &notes.scores {
            say!("{:.2} dB on {} (the input scores {:.2})", scores.psnr, scores.measured_on, scores.input_psnr);
            if let Some(alpha) = scores.alpha_psnr {
                say!("{alpha:.2} dB in alpha");
            }
        }
        say!("style   {}, in {:.1} s", job.out.display(), start.elapsed().as_secs_f64());
        say!("shader  {}, {} bytes", job.out.join("effect.wgsl").display(), Cost::of(&outcome.style).bytes);
        say!("report  {}", job.out.join("report.html").display());
        if outcome.was_stopped {
            bail!("stopped early, with the best so far saved; add --resume to go on");
        }
        Ok(())
    }
}

fn train_with_progress(job: &Job) -> Result<Outcome, TrainError> {
    let mut progress = Progress::new("step");
    let mut download = None;
    scumble_trainer::train(job, &interrupt::STOP, &mut |event| match event {
        Event::Notice(text) => progress.note(&text),
        Event::Warning(text) => progress.note(&format!("warning: {text}")),
        Event::PictureWarning(warning) => progress.note(&reading::describe_warning(&warning)),
        Event::Downloading { bytes, total, .. } => {
            let bar = download.get_or_insert_with(|| {
                note!("downloading {:.0} MB of VGG-16 from huggingface.co, once", total as f64 / 1e6);
                Progress::new("%")
            });
            bar.set((100 * bytes / total.max(1)) as usize, 100, "");
            download.take_if(|_| bytes == total);
        }
        Event::Progress { step, steps, paint_loss: Some(loss), .. } => {
            progress.set(step, steps, &format!("loss {loss:.3}"))
        }
        Event::Progress { step, steps, psnr, .. } => progress.set(step, steps, &format!("{psnr:.2} dB")),
        Event::NeedsReach { pixels, .. } => progress.note(&format!(
            "warning: the look depends on things about {pixels} pixels away, which this network can't see; add --reach"
        )),
        Event::NeedsAlignment => progress.note("to have that undone, add --align"),
        Event::NeedsPaint => progress.note(
            "warning: the targets have marks that a pixel loss can't place, so the look blurs them; add --loss paint",
        ),
        Event::AlphaChosen(scumble_trainer::Alpha::Learn) => {
            progress.note("if they are only unfinished where they are transparent, add --alpha keep");
        }
        Event::AlphaChosen(_) => progress.note("if their transparency is a part of the look, add --alpha learn"),
        _ => {}
    })
}
