//! Finding out from the pairs what a look needs, before any network is chosen for it.
//!
//! A small network that sees a few pixels is trained for a moment. What it leaves unexplained is then searched for what
//! such a network can't know: waves, the position, and things far away.

mod colour;
mod crops;
mod far;
mod spectrum;
mod surround;
mod waves;

use scumble_model::plan::Wave;
use serde::{Deserialize, Serialize};

use crate::{TrainError, data::Dataset, recipe::Recipe};

/// In dB. A look counts as colour alone if the colour explains it this well, since nobody could see what is left.
const COLOUR_ALONE: f64 = 55.0;
/// In dB: what the position must gain to be worth its bytes.
const POSITION_GAIN: f64 = 1.0;
/// In dB: what seeing far must gain in all to be worth its bytes.
const FAR_GAIN: f64 = 1.0;
/// In dB: what telling left from right and up from down must gain, for the look to have a direction.
const DIRECTION_GAIN: f64 = 0.4;
/// In dB: what each further level must gain.
const LEVEL_GAIN: f64 = 0.1;
/// For each of [`Survey::DISTANCES`], the halvings of a network that sees well beyond it. A glow's faint tail is hard to
/// measure, and a level too few costs several times what one too many does.
const HALVINGS: [usize; 5] = [3, 4, 4, 5, 6];

/// What was measured. Checkpoints store it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Survey {
    /// In dB: the best that a function of the colour can score, if enough pixels share a colour to tell.
    pub colour_ceiling: Option<f64>,
    /// The strongest first.
    pub waves: Vec<FoundWave>,
    /// In dB, on pixels that were not fitted.
    pub position_gain: f64,
    /// The same for seeing as far as each of [`Survey::DISTANCES`], in all.
    pub far_gains: [f64; Survey::DISTANCES.len()],
    /// The part of that which comes from knowing on which side things lie.
    pub direction_gain: f64,
}

/// A line in the spectrum of what a small network leaves unexplained.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct FoundWave {
    pub wave: Wave,
    /// How much of that it accounts for by itself, from 0 to 1.
    pub share: f64,
}

/// What a network must be able to see.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Needs {
    pub sight: Sight,
    pub position: bool,
    /// An even number of them.
    pub waves: Vec<Wave>,
}

/// How far a network sees.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Sight {
    /// Its own pixel.
    Colour,
    /// A few pixels.
    #[default]
    Near,
    /// As far as so many levels do.
    Far { halvings: usize },
}

impl Survey {
    /// In pixels.
    pub const DISTANCES: [usize; HALVINGS.len()] = [9, 18, 36, 72, 144];

    /// It takes a second or two, however many pairs there are.
    pub fn of(data: &Dataset, recipe: &Recipe) -> Result<Self, TrainError> {
        let colour_ceiling = colour::ceiling(&data.pool, data.changes_alpha);
        let mut survey = Self { colour_ceiling, ..Self::default() };
        if survey.is_colour_alone() {
            return Ok(survey);
        }
        let Some(mut crops) = crops::with_residuals(data, recipe, &[])? else { return Ok(survey) };
        survey.waves = waves::find(&crops);
        if !survey.waves.is_empty() {
            // A pattern would drown whatever else is unexplained.
            let waves = Vec::from_iter(survey.waves.iter().map(|found| found.wave));
            crops = crops::with_residuals(data, recipe, &waves)?.unwrap_or(crops);
        }
        let gains = far::gains(&crops);
        survey.position_gain = gains.position;
        survey.far_gains = gains.far;
        survey.direction_gain = gains.direction;
        Ok(survey)
    }

    pub fn is_colour_alone(&self) -> bool {
        self.colour_ceiling.is_some_and(|ceiling| ceiling >= COLOUR_ALONE)
    }

    /// The index of the farthest distance that is worth seeing, if seeing far is.
    fn farthest_useful(&self) -> Option<usize> {
        let best = self.far_gains.into_iter().fold(0.0, f64::max);
        // In few pictures, what lies far away also hints at the position.
        let least = FAR_GAIN.max(self.position_gain / 3.0);
        self.far_gains.iter().position(|&gain| gain > best - LEVEL_GAIN).filter(|_| best >= least)
    }

    /// How many pixels away the look plainly depends on, if that is more than a few.
    pub fn plain_reach(&self) -> Option<usize> {
        self.farthest_useful().map(|index| Self::DISTANCES[index])
    }

    /// Whether what it sees far away matters more on some sides than on others.
    pub fn has_direction(&self) -> bool {
        self.direction_gain >= DIRECTION_GAIN
    }

    pub fn needs(&self, may_reach: bool) -> Needs {
        let sight = match self.farthest_useful() {
            Some(index) if may_reach => Sight::Far { halvings: HALVINGS[index] },
            _ if self.is_colour_alone() => Sight::Colour,
            _ => Sight::Near,
        };
        let waves = self.waves.iter().map(|found| found.wave).collect();
        Needs { sight, position: self.position_gain >= POSITION_GAIN, waves }
    }

    /// Whether a survey can have found this.
    pub fn is_possible(&self) -> bool {
        self.waves.len() <= Wave::MOST && self.waves.len().is_multiple_of(2)
    }
}
