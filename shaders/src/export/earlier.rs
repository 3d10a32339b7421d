//! Finding what an earlier export wrote, and telling it from the user's own files.

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use crate::{
    Target,
    bake::MARK_WORDS,
    hosts::{Layout, html, manifest},
};

/// A mark is looked for in so much of a file, which also holds any manifest of ours.
const HEAD_BYTES: usize = 1 << 20;

/// Up to so many bytes of a plain file. A pipe or a device isn't opened.
pub(super) fn read_up_to(path: &Path, bytes: usize) -> Option<String> {
    if !path.is_file() {
        return None;
    }
    let mut head = Vec::new();
    File::open(path).ok()?.take(bytes as u64).read_to_end(&mut head).ok()?;
    Some(String::from_utf8_lossy(&head).into_owned())
}

/// A shader, a page or another file of ours.
pub(super) fn is_generated(path: &Path) -> bool {
    read_up_to(path, HEAD_BYTES).is_some_and(|text| text.contains(MARK_WORDS) || html::is_page(&text))
}

/// What is at `manifest.json` in a folder.
pub(super) fn manifest_in(folder: &Path) -> manifest::Found {
    read_up_to(&folder.join(manifest::FILE), HEAD_BYTES).map_or(manifest::Found::Nothing, |text| manifest::read(&text))
}

/// The paths of a pattern in a folder, from number 0 and without end.
pub(super) fn numbered_paths(folder: &Path, pattern: &str) -> impl Iterator<Item = PathBuf> {
    (0_usize..).map(move |number| folder.join(pattern.replace('N', &number.to_string())))
}

/// The generated files of a target at `out`, but for its manifest. `wanted` are those that are about to be written.
pub(super) fn generated_files(target: Target, out: &Path, wanted: &[&Path]) -> Vec<PathBuf> {
    let is_wanted = |path: &PathBuf| wanted.contains(&path.as_path());
    let mut found = Vec::new();
    let layout = target.host().layout;
    match layout {
        Layout::File { .. } => found.push(out.into()),
        Layout::Folder { numbered, fixed, .. } | Layout::Package { numbered, fixed } => {
            found.extend(fixed.iter().map(|name| out.join(name)));
            for pattern in numbered {
                // Only an unbroken run of numbers can be a deeper network's. A file beyond it is the user's.
                let beyond = numbered_paths(out, pattern).skip_while(is_wanted);
                found.extend(beyond.take_while(|path| is_generated(path)));
            }
            if layout.has_manifest()
                && let manifest::Found::Ours { shaders } = manifest_in(out)
            {
                found.extend(shaders.iter().map(|name| out.join(name)));
            }
        }
    }
    found.sort();
    found.dedup();
    found.retain(|path| !is_wanted(path) && is_generated(path));
    found
}
