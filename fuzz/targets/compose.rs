//! Up to three files, `a`, `b` and `c`, split at form feeds, are composed or refused.

#![no_main]

use std::sync::LazyLock;

use scumble_shaders::Shader;

static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

libfuzzer_sys::fuzz_target!(|text: &str| {
    // Includes stay inside the folder.
    if ["\"/", "\"\\", ".."].iter().any(|escape| text.contains(escape)) {
        return;
    }
    for (name, part) in ["a", "b", "c"].into_iter().zip(text.split('\x0c').chain(["", ""])) {
        std::fs::write(FOLDER.path().join(name), part).unwrap();
    }
    _ = Shader::compose_file(FOLDER.path().join("a")).and_then(|shader| shader.validate()).map_err(|error| error.to_string());
});
