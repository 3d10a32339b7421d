use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use scumble_model::files;
use scumble_shaders::Shader;

use crate::options;

/// Resolve the #include lines of a WGSL file, and check the result
#[derive(Args)]
#[command(after_help = "Example:\n  scumble compose mine.wgsl --out whole.wgsl")]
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
        match &self.out {
            Some(out) => {
                options::keep_apart(out, &self.file)?;
                files::write(out, shader.into_text())?;
            }
            None => say!("{}", shader.into_text().trim_end()),
        }
        Ok(())
    }
}
