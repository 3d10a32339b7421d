//! `scumble compose`.

use std::{fs, path::PathBuf};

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
        shader.validate()?;
        let Some(out) = &self.out else {
            say!("{}", shader.into_text().trim_end());
            return Ok(());
        };
        let inputs = self.inputs()?;
        options::check_outputs(&inputs, [out])?;
        let mut batch = inputs.batch();
        batch.add(out, shader.into_text())?;
        Ok(batch.commit()?)
    }

    /// The file, and all that it includes.
    fn inputs(&self) -> Result<Inputs> {
        let mut inputs = Inputs::default();
        inputs.add(&self.file);
        // A pipe can't be read a second time.
        if self.file.is_file() {
            let source = fs::read_to_string(&self.file)?;
            Shader::compose_noting(&self.file, &source, &mut |included| inputs.add(included))?;
        }
        Ok(inputs)
    }
}
