//! A model's buffers, and the numbers that its accessors find in them.

use std::{borrow::Cow, path::Path};

use gltf::{
    Accessor, Document, Primitive, Semantic,
    accessor::{
        DataType,
        sparse::{IndexType, Sparse},
    },
    buffer::{Source, View},
};

use super::{
    error::{InvalidGltf, ModelError},
    limits::{MAX_ALL_BUFFERS_MIB, MAX_FILE_MIB},
    uri::{self, Resource},
};
use crate::scene::{Loader, read};

/// The bytes of each buffer, by its index.
pub(super) struct Buffers<'a>(Vec<Cow<'a, [u8]>>);

/// How a run of elements, such as positions, lies in a buffer view.
#[derive(Clone, Copy)]
struct Layout {
    /// In bytes, from the start of the view.
    offset: usize,
    count: usize,
    /// The components of one element.
    width: usize,
    data_type: DataType,
    /// Whether integers stand for 0..1, or for -1..1 if they are signed.
    is_normalised: bool,
}

impl<'a> Buffers<'a> {
    /// `blob` is the binary chunk of a `.glb` file.
    pub fn load(
        loader: &mut Loader,
        model: &Path,
        document: &Document,
        mut blob: Option<Cow<'a, [u8]>>,
    ) -> Result<Self, ModelError> {
        let mut buffers = Vec::new();
        for (buffer, length) in document.buffers().zip(checked_lengths(document)?) {
            let bytes = match buffer.source() {
                Source::Bin => blob.take().ok_or(InvalidGltf::EmptyBuffer)?,
                Source::Uri(uri) => load_uri(loader, model, uri, length)?.into(),
            };
            buffers.push(bytes);
        }
        Ok(Self(buffers))
    }

    /// `None` if the view runs past the end of its buffer.
    pub fn bytes(&self, view: &View) -> Option<&[u8]> {
        let buffer = &self.0[view.buffer().index()];
        buffer.get(view.offset()..)?.get(..view.length())
    }

    /// One element for each of a primitive's vertices. An attribute that is absent is `default` throughout.
    pub fn attribute<const N: usize>(
        &self,
        primitive: &Primitive,
        semantic: Semantic,
        vertex_count: usize,
        default: [f32; N],
    ) -> Result<Vec<[f32; N]>, ModelError> {
        let Some(accessor) = primitive.get(&semantic) else {
            return Ok(vec![default; vertex_count]);
        };
        if accessor.count() != vertex_count {
            return Err(InvalidGltf::AttributeLength(accessor.index()).into());
        }
        self.read(&accessor, default)
    }

    /// An accessor's elements as floats, with what they lack of `N` components taken from `default`.
    ///
    /// One with no buffer view may claim any count, so the caller holds that to a limit first.
    pub fn read<const N: usize>(&self, accessor: &Accessor, default: [f32; N]) -> Result<Vec<[f32; N]>, ModelError> {
        self.read_first(accessor, accessor.count(), default)
    }

    /// The same, for at most `wanted` elements.
    pub fn read_first<const N: usize>(
        &self,
        accessor: &Accessor,
        wanted: usize,
        default: [f32; N],
    ) -> Result<Vec<[f32; N]>, ModelError> {
        let elements = self.elements(accessor, wanted.min(accessor.count()), default);
        elements.ok_or(InvalidGltf::AccessorOutOfBounds(accessor.index()).into())
    }

    /// Here and below, `None` means that something lies outside its buffer, view or accessor.
    fn elements<const N: usize>(&self, accessor: &Accessor, count: usize, default: [f32; N]) -> Option<Vec<[f32; N]>> {
        let layout = Layout {
            offset: accessor.offset(),
            count: accessor.count(),
            width: accessor.dimensions().multiplicity(),
            data_type: accessor.data_type(),
            is_normalised: accessor.normalized(),
        };
        let stored = match accessor.view() {
            Some(view) => Some(self.stored_elements(&view, layout)?),
            None => None,
        };
        let mut zero = default;
        zero.get_mut(..layout.width)?.fill(0.0);

        let mut elements = vec![zero; count];
        for (element, bytes) in elements.iter_mut().zip(stored.into_iter().flatten()) {
            layout.decode_into(element, bytes);
        }
        if let Some(sparse) = accessor.sparse() {
            self.apply_sparse(&sparse, layout, &mut elements)?;
        }
        Some(elements)
    }

    /// Replaces the elements that a sparse accessor lists. `dense` is the accessor's own layout.
    fn apply_sparse<const N: usize>(&self, sparse: &Sparse, dense: Layout, elements: &mut [[f32; N]]) -> Option<()> {
        if sparse.count() > dense.count {
            return None;
        }
        let index_layout = Layout {
            offset: sparse.indices().offset(),
            count: sparse.count(),
            width: 1,
            data_type: match sparse.indices().index_type() {
                IndexType::U8 => DataType::U8,
                IndexType::U16 => DataType::U16,
                IndexType::U32 => DataType::U32,
            },
            is_normalised: false,
        };
        let value_layout = Layout { offset: sparse.values().offset(), count: sparse.count(), ..dense };
        let indices = self.stored_elements(&sparse.indices().view(), index_layout)?;
        let values = self.stored_elements(&sparse.values().view(), value_layout)?;
        // The indices rise, so any after these are of elements that are not wanted.
        for (index, value) in indices.zip(values).take(elements.len()) {
            let index = little_endian(index) as usize;
            if index >= dense.count {
                return None;
            }
            if let Some(element) = elements.get_mut(index) {
                dense.decode_into(element, value);
            }
        }
        Some(())
    }

    /// The bytes of each element, once all are known to lie in the view.
    fn stored_elements<'b>(&'b self, view: &View, layout: Layout) -> Option<impl Iterator<Item = &'b [u8]> + use<'b>> {
        let bytes = self.bytes(view)?.get(layout.offset..)?;
        let size = layout.width * layout.data_type.size();
        let stride = view.stride().unwrap_or(size);
        if let Some(last) = layout.count.checked_sub(1) {
            bytes.get(last.checked_mul(stride)?..)?.get(..size)?;
        }
        Some((0..layout.count).map(move |index| &bytes[index * stride..][..size]))
    }
}

/// An unsigned integer of one, two or four bytes.
fn little_endian(bytes: &[u8]) -> u32 {
    let mut word = [0; 4];
    word[..bytes.len()].copy_from_slice(bytes);
    u32::from_le_bytes(word)
}

impl Layout {
    fn decode_into(self, element: &mut [f32], bytes: &[u8]) {
        for (component, bytes) in element.iter_mut().zip(bytes.chunks(self.data_type.size())) {
            *component = self.decode(little_endian(bytes));
        }
    }

    /// One component, from its bits.
    fn decode(self, bits: u32) -> f32 {
        let value = match self.data_type {
            DataType::I8 => f32::from(bits as i8),
            DataType::I16 => f32::from(bits as i16),
            DataType::U8 | DataType::U16 | DataType::U32 => bits as f32,
            DataType::F32 => f32::from_bits(bits),
        };
        if !self.is_normalised {
            return value;
        }
        let one = match self.data_type {
            DataType::I8 => f32::from(i8::MAX),
            DataType::U8 => f32::from(u8::MAX),
            DataType::I16 => f32::from(i16::MAX),
            DataType::U16 => f32::from(u16::MAX),
            DataType::U32 | DataType::F32 => 1.0,
        };
        (value / one).max(-1.0)
    }
}

/// How many bytes of each buffer to read: as many as it claims, or as its views reach if they reach further.
fn checked_lengths(document: &Document) -> Result<Vec<u64>, ModelError> {
    let mut lengths: Vec<u64> = document.buffers().map(|buffer| buffer.length() as u64).collect();
    for view in document.views() {
        let length = &mut lengths[view.buffer().index()];
        *length = (view.offset().saturating_add(view.length()) as u64).max(*length);
    }
    let one_is_too_large = lengths.iter().any(|&length| length > MAX_FILE_MIB << 20);
    if one_is_too_large || lengths.iter().sum::<u64>() > MAX_ALL_BUFFERS_MIB << 20 {
        return Err(ModelError::BuffersTooLarge);
    }
    Ok(lengths)
}

fn load_uri(loader: &mut Loader, model: &Path, uri: &str, length: u64) -> Result<Vec<u8>, ModelError> {
    match uri::resolve(model, uri)? {
        Resource::Embedded(bytes) => Ok(bytes),
        Resource::File(path) => {
            loader.watch_cached(&path);
            read::first_bytes(&path, length, MAX_FILE_MIB).map_err(|cause| ModelError::ReadNamedFile { path, cause })
        }
    }
}
