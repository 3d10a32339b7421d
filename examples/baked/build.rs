//! Bakes `look/`, and does so again whenever it is trained again.

use std::{env, fs, path::PathBuf};

use scumble_runtime::{Effect, Style};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=look/style.json");
    let effect = Effect::new(&Style::load("look")?);
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("effect.wgsl"), &effect.wgsl)?;
    let passes: Vec<_> = effect.passes.iter().map(|pass| (&pass.entry, pass.tile)).collect();
    fs::write(out.join("passes.rs"), format!("&{passes:?}"))?;
    fs::write(out.join("scratch.rs"), effect.scratch_bytes_per_pixel.to_string())?;
    Ok(())
}
