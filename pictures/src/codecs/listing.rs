//! Finding the pictures at a path, and pairing two such lists by name.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use image::ImageFormat;
use unicode_normalization::UnicodeNormalization;

use super::{DepthEncoding, PictureError, read, same_size};
use crate::Frame;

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
            let (values, size) = encoding.read(path)?;
            same_size([&self.path, path], [frame.size(), size])?;
            frame.depth = Some(values);
        }
        Ok(frame)
    }
}

/// A before and an after picture on disk.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PairFiles {
    /// Before.
    pub input: PictureFile,
    /// After.
    pub target: PathBuf,
}

impl PairFiles {
    /// Reads the input, as [`PictureFile::read`] does, and the target, which must be of the same size.
    pub fn read(&self, depth: Option<DepthEncoding>) -> Result<[Frame; 2], PictureError> {
        let (input, target) = (self.input.read(depth)?, read(&self.target)?);
        same_size([&self.input.path, &self.target], [input.size(), target.size()])?;
        Ok([input, target])
    }
}

/// What [`pair`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Pairing {
    /// At least one pair, in order of name.
    pub pairs: Vec<PairFiles>,
    /// Pictures in a folder that have no partner.
    pub alone: Vec<PathBuf>,
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into()
}

/// The form in which names are compared. macOS stores accents apart from their letters, and other systems don't.
fn key(name: &str) -> String {
    name.to_lowercase().nfc().collect()
}

/// Every entry of a folder that isn't hidden, in order.
fn entries(folder: &Path) -> Result<Vec<PathBuf>, PictureError> {
    let paths = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = paths.map_err(|cause| PictureError::Open(folder.into(), cause))?;
    paths.retain(|path| !stem(path).starts_with('.'));
    paths.sort();
    Ok(paths)
}

fn only(paths: &[PathBuf]) -> Result<&PathBuf, PictureError> {
    match paths {
        [first, second, ..] => Err(PictureError::Ambiguous(first.clone(), second.clone())),
        _ => Ok(&paths[0]),
    }
}

/// The picture at `path`, or those in the folder `path` in order of name. Depth pictures, hidden files and files of
/// other kinds are left out.
pub fn list(path: &Path) -> Result<Vec<PictureFile>, PictureError> {
    let is_folder = fs::metadata(path).map_err(|cause| PictureError::Open(path.into(), cause))?.is_dir();
    let parent = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let entries = entries(if is_folder { path } else { parent })?;
    let readable = |format: ImageFormat| format.reading_enabled() || format == ImageFormat::Dds;
    let mut by_name = BTreeMap::<String, Vec<PathBuf>>::new();
    for entry in &entries {
        if ImageFormat::from_path(entry).is_ok_and(readable) && entry.is_file() {
            by_name.entry(key(&stem(entry))).or_default().push(entry.clone());
        }
    }
    let describe = |path: &Path| -> Result<_, PictureError> {
        let depth = by_name.get(&(key(&stem(path)) + ".depth")).map(|paths| only(paths)).transpose()?;
        Ok(PictureFile { name: stem(path), path: path.into(), depth: depth.cloned() })
    };
    if !is_folder {
        return Ok(vec![describe(path)?]);
    }
    let pictures = by_name.iter().filter(|(name, _)| !name.ends_with(".depth"));
    let pictures: Vec<_> = pictures.map(|(_, paths)| describe(only(paths)?)).collect::<Result<_, _>>()?;
    if pictures.is_empty() {
        let inner = entries.iter().find(|entry| entry.is_dir());
        let hint = inner.map(|inner| format!("; folders within it are not searched, so try {}", inner.display()));
        return Err(PictureError::Empty(path.into(), hint.unwrap_or_default()));
    }
    Ok(pictures)
}

/// Pairs the pictures at two paths by name, ignoring case and extension. Two files are a pair whatever their names.
pub fn pair(input: &Path, target: &Path) -> Result<Pairing, PictureError> {
    let (inputs, targets) = (list(input)?, list(target)?);
    let name = |file: &PictureFile| if input.is_dir() || target.is_dir() { key(&file.name) } else { String::new() };
    let mut unclaimed: BTreeMap<_, _> = targets.iter().map(|file| (name(file), file.path.clone())).collect();
    let (mut pairs, mut alone) = (Vec::new(), Vec::new());
    for file in &inputs {
        match unclaimed.remove(&name(file)) {
            Some(target) => pairs.push(PairFiles { input: file.clone(), target }),
            None => alone.push(file.path.clone()),
        }
    }
    if pairs.is_empty() {
        return Err(PictureError::NoPairs(some_names(&inputs), some_names(&targets)));
    }
    alone.extend(unclaimed.into_values());
    Ok(Pairing { pairs, alone })
}

fn some_names(files: &[PictureFile]) -> String {
    let names: Vec<_> =
        files.iter().take(4).filter_map(|file| Some(file.path.file_name()?.to_string_lossy())).collect();
    match files.len() - names.len() {
        0 => names.join(", "),
        more => format!("{} and {more} more", names.join(", ")),
    }
}
