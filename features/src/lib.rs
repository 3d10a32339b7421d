//! VGG-16's features, for the texture loss. This crate is not part of the promised API.
