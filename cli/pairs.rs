use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::Args;
use scumble_model::{Frame, Pixels, Sample, files::Batch, pictures};
use scumble_runtime::{offscreen::Gpu, scene::Renderer};

use crate::{
    options::{self, SceneArg, count},
    progress::Progress,
};

/// One picture in so many is for validation.
const VAL_EVERY: usize = 5;

/// Draw a scene from varied viewpoints, as pairs to train on
#[derive(Args)]
#[command(after_help = "\
Examples:
  scumble pairs data/scenes/harbour.toml --look data/graphs/outline.json --out pairs
  scumble pairs knight.glb --count 5 --out to-paint")]
pub struct Pairs {
    #[command(flatten)]
    scene: SceneArg,
    /// The folder for before/train, before/val, after/train and after/val
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The screen graph that makes the pictures after [default: none are made, for you to paint]
    #[arg(long, value_name = "GRAPH")]
    look: Option<PathBuf>,
    /// Pairs in all, of which every fifth is for validation
    #[arg(long, value_name = "N", default_value = "20", value_parser = count)]
    count: usize,
    /// The size of a picture
    #[arg(long, value_name = "WxH", default_value = "640x360", value_parser = options::size)]
    size: [usize; 2],
    /// Replace pictures that are in --out already
    #[arg(long)]
    force: bool,
}

impl Pairs {
    fn path(&self, side: &str, index: usize) -> PathBuf {
        let set = if index % VAL_EVERY == 1 { "val" } else { "train" };
        self.out.join(side).join(set).join(format!("{index:03}.png"))
    }

    /// Someone may have painted over what is there, or painted partners for it.
    fn keep(&self, path: &Path, frame: &Frame) -> Result<()> {
        if path.exists() && !self.force && !pictures::read(path).is_ok_and(|old| old == *frame) {
            bail!("{} is there already, and differs; choose another --out, or add --force", path.display());
        }
        Ok(())
    }

    pub fn run(self) -> Result<()> {
        let (mut loader, mut scene) = self.scene.load()?;
        if let Some(look) = &self.look {
            loader.push_graph(&mut scene, look)?;
        }
        let mut renderer = Renderer::new(&Gpu::new()?, &scene)?;
        let (mut progress, mut batch) = (Progress::new("pair"), Batch::default());
        for index in 0..self.count {
            progress.set(index, self.count, "");
            let (time, view) = scene.varied_view(index);
            renderer.draw(self.size, time, view)?;
            let mut frame = renderer.picture()?;
            pictures::add_depth(&mut batch, &self.path("before", index), &frame)?;
            let depth = frame.depth.take().unwrap_or_default().into_iter().map(u16::from_unit);
            let grey = Pixels::Sixteen(depth.map(|value| [value, value, value, u16::MAX]).collect());
            self.keep(&self.path("before", index).with_extension("depth.png"), &frame.with_pixels(grey))?;
            let sides = match self.look {
                Some(_) => vec![("before", renderer.read(&renderer.stages()[scene.passes() - 1])?), ("after", frame)],
                None => vec![("before", frame)],
            };
            for (side, frame) in sides {
                self.keep(&self.path(side, index), &frame)?;
                pictures::add(&mut batch, &self.path(side, index), &frame)?;
            }
        }
        batch.commit()?;
        drop(progress);
        let next = self.path("before", self.count);
        if next.exists() {
            note!(
                "warning: {} and any after it are from an earlier run; remove them, or they are trained on too",
                next.display()
            );
        }

        let folder = |name: &str| options::quoted(&self.out.join(name));
        let (val, what) =
            ((self.count + VAL_EVERY - 2) / VAL_EVERY, if self.look.is_some() { "pairs" } else { "pictures" });
        say!("{} train and {val} val {what} in {}", self.count - val, self.out.display());
        if self.look.is_none() {
            note!("paint over the pictures, save them under the same names in {}, and then:", folder("after"));
        }
        let validation = format!(" --val-input {} --val-target {}", folder("before/val"), folder("after/val"));
        note!(
            "  scumble train --input {} --target {}{}",
            folder("before/train"),
            folder("after/train"),
            if val > 0 { &validation } else { "" }
        );
        Ok(())
    }
}
