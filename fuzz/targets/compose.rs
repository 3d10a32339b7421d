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
    let mut parts = text.split('\x0c');
    for name in ["a", "b", "c"] {
        std::fs::write(FOLDER.path().join(name), parts.next().unwrap_or("")).unwrap();
    }
    let outcome = Shader::compose_file(FOLDER.path().join("a")).and_then(|shader| shader.validate());
    if let Err(error) = outcome {
        // Writing the message must not panic either.
        std::hint::black_box(error.to_string());
    }
});
