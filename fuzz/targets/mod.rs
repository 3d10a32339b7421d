//! A target for each reader. None may panic, hang or take much memory, whatever the bytes.

mod checkpoint;
mod compose;
mod graph;
pub mod picture;
mod scene;
mod style;

use std::{
    collections::BTreeSet,
    fmt::Display,
    fs,
    path::{Path, PathBuf},
};

pub struct Target {
    pub name: &'static str,
    /// Whether its inputs are mostly text, in which words are worth replacing.
    pub is_text: bool,
    /// Good inputs to start from.
    pub seeds: fn() -> Vec<Vec<u8>>,
    pub run: fn(&[u8]),
}

pub const ALL: [Target; 6] =
    [checkpoint::TARGET, compose::TARGET, graph::TARGET, picture::TARGET, scene::TARGET, style::TARGET];

/// The value, if the input was accepted. Otherwise the error's message is written, which must not panic either.
fn accepted<T>(outcome: Result<T, impl Display>) -> Option<T> {
    outcome.map_err(|error| std::hint::black_box(error.to_string())).ok()
}

fn in_repository(path: impl AsRef<Path>) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Reads every file under a folder of the repository whose name contains `part`, in the order of their paths.
fn project_files(folder: impl AsRef<Path>, part: &str) -> Vec<Vec<u8>> {
    let entries = fs::read_dir(in_repository(folder)).unwrap();
    let paths: BTreeSet<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    let mut files = Vec::new();
    for path in paths {
        if path.is_dir() {
            files.extend(project_files(&path, part));
        } else if path.file_name().unwrap().to_string_lossy().contains(part) {
            files.push(fs::read(&path).unwrap());
        }
    }
    files
}
