//! From layers to a plan. Each layer becomes one convolution, with a matrix of its own.

use super::{Input, Layer, Movement};
use crate::plan::{Level, Plan, PlanBuilder, PlanError, Reads, Source, Value, Wave};

pub(super) fn lower(layers: &[Layer], input: Input, waves: &[Wave]) -> Result<Plan, PlanError> {
    let mut builder = PlanBuilder::default();
    let input_at = |builder: &mut PlanBuilder, level| -> Result<Vec<Value>, PlanError> {
        input.sources().map(|source| builder.source_at(source, level)).collect()
    };
    // The input's values, and from then on the one of the last layer.
    let mut before = input_at(&mut builder, Layer::first_level(layers))?;
    // The last values of each halved level that the network has gone down from, and must come back to.
    let mut skipped: Vec<Vec<Value>> = Vec::new();
    let mut context = None;
    for layer in layers {
        let main = match layer.movement {
            None => before,
            Some(Movement::Down) => {
                if builder.level(before[0]) != Level::Stem {
                    skipped.push(before.clone());
                }
                before.into_iter().map(|value| builder.halve(value)).collect::<Result<_, _>>()?
            }
            Some(Movement::Up) => {
                context = Some(builder.double(before[0])?);
                skipped.pop().map_or_else(|| input_at(&mut builder, Level::Full), Ok)?
            }
        };
        let level = builder.level(main[0]);

        let mut reads = Reads { dilation: layer.dilation, ..Reads::default() };
        if layer.dilation == 0 {
            reads.pointwise = main;
        } else {
            reads.windowed = main;
        }
        if layer.reads_context || layer.movement == Some(Movement::Up) {
            reads.pointwise.extend(context);
        }
        let mut sources = Vec::from_iter(input.sources().filter(|_| layer.reads_input));
        sources.extend(&layer.sources);
        if layer.reads_waves {
            sources.extend(waves.as_chunks().0.iter().copied().map(Source::Waves));
        }
        for source in sources {
            reads.pointwise.push(builder.source_at(source, level)?);
        }
        before = vec![builder.convolve(reads, layer.width / 4, layer.activation)?];
    }
    builder.finish()
}
