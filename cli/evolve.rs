use std::{path::PathBuf, time::Instant};

use anyhow::{Context, Error, Result, bail};
use clap::{Args, ValueEnum};
use scumble_evolve::{EvolveError, Settings, contact_sheet};
use scumble_graph::{Graph, Purpose};
use scumble_model::{files::Batch, pictures};
use scumble_runtime::offscreen::Gpu;

use crate::{
    graph, interrupt,
    options::{self, finite, positive},
    progress::Progress,
};

#[derive(Clone, Copy, ValueEnum)]
enum Phase {
    /// The start's values
    #[value(name = "1")]
    Values,
    /// Its wires too
    #[value(name = "2")]
    Wires,
    /// The nodes too
    #[value(name = "3")]
    Nodes,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Loss {
    /// Draw the picture itself
    Pixel,
    /// Draw something like it, for wood, stone and cloud
    Texture,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Device {
    /// All cores
    Cpu,
    /// An adapter scores each generation in one dispatch, and the cores do the rest
    Gpu,
}

/// Breed a shader graph that draws a picture
#[derive(Args)]
#[command(after_help = "\
Examples:
  scumble evolve --target sunset.png --out sunset.json
  scumble evolve --target bark.jpg --loss texture --out bark.json
  scumble evolve --target oak.png --start data/graphs/wood.json --phase 1 --out oak.json")]
pub struct Evolve {
    /// The picture to draw
    #[arg(long, value_name = "PNG")]
    target: PathBuf,
    /// The graph to write: JSON if its name ends with .json. NAME.front.png beside it shows smaller graphs too
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The graph to start from [default: nothing]
    #[arg(long, value_name = "GRAPH", required_if_eq_any = [("phase", "1"), ("phase", "2")])]
    start: Option<PathBuf>,
    /// What may change
    #[arg(long, default_value = "3")]
    phase: Phase,
    /// What to match
    #[arg(long, default_value = "pixel")]
    loss: Loss,
    /// Stop after this long [default: 60, or no limit with --evaluations]
    #[arg(long, value_name = "S", value_parser = positive)]
    seconds: Option<f32>,
    /// Stop after this many evaluations of a graph, which gives the same graph each time
    #[arg(long, value_name = "N", value_parser = options::count)]
    evaluations: Option<usize>,
    /// Stop at this score
    #[arg(long, value_name = "DB", value_parser = finite)]
    goal: Option<f32>,
    /// The most nodes, up to 250, unless the start has more
    #[arg(long, value_name = "N", default_value = "60", value_parser = clap::value_parser!(u8).range(1..=Settings::NODE_LIMIT as i64))]
    max_nodes: u8,
    /// Also write the smaller graphs into this folder, each named by its number of nodes
    #[arg(long, value_name = "DIR")]
    front: Option<PathBuf>,
    /// Seeds every random choice
    #[arg(long, value_name = "N", default_value = "0")]
    seed: u64,
    /// Where to score
    #[arg(long, default_value = "cpu")]
    device: Device,
}

fn counted(nodes: usize) -> String {
    format!("{nodes} node{}", if nodes == 1 { "" } else { "s" })
}

impl Evolve {
    fn settings(&self) -> Result<Settings> {
        let mut settings = Settings::default();
        settings.phase = match self.phase {
            Phase::Values => scumble_evolve::Phase::Values,
            Phase::Wires => scumble_evolve::Phase::Wires,
            Phase::Nodes => scumble_evolve::Phase::Nodes,
        };
        if self.loss == Loss::Texture {
            settings.loss = scumble_evolve::Loss::Texture;
        }
        if (self.loss, self.device) == (Loss::Texture, Device::Gpu) {
            bail!("the texture loss is worked out on the CPU; leave --device out");
        }
        settings.start = self.start.as_deref().map(graph::load).transpose()?;
        settings.evaluations = self.evaluations.map(|count| count as u64);
        settings.seconds = self.seconds.map(f64::from).or(settings.seconds.filter(|_| self.evaluations.is_none()));
        (settings.goal, settings.max_nodes, settings.seed) = (self.goal, self.max_nodes.into(), self.seed);
        settings.gpu = (self.device == Device::Gpu).then(Gpu::new).transpose()?;
        Ok(settings)
    }

    fn front_file(&self, nodes: usize) -> Option<PathBuf> {
        self.front.as_ref().map(|folder| folder.join(format!("{nodes}.json")))
    }

    pub fn run(self) -> Result<()> {
        let (target, settings, sheet) =
            (pictures::read(&self.target)?, self.settings()?, self.out.with_extension("front.png"));
        for input in [&self.target].into_iter().chain(&self.start) {
            [&self.out, &sheet].into_iter().try_for_each(|out| options::keep_apart(out, input))?;
        }
        if let Some(start) = &self.start {
            (1..=Settings::NODE_LIMIT)
                .filter_map(|nodes| self.front_file(nodes))
                .try_for_each(|out| options::keep_apart(&out, start))?;
        }
        Graph::new("", Purpose::Unlit).to_bytes_for(&self.out).map_err(Error::msg)?;
        // A place that can't be written to is better found before a minute's work.
        for out in [self.out.clone(), sheet.clone()].into_iter().chain(self.front_file(1)) {
            Batch::default().add(&out, "")?;
        }

        interrupt::catch("stopping, and saving the best so far")?;
        let (mut progress, began) = (Progress::new("%"), Instant::now());
        let outcome = scumble_evolve::evolve(&target, &settings, &interrupt::STOP, &mut |state| {
            let (score, nodes) = state.best();
            progress.set((100.0 * state.share) as usize, 100, &format!("{score:.2} dB with {}", counted(nodes)));
        });
        drop(progress);
        let culprit = match &outcome {
            Err(EvolveError::TooSmall(_)) => self.target.display().to_string(),
            Err(EvolveError::Gpu(_)) => "--device gpu".into(),
            _ => self.start.as_ref().unwrap_or(&self.target).display().to_string(),
        };
        let (outcome, mut batch) = (outcome.context(culprit)?, Batch::default());

        batch.add(&self.out, outcome.best().graph.to_bytes_for(&self.out).map_err(Error::msg)?)?;
        pictures::add(&mut batch, &sheet, &contact_sheet(&target, &outcome.front))?;
        for bred in &outcome.front {
            if let Some(path) = self.front_file(bred.graph.nodes().len()) {
                batch.add(&path, bred.graph.to_json())?;
            }
        }
        batch.commit()?;
        let (best, measure) = (outcome.best(), if self.loss == Loss::Texture { " in texture" } else { "" });
        let (nodes, seconds) = (best.graph.nodes().len(), began.elapsed().as_secs_f64());
        say!(
            "{:.2} dB{measure} with {}, after {} evaluations in {seconds:.1} s",
            best.score,
            counted(nodes),
            outcome.evaluations
        );
        say!("graph  {}", self.out.display());
        say!("front  {}", sheet.display());
        let stale: Vec<_> = (1..=Settings::NODE_LIMIT)
            .filter(|&nodes| outcome.front.iter().all(|bred| bred.graph.nodes().len() != nodes))
            .filter_map(|nodes| self.front_file(nodes).filter(|path| path.exists()))
            .map(|path| path.display().to_string())
            .collect();
        if !stale.is_empty() {
            note!("warning: left from an earlier run: {}", stale.join(", "));
        }
        if let Some(goal) = self.goal.filter(|&goal| best.score < goal) {
            note!("the goal of {goal} dB was not reached");
        }
        if interrupt::is_caught() {
            bail!("stopped early, with the best so far saved; give it as --start, with another --out, to go on");
        }
        Ok(())
    }
}
