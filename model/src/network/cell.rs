//! Networks that make marks: a small cell that is run again and again, from a coarse level up to full size.
//!
//! This follows the neural cellular automata of Mordvintsev et al. (2020). Each pixel has a state, which starts as
//! zeros. In a *round* the cell perceives the state round the pixel, the picture's colour and some grain, and adds a
//! change to the state. All rounds of a cell share its weights, and each has its own biases.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::plan::{Activation, Level, Plan, PlanBuilder, PlanError, Reads, Source, Value};

/// The channels of the state.
const STATE: u8 = 8;
/// The channels of the colour.
const COLOUR: u8 = 3;

/// One cell. A network's cells take the levels in turn, and the last ends at full size.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Cell {
    /// Its hidden channels: a multiple of 4, up to 64.
    pub(super) width: usize,
    /// How often it runs at each of its levels, from the coarsest.
    pub(super) rounds: Vec<usize>,
    /// How many of its first rounds don't see the picture. What a coarse round sees spreads far, and shows as a halo
    /// round objects.
    pub(super) blind: usize,
}

impl Cell {
    /// The word with which a cell starts in a network's notation.
    pub(super) const WORD: &str = "cell";

    /// Reads the notation, as in `cell:36:2-3-3-3-1:blind5`.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let mut words = text.split(':').map(str::trim);
        words.next().filter(|&word| word == Self::WORD)?;
        let width = words.next()?.parse().ok()?;
        let rounds = words.next()?.split('-').map(|count| count.trim().parse().ok()).collect::<Option<_>>()?;
        let blind = match words.next() {
            Some(word) => word.strip_prefix("blind")?.parse().ok()?,
            None => 0,
        };
        words.next().is_none().then_some(Self { width, rounds, blind })
    }

    /// Its rounds at all levels.
    pub(super) fn round_count(&self) -> usize {
        self.rounds.iter().copied().fold(0, usize::saturating_add)
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rounds = Vec::from_iter(self.rounds.iter().map(usize::to_string));
        write!(f, "{}:{}:{}", Self::WORD, self.width, rounds.join("-"))?;
        if self.blind > 0 {
            write!(f, ":blind{}", self.blind)?;
        }
        Ok(())
    }
}

/// Each cell becomes two matrices, the hidden one and the update. A last one turns the state into the output.
pub(super) fn lower(cells: &[Cell]) -> Result<Plan, PlanError> {
    let mut builder = PlanBuilder::default();
    let schedule = schedule(cells);
    // The picture at each level that sees it, by its halvings.
    let mut colours = vec![builder.source(Source::Colour)];
    let most_halvings = schedule.iter().filter(|round| round.sees).map(|round| round.level.halvings()).max();
    for halvings in 0..most_halvings.unwrap_or(0) {
        let finer = if halvings == 0 { builder.source_at(Source::Colour, Level::Stem)? } else { colours[halvings] };
        colours.push(builder.average(finer)?);
    }

    let mut state = builder.fresh_source(Source::Zeros(STATE), schedule[0].level);
    // The current cell's first hidden step and first update, whose matrices its other rounds share.
    let mut first_steps: Option<[Value; 2]> = None;
    for Round { cell, level, index, sees } in schedule {
        if builder.level(state) != level {
            state = builder.double(state)?;
        }
        let perceived = builder.perceive(state)?;
        let mut inputs = vec![perceived];
        if sees {
            inputs.push(colours[level.halvings()]);
        } else if cell.blind < cell.round_count() {
            inputs.push(builder.fresh_source(Source::Zeros(COLOUR), level));
        }
        inputs.push(builder.fresh_source(Source::Grain(1 << level.halvings()), level));
        let inputs = Reads { pointwise: inputs, ..Reads::default() };
        let update_reads = |hidden| Reads { pointwise: vec![hidden], added: Some(perceived), ..Reads::default() };

        if let Some([first_hidden, first_update]) = first_steps.filter(|_| index > 0) {
            let hidden = builder.convolve_again(inputs, first_hidden)?;
            state = builder.convolve_again(update_reads(hidden), first_update)?;
        } else {
            let hidden = builder.convolve_with_biases(inputs, cell.width / 4, Activation::Gate, cell.round_count())?;
            state = builder.convolve(update_reads(hidden), usize::from(STATE) / 4, Activation::Clamp)?;
            first_steps = Some([hidden, state]);
        }
    }
    builder.convolve(Reads { pointwise: vec![state, colours[0]], ..Reads::default() }, 1, Activation::Linear)?;
    builder.finish()
}

#[derive(Clone, Copy)]
struct Round<'a> {
    cell: &'a Cell,
    level: Level,
    /// Among its cell's rounds.
    index: usize,
    sees: bool,
}

/// Every round, in order.
fn schedule(cells: &[Cell]) -> Vec<Round<'_>> {
    let mut halvings: usize = cells.iter().map(|cell| cell.rounds.len()).sum();
    let mut schedule = Vec::new();
    for cell in cells {
        let mut index = 0;
        for &count in &cell.rounds {
            halvings -= 1;
            let level = if halvings == 0 { Level::Full } else { Level::Halved(halvings) };
            for _ in 0..count {
                schedule.push(Round { cell, level, index, sees: index >= cell.blind });
                index += 1;
            }
        }
    }
    schedule
}

#[cfg(test)]
mod tests {
    use crate::{Network, NetworkError};

    #[test]
    fn rounds_share_all_but_their_biases() {
        let network: Network = "cell:36:2-3-3-3-1:blind5".parse().unwrap();
        // The perceived state, the colour and the grain, each in whole groups, and a row of biases for each round.
        let hidden = (32 + 4 + 4 + 12) * 36;
        assert_eq!(network.weight_count(), hidden + 37 * 8 + 13 * 4);
        assert_eq!(network.plan().halvings(), 4);
        assert_eq!(network.plan().near_radius(), 1);
    }

    #[test]
    fn cells_past_the_limits_are_refused() {
        let fault = |text: &str| text.parse::<Network>().unwrap_err();
        assert_eq!(fault("cell:34:2-1"), NetworkError::Width(0, 34));
        assert_eq!(fault("cell:36:1"), NetworkError::CellLevels(1));
        assert_eq!(fault("cell:8:1-1-1-1,cell:8:1-1-1-1"), NetworkError::CellLevels(8));
        for text in ["cell:36:2-0-1", "cell:36:2-2", "cell:36:40-1", "cell:36:18446744073709551615-9-1"] {
            assert_eq!(fault(text), NetworkError::Rounds, "{text}");
        }
        assert_eq!(fault("cell:36:2-1:blind3"), NetworkError::Blind(0));
        for text in ["cell:36", "cell:36:2-1:blind", "cell:36:2-1:blind1:4"] {
            assert_eq!(fault(text), NetworkError::CellNotation(text.into()));
        }
        assert_eq!(fault("cell:36:2-1,4"), NetworkError::CellNotation("4".into()));
    }
}
