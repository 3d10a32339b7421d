//! Scoring a whole generation on all of the target's pixels.

use rayon::prelude::*;
use scumble_graph::{Graph, Problem};

use crate::{genome::Genome, loss::Target};

/// Each graph's error, on all cores.
pub(crate) fn errors(target: &Target, graphs: &[&Graph]) -> Result<Vec<f32>, Problem> {
    let error = |graph: &&Graph| {
        let genome = Genome::new((*graph).clone(), target)?;
        Ok(target.error(&mut genome.evaluator(), &target.batches))
    };
    graphs.par_iter().map(error).collect()
}
