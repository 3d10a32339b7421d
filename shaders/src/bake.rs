//! The files that a style is baked into.

use scumble_model::Style;

use crate::{Effect, layer, weights};

/// A file's name and text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BakedFile {
    /// The name, without a folder.
    pub name: String,
    /// The contents.
    pub text: String,
}

/// `cnn_weights_generated.wgsl` and `effect.wgsl`.
pub fn bake_wgsl(style: &Style) -> Vec<BakedFile> {
    vec![
        BakedFile { name: "cnn_weights_generated.wgsl".into(), text: weights::all_weights(style) },
        BakedFile { name: Effect::FILE.into(), text: Effect::new(style).wgsl },
    ]
}

/// `layer_N.wgsl` for each layer, from 0: a readable fragment shader that needs nothing else.
pub fn bake_layers(style: &Style) -> Vec<BakedFile> {
    let bake = |index| BakedFile { name: format!("layer_{index}.wgsl"), text: layer::fragment(style, index).wgsl };
    (0..style.network().layers().len()).map(bake).collect()
}
