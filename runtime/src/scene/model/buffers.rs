//! A model's buffers, and the numbers that its accessors find in them.

use std::path::Path;

use gltf::{
    Accessor, Document, Primitive, Semantic,
    accessor::{
        DataType,
        sparse::{IndexType, Sparse},
    },
    buffer::{Source, View},
};

use super::{
    MAX_FILE_MIB, MAX_VERTICES,
    error::{InvalidGltf, ModelError},
    uri::{self, Resource},
};
use crate::scene::{Loader, read};

/// A closed mesh has about two triangles for each vertex.
const MAX_INDICES: usize = 6 * MAX_VERTICES;

/// The bytes of each buffer, by its index.
pub(super) struct Buffers(Vec<Vec<u8>>);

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

impl Buffers {
    /// `blob` is the binary chunk of a `.glb` file.
    pub fn load(
        loader: &mut Loader,
        model: &Path,
        document: &Document,
        mut blob: Option<Vec<u8>>,
    ) -> Result<Self, ModelError> {
        let mut buffers = Vec::new();
        for buffer in document.buffers() {
            let bytes = match buffer.source() {
                Source::Bin => blob.take().ok_or(InvalidGltf::EmptyBuffer)?,
                Source::Uri(uri) => load_uri(loader, model, uri)?,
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
    pub fn read<const N: usize>(&self, accessor: &Accessor, default: [f32; N]) -> Result<Vec<[f32; N]>, ModelError> {
        let max_count = if N == 1 { MAX_INDICES } else { MAX_VERTICES };
        if accessor.count() > max_count {
            return Err(ModelError::TooManyVertices);
        }
        let width = accessor.dimensions().multiplicity();
        let out_of_bounds = InvalidGltf::AccessorOutOfBounds(accessor.index());
        if width > N {
            return Err(out_of_bounds.into());
        }
        let components = self.accessor_components(accessor).ok_or(out_of_bounds)?;

        let mut elements = vec![default; accessor.count()];
        for (element, given) in elements.iter_mut().zip(components.chunks(width)) {
            element[..width].copy_from_slice(given);
        }
        Ok(elements)
    }

    /// Here and below, `None` means that something lies outside its buffer, view or accessor.
    fn accessor_components(&self, accessor: &Accessor) -> Option<Vec<f32>> {
        let layout = Layout {
            offset: accessor.offset(),
            count: accessor.count(),
            width: accessor.dimensions().multiplicity(),
            data_type: accessor.data_type(),
            is_normalised: accessor.normalized(),
        };
        let mut components = match accessor.view() {
            Some(view) => self.view_components(&view, layout)?,
            None => vec![0.0; layout.count * layout.width],
        };
        if let Some(sparse) = accessor.sparse() {
            self.apply_sparse(&sparse, layout, &mut components)?;
        }
        Some(components)
    }

    /// Replaces the elements that a sparse accessor lists. `dense` is the accessor's own layout.
    fn apply_sparse(&self, sparse: &Sparse, dense: Layout, components: &mut [f32]) -> Option<()> {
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
        let indices = self.view_components(&sparse.indices().view(), index_layout)?;
        let values = self.view_components(&sparse.values().view(), value_layout)?;
        for (index, value) in indices.into_iter().zip(values.chunks(dense.width)) {
            let element = components.chunks_mut(dense.width).nth(index as usize)?;
            element.copy_from_slice(value);
        }
        Some(())
    }

    fn view_components(&self, view: &View, layout: Layout) -> Option<Vec<f32>> {
        let bytes = self.bytes(view)?.get(layout.offset..)?;
        let component_size = layout.data_type.size();
        let element_size = layout.width * component_size;
        let stride = view.stride().unwrap_or(element_size);
        let mut components = Vec::new();
        for index in 0..layout.count {
            let element = bytes.get(index * stride..)?.get(..element_size)?;
            for component in element.chunks(component_size) {
                components.push(layout.decode(component));
            }
        }
        Some(components)
    }
}

impl Layout {
    /// One component, from its little-endian bytes.
    fn decode(self, bytes: &[u8]) -> f32 {
        let mut word = [0; 4];
        word[..bytes.len()].copy_from_slice(bytes);
        let bits = u32::from_le_bytes(word);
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

fn load_uri(loader: &mut Loader, model: &Path, uri: &str) -> Result<Vec<u8>, ModelError> {
    match uri::resolve(model, uri)? {
        Resource::Embedded(bytes) => Ok(bytes),
        Resource::File(path) => {
            loader.watch_cached(&path);
            read::bytes(&path, MAX_FILE_MIB).map_err(|cause| ModelError::ReadBuffer { path, cause })
        }
    }
}
