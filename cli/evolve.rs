use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

use anyhow::{Error, Result, bail};
use clap::{Args, ValueEnum};
use scumble_evolve::{Destination, EvolveError, Outcome, SaveError, Settings};
use scumble_model::Frame;
use scumble_pictures::{codecs, files::Inputs};

use crate::{
    graph, interrupt,
    options::{self, finite, positive},
    progress::Progress,
    reading::{self, ColourArgs},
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
    /// The same, since a GPU doesn't speed the search up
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
    #[command(flatten)]
    pictures: ColourArgs,
}

fn counted(nodes: usize) -> String {
    if nodes == 1 { "1 node".into() } else { format!("{nodes} nodes") }
}

impl Evolve {
    pub fn run(self) -> Result<()> {
        let mut inputs = Inputs::default();
        inputs.add(&self.target);
        let target = self.read_target()?;
        let settings = self.settings(&mut inputs)?;
        let destination = self.destination(inputs)?;

        interrupt::catch("stopping, and saving the best so far");
        let began = Instant::now();
        let outcome = self.evolve(&target, &settings)?;
        destination.save(&outcome, &target)?;
        self.report(&outcome, &destination, began.elapsed())?;
        if interrupt::is_caught() {
            bail!("stopped early, with the best so far saved; give it as --start, with another --out, to go on");
        }
        Ok(())
    }

    fn read_target(&self) -> Result<Frame> {
        let mut warnings = Vec::new();
        let target =
            codecs::read_with(&self.target, &self.pictures.options(), &mut warnings).map_err(reading::with_advice)?;
        reading::note_warnings(&warnings);
        Ok(target)
    }

    fn settings(&self, inputs: &mut Inputs) -> Result<Settings> {
        if self.device == Device::Gpu {
            note!("a GPU doesn't speed the search up, so it runs on the CPU");
        }
        let mut settings = Settings::default();
        settings.phase = match self.phase {
            Phase::Values => scumble_evolve::Phase::Values,
            Phase::Wires => scumble_evolve::Phase::Wires,
            Phase::Nodes => scumble_evolve::Phase::Nodes,
        };
        settings.loss = match self.loss {
            Loss::Pixel => scumble_evolve::Loss::Pixel,
            Loss::Texture => scumble_evolve::Loss::Texture,
        };
        if let Some(path) = &self.start {
            settings.start = Some(graph::load(path, inputs)?);
        }
        // Either limit takes the place of the default one.
        if self.seconds.is_some() || self.evaluations.is_some() {
            settings.seconds = self.seconds.map(f64::from);
            settings.evaluations = self.evaluations.map(|count| count as u64);
        }
        settings.goal = self.goal;
        settings.max_nodes = self.max_nodes.into();
        settings.seed = self.seed;
        Ok(settings)
    }

    /// A place that can't be written to is better found before a minute's work.
    fn destination(&self, inputs: Inputs) -> Result<Destination> {
        let mut destination = Destination::new(&self.out);
        destination.front_folder = self.front.clone();
        destination.inputs = inputs;
        match destination.check() {
            Ok(()) => Ok(destination),
            Err(SaveError::Output(error)) => Err(options::blame_out(error)),
            Err(error) => Err(error.into()),
        }
    }

    fn evolve(&self, target: &Frame, settings: &Settings) -> Result<Outcome> {
        let mut progress = Progress::new("%");
        let outcome = scumble_evolve::evolve(target, settings, &interrupt::STOP, &mut |state| {
            let (score, nodes) = state.best();
            progress.set((100.0 * state.share) as usize, 100, &format!("{score:.2} dB with {}", counted(nodes)));
        });
        outcome.map_err(|error| self.blame(error))
    }

    /// Puts the argument that is at fault before an error.
    fn blame(&self, error: EvolveError) -> Error {
        let culprit = match (&error, &self.start) {
            (EvolveError::TooSmall(_) | EvolveError::Invisible, _) | (_, None) => self.target.display().to_string(),
            (_, Some(start)) => start.display().to_string(),
        };
        Error::new(error).context(culprit)
    }

    fn report(&self, outcome: &Outcome, destination: &Destination, elapsed: Duration) -> Result<()> {
        let best = outcome.best();
        let measure = if self.loss == Loss::Texture { " in texture" } else { "" };
        let nodes = counted(best.graph.nodes().len());
        let evaluations = outcome.evaluations;
        let seconds = elapsed.as_secs_f64();
        say!("{:.2} dB{measure} with {nodes}, after {evaluations} evaluations in {seconds:.1} s", best.score);
        say!("graph  {}", destination.graph.display());
        say!("front  {}", destination.contact_sheet().display());

        let stale: Vec<_> = destination.stale_files(outcome).iter().map(|path| path.display().to_string()).collect();
        if !stale.is_empty() {
            note!("warning: left from an earlier run: {}", stale.join(", "));
        }
        if let Some(goal) = self.goal
            && best.score < goal
        {
            note!("the goal of {goal} dB was not reached");
        }
        Ok(())
    }
}
