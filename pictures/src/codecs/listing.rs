//! Finding the pictures at a path, and the depth and the guide of each.

use std::{
    collections::BTreeMap,
    fs, io,
    path::{Path, PathBuf},
};

use image::ImageFormat;
use unicode_normalization::UnicodeNormalization;

use super::{
    Concern, Gains, PictureError, ReadOptions, Warning, depth, error::check_same_size, formats, picture::read_hdr,
    read_guide, read_with,
};
use crate::{Frame, depth::DepthEncoding};

/// What the stems of a depth picture and of a guide end in.
const DEPTH_SUFFIX: &str = ".depth";
const GUIDE_SUFFIX: &str = ".guide";

/// Kinds of picture that are not read, and that the `image` crate doesn't know either.
const OTHER_PICTURES: [&str; 27] = [
    "arw",
    "clip",
    "cr2",
    "cr3",
    "dng",
    "dpx",
    "heic",
    "heif",
    "j2k",
    "jp2",
    "jxl",
    "jxr",
    "kra",
    "ktx",
    "ktx2",
    "nef",
    "ora",
    "orf",
    "pcx",
    "pfm",
    "procreate",
    "psb",
    "psd",
    "raf",
    "rw2",
    "svg",
    "xcf",
];

/// A picture on disk, with its depth and its guide.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PictureFile {
    /// The file's name without its extension. A byte that is not UTF-8 is spelled as in `caf\xe9`.
    pub name: String,
    /// The picture.
    pub path: PathBuf,
    /// `NAME.depth.png` or `NAME.depth.exr`, if one lies beside it.
    pub depth: Option<PathBuf>,
    /// The same for `NAME.guide.png` or `NAME.guide.exr`.
    pub guide: Option<PathBuf>,
}

impl PictureFile {
    /// Reads the picture and, given an encoding, its depth if it has any.
    pub fn read(&self, depth: Option<DepthEncoding>) -> Result<Frame, PictureError> {
        self.read_with(&ReadOptions::default().with_depth(depth), &mut Vec::new())
    }

    /// Reads the picture and, if the options ask for it, its depth if it has any. It adds to `warnings`.
    pub fn read_with(&self, options: &ReadOptions, warnings: &mut Vec<Warning>) -> Result<Frame, PictureError> {
        self.add_depth(read_with(&self.path, options, warnings)?, options, warnings)
    }

    /// The same as [`PictureFile::read_with`], tone-mapped. [`add_hdr`](super::add_hdr) takes it back with the gains.
    pub fn read_hdr(&self, options: &ReadOptions, warnings: &mut Vec<Warning>) -> Result<(Frame, Gains), PictureError> {
        let (frame, gains) = read_hdr(&self.path, options, warnings)?;
        Ok((self.add_depth(frame, options, warnings)?, gains))
    }

    /// Reads its guide, if it has one and the options ask for it. It must have the size of the picture's `frame`.
    pub fn read_guide(
        &self,
        frame: &Frame,
        options: &ReadOptions,
        warnings: &mut Vec<Warning>,
    ) -> Result<Option<Frame>, PictureError> {
        let Some(path) = self.guide.as_deref().filter(|_| options.guide) else { return Ok(None) };
        let guide = read_guide(path, options, warnings)?;
        check_same_size([&self.path, path], [frame.size(), guide.size()])?;
        Ok(Some(guide))
    }

    /// The picture's file, and those that lie beside it.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.path].into_iter().chain(&self.depth).chain(&self.guide)
    }

    fn add_depth(
        &self,
        mut frame: Frame,
        options: &ReadOptions,
        warnings: &mut Vec<Warning>,
    ) -> Result<Frame, PictureError> {
        if let Some(expected) = options.depth
            && let Some(path) = self.depth_file(options)
        {
            let picture = depth::read(path, expected, options, warnings)?;
            check_same_size([&self.path, path], [frame.size(), picture.size])?;
            frame.depth = Some(picture.values);
        }
        Ok(frame)
    }

    /// The file that holds its depth: the depth picture, or else the picture itself if it is an EXR with a depth pass.
    pub fn depth_file(&self, options: &ReadOptions) -> Option<&Path> {
        let has_own_depth = || formats::has_depth_pass(&self.path, options.depth_layer.as_deref());
        self.depth.as_deref().or_else(|| has_own_depth().then_some(&*self.path))
    }
}

/// The picture at `path`, or those in the folder `path` in order of name. Depth pictures, guides, hidden files and
/// files of other kinds are left out.
pub fn list(path: &Path) -> Result<Vec<PictureFile>, PictureError> {
    list_with(path, &mut Vec::new())
}

/// Lists pictures as [`list`] does, and adds a warning for each picture in a folder that it leaves out.
pub fn list_with(path: &Path, warnings: &mut Vec<Warning>) -> Result<Vec<PictureFile>, PictureError> {
    let metadata = fs::metadata(path).map_err(|cause| PictureError::Open(path.into(), cause))?;
    if metadata.is_dir() {
        return list_folder(path, warnings);
    }
    let parent = path.parent().filter(|parent| !parent.as_os_str().is_empty());
    let neighbours = PicturesByName::among(&visible_entries(parent.unwrap_or(Path::new(".")))?);
    Ok(vec![neighbours.with_companions(path)?])
}

fn list_folder(folder: &Path, warnings: &mut Vec<Warning>) -> Result<Vec<PictureFile>, PictureError> {
    let entries = visible_entries(folder)?;
    let by_name = PicturesByName::among(&entries);
    let mut left_out: Vec<Warning> = entries.iter().filter_map(|entry| warn_if_unlisted(entry)).collect();
    let mut pictures = Vec::new();
    for (name, paths) in &by_name.0 {
        let kinds = [(DEPTH_SUFFIX, Concern::DepthAlone), (GUIDE_SUFFIX, Concern::GuideAlone)];
        match kinds.into_iter().find_map(|(suffix, if_alone)| Some((name.strip_suffix(suffix)?, if_alone))) {
            Some((owner, _)) if by_name.0.contains_key(owner) => {}
            Some((_, if_alone)) => left_out.push(Warning::new(&paths[0], if_alone)),
            None => {
                let picture = only_one(paths)?;
                let others = paths.iter().filter(|other| *other != picture);
                left_out.extend(others.map(|other| Warning::new(other, Concern::SameName(picture.into()))));
                pictures.push(by_name.with_companions(picture)?);
            }
        }
    }
    if pictures.is_empty() {
        let hint = match (left_out.first(), entries.iter().find(|entry| entry.is_dir())) {
            (Some(warning), _) => format!(": {warning}"),
            (None, Some(inner)) => format!("; folders within it are not searched, so try {}", inner.display()),
            (None, None) => String::new(),
        };
        return Err(PictureError::Empty(folder.into(), hint));
    }
    warnings.append(&mut left_out);
    Ok(pictures)
}

/// A warning for an entry that looks like a picture, but is not taken as one.
fn warn_if_unlisted(entry: &Path) -> Option<Warning> {
    if is_listed(entry) || entry.is_dir() {
        return None;
    }
    let extension = entry.extension().unwrap_or_default();
    let is_named_as_picture = ImageFormat::from_extension(extension).is_some()
        || OTHER_PICTURES.iter().any(|other| extension.eq_ignore_ascii_case(other));
    let is_backup = extension.as_encoded_bytes().ends_with(b"~");
    // A BMP's signature is two letters, with which a text may begin too.
    let is_telling = |format| formats::is_read(format) && format != ImageFormat::Bmp;
    let concern = if formats::named_by(entry).is_some() {
        Concern::NoFile
    } else if is_named_as_picture {
        Concern::UnreadFormat
    } else if !is_backup && formats::signature_of(entry).is_some_and(is_telling) {
        Concern::Misnamed
    } else {
        return None;
    };
    Some(Warning::new(entry, concern))
}

fn is_listed(entry: &Path) -> bool {
    formats::named_by(entry).is_some() && entry.is_file()
}

/// A folder's picture files, grouped by their [`comparable`] stems. No group is empty.
struct PicturesByName(BTreeMap<String, Vec<PathBuf>>);

impl PicturesByName {
    fn among(entries: &[PathBuf]) -> Self {
        let mut groups = BTreeMap::<String, Vec<PathBuf>>::new();
        for entry in entries.iter().filter(|entry| is_listed(entry)) {
            groups.entry(comparable(&stem(entry))).or_default().push(entry.clone());
        }
        Self(groups)
    }

    /// The picture at `path`, with its depth picture and its guide if they are among these.
    fn with_companions(&self, path: &Path) -> Result<PictureFile, PictureError> {
        let name = stem(path);
        let beside = |suffix: &str| {
            let paths = self.0.get(&(comparable(&name) + suffix));
            paths.map(|paths| only_one(paths).map(PathBuf::from)).transpose()
        };
        Ok(PictureFile { depth: beside(DEPTH_SUFFIX)?, guide: beside(GUIDE_SUFFIX)?, name, path: path.into() })
    }
}

/// A GIF gives way to any other picture of its name, of which it is likely a preview.
fn only_one(group: &[PathBuf]) -> Result<&Path, PictureError> {
    let mut others = group.iter().filter(|path| formats::named_by(path) != Some(ImageFormat::Gif));
    match (others.next(), others.next()) {
        (Some(first), Some(second)) => Err(PictureError::Ambiguous(first.clone(), second.clone())),
        (first, _) => Ok(first.unwrap_or(&group[0])),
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

/// Bytes that are not UTF-8 are spelled out, so that two names that differ only in them stay two.
fn stem(path: &Path) -> String {
    let chunks = path.file_stem().unwrap_or_default().as_encoded_bytes().utf8_chunks();
    chunks.map(|chunk| chunk.valid().to_owned() + &chunk.invalid().escape_ascii().to_string()).collect()
}

/// The form in which names are compared. macOS stores accents apart from their letters, and other systems don't.
pub(super) fn comparable(name: &str) -> String {
    name.to_lowercase().nfc().collect()
}
