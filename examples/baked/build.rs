//! Bakes `look/`, and does so again whenever it is trained again.

use std::{env, fs, path::PathBuf};

use scumble_runtime::{Effect, Style};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=look/style.json");
    let effect = Effect::new(&Style::load("look")?);
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("effect.wgsl"), &effect.wgsl)?;
    fs::write(out.join("tile.rs"), format!("{:?}", effect.passes[0].tile))?;
    Ok(())
}
