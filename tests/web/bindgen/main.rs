//! `bindgen WASM FOLDER` does what `wasm-bindgen --target web` does, and is far quicker to build.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args_os().skip(1);
    let wasm = arguments.next().ok_or("give the .wasm file")?;
    let folder = arguments.next().ok_or("give a folder for the module")?;
    wasm_bindgen_cli_support::Bindgen::new().input_path(wasm).web(true)?.generate(folder)?;
    Ok(())
}
