mod downloads;
mod files;
mod server;

use std::sync::LazyLock;

use serde_json::{Value, json};

use super::Weights;

static WEIGHTS: LazyLock<Weights> = LazyLock::new(|| Weights::random(1));

/// The header of [`WEIGHTS`]' file, and its tensors' bytes.
fn header_and_data() -> (Value, Vec<u8>) {
    let bytes = WEIGHTS.to_bytes();
    let (length, rest) = bytes.split_first_chunk().unwrap();
    let (header, data) = rest.split_at(u64::from_le_bytes(*length) as usize);
    (serde_json::from_slice(header).unwrap(), data.to_vec())
}

fn file_of(header: &Value, data: &[u8]) -> Vec<u8> {
    let header = header.to_string();
    [&(header.len() as u64).to_le_bytes(), header.as_bytes(), data].concat()
}

/// [`WEIGHTS`] as they would be published: out of order, in two runs, and with a tensor that is not wanted.
fn published_file() -> Vec<u8> {
    let (mut header, mut data) = header_and_data();
    let first = header["features.0.weight"]["data_offsets"].clone();
    let length = first[1].as_u64().unwrap() as usize;
    data.extend(vec![0xff; 100_000]);
    header["features.0.weight"]["data_offsets"] = json!([data.len(), data.len() + length]);
    data.extend_from_within(..length);
    data[..length].fill(0xff);
    header["head.fc.weight"] = json!({ "dtype": "U8", "shape": [length], "data_offsets": first });
    header["__metadata__"] = json!({ "format": "pt" });
    file_of(&header, &data)
}
