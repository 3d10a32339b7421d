//! Times Microsoft's FXC on `effect.wgsl`, translated as wgpu translates it.
//!
//!     cargo bench --workspace --bench fxc -- [LOOK ...]
//!
//! It needs Debian's `wine` and `gcc-mingw-w64-x86-64`, and the compiler that `scripts/test` installs with Tint.

use std::{fs, process::Command};

use anyhow::{Context, Result, ensure};
use naga::{
    back::hlsl,
    valid::{Capabilities, ValidationFlags, Validator},
};
use scumble_model::Style;
use scumble_shaders::Effect;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn main() -> Result<()> {
    let mut looks = Vec::from_iter(std::env::args().skip(1).filter(|argument| !argument.starts_with('-')));
    if looks.is_empty() {
        looks = ["ink", "depth", "bloom", "starry"].map(String::from).into();
    }
    let folder = tempfile::tempdir()?;
    let [program, shader] = ["compile.exe", "shader.hlsl"].map(|name| folder.path().join(name));
    let source = format!("{ROOT}/benchmarks/fxc/compile.c");
    run(Command::new("x86_64-w64-mingw32-gcc").arg(source).arg("-o").arg(&program))?;
    let library = format!("{ROOT}/tests/tint/node_modules/webgpu/dist/win32-x64/d3dcompiler_47.dll");
    for look in looks {
        let effect = Effect::new(&Style::load(&look)?);
        let mut seconds = 0.0;
        for pass in &effect.passes {
            let (text, entry) = translate(&effect.wgsl, &pass.entry)?;
            fs::write(&shader, text)?;
            let mut wine = Command::new("wine");
            // Wine has a compiler of its own by the same name.
            wine.env("WINEDLLOVERRIDES", "d3dcompiler_47=n").arg(&program).arg(&library).arg(&shader).arg(entry);
            seconds += run(&mut wine)?.trim().parse::<f64>()?;
        }
        println!("{look:10}{:3} passes {seconds:6.1} s", effect.passes.len());
    }
    Ok(())
}

/// The HLSL of one entry, and its name there.
fn translate(wgsl: &str, entry: &str) -> Result<(String, String)> {
    let module = naga::front::wgsl::parse_str(wgsl)?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module)?;
    let pipeline = hlsl::PipelineOptions { entry_point: Some((naga::ShaderStage::Compute, entry.into())) };
    let mut text = String::new();
    let mut written = hlsl::Writer::new(&mut text, &Default::default(), &pipeline).write(&module, &info, None)?;
    Ok((text, written.entry_point_names.remove(0)?))
}

fn run(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("cannot run {}", command.get_program().display()))?;
    ensure!(output.status.success(), "{command:?} failed: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}
