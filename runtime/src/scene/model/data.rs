//! A model's buffers, and the numbers and pictures in them.

use std::{
    collections::{BTreeSet, HashMap},
    path::{Path, PathBuf},
    sync::Arc,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use gltf::{Accessor, Document, accessor::DataType, buffer};
use scumble_model::{Frame, pictures};

use super::{MAX_FILE_MIB, MAX_VERTICES, damaged, too_many};
use crate::scene::{Loader, sources};

pub(super) struct Data<'a> {
    loader: &'a mut Loader,
    pub path: &'a Path,
    document: &'a Document,
    buffers: Vec<Vec<u8>>,
    pictures: HashMap<usize, Option<Arc<Frame>>>,
    pub warnings: BTreeSet<String>,
}

enum Place {
    Inline(Vec<u8>),
    File(PathBuf),
}

fn locate(model: &Path, uri: &str) -> Result<Place, String> {
    if let Some((_, encoded)) = uri.strip_prefix("data:").and_then(|rest| rest.split_once(',')) {
        return BASE64_STANDARD.decode(encoded).map(Place::Inline).map_err(damaged);
    }
    let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
    Ok(Place::File(model.parent().unwrap_or(model).join(name)))
}

/// One component, and the integer that stands for 1.
fn number(kind: DataType, bytes: &[u8]) -> (f32, f32) {
    let mut word = [0; 4];
    word[..bytes.len()].copy_from_slice(bytes);
    let bits = u32::from_le_bytes(word);
    match kind {
        DataType::I8 => ((bits as i8).into(), 127.0),
        DataType::U8 => (bits as f32, 255.0),
        DataType::I16 => ((bits as i16).into(), 32_767.0),
        DataType::U16 => (bits as f32, 65_535.0),
        DataType::U32 => (bits as f32, 1.0),
        DataType::F32 => (f32::from_bits(bits), 1.0),
    }
}

impl<'a> Data<'a> {
    pub fn new(
        loader: &'a mut Loader,
        path: &'a Path,
        document: &'a Document,
        mut blob: Option<Vec<u8>>,
    ) -> Result<Self, String> {
        let mut buffer = |buffer: gltf::Buffer| match buffer.source() {
            buffer::Source::Bin => blob.take().ok_or_else(|| damaged("a buffer has no data")),
            buffer::Source::Uri(uri) => match locate(path, uri)? {
                Place::Inline(bytes) => Ok(bytes),
                Place::File(file) => {
                    loader.note_kept(&file);
                    sources::read(&file, MAX_FILE_MIB).map_err(|error| error.to_string())
                }
            },
        };
        let buffers = document.buffers().map(&mut buffer).collect::<Result<_, _>>()?;
        Ok(Self { loader, path, document, buffers, pictures: HashMap::new(), warnings: BTreeSet::new() })
    }

    fn bytes(&self, view: &buffer::View) -> Option<&[u8]> {
        self.buffers[view.buffer().index()].get(view.offset()..)?.get(..view.length())
    }

    /// So many items of `width` components, laid out as the view says.
    fn items(
        &self,
        view: &buffer::View,
        offset: usize,
        [count, width]: [usize; 2],
        kind: DataType,
        is_normalised: bool,
    ) -> Option<Vec<f32>> {
        let (bytes, size) = (self.bytes(view)?.get(offset..)?, width * kind.size());
        let mut numbers = Vec::new();
        for item in 0..count {
            for component in bytes.get(item * view.stride().unwrap_or(size)..)?.get(..size)?.chunks(kind.size()) {
                let (value, one) = number(kind, component);
                numbers.push(if is_normalised { (value / one).max(-1.0) } else { value });
            }
        }
        Some(numbers)
    }

    /// An accessor's items as floats, with what they lack of `N` components taken from `fill`.
    pub fn read<const N: usize>(&self, accessor: &Accessor, fill: [f32; N]) -> Result<Vec<[f32; N]>, String> {
        let (count, width, kind) = (accessor.count(), accessor.dimensions().multiplicity(), accessor.data_type());
        if count > MAX_VERTICES * if N == 1 { 6 } else { 1 } {
            return Err(too_many());
        }
        let numbers = || {
            let mut numbers = match accessor.view() {
                Some(view) => self.items(&view, accessor.offset(), [count, width], kind, accessor.normalized())?,
                None => vec![0.0; count * width],
            };
            if let Some(sparse) = accessor.sparse() {
                let (indices, values) = (sparse.indices(), sparse.values());
                let index_kind = [DataType::U8, DataType::U16, DataType::U32][indices.index_type().size() / 2];
                let places = self.items(&indices.view(), indices.offset(), [sparse.count(), 1], index_kind, false)?;
                let values =
                    self.items(&values.view(), values.offset(), [sparse.count(), width], kind, accessor.normalized())?;
                for (place, value) in places.into_iter().zip(values.chunks(width)) {
                    numbers.chunks_mut(width).nth(place as usize)?.copy_from_slice(value);
                }
            }
            Some(numbers)
        };
        let numbers = (width <= N).then(numbers).flatten();
        let numbers = numbers.ok_or_else(|| damaged(format!("accessor {} does not fit its data", accessor.index())))?;
        Ok(numbers
            .chunks(width)
            .map(|item| std::array::from_fn(|index| *item.get(index).unwrap_or(&fill[index])))
            .collect())
    }

    /// A texture's picture. One that can't be read is left out, with a warning.
    pub fn picture(&mut self, texture: &gltf::Texture) -> Option<Arc<Frame>> {
        let index = texture.source()?.index();
        if !self.pictures.contains_key(&index) {
            let picture =
                self.decode(index).map_err(|cause| self.warnings.insert(format!("a texture is left out: {cause}")));
            self.pictures.insert(index, picture.ok());
        }
        self.pictures[&index].clone()
    }

    fn decode(&mut self, index: usize) -> Result<Arc<Frame>, String> {
        let image = &self.document.as_json().images[index];
        let name = PathBuf::from(image.name.clone().unwrap_or(format!("image {index}")));
        let view = image.buffer_view.and_then(|view| self.document.views().nth(view.value()));
        let picture = match image.uri.as_ref().map(|uri| locate(self.path, uri)).transpose()? {
            Some(Place::File(file)) => self.loader.picture(&file),
            Some(Place::Inline(bytes)) => pictures::read_embedded(&name, &bytes).map(Arc::new),
            None => pictures::read_embedded(&name, view.and_then(|view| self.bytes(&view)).unwrap_or_default())
                .map(Arc::new),
        };
        picture.map_err(|error| error.to_string())
    }
}
