//! `scumble compose`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use scumble_pictures::files::Inputs;
use scumble_shaders::Shader;

use crate::options;

/// Resolve the #include lines of a WGSL file, and check the result
#[derive(Args)]
#[command(after_help = "Example:\n  scumble compose mine.wgsl --out whole.wgsl")]
#[allow(rustdoc::invalid_html_tags, reason = "these comments are the text of --help")]
pub struct Compose {
    /// WGSL, with #include <snippet> and #include "file.wgsl"
    file: PathBuf,
    /// The file to write [default: stdout]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Compose {
    pub fn run(self) -> Result<()> {
        let shader = Shader::compose_file(&self.file)?;
        let mut inputs = Inputs::default();
        inputs.extend(shader.files());
        options::check_outputs(&inputs, &self.out)?;
        shader.validate()?;
        let Some(out) = &self.out else {
            say!("{}", shader.into_text().trim_end());
            return Ok(());
        };
        let mut batch = inputs.batch();
        batch.add(out, shader.into_text())?;
        Ok(batch.commit()?)
    }
}
