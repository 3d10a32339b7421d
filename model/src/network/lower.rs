//! From layers to a plan. Each layer becomes one convolution, with a matrix of its own.

use super::{DepthCurve, Layer, Movement};
use crate::plan::{Level, Plan, PlanBuilder, PlanError, Reads, Source, Value, Wave};

pub(super) fn lower(layers: &[Layer], depth: Option<DepthCurve>, waves: &[Wave]) -> Result<Plan, PlanError> {
    let mut builder = PlanBuilder::default();
    let input = match depth {
        None => Source::Colour,
        Some(DepthCurve::Log) => Source::ColourAndLogDepth,
    };
    let mut before = builder.source_at(input, Layer::first_level(layers))?;
    // The last value of each halved level that the network has gone down from, and must come back to.
    let mut skipped: Vec<Value> = Vec::new();
    let mut context = None;
    for layer in layers {
        let main = match layer.movement {
            None => before,
            Some(Movement::Down) => {
                if builder.level(before) != Level::Stem {
                    skipped.push(before);
                }
                builder.halve(before)?
            }
            Some(Movement::Up) => {
                context = Some(builder.double(before)?);
                skipped.pop().unwrap_or_else(|| builder.source(input))
            }
        };

        let mut reads = Reads { dilation: layer.dilation, ..Reads::default() };
        if layer.dilation == 0 {
            reads.pointwise.push(main);
        } else {
            reads.windowed.push(main);
        }
        if layer.reads_context || layer.movement == Some(Movement::Up) {
            reads.pointwise.extend(context);
        }
        let mut sources = Vec::from_iter(layer.reads_input.then_some(input));
        sources.extend(&layer.sources);
        if layer.reads_waves {
            sources.extend(waves.as_chunks().0.iter().copied().map(Source::Waves));
        }
        for source in sources {
            reads.pointwise.push(builder.source_at(source, builder.level(main))?);
        }
        before = builder.convolve(reads, layer.width / 4, layer.activation)?;
    }
    builder.finish()
}
