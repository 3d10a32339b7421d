//! A model's images. They are read as they are stored, since glTF has any colour profile ignored.

use std::{
    borrow::Cow,
    collections::{BTreeSet, HashMap},
    io::Cursor,
    path::{Path, PathBuf},
    sync::Arc,
};

use gltf::Document;
use image::ImageReader;
use scumble_pictures::{
    Frame,
    codecs::{self, MAX_PIXELS},
};

use super::{
    buffers::Buffers,
    error::{ModelError, Warning},
    limits::{MAX_FILE_MIB, MAX_TEXTURE_PIXELS},
    uri::{self, Resource},
};
use crate::scene::{
    Loader,
    read::{self, FileKey},
};

/// By index. One that can't be read is absent.
pub(super) type Images = HashMap<usize, Arc<Frame>>;

/// Where an image's bytes lie. Images of one origin are one picture.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Origin {
    File(FileKey),
    /// By its index.
    BufferView(usize),
    /// By the index of the image that holds it.
    DataUri(usize),
}

/// A picture that is still to be decoded.
struct Encoded<'a> {
    /// For messages.
    name: PathBuf,
    bytes: Cow<'a, [u8]>,
    /// The images that stand for it.
    indices: Vec<usize>,
}

/// Reads the `wanted` images. One that can't be read is left out, with a warning.
pub(super) fn load(
    loader: &mut Loader,
    model: &Path,
    document: &Document,
    buffers: &Buffers,
    wanted: BTreeSet<usize>,
    warnings: &mut Vec<Warning>,
) -> Result<Images, ModelError> {
    let mut gatherer = Gatherer { loader, model, document, buffers, pictures: HashMap::new() };
    for index in wanted {
        if let Err(cause) = gatherer.add(index) {
            warnings.push(Warning::Texture(cause));
        }
    }
    let Gatherer { loader, pictures, .. } = gatherer;

    let pixels = pictures.values().flatten().filter_map(Encoded::pixels).sum();
    if pixels > MAX_TEXTURE_PIXELS {
        return Err(ModelError::TooManyPixels(pixels));
    }

    let mut images = Images::new();
    for (origin, encoded) in pictures {
        let Some(encoded) = encoded else { continue };
        match encoded.decode(loader, origin) {
            Ok(picture) => images.extend(encoded.indices.iter().map(|&index| (index, picture.clone()))),
            Err(cause) => warnings.push(Warning::Texture(cause)),
        }
    }
    Ok(images)
}

/// Finds the bytes of images, reading each file once.
struct Gatherer<'a, 'b> {
    loader: &'a mut Loader,
    model: &'a Path,
    document: &'a Document,
    buffers: &'b Buffers<'b>,
    /// `None` for a file that can't be read.
    pictures: HashMap<Origin, Option<Encoded<'b>>>,
}

impl<'b> Gatherer<'_, 'b> {
    fn add(&mut self, index: usize) -> Result<(), ModelError> {
        // `gltf::Image::source` panics on an image that lacks a URI or a media type, so this reads the JSON.
        let image = &self.document.as_json().images[index];
        let name = PathBuf::from(image.name.clone().unwrap_or_else(|| format!("image {index}")));
        let Some(uri) = &image.uri else {
            let view = image.buffer_view.and_then(|view| self.document.views().nth(view.value()));
            let view = view.ok_or(ModelError::EmptyImage(index))?;
            let bytes = self.buffers.bytes(&view).ok_or(ModelError::EmptyImage(index))?;
            return self.note(index, Origin::BufferView(view.index()), name, || Ok(bytes.into()));
        };
        match uri::resolve(self.model, uri)? {
            Resource::Embedded(bytes) => self.note(index, Origin::DataUri(index), name, || Ok(bytes.into())),
            Resource::File(path) => {
                self.loader.watch_cached(&path);
                self.note(index, Origin::File(FileKey::of(&path)), path.clone(), || {
                    let bytes = read::bytes(&path, MAX_FILE_MIB);
                    Ok(bytes.map_err(|cause| ModelError::ReadNamedFile { path, cause })?.into())
                })
            }
        }
    }

    /// Calls `read` only for an origin that is new.
    fn note(
        &mut self,
        index: usize,
        origin: Origin,
        name: PathBuf,
        read: impl FnOnce() -> Result<Cow<'b, [u8]>, ModelError>,
    ) -> Result<(), ModelError> {
        let is_new = !self.pictures.contains_key(&origin);
        let picture = self.pictures.entry(origin).or_default();
        if is_new {
            *picture = Some(Encoded { name, bytes: read()?, indices: Vec::new() });
        }
        if let Some(picture) = picture {
            picture.indices.push(index);
        }
        Ok(())
    }
}

impl Encoded<'_> {
    /// From its header. `None` for a picture that decoding will refuse.
    fn pixels(&self) -> Option<u64> {
        let reader = ImageReader::new(Cursor::new(&self.bytes[..])).with_guessed_format().ok()?;
        let (width, height) = reader.into_dimensions().ok()?;
        Some(u64::from(width) * u64::from(height)).filter(|&pixels| pixels <= MAX_PIXELS)
    }

    /// A file's picture is shared with other models.
    fn decode(&self, loader: &mut Loader, origin: Origin) -> Result<Arc<Frame>, ModelError> {
        let decode = || codecs::read_embedded(&self.name, &self.bytes).map(Arc::new);
        let Origin::File(file) = origin else { return Ok(decode()?) };
        if let Some(picture) = loader.model_images.get(&file) {
            return Ok(picture.clone());
        }
        let picture = decode()?;
        loader.model_images.insert(file, picture.clone());
        Ok(picture)
    }
}
