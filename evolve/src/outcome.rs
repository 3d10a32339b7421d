//! What a run gives.

use scumble_graph::{Graph, Interpreter, Options, Purpose};
use scumble_model::Frame;

use crate::{edit::Edit, loss::decibels, population::ParetoFront};

/// A graph, and how well it draws the target.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Bred {
    /// The graph.
    pub graph: Graph,
    /// In decibels: PSNR up to 58.9, or with the texture loss the same of the statistics' relative error.
    pub score: f32,
}

impl Bred {
    /// What was matched to the target: the colour of an unlit graph, or a surface's albedo.
    pub fn draw(&self, size: [usize; 2]) -> Frame {
        let graph = &self.graph;
        let mut options = Options::default();
        if graph.purpose() == Purpose::Surface {
            let albedo = graph.colour_input();
            let Some(source) = graph.source(albedo) else {
                return flat_colour(graph.value(albedo).expect("an albedo has a default"), size);
            };
            options.node = graph.output_name(source).map(|name| (source.node, name.into()));
        }
        Interpreter::new(graph, &options).expect("it was drawn while breeding").draw(size, 0.0, &[])
    }
}

/// One number is a grey, and two have no blue.
fn flat_colour(value: &[f64], [width, height]: [usize; 2]) -> Frame {
    let mut pixel = [0, 0, 0, 255];
    for (channel, level) in pixel[..3].iter_mut().enumerate() {
        let number = if value.len() == 1 { value.first() } else { value.get(channel) };
        if let Some(number) = number {
            *level = (255.0 * number).round() as u8;
        }
    }
    Frame::from_fn(width, height, |_, _| pixel)
}

/// What a run has bred.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// Up to nine graphs, each larger and better than the last.
    pub front: Vec<Bred>,
    /// How many drawings it took.
    pub evaluations: u64,
}

impl Outcome {
    pub(crate) const MOST_GRAPHS: usize = 9;

    pub(crate) fn new(front: &ParetoFront, evaluations: u64) -> Self {
        let members = front.representatives(Self::MOST_GRAPHS).into_iter();
        let front = members.map(|member| Bred { graph: member.graph.clone(), score: decibels(member.error) });
        Self { front: front.collect(), evaluations }
    }

    /// The last of the front. Larger graphs that gained next to nothing have been left out.
    pub fn best(&self) -> &Bred {
        self.front.last().expect("the start is always there")
    }
}
