//! Up to three files, `a`, `b` and `c`, split at form feeds, are composed or refused.

use scumble_shaders::Shader;

use super::{Target, accepted, project_files};
use crate::SCRATCH;

pub const TARGET: Target = Target { name: "compose", is_text: true, seeds, run };

fn seeds() -> Vec<Vec<u8>> {
    let cycle = "#include \"b\"\n\x0c#include \"c\" // c\n#include <srgb>\n\x0c/* */\n#include \"a\"\n";
    let mut seeds = project_files("shaders/wgsl", ".wgsl");
    seeds.push(cycle.into());
    seeds
}

fn run(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    // Includes stay inside the folder.
    if ["\"/", "\"\\", ".."].iter().any(|escape| text.contains(escape)) {
        return;
    }
    let mut parts = text.split('\x0c');
    for name in ["a", "b", "c"] {
        std::fs::write(SCRATCH.join(name), parts.next().unwrap_or("")).unwrap();
    }
    accepted(Shader::compose_file(SCRATCH.join("a")).and_then(|shader| shader.validate()));
}
