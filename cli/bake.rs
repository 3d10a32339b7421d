use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail};
use clap::{
    Args,
    builder::{PossibleValue, PossibleValuesParser, TypedValueParser},
};
use scumble_model::Style;
use scumble_pictures::files::Inputs;
use scumble_shaders::{BakeError, Export, Target};

use crate::options::{self, WithArg};

/// Write a style's shaders
#[derive(Args)]
#[command(after_help = "\
Examples:
  scumble bake looks/mine --out game/look
  scumble bake looks/mine --out game/look --check
  scumble bake looks/mine --with scale,mask,hdr --out game/look
  scumble bake looks/mine --to godot --out game/addons/my_look
  scumble bake ink --to html --out ink.html")]
pub struct Bake {
    /// A style's folder, its style.json, or a built-in name
    style: PathBuf,
    /// The folder to write into, or for mpv and html the file
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
    /// What to write
    #[arg(long, default_value = "wgsl", value_parser = target_parser())]
    to: Target,
    #[command(flatten)]
    with: WithArg,
    /// Write nothing, and fail if what is there is stale
    #[arg(long)]
    check: bool,
}

fn target_parser() -> impl TypedValueParser<Value = Target> {
    let values = Target::ALL.iter().map(|target| PossibleValue::new(target.name()).help(target.summary()));
    PossibleValuesParser::new(values)
        .map(|name| *Target::ALL.iter().find(|target| target.name() == name).expect("clap takes only these names"))
}

/// The error, with the flag that avoids it.
fn advise(error: BakeError) -> anyhow::Error {
    match error {
        BakeError::NeedsDepth => anyhow!("{error} (--no-depth)"),
        BakeError::NeedsGuide => anyhow!("{error} (--no-guide)"),
        other => other.into(),
    }
}

impl Bake {
    pub fn run(self) -> Result<()> {
        let style = Style::load(&self.style)?;
        let options = self.with.options();
        let export = Export::with_options(&style, self.to, options, &self.out)
            .map_err(advise)
            .with_context(|| format!("cannot bake {}", self.style.display()))?;
        let offered = self.to.offered(options).names();
        for name in options.names().into_iter().filter(|name| !offered.contains(name)) {
            note!("warning: --to {} can't supply what --with {name} needs, so that is left out", self.to.name());
        }
        if let Some(caveat) = self.to.caveat(&style, options) {
            note!("warning: {caveat}");
        }
        if self.check { self.check(&export) } else { self.write(&export) }
    }

    fn check(&self, export: &Export) -> Result<()> {
        let stale: Vec<String> = export.stale().iter().map(|path| path.display().to_string()).collect();
        if !stale.is_empty() {
            bail!("stale or missing: {}; bake again without --check", stale.join(", "));
        }
        say!("{} is up to date", self.out.display());
        Ok(())
    }

    fn write(&self, export: &Export) -> Result<()> {
        let mut inputs = Inputs::default();
        inputs.add(Style::file_at(&self.style));
        options::check_outputs(&inputs, export.files().map(|(path, _)| path))?;
        Export::write(std::slice::from_ref(export), inputs.batch())?;
        for (path, text) in export.files() {
            say!("{}, {} bytes", path.display(), text.len());
        }
        Ok(())
    }
}
