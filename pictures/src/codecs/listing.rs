//! Finding the pictures at a path, and the depth picture of each.

use std::{
    collections::BTreeMap,
    fs, io,
    path::{Path, PathBuf},
};

use image::ImageFormat;
use unicode_normalization::UnicodeNormalization;

use super::{PictureError, decode::read_depth, error::check_same_size, read};
use crate::{Frame, depth::DepthEncoding};

/// What a depth picture's stem ends in.
const DEPTH_SUFFIX: &str = ".depth";

/// A picture on disk, and its depth.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PictureFile {
    /// The file's name without its extension.
    pub name: String,
    /// The picture.
    pub path: PathBuf,
    /// `NAME.depth.png` or `NAME.depth.exr`, if one lies beside it.
    pub depth: Option<PathBuf>,
}

impl PictureFile {
    /// Reads the picture and, given an encoding, its depth if it has any.
    pub fn read(&self, depth: Option<DepthEncoding>) -> Result<Frame, PictureError> {
        let mut frame = read(&self.path)?;
        if let (Some(path), Some(encoding)) = (&self.depth, depth) {
            let picture = read_depth(path, encoding)?;
            check_same_size([&self.path, path], [frame.size(), picture.size])?;
            frame.depth = Some(picture.values);
        }
        Ok(frame)
    }
}

/// The picture at `path`, or those in the folder `path` in order of name. Depth pictures, hidden files and files of
/// other kinds are left out.
pub fn list(path: &Path) -> Result<Vec<PictureFile>, PictureError> {
    let metadata = fs::metadata(path).map_err(|cause| PictureError::Open(path.into(), cause))?;
    if metadata.is_dir() {
        return list_folder(path);
    }
    let parent = path.parent().filter(|parent| !parent.as_os_str().is_empty());
    let neighbours = PicturesByName::among(&visible_entries(parent.unwrap_or(Path::new(".")))?);
    Ok(vec![neighbours.with_depth(path)?])
}

fn list_folder(folder: &Path) -> Result<Vec<PictureFile>, PictureError> {
    let entries = visible_entries(folder)?;
    let by_name = PicturesByName::among(&entries);
    let mut pictures = Vec::new();
    for (name, paths) in &by_name.0 {
        if !name.ends_with(DEPTH_SUFFIX) {
            pictures.push(by_name.with_depth(only_one(paths)?)?);
        }
    }
    if pictures.is_empty() {
        let hint = match entries.iter().find(|entry| entry.is_dir()) {
            Some(inner) => format!("; folders within it are not searched, so try {}", inner.display()),
            None => String::new(),
        };
        return Err(PictureError::Empty(folder.into(), hint));
    }
    Ok(pictures)
}

/// A folder's picture files, grouped by their [`comparable`] stems. No group is empty.
struct PicturesByName(BTreeMap<String, Vec<PathBuf>>);

impl PicturesByName {
    fn among(entries: &[PathBuf]) -> Self {
        let mut groups = BTreeMap::<String, Vec<PathBuf>>::new();
        for entry in entries {
            if has_picture_extension(entry) && entry.is_file() {
                groups.entry(comparable(&stem(entry))).or_default().push(entry.clone());
            }
        }
        Self(groups)
    }

    /// The picture at `path`, with its depth picture if that is among these.
    fn with_depth(&self, path: &Path) -> Result<PictureFile, PictureError> {
        let name = stem(path);
        let depth = match self.0.get(&(comparable(&name) + DEPTH_SUFFIX)) {
            Some(paths) => Some(only_one(paths)?.into()),
            None => None,
        };
        Ok(PictureFile { name, path: path.into(), depth })
    }
}

fn only_one(group: &[PathBuf]) -> Result<&Path, PictureError> {
    match group {
        [first, second, ..] => Err(PictureError::Ambiguous(first.clone(), second.clone())),
        _ => Ok(&group[0]),
    }
}

/// Every entry of a folder that isn't hidden, in order.
fn visible_entries(folder: &Path) -> Result<Vec<PathBuf>, PictureError> {
    let cannot_open = |cause: io::Error| PictureError::Open(folder.into(), cause);
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder).map_err(cannot_open)? {
        let path = entry.map_err(cannot_open)?.path();
        if !stem(&path).starts_with('.') {
            paths.push(path);
        }
    }
    paths.sort();
    Ok(paths)
}

fn has_picture_extension(path: &Path) -> bool {
    ImageFormat::from_path(path).is_ok_and(|format| format.reading_enabled() || format == ImageFormat::Dds)
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into()
}

/// The form in which names are compared. macOS stores accents apart from their letters, and other systems don't.
pub(super) fn comparable(name: &str) -> String {
    name.to_lowercase().nfc().collect()
}
