//! The fuzz targets, as one program. `scripts/fuzz` builds it with libFuzzer, and runs it.
//!
//! Any other build leaves libFuzzer out, and so only checks that the targets compile.

#![cfg_attr(fuzzing, no_main)]
#![cfg_attr(not(fuzzing), allow(dead_code, reason = "only libFuzzer calls the targets"))]

mod targets;
mod words;

use std::{env, fs, path::PathBuf, sync::LazyLock};

use crate::{targets::Target, words::Words};

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = env::var("FUZZ_TARGET").expect("scripts/fuzz sets it");
    targets::ALL.iter().find(|target| target.name == name).unwrap_or_else(|| {
        eprintln!("there is no target '{name}'; they are {}", targets::ALL.map(|target| target.name).join(", "));
        std::process::exit(2)
    })
});
static SEEDS: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| (TARGET.seeds)());
static WORDS: LazyLock<Words> = LazyLock::new(|| Words::of(&SEEDS));
/// An empty folder, for targets whose readers take files.
static SCRATCH: LazyLock<PathBuf> = LazyLock::new(|| folder_named_by("FUZZ_SCRATCH"));

fn folder_named_by(variable: &str) -> PathBuf {
    env::var_os(variable).expect("scripts/fuzz sets it").into()
}

fn add_seeds_to_corpus() {
    let corpus = folder_named_by("FUZZ_CORPUS");
    for (index, seed) in SEEDS.iter().enumerate() {
        fs::write(corpus.join(format!("seed-{index}")), seed).unwrap();
    }
}

/// Changes the input, which is the first `size` bytes of the buffer, and gives its new size. `mutate_bytes` is
/// libFuzzer's own mutator.
fn mutate(buffer: &mut [u8], size: usize, seed: u32, mutate_bytes: impl Fn(&mut [u8]) -> usize) -> usize {
    let mut rng = fastrand::Rng::with_seed(seed.into());
    if TARGET.is_text
        && rng.bool()
        && let Some(text) = WORDS.replace_one(&buffer[..size], &mut rng)
        && text.len() <= buffer.len()
    {
        buffer[..text.len()].copy_from_slice(&text);
        return text.len();
    }
    let size = mutate_bytes(buffer);
    targets::picture::mend_png_checksums(&mut buffer[..size]);
    size
}

#[cfg(fuzzing)]
libfuzzer_sys::fuzz_target!(init: add_seeds_to_corpus(), |bytes: &[u8]| (TARGET.run)(bytes));

#[cfg(fuzzing)]
libfuzzer_sys::fuzz_mutator!(|buffer: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let size = size.min(max_size);
    mutate(&mut buffer[..max_size], size, seed, |buffer| libfuzzer_sys::fuzzer_mutate(buffer, size, max_size))
});

#[cfg(not(fuzzing))]
fn main() -> Result<(), &'static str> {
    Err("this build has no fuzzer; run scripts/fuzz")
}
