//! Generates the types of `proto/`, with their binary and JSON forms.

use prost::Message;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=proto");
    let descriptors = protox::compile(["graph.proto", "enigma.proto"], ["proto"])?;
    let mut json = pbjson_build::Builder::new();
    json.register_descriptors(&descriptors.encode_to_vec())?;
    json.build(&[".scumble", ".enigma"])?;
    prost_build::compile_fds(descriptors)?;
    Ok(())
}
