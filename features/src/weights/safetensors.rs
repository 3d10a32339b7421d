//! The safetensors format: eight bytes that give a header's length, the header in JSON, and then the tensors.

use std::ops::Range;

use serde_json::{Map, Value, json};

use super::{Weights, WeightsError};
use crate::layer::{Layer, SHAPES, Shape};

/// The bytes before the header.
const PREFIX: u64 = 8;
/// In bytes. The published file's header has 2,802.
const LONGEST_HEADER: u64 = 1 << 20;

/// A file, on disk or on a server, that is read in parts.
pub(super) trait Source {
    /// Its path or URL.
    fn name(&self) -> String;

    /// Exactly the bytes of `range`, which is not empty.
    fn read(&mut self, range: Range<u64>) -> Result<Vec<u8>, WeightsError>;
}

/// What a tensor of VGG-16 must be.
struct Tensor {
    name: String,
    shape: Vec<usize>,
}

impl Tensor {
    /// A layer's taps and its biases.
    fn of(layer: Shape) -> [Self; 2] {
        let number = layer.number;
        [
            Self { name: format!("features.{number}.weight"), shape: vec![layer.outputs, layer.inputs, 3, 3] },
            Self { name: format!("features.{number}.bias"), shape: vec![layer.outputs] },
        ]
    }

    fn bytes(&self) -> u64 {
        (self.shape.iter().product::<usize>() * size_of::<f32>()) as u64
    }
}

/// The size of all the tensors together.
pub(super) fn tensor_bytes() -> u64 {
    SHAPES.into_iter().flat_map(Tensor::of).map(|tensor| tensor.bytes()).sum()
}

/// The tensors' bytes: for each layer in turn, its taps and then its biases.
pub(super) fn tensor_data(weights: &Weights) -> Vec<u8> {
    let mut data = Vec::with_capacity(tensor_bytes() as usize);
    for layer in weights.layers() {
        data.extend(layer.taps.iter().flat_map(|tap| tap.to_le_bytes()));
        data.extend(layer.biases.iter().flat_map(|bias| bias.to_le_bytes()));
    }
    data
}

pub(super) fn write(weights: &Weights) -> Vec<u8> {
    let mut entries = Map::new();
    let mut start = 0;
    for tensor in SHAPES.into_iter().flat_map(Tensor::of) {
        let end = start + tensor.bytes();
        entries.insert(tensor.name, json!({ "dtype": "F32", "shape": tensor.shape, "data_offsets": [start, end] }));
        start = end;
    }
    let mut header = Value::Object(entries).to_string().into_bytes();
    // Readers that map the file into memory need the tensors aligned.
    header.resize(header.len().next_multiple_of(8), b' ');
    [&(header.len() as u64).to_le_bytes()[..], &header, &tensor_data(weights)].concat()
}

pub(super) fn read(source: &mut dyn Source) -> Result<Weights, WeightsError> {
    let header = Header::read(source)?;
    let mut ranges = Vec::new();
    for tensor in SHAPES.into_iter().flat_map(Tensor::of) {
        ranges.push(header.locate(&tensor)?);
    }
    let mut parts = Vec::new();
    for range in join_neighbours(ranges) {
        parts.push(Part { bytes: source.read(range.clone())?, range });
    }

    let mut layers = Vec::new();
    for shape in SHAPES {
        let [taps, biases] = Tensor::of(shape).map(|tensor| header.decode(&tensor, &parts));
        layers.push(Layer { shape, taps: taps?, biases: biases? });
    }
    Ok(Weights { layers })
}

/// Some bytes of the file.
struct Part {
    range: Range<u64>,
    bytes: Vec<u8>,
}

/// Joins ranges that touch, since each costs a request. The published file's sixteen become three.
fn join_neighbours(mut ranges: Vec<Range<u64>>) -> Vec<Range<u64>> {
    ranges.sort_by_key(|range| range.start);
    let mut joined: Vec<Range<u64>> = Vec::new();
    for range in ranges {
        match joined.last_mut() {
            Some(last) if range.start <= last.end => last.end = last.end.max(range.end),
            _ => joined.push(range),
        }
    }
    joined
}

struct Header {
    file: String,
    /// By the tensors' names.
    entries: Map<String, Value>,
    /// The place in the file that the tensors' offsets count from.
    end: u64,
}

impl Header {
    fn read(source: &mut dyn Source) -> Result<Self, WeightsError> {
        let file = source.name();
        // The brace that opens the JSON tells a damaged safetensors file from a file of another kind.
        let opening = source.read(0..PREFIX + 1)?;
        let length = match opening.split_first_chunk() {
            Some((length, b"{")) if u64::from_le_bytes(*length) > 0 => u64::from_le_bytes(*length),
            _ => return Err(WeightsError::NotSafetensors { file }),
        };
        if length > LONGEST_HEADER {
            return Err(WeightsError::HeaderTooLong { file, length });
        }
        let end = PREFIX + length;
        match serde_json::from_slice(&source.read(PREFIX..end)?) {
            Ok(entries) => Ok(Self { file, entries, end }),
            Err(_) => Err(WeightsError::NotSafetensors { file }),
        }
    }

    /// Where a tensor lies in the file.
    fn locate(&self, expected: &Tensor) -> Result<Range<u64>, WeightsError> {
        let file = self.file.clone();
        let tensor = expected.name.clone();
        let Some(entry) = self.entries.get(&tensor) else {
            return Err(WeightsError::MissingTensor { file, tensor });
        };
        if entry["dtype"] != "F32" {
            let found = entry["dtype"].as_str().unwrap_or("none").to_owned();
            return Err(WeightsError::WrongType { file, tensor, found });
        }
        let shape = json!(expected.shape);
        if entry["shape"] != shape {
            let found = entry["shape"].to_string();
            return Err(WeightsError::WrongShape { file, tensor, found, expected: shape.to_string() });
        }
        let offset = |index: usize| entry["data_offsets"][index].as_u64()?.checked_add(self.end);
        match (offset(0), offset(1)) {
            (Some(start), Some(end)) if end.checked_sub(start) == Some(expected.bytes()) => Ok(start..end),
            _ => Err(WeightsError::WrongOffsets { file, tensor }),
        }
    }

    /// A tensor's numbers, from the part that holds it.
    fn decode(&self, tensor: &Tensor, parts: &[Part]) -> Result<Vec<f32>, WeightsError> {
        let range = self.locate(tensor)?;
        let part = parts.iter().find(|part| part.range.contains(&range.start)).expect("every tensor was read");
        let bytes = &part.bytes[(range.start - part.range.start) as usize..][..tensor.bytes() as usize];
        let numbers: Vec<f32> = bytes.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes)).collect();
        if !numbers.iter().all(|number| number.is_finite()) {
            return Err(WeightsError::NotFinite { file: self.file.clone(), tensor: tensor.name.clone() });
        }
        Ok(numbers)
    }
}
