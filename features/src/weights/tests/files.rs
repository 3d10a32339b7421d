use std::fs;

use serde_json::{Value, json};

use super::{WEIGHTS, file_of, header_and_data, published_file};
use crate::{Weights, WeightsError};

fn read(bytes: &[u8]) -> Result<Weights, WeightsError> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("weights.safetensors");
    fs::write(&path, bytes).unwrap();
    Weights::read(path)
}

/// The error's message, with the file's path shortened to `FILE`.
fn complaint(bytes: &[u8]) -> String {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("weights.safetensors");
    fs::write(&path, bytes).unwrap();
    Weights::read(&path).unwrap_err().to_string().replace(path.to_str().unwrap(), "FILE")
}

fn complaint_with(field: &str, value: Value) -> String {
    let (mut header, data) = header_and_data();
    header["features.5.bias"][field] = value;
    complaint(&file_of(&header, &data))
}

#[test]
fn the_cut_and_the_published_file_hold_the_same_weights() {
    assert_eq!(read(&WEIGHTS.to_bytes()).unwrap(), *WEIGHTS);
    assert_eq!(read(&published_file()).unwrap(), *WEIGHTS);
}

#[test]
fn random_weights_follow_their_seed() {
    assert_eq!(Weights::random(1), *WEIGHTS);
    assert_ne!(Weights::random(2), *WEIGHTS);
}

#[test]
fn a_missing_file_and_a_folder_are_told_apart() {
    let folder = tempfile::tempdir().unwrap();
    assert!(matches!(Weights::read(folder.path().join("none")), Err(WeightsError::Missing { .. })));
    assert!(matches!(Weights::read(folder.path()), Err(WeightsError::Unreadable { .. })));
}

#[test]
fn a_file_may_be_cut_short_anywhere() {
    let bytes = WEIGHTS.to_bytes();
    for length in [0, 5, 100, 5000, bytes.len() - 1] {
        let message = complaint(&bytes[..length]);
        assert!(message.starts_with(&format!("FILE is cut short: it has {length} bytes")), "{message}");
    }
}

#[test]
fn other_files_are_not_taken_for_safetensors() {
    for bytes in [&b"<!DOCTYPE html><html></html>"[..], b"\x04\0\0\0\0\0\0\0{oh}", b"\0\0\0\0\0\0\0\0{}"] {
        assert_eq!(complaint(bytes), "FILE is not a safetensors file");
    }
    let absurd = complaint(b"\xff\xff\xff\xff\xff\xff\xff\xff{}");
    assert_eq!(absurd, format!("FILE claims a header of {} bytes, far more than VGG-16 needs", u64::MAX));
}

#[test]
fn a_wrong_tensor_is_named() {
    let missing = complaint(&file_of(&json!({}), &[]));
    assert_eq!(missing, "FILE has no tensor features.0.weight, so it does not hold VGG-16");
    assert_eq!(complaint_with("dtype", json!("F16")), "features.5.bias in FILE has the type F16, not F32");
    assert_eq!(complaint_with("shape", json!([64])), "features.5.bias in FILE has the shape [64], not [128]");
    for offsets in [json!([0, 4]), json!([512, 0]), json!([u64::MAX - 512, u64::MAX]), json!("none")] {
        let message = complaint_with("data_offsets", offsets);
        assert_eq!(message, "the offsets of features.5.bias in FILE do not fit its shape");
    }
}

#[test]
fn numbers_must_be_finite() {
    for number in [f32::NAN, f32::INFINITY] {
        let mut weights = WEIGHTS.clone();
        weights.layers[3].taps[77] = number;
        assert_eq!(complaint(&weights.to_bytes()), "features.7.weight in FILE holds a number that is not finite");
    }
}
