//! `checkpoint.json`: how far a run has come before quantising.

use std::{fs, io, path::Path};

use scumble_model::files::{self, WriteError};
use serde::{Deserialize, Serialize};

use crate::{TrainError, learner::Snapshot, settings::Recipe};

pub(crate) const FILE: &str = "checkpoint.json";
const VERSION: u64 = 1;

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

impl Checkpoint {
    pub fn initial(recipe: &Recipe, reading: &str) -> Self {
        let latest = Snapshot::initial(&recipe.network, recipe.seed);
        let best = latest.weights.clone();
        Self {
            version: VERSION,
            recipe: recipe.clone(),
            reading: reading.into(),
            step: 0,
            symmetric: None,
            setbacks: 0,
            history: vec![],
            latest,
            best,
        }
    }

    /// The checkpoint in a folder, if there is one.
    pub fn load(folder: &Path) -> Result<Option<Self>, TrainError> {
        let path = folder.join(FILE);
        let parsed = match fs::read_to_string(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            text => text.map_err(|error| error.to_string()).and_then(|text| Self::parse(&text)),
        };
        parsed.map(Some).map_err(|cause| TrainError::Checkpoint(path, cause))
    }

    fn parse(text: &str) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Header {
            version: u64,
        }
        let (text, damaged) = (text.trim_start_matches('\u{feff}'), |error| format!("it is damaged ({error})"));
        let Header { version } = serde_json::from_str(text).map_err(damaged)?;
        if version != VERSION {
            return Err(format!("it has format version {version}, and this Scumble reads version {VERSION}"));
        }
        let checkpoint: Self = serde_json::from_str(text).map_err(damaged)?;
        let lengths = |it: &Self| [&it.latest.weights, &it.latest.moments, &it.best].map(Vec::len);
        match lengths(&checkpoint) == lengths(&Self::initial(&checkpoint.recipe, "")) {
            true => Ok(checkpoint),
            false => Err("its numbers don't fit its layers".into()),
        }
    }

    /// Goes on with new settings, which must keep the network and read the pairs in the same way.
    pub fn resume(self, recipe: &Recipe, reading: &str, folder: &Path) -> Result<Self, TrainError> {
        let (was, is) = (&self.recipe.network, &recipe.network);
        let cause = match () {
            _ if self.reading != reading => {
                format!("it had {}, and this run has {reading}; give the same options again", self.reading)
            }
            _ if was == is => return Ok(Self { recipe: recipe.clone(), ..self }),
            _ => format!("it has the layers {was}, and these settings give {is}"),
        };
        Err(TrainError::Checkpoint(folder.join(FILE), cause))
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
        serializer.serialize_str(
            &BASE64_STANDARD.encode(values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>()),
        )
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(deserializer: D) -> Result<Vec<f32>, D::Error> {
        let bytes = BASE64_STANDARD.decode(String::deserialize(deserializer)?).map_err(D::Error::custom)?;
        let values: Vec<f32> = bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect();
        values.iter().all(|value| value.is_finite()).then_some(values).ok_or(D::Error::custom("a number is not finite"))
    }
}
