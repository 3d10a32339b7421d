//! Paths as users type them, and as a graph's file holds them.

use std::path::{Component, Path, PathBuf, absolute};

/// Paths that are copied from a file manager come with quotes or a line end, and those from a shell with `~`.
pub(super) fn typed(text: &str) -> PathBuf {
    let path = Path::new(text.trim().trim_matches('"'));
    path.strip_prefix("~").ok().zip(dirs::home_dir()).map_or(path.into(), |(rest, home)| home.join(rest))
}

/// The picture that a node of the graph in `file` names.
pub(super) fn texture(file: &Path, name: &str) -> PathBuf {
    file.parent().unwrap_or(file).join(name.trim().replace('\\', "/"))
}

/// What a node of the graph in `file` must say to name a picture.
pub(super) fn texture_name(file: &Path, picture: &Path) -> String {
    let [folder, picture] = [texture(file, "."), picture.into()]
        .map(|path| path.canonicalize().or_else(|_| absolute(&path)).unwrap_or(path));
    let shared = folder.components().zip(picture.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir).filter(|_| shared > 0);
    up.chain(picture.components().skip(shared)).collect::<PathBuf>().display().to_string().replace('\\', "/")
}
