//! Bakes `look/`, and does so again whenever it is trained again.

use std::{env, fs, path::Path};

use scumble_runtime::{Effect, Style};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=look/style.json");
    let (effect, out) = (Effect::new(&Style::load("look")?), env::var("OUT_DIR")?);
    fs::write(Path::new(&out).join("effect.wgsl"), &effect.wgsl)?;
    fs::write(Path::new(&out).join("tile.rs"), format!("{:?}", effect.passes[0].tile))?;
    Ok(())
}
