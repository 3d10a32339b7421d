//! What a user can say about pictures that their files don't.

use crate::depth::{DepthEncoding, ExpectedDepth};

/// How pictures are read.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The layer of an EXR to read as colour, where a file has several. By default, its main picture.
    pub layer: Option<String>,
    /// Takes pictures as opaque, for screenshots whose fourth channel is not transparency. A target keeps its alpha if it
    /// has holes that such an input lacks.
    pub ignore_alpha: bool,
    /// What depth holds. Without this, depth is not read.
    pub depth: Option<ExpectedDepth>,
    /// The layer or channel of an EXR to read as depth. By default, its depth pass.
    pub depth_layer: Option<String>,
    /// How depth is spread over the channels of a colour picture, if it is.
    pub depth_packing: Option<DepthPacking>,
    /// Whether guides are read.
    pub guide: bool,
    /// The layer of an EXR to read as a guide, where it has several. By default, its normals.
    pub guide_layer: Option<String>,
    /// Finds and undoes a shift, crop or change of size between the pictures of a pair. Both are cut to what they share.
    pub align: bool,
}

impl ReadOptions {
    /// The same options, reading depth of this encoding for no style in particular, or reading none.
    pub fn with_depth(&self, encoding: Option<DepthEncoding>) -> Self {
        Self { depth: encoding.map(|encoding| ExpectedDepth::new(encoding, None, 1.0)), ..self.clone() }
    }
}

/// The order of the three bytes of a 24-bit depth that is stored as a colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DepthPacking {
    /// Red is the high byte.
    Rgb,
    /// Blue is the high byte.
    Bgr,
}
