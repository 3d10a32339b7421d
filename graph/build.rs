//! Generates the types of `proto/`, with their binary and JSON forms.

use prost::Message;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=proto");
    let files = protox::compile(["graph.proto", "enigma.proto"], ["proto"])?;
    pbjson_build::Builder::new().register_descriptors(&files.encode_to_vec())?.build(&[".scumble", ".enigma"])?;
    Ok(prost_build::compile_fds(files)?)
}
