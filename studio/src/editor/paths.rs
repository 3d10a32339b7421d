//! Paths as users type them, and as a graph's file holds them.

use std::path::{Path, PathBuf, absolute};

/// Paths that are copied from a file manager come with quotes or a line end, and those from a shell with `~`.
pub(super) fn from_typed(text: &str) -> PathBuf {
    let path = Path::new(text.trim().trim_matches('"'));
    if let Ok(rest) = path.strip_prefix("~")
        && let Some(home) = dirs::home_dir()
    {
        return home.join(rest);
    }
    path.into()
}

/// The picture that a node of the graph in `graph_file` names.
pub(super) fn texture_path(graph_file: &Path, name: &str) -> PathBuf {
    let folder = graph_file.parent().unwrap_or(graph_file);
    folder.join(name.trim().replace('\\', "/"))
}

/// What a node of the graph in `graph_file` must say to name a picture.
pub(super) fn texture_name(graph_file: &Path, picture: &Path) -> String {
    let folder = resolved(&texture_path(graph_file, "."));
    let picture = resolved(picture);
    let shared = folder.components().zip(picture.components()).take_while(|(a, b)| a == b).count();

    let mut name = PathBuf::new();
    // Paths that share nothing are on different drives, and the picture's stays whole.
    if shared > 0 {
        for _ in shared..folder.components().count() {
            name.push("..");
        }
    }
    name.extend(picture.components().skip(shared));
    name.display().to_string().replace('\\', "/")
}

/// Absolute, and through its links if it exists.
fn resolved(path: &Path) -> PathBuf {
    path.canonicalize().or_else(|_| absolute(path)).unwrap_or_else(|_| path.into())
}
