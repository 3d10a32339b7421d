//! Which file a path leads to, whether or not that file or its folders exist yet.

use std::{
    fs,
    path::{self, Component, Path, PathBuf},
};

/// Links are followed this many times in one path, as on Linux. More than that is a loop.
const MOST_LINKS: usize = 40;

/// The same for every path that leads to one file or folder. Nothing is opened to find it, since opening a pipe
/// blocks, and a folder may have more files than a process can hold open.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Identity {
    /// This also sees through hard links, bind mounts and file systems that ignore case.
    #[cfg(unix)]
    Inode { device: u64, number: u64 },
    /// For what doesn't exist yet, and for systems without inodes.
    Path(PathBuf),
}

impl Identity {
    pub fn of(path: &Path) -> Self {
        let resolved = resolve(path);
        #[cfg(unix)]
        if let Ok(metadata) = fs::metadata(&resolved) {
            use std::os::unix::fs::MetadataExt;
            return Self::Inode { device: metadata.dev(), number: metadata.ino() };
        }
        Self::Path(fs::canonicalize(&resolved).unwrap_or(resolved))
    }
}

/// The absolute path, free of links and `..`, that `path` will lead to once its missing folders have been made.
/// `fs::canonicalize` fails on `new/../a.png` until then.
pub(super) fn resolve(path: &Path) -> PathBuf {
    let absolute = path::absolute(path).unwrap_or_else(|_| path.into());
    follow(&absolute, &mut 0)
}

fn follow(path: &Path, links_followed: &mut usize) -> PathBuf {
    let mut resolved = PathBuf::new();
    for component in path.components() {
        if component == Component::ParentDir {
            resolved.pop();
            continue;
        }
        resolved.push(component);
        if *links_followed < MOST_LINKS
            && let Ok(target) = fs::read_link(&resolved)
        {
            *links_followed += 1;
            // A relative target starts from the link's folder.
            resolved.pop();
            resolved = follow(&resolved.join(target), links_followed);
        }
    }
    resolved
}
