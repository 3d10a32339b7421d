//! `checkpoint.json`: how far a run has come before quantising.

use std::{fs, io, path::Path};

use scumble_model::NetworkFile;
use scumble_pictures::files::{self, WriteError};
use serde::{Deserialize, Serialize};

use crate::{TrainError, learner::Snapshot, recipe::Recipe};

const FILE: &str = "checkpoint.json";
/// Versions differ only in what the [network's shape](NetworkFile::version) can say.
const NEWEST_VERSION: u64 = 2;

/// The scores after some number of steps.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Point {
    pub step: usize,
    /// The mean squared error on one step's patches.
    pub loss: f32,
    /// On the held-back pictures.
    pub psnr: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Checkpoint {
    version: u64,
    pub recipe: Recipe,
    /// The options that decided how the pairs were read.
    reading: String,
    pub step: usize,
    /// Whether the pairs bear out mirroring, once that has been tried.
    pub symmetric: Option<bool>,
    /// How often training has diverged. Each time lowers the rate.
    pub setbacks: i32,
    pub history: Vec<Point>,
    pub latest: Snapshot,
    /// The weights that have scored best.
    #[serde(with = "floats")]
    pub best: Vec<f32>,
}

/// Why a checkpoint can't be resumed. Each message follows the file's name.
#[derive(Debug, thiserror::Error)]
enum ResumeError {
    #[error(transparent)]
    Read(io::Error),
    #[error("it is damaged ({0})")]
    Damaged(#[from] serde_json::Error),
    #[error("it has format version {0}, and this Scumble reads versions 1 to {NEWEST_VERSION}")]
    Version(u64),
    #[error("its numbers don't fit its layers")]
    Misfit,
    #[error("it has the layers {earlier}, and these settings give {now}")]
    OtherLayers { earlier: String, now: String },
    /// The two ways of reading the pairs, as checkpoints record them.
    #[error("it had {earlier}, and this run has {now}; give the same options again")]
    OtherReading { earlier: String, now: String },
}

impl ResumeError {
    fn in_folder(self, folder: &Path) -> TrainError {
        TrainError::Checkpoint(folder.join(FILE), self.to_string())
    }
}

impl Checkpoint {
    pub fn initial(recipe: &Recipe, reading: &str) -> Self {
        let latest = Snapshot::initial(recipe.network.plan(), recipe.seed);
        Self {
            version: NetworkFile::new(&recipe.network).version(),
            recipe: recipe.clone(),
            reading: reading.into(),
            step: 0,
            symmetric: None,
            setbacks: 0,
            history: Vec::new(),
            best: latest.weights.clone(),
            latest,
        }
    }

    /// The checkpoint in a folder, if there is one.
    pub fn load(folder: &Path) -> Result<Option<Self>, TrainError> {
        match fs::read_to_string(folder.join(FILE)) {
            Ok(text) => Self::parse(&text).map(Some).map_err(|error| error.in_folder(folder)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(ResumeError::Read(error).in_folder(folder)),
        }
    }

    fn parse(text: &str) -> Result<Self, ResumeError> {
        #[derive(Deserialize)]
        struct Header {
            version: u64,
        }
        let text = text.trim_start_matches('\u{feff}');
        let Header { version } = serde_json::from_str(text)?;
        if !(1..=NEWEST_VERSION).contains(&version) {
            return Err(ResumeError::Version(version));
        }
        let checkpoint: Self = serde_json::from_str(text)?;
        if !checkpoint.fits_its_network() {
            return Err(ResumeError::Misfit);
        }
        Ok(checkpoint)
    }

    fn fits_its_network(&self) -> bool {
        let expected = Snapshot::initial(self.recipe.network.plan(), 0);
        self.best.len() == expected.weights.len()
            && self.latest.weights.len() == expected.weights.len()
            && self.latest.moments.len() == expected.moments.len()
    }

    /// Goes on with new settings, which must keep the network and read the pairs in the same way.
    pub fn resume(self, recipe: &Recipe, reading: &str, folder: &Path) -> Result<Self, TrainError> {
        if self.reading != reading {
            return Err(ResumeError::OtherReading { earlier: self.reading, now: reading.into() }.in_folder(folder));
        }
        if self.recipe.network != recipe.network {
            let earlier = self.recipe.network.to_string();
            let now = recipe.network.to_string();
            return Err(ResumeError::OtherLayers { earlier, now }.in_folder(folder));
        }
        Ok(Self { version: NetworkFile::new(&recipe.network).version(), recipe: recipe.clone(), ..self })
    }

    pub fn save(&self, folder: &Path) -> Result<(), WriteError> {
        files::write(&folder.join(FILE), serde_json::to_vec(self).expect("a checkpoint is plain data"))
    }
}

/// Finite floats as Base64 of their little-endian bytes, which is exact and short.
pub(crate) mod floats {
    use base64::prelude::{BASE64_STANDARD, Engine};
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    pub fn serialize<S: Serializer>(values: &[f32], serializer: S) -> Result<S::Ok, S::Error> {
        let bytes: Vec<u8> = values.iter().flat_map(|value| value.to_le_bytes()).collect();
        serializer.serialize_str(&BASE64_STANDARD.encode(bytes))
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(deserializer: D) -> Result<Vec<f32>, D::Error> {
        let bytes = BASE64_STANDARD.decode(String::deserialize(deserializer)?).map_err(D::Error::custom)?;
        let values: Vec<f32> = bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect();
        if !values.iter().all(|value| value.is_finite()) {
            return Err(D::Error::custom("a number is not finite"));
        }
        Ok(values)
    }
}
