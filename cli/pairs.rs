use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;
use scumble_pictures::{
    codecs::{depth_beside, guide_beside},
    files::Inputs,
};
use scumble_runtime::{
    offscreen::Gpu,
    scene::{PairFolder, PairRenderer},
};

use crate::{
    options::{self, SceneArg, frame_count},
    progress::Progress,
    render::warn_of_earlier_guide,
};

/// Draw a scene from varied viewpoints, as pairs to train on
#[derive(Args)]
#[command(after_help = "\
Examples:
  scumble pairs data/scenes/harbour.toml --look data/graphs/outline.json --out pairs
  scumble pairs knight.glb --count 5 --normals --out to-paint")]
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
    #[arg(long, value_name = "N", default_value = "20", value_parser = frame_count)]
    count: usize,
    /// The size of a picture
    #[arg(long, value_name = "WxH", default_value = "640x360", value_parser = options::size)]
    size: [usize; 2],
    /// Also write the scene's normals, as NAME.guide.png, for the look to learn from
    #[arg(long)]
    normals: bool,
    /// Replace pictures that are in --out already
    #[arg(long)]
    force: bool,
}

impl Pairs {
    pub fn run(self) -> Result<()> {
        let (mut loader, mut scene) = self.scene.load()?;
        if let Some(look) = &self.look {
            loader.push_graph(&mut scene, look)?;
        }
        if self.normals {
            scene.keep_normals();
        }
        let folder = PairFolder::new(&self.out);
        let mut inputs = Inputs::default();
        inputs.extend(loader.files());
        options::check_outputs(&inputs, (0..self.count).flat_map(|index| self.files_of_pair(&folder, index)))?;

        let gpu = Gpu::new()?;
        let mut renderer = match self.look {
            Some(_) => PairRenderer::new(&gpu, &scene)?,
            None => PairRenderer::without_look(&gpu, &scene)?,
        };
        self.write_pairs(&mut renderer, &folder, &inputs)?;

        if !self.normals {
            warn_of_earlier_guide(&folder.before(0));
        }
        let left_over = folder.before(self.count);
        if left_over.exists() {
            note!(
                "warning: {} and any after it are from an earlier run; remove them, or they are trained on too",
                left_over.display()
            );
        }
        self.say_how_to_train()
    }

    fn files_of_pair(&self, folder: &PairFolder, index: usize) -> Vec<PathBuf> {
        let mut files = vec![folder.before(index), depth_beside(&folder.before(index))];
        files.extend(self.normals.then(|| guide_beside(&folder.before(index))));
        if self.look.is_some() {
            files.push(folder.after(index));
        }
        files
    }

    /// Writes all of them, or none.
    fn write_pairs(&self, renderer: &mut PairRenderer, folder: &PairFolder, inputs: &Inputs) -> Result<()> {
        let mut progress = Progress::new("pair");
        let mut batch = inputs.batch();
        for index in 0..self.count {
            progress.set(index, self.count, "");
            let pair = renderer.draw(self.size, index)?;
            if !self.force
                && let Some(path) = folder.conflict(index, &pair)
            {
                bail!("{} is there already, and differs; choose another --out, or add --force", path.display());
            }
            folder.add(&mut batch, index, &pair)?;
        }
        Ok(batch.commit()?)
    }

    fn say_how_to_train(&self) -> Result<()> {
        let val_count = (0..self.count).filter(|&index| PairFolder::is_validation(index)).count();
        let train_count = self.count - val_count;
        let what = if self.look.is_some() { "pairs" } else { "pictures" };
        say!("{train_count} train and {val_count} val {what} in {}", self.out.display());

        let folder = |name: &str| options::quoted(&self.out.join(name));
        if self.look.is_none() {
            note!("paint over the pictures, save them under the same names in {}, and then:", folder("after"));
        }
        let mut command =
            format!("scumble train --input {} --target {}", folder("before/train"), folder("after/train"));
        if val_count > 0 {
            command += &format!(" --val-input {} --val-target {}", folder("before/val"), folder("after/val"));
        }
        note!("  {command}");
        Ok(())
    }
}
