use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use clap::{Args, ValueEnum};
use scumble_model::{Style, files::Batch};
use scumble_shaders::{BakedFile, bake_glsl, bake_hlsl, bake_html, bake_layers, bake_mpv, bake_wgsl};

use crate::options;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Target {
    /// effect.wgsl, cnn_weights_generated.wgsl and a layer_N.wgsl for each layer, into a folder
    Wgsl,
    /// Passes for OpenGL 3.3 and WebGL 2, with a manifest, into a folder
    Glsl,
    /// Passes for shader model 5, with a manifest, into a folder
    Hlsl,
    /// One user shader for mpv and libplacebo
    Mpv,
    /// One WebGPU page that shows the look
    Html,
}

/// Write a style's shaders
#[derive(Args)]
#[command(after_help = "\
Examples:
  scumble bake looks/mine --out game/look
  scumble bake looks/mine --out game/look --check
  scumble bake ink --to html --out ink.html")]
pub struct Bake {
    /// A style's folder, its style.json, or a built-in name
    style: PathBuf,
    /// The folder to write into, or for mpv and html the file
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
    /// What to write
    #[arg(long, default_value = "wgsl")]
    to: Target,
    /// Write nothing, and fail if what is there is stale
    #[arg(long)]
    check: bool,
}

fn read(path: &Path) -> Option<String> {
    fs::read_to_string(path).ok()
}

impl Bake {
    fn files(&self, style: &Style) -> Result<Vec<(PathBuf, String)>> {
        let files = match self.to {
            Target::Mpv => return Ok(vec![(self.out.clone(), bake_mpv(style)?)]),
            Target::Html => return Ok(vec![(self.out.clone(), bake_html(style))]),
            Target::Glsl => bake_glsl(style)?,
            Target::Hlsl => bake_hlsl(style),
            Target::Wgsl => {
                let mut layers = bake_layers(style);
                // `train` writes no layers, and its folder isn't stale for that.
                if self.check && !layers.iter().any(|layer| self.out.join(&layer.name).exists()) {
                    layers.clear();
                }
                [bake_wgsl(style), layers].concat()
            }
        };
        Ok(files.into_iter().map(|BakedFile { name, text, .. }| (self.out.join(name), text)).collect())
    }

    /// Numbered files that an earlier, larger style left behind.
    fn leftovers(&self, files: &[(PathBuf, String)]) -> Vec<PathBuf> {
        let patterns: &[&str] = match self.to {
            Target::Wgsl => &["layer_N.wgsl"],
            Target::Glsl => &["pass_N.frag", "pass_N.es.frag"],
            Target::Hlsl => &["pass_N.hlsl"],
            Target::Mpv | Target::Html => &[],
        };
        let numbered =
            |pattern: &'static str| (0..).map(move |number| self.out.join(pattern.replace('N', &number.to_string())));
        let is_ours = |path: &PathBuf| read(path).is_some_and(|text| text.contains(scumble_shaders::MARK));
        let extra = |&pattern| {
            numbered(pattern).skip_while(|path| files.iter().any(|file| file.0 == *path)).take_while(is_ours)
        };
        patterns.iter().flat_map(extra).collect()
    }

    pub fn run(self) -> Result<()> {
        let files =
            self.files(&Style::load(&self.style)?).with_context(|| format!("cannot bake {}", self.style.display()))?;
        let leftovers = self.leftovers(&files);
        if self.check {
            let is_stale =
                |(path, text): &&(PathBuf, String)| read(path).is_none_or(|old| !old.lines().eq(text.lines()));
            let stale: Vec<_> = files
                .iter()
                .filter(is_stale)
                .map(|file| &file.0)
                .chain(&leftovers)
                .map(|path| path.display().to_string())
                .collect();
            if !stale.is_empty() {
                bail!("stale or missing: {}; bake again without --check", stale.join(", "));
            }
            say!("{} is up to date", self.out.display());
            return Ok(());
        }
        let mut batch = Batch::default();
        for (path, text) in &files {
            [&self.style, &self.style.join(Style::FILE)]
                .into_iter()
                .try_for_each(|input| options::keep_apart(path, input))?;
            batch.add(path, text)?;
        }
        batch.commit()?;
        for path in leftovers {
            fs::remove_file(&path).with_context(|| format!("cannot remove the stale {}", path.display()))?;
        }
        for (path, text) in &files {
            say!("{}, {} bytes", path.display(), text.len());
        }
        Ok(())
    }
}
