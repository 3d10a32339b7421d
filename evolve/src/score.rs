//! Scoring a whole brood on all of the target's pixels.

use rayon::prelude::*;
use scumble_graph::Graph;

use crate::{
    EvolveError,
    genome::Genome,
    loss::Target,
    machine::{Card, Machine},
};

pub(crate) struct Scorer<'a> {
    pub target: &'a Target,
    pub card: Option<Card>,
}

impl Scorer<'_> {
    pub fn errors(&self, graphs: &[&Graph]) -> Result<Vec<f32>, EvolveError> {
        let genomes = graphs.par_iter().map(|&graph| Genome::new(graph.clone(), self.target));
        let on_cpu =
            |it: &Genome| self.target.error(&mut Machine::new(&it.program, &it.flat.numbers), &self.target.groups);
        let Some(card) = &self.card else { return genomes.map(|genome| Ok(on_cpu(&genome?))).collect() };
        let listed = genomes
            .map(|genome| genome.map(|it| Card::listing(&it.program, &it.flat.numbers).ok_or_else(|| on_cpu(&it))));
        let listed = listed.collect::<Result<Vec<_>, _>>()?;
        let mut errors = card.errors(&listed.iter().flatten().map(Vec::as_slice).collect::<Vec<_>>())?.into_iter();
        Ok(listed.into_iter().filter_map(|listing| listing.err().or_else(|| errors.next())).collect())
    }
}
