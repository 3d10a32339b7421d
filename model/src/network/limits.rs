//! What layers must keep to, and the errors for those that don't.

use super::{Cell, Layer, Movement, notation};
use crate::plan::{Activation, Level, Operation, Plan, Wave};

const MAX_LAYERS: usize = 32;
const MAX_ROUNDS: usize = 32;
const MAX_WIDTH: usize = 64;
const MAX_DILATION: usize = 16;
const MAX_RADIUS: usize = 64;
const MAX_HELD: usize = 256;
const MAX_WEIGHTS: usize = 65_536;
/// Tiles overlap by the reach, and three times this fits the smallest texture that a device must offer.
const MAX_REACH: usize = 640;

/// Why layers don't make a network.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum NetworkError {
    #[error("a network has 1 to {MAX_LAYERS} layers, not {0}")]
    LayerCount(usize),
    #[error("layer {0} is {1} wide, but a width is a multiple of 4 from 4 to {MAX_WIDTH}")]
    Width(usize, usize),
    #[error("layer {0} has a dilation of {1}, but the most is {MAX_DILATION}")]
    Dilation(usize, usize),
    #[error("the last layer is the output (r, g, b, a), so it must be 4 wide and linear")]
    Output,
    #[error("the dilations add up to {0} pixels, but the most is {MAX_RADIUS}")]
    Radius(usize),
    #[error(
        "over the 3x3 layers, the dilation times the wider of a layer's input and output adds up to {}, but the most \
         is {}; make the widely dilated layers narrower",
        .0.saturating_mul(2), 2 * MAX_HELD
    )]
    Held(usize),
    #[error("the network has {0} weights, but the most is {MAX_WEIGHTS}")]
    Weights(usize),
    #[error(
        "'{0}' is not understood; write a layer as its width, then any of {words}, as in 8:3x3,8:3x3:d2,16:input,4",
        words = notation::words()
    )]
    Notation(String),
    #[error("a layer reads '{0}', which is no source that this Scumble knows")]
    UnknownSource(String),
    #[error(
        "layer {0} can't go down; a network leaves its full size once, and is halved at most {most} times",
        most = Level::MOST_HALVINGS
    )]
    Down(usize),
    #[error("layer {0} goes up, but is at full size already; each :up undoes an earlier :down")]
    Up(usize),
    #[error("the last layer must be at full size; give {0} more of the layers :up")]
    EndsHalved(usize),
    #[error("layer {0} is 3x3, but those before the first :down must be 1x1")]
    Stem(usize),
    #[error("layer {0} reads :context, but no layer at its size has brought any with :up")]
    Context(usize),
    #[error("the network sees {0} pixels away, but the most is {MAX_REACH}; use fewer levels or smaller dilations")]
    Reach(usize),
    #[error(
        "there are {0} waves, but a network has 2, 4, 6 or {most} if a layer reads them, and otherwise none",
        most = Wave::MOST
    )]
    Waves(usize),
    #[error(
        "'{0}' is not understood; a network that starts with a cell has only cells, each with its width, its rounds \
         at each level and how many of them are blind, as in cell:36:2-3-3-3-1:blind5"
    )]
    CellNotation(String),
    #[error("cells have 2 to {most} levels in all, not {0}", most = Level::MOST_HALVINGS + 1)]
    CellLevels(usize),
    #[error("cells have at least one round at each level, just one at the last, and at most {MAX_ROUNDS} in all")]
    Rounds,
    #[error(
        "cell {0} has too many blind rounds; it can't have more than it has rounds, and the last round of all must see"
    )]
    Blind(usize),
    #[error("a network has cells or layers, but not both, and cells read no depth, guide or waves")]
    Mixed,
    #[error("a guide has up to 4 channels, not {0}")]
    GuideChannels(usize),
}

fn check_width(index: usize, width: usize) -> Result<(), NetworkError> {
    let is_allowed = width.is_multiple_of(4) && (4..=MAX_WIDTH).contains(&width);
    if is_allowed { Ok(()) } else { Err(NetworkError::Width(index, width)) }
}

/// Checks all that lowering cells relies on.
pub(super) fn check_cells(cells: &[Cell]) -> Result<(), NetworkError> {
    let rounds = Vec::from_iter(cells.iter().flat_map(|cell| cell.rounds.iter().copied()));
    if !(2..=Level::MOST_HALVINGS + 1).contains(&rounds.len()) {
        return Err(NetworkError::CellLevels(rounds.len()));
    }
    // A second round at full size would need the state in more scratch memory than hosts set aside.
    let is_too_long = cells.iter().map(Cell::round_count).fold(0, usize::saturating_add) > MAX_ROUNDS;
    let has_idle_cell = cells.iter().any(|cell| cell.rounds.is_empty());
    if is_too_long || has_idle_cell || rounds.contains(&0) || rounds.last() != Some(&1) {
        return Err(NetworkError::Rounds);
    }
    for (index, cell) in cells.iter().enumerate() {
        check_width(index, cell.width)?;
        let is_last = index + 1 == cells.len();
        if cell.blind > cell.round_count() - usize::from(is_last) {
            return Err(NetworkError::Blind(index));
        }
    }
    Ok(())
}

/// Checks all that lowering relies on.
pub(super) fn check_layers(layers: &[Layer], waves: &[Wave]) -> Result<(), NetworkError> {
    if !(1..=MAX_LAYERS).contains(&layers.len()) {
        return Err(NetworkError::LayerCount(layers.len()));
    }
    for (index, layer) in layers.iter().enumerate() {
        check_width(index, layer.width)?;
        if layer.dilation > MAX_DILATION {
            return Err(NetworkError::Dilation(index, layer.dilation));
        }
    }
    let last = &layers[layers.len() - 1];
    if last.width != 4 || last.activation != Activation::Linear {
        return Err(NetworkError::Output);
    }
    let radius = layers.iter().map(|layer| layer.dilation).sum();
    if radius > MAX_RADIUS {
        return Err(NetworkError::Radius(radius));
    }
    let reads_waves = layers.iter().any(|layer| layer.reads_waves);
    if reads_waves == waves.is_empty() || waves.len() > Wave::MOST || !waves.len().is_multiple_of(2) {
        return Err(NetworkError::Waves(waves.len()));
    }
    check_levels(layers)
}

fn check_levels(layers: &[Layer]) -> Result<(), NetworkError> {
    let mut level = Layer::first_level(layers);
    let mut has_context = false;
    for (index, layer) in layers.iter().enumerate() {
        match layer.movement {
            None => {}
            Some(Movement::Down) => {
                level = level.coarser().ok_or(NetworkError::Down(index))?;
                has_context = false;
            }
            Some(Movement::Up) => {
                level = level.finer().ok_or(NetworkError::Up(index))?;
                has_context = true;
            }
        }
        if level == Level::Stem && layer.dilation > 0 {
            return Err(NetworkError::Stem(index));
        }
        if layer.reads_context && !has_context {
            return Err(NetworkError::Context(index));
        }
    }
    if level == Level::Full { Ok(()) } else { Err(NetworkError::EndsHalved(level.halvings())) }
}

/// Checks what it would take to run.
pub(super) fn check_plan(plan: &Plan) -> Result<(), NetworkError> {
    // A shader keeps these rows in private memory, of which WGSL promises only 8 KiB.
    let mut held_rows = 0;
    for (_, step) in plan.steps() {
        match &step.operation {
            Operation::Source(_) | Operation::Resample(_) | Operation::Perceive(_) => {}
            Operation::Convolve(convolution) => {
                let reads = &convolution.reads;
                let read_groups: usize = reads.windowed.iter().map(|&value| plan.step(value).groups).sum();
                held_rows += 2 * reads.dilation * step.groups.max(read_groups);
            }
        }
    }
    if held_rows > MAX_HELD {
        return Err(NetworkError::Held(held_rows));
    }
    if plan.weight_count() > MAX_WEIGHTS {
        return Err(NetworkError::Weights(plan.weight_count()));
    }
    if plan.radius() > MAX_REACH {
        return Err(NetworkError::Reach(plan.radius()));
    }
    Ok(())
}
