//! A trained look, and its file `style.json`.

mod notes;

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

pub use self::notes::{Notes, PaintScores, Scores, Training};
use crate::{
    DepthCurve, Network, builtin,
    network::{Cell, LayerFile, NEWEST_VERSION, NetworkFile},
    plan::{Given, Precision, QuantisedMatrix, Wave},
    reference,
};

const MAX_FILE_BYTES: u64 = 16 << 20;
/// The largest 16-bit float.
const LARGEST_HALF: f32 = 65_504.0;

/// A network with its quantised weights: everything needed to run a look or to bake it again.
#[derive(Clone, Debug, PartialEq)]
pub struct Style {
    network: Network,
    weights: Vec<QuantisedMatrix>,
    /// What the trainer found out about it.
    pub notes: Notes,
}

/// Why a style can't be read or made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum StyleError {
    #[error(
        "there is no style at {}; give a style's folder, its style.json, or one of the built-in names: {}",
        .0.display(), Style::builtin_names().collect::<Vec<_>>().join(", ")
    )]
    Missing(PathBuf),
    #[error("{}: {}", .0.display(), .1)]
    InFile(PathBuf, Box<StyleError>),
    #[error("{0}")]
    Read(io::Error),
    #[error("the file is larger than {} MiB, so it is not a style; give a style.json", MAX_FILE_BYTES >> 20)]
    TooLarge,
    #[error(
        "the file is not UTF-8 text, so it is not a style; give a style's folder, its style.json or a built-in name"
    )]
    NotText,
    #[error("the style is cut short; copy it again, or train it again")]
    CutShort,
    #[error("this is not a well-formed style ({0}); restore it, or train it again")]
    Malformed(String),
    #[error(
        "the style has format version {0}, and this Scumble reads versions 1 to {NEWEST_VERSION}; install a newer Scumble"
    )]
    Version(u64),
    #[error("the style is inconsistent: {0}; restore it, or train it again")]
    Inconsistent(String),
}

#[derive(Serialize, Deserialize)]
struct StyleFile {
    version: u64,
    // Optional fields may be left out by default, but losing this one would change the picture.
    #[serde(deserialize_with = "Option::deserialize")]
    depth: Option<DepthCurve>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    guide_channels: Option<usize>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    waves: Vec<Wave>,
    #[serde(flatten)]
    notes: Notes,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    layers: Vec<WeightedLayer>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    cells: Vec<Cell>,
    /// Those of the cells, which unlike layers don't have one each.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    matrices: Vec<QuantisedMatrix>,
}

#[derive(Serialize, Deserialize)]
struct WeightedLayer {
    #[serde(flatten)]
    shape: LayerFile,
    #[serde(flatten)]
    numbers: QuantisedMatrix,
}

fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, StyleError> {
    serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| if error.is_eof() { StyleError::CutShort } else { StyleError::Malformed(error.to_string()) })
}

impl Style {
    /// The name of a style's file within its folder.
    pub const FILE: &str = "style.json";

    /// The name of the rough style that training keeps beside it until it ends.
    pub const DRAFT: &str = "draft.style.json";

    /// Joins a network and its weights, if they fit each other. Weights that read an absent depth become 0.
    #[doc(hidden)]
    pub fn new(network: Network, mut weights: Vec<QuantisedMatrix>) -> Result<Self, StyleError> {
        let plan = network.plan();
        if weights.len() != plan.matrices().len() {
            let cause = format!("it has {} matrices where its shape needs {}", weights.len(), plan.matrices().len());
            return Err(StyleError::Inconsistent(cause));
        }
        for ((id, matrix), numbers) in plan.matrices().zip(&mut weights) {
            if let Err(fault) = numbers.check(matrix.rows, matrix.columns) {
                return Err(StyleError::Inconsistent(format!("layer {} {fault}", id.index())));
            }
            for (weight, is_live) in numbers.weights.iter_mut().zip(plan.live_weights(id, true)) {
                if !is_live {
                    *weight = 0;
                }
            }
        }
        Ok(Self { network, weights, notes: Notes::default() })
    }

    /// Reads a style's folder, its `style.json`, or, if there is no such style on disk, the built-in one of that name.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, StyleError> {
        let path = path.as_ref();
        let file = Self::file_at(path);
        if !file.exists() {
            return path.to_str().and_then(builtin::find).ok_or(StyleError::Missing(file));
        }
        Self::read(&file).map_err(|error| StyleError::InFile(file, Box::new(error)))
    }

    /// The file that [`Style::load`] reads for a path. For a built-in style, nothing is there.
    pub fn file_at(path: &Path) -> PathBuf {
        if path.is_dir() { path.join(Self::FILE) } else { path.into() }
    }

    fn read(file: &Path) -> Result<Self, StyleError> {
        // A pipe or a device has no length to ask for.
        let mut bytes = Vec::new();
        let opened = File::open(file).map_err(StyleError::Read)?;
        opened.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(StyleError::Read)?;
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(StyleError::TooLarge);
        }
        let text = String::from_utf8(bytes).map_err(|_| StyleError::NotText)?;
        Self::from_json(&text)
    }

    /// The names that [`Style::load`] knows without a file.
    pub fn builtin_names() -> impl Iterator<Item = &'static str> {
        builtin::names()
    }

    /// The built-in style of this name, whatever is on disk.
    pub fn builtin(name: &str) -> Option<Self> {
        builtin::find(name)
    }

    /// Reads the text of a `style.json`, such as one embedded with `include_str!`.
    pub fn from_json(text: &str) -> Result<Self, StyleError> {
        #[derive(Deserialize)]
        struct Header {
            version: u64,
        }
        if text.len() as u64 > MAX_FILE_BYTES {
            return Err(StyleError::TooLarge);
        }
        let Header { version } = parse(text)?;
        if !(1..=NEWEST_VERSION).contains(&version) {
            return Err(StyleError::Version(version));
        }
        let file: StyleFile = parse(text)?;
        let (layers, mut weights): (_, Vec<_>) = file.layers.into_iter().map(|it| (it.shape, it.numbers)).unzip();
        weights.extend(file.matrices);
        let shape = NetworkFile {
            depth: file.depth,
            guide_channels: file.guide_channels,
            waves: file.waves,
            layers,
            cells: file.cells,
        };
        let network = shape.network().map_err(|error| StyleError::Inconsistent(error.to_string()))?;
        file.notes.check().map_err(|note| StyleError::Inconsistent(note.to_string()))?;
        let style = Self { notes: file.notes, ..Self::new(network, weights)? };
        if style.overflows() {
            return Err(StyleError::Inconsistent("its weights are so large that its sums overflow".into()));
        }
        Ok(style)
    }

    /// Whether plain colours give numbers that its floats can't hold. Each scale may be in range, and yet their product
    /// over many layers not.
    fn overflows(&self) -> bool {
        let largest_float = if self.notes.half_precision { LARGEST_HALF } else { f32::MAX };
        !reference::stays_within(largest_float, self.network.plan(), &self.weights())
    }

    /// The text of a `style.json`, in the oldest format version that can hold it.
    pub fn to_json(&self) -> String {
        let shape = NetworkFile::new(&self.network);
        let version = shape.version();
        let layers = shape.layers.into_iter().zip(self.weights.clone());
        let file = StyleFile {
            version,
            depth: shape.depth,
            guide_channels: shape.guide_channels,
            waves: shape.waves,
            notes: self.notes.clone(),
            layers: layers.map(|(shape, numbers)| WeightedLayer { shape, numbers }).collect(),
            matrices: if shape.cells.is_empty() { Vec::new() } else { self.weights.clone() },
            cells: shape.cells,
        };
        join_numbers(&serde_json::to_string_pretty(&file).expect("a style is plain data"))
    }

    /// Its shape.
    pub fn network(&self) -> &Network {
        &self.network
    }

    /// The integers of each of its plan's matrices.
    #[doc(hidden)]
    pub fn quantised(&self) -> &[QuantisedMatrix] {
        &self.weights
    }

    /// The narrowest floats that it bears.
    #[doc(hidden)]
    pub fn precision(&self) -> Precision {
        Precision::HalfFrom(self.notes.full_precision_layers.unwrap_or(0)).if_offered(self.notes.half_precision)
    }

    /// All weights as real numbers, in the [network's order](Network).
    pub fn weights(&self) -> Vec<f32> {
        self.weights.iter().flat_map(QuantisedMatrix::values).collect()
    }

    /// The [scale](crate::Controls::scale) at which it covers as much of a frame of this height as it did of its training
    /// pictures. `None` if it doesn't record their height.
    pub fn scale_for(&self, height: usize) -> Option<f32> {
        self.notes.learned_height.map(|learned| height as f32 / learned as f32)
    }

    /// Whether it needs a depth picture.
    pub fn uses_depth(&self) -> bool {
        self.network.plan().needs(Given::Depth)
    }

    /// Whether it needs a [guide](crate::Extras::guide).
    pub fn uses_guide(&self) -> bool {
        self.network.guide_channels() > 0
    }

    /// Whether it can change alpha. If not, alpha is carried through untouched.
    pub fn changes_alpha(&self) -> bool {
        let plan = self.network.plan();
        let mut matrices = plan.matrices().zip(&self.weights);
        matrices.any(|((_, matrix), numbers)| {
            matrix.users.contains(&plan.output()) && numbers.weights.chunks(4).any(|row| row[3] != 0)
        })
    }
}

/// Puts each list of numbers in pretty JSON on one line.
fn join_numbers(pretty: &str) -> String {
    let mut text = String::new();
    let mut follows_number = false;
    for line in pretty.lines() {
        let is_number = line.trim_start().starts_with(|c: char| c == '-' || c.is_ascii_digit());
        if is_number || follows_number {
            text.pop();
            text += line.trim_start();
        } else {
            text += line;
        }
        text.push('\n');
        follows_number = is_number;
    }
    text
}
