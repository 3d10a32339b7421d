use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

use anyhow::Result;
use clap::Args;
use scumble_cpu::Kernel;
use scumble_model::{Controls, Network, Style, testing};
use scumble_runtime::offscreen::{self, Gpu, Timing};
use serde_json::{Value, json};

use crate::options::{self, Device, NetworkArgs, count};

/// Time each way of running a style
#[derive(Args)]
#[command(
    after_help = "Examples:\n  scumble bench looks/mine --size 3840x2160\n  scumble bench --preset wide --training cpu"
)]
pub struct Bench {
    /// A style's folder, its style.json, or a built-in name [default: the classic network with random weights]
    #[arg(conflicts_with_all = ["preset", "layers"])]
    style: Option<PathBuf>,
    #[command(flatten)]
    network: NetworkArgs,
    /// The size of a frame
    #[arg(long, value_name = "WxH", default_value = "1920x1080", value_parser = options::size)]
    size: [usize; 2],
    /// Time a training step of sixteen 64x64 patches on this device instead
    #[arg(long, value_name = "DEVICE")]
    training: Option<Device>,
    /// The 384x256 pairs that those patches are drawn from
    #[arg(long, value_name = "N", default_value = "12", value_parser = count, requires = "training")]
    pairs: usize,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Bench {
    pub fn run(self) -> Result<()> {
        let style = match &self.style {
            Some(style) => Style::load(style)?,
            None => testing::style(self.network.network().unwrap_or_else(Network::classic), 0),
        };
        if let Some(device) = self.training {
            let microseconds =
                1e6 * scumble_trainer::step_time(style.network(), device.into(), self.pairs, 2048)?.as_secs_f64();
            match self.json {
                true => say!("{:#}", json!({ "microseconds": { "step": microseconds } })),
                false => say!("{microseconds:.1} µs a step"),
            }
            return Ok(());
        }

        let gpu = Gpu::new().inspect_err(|error| note!("only the CPU is timed: {error}")).ok();
        let timings = gpu.as_ref().map(|gpu| offscreen::bench(gpu, &style, self.size)).transpose()?;
        let (adapter, cpu) = (gpu.map_or("none".into(), |gpu| gpu.name()), cpu_microseconds(&style, self.size));
        let paths = timings.as_ref().map_or(&[][..], |timings| &timings.paths);
        let milliseconds = |path: &Timing| 1e3 * path.compile.as_secs_f64();
        if self.json {
            let report = json!({
                "adapter": adapter,
                "size": self.size,
                "microseconds": paths.iter().map(|path| (path.name, path.microseconds)).chain([("cpu", cpu)]).collect::<Value>(),
                "compile_milliseconds": paths.iter().map(|path| (path.name, milliseconds(path))).collect::<Value>(),
                "copy_microseconds": timings.as_ref().map(|timings| timings.copy),
                "blit_microseconds": timings.as_ref().map(|timings| timings.blit),
            });
            say!("{report:#}");
            return Ok(());
        }
        say!("{adapter}, {}x{}, {} multiply-adds a pixel", self.size[0], self.size[1], style.network().weight_count());
        say!("path          median µs   compile ms   a copy's share");
        for (path, timings) in paths.iter().zip(timings.iter().cycle()) {
            let share = 100.0 * timings.copy / path.microseconds;
            say!("{:12}{:11.1}{:13.0}{share:16.0}%", path.name, path.microseconds, milliseconds(path));
        }
        say!("{:12}{cpu:11.1}", "cpu");
        if let Some(timings) = timings {
            say!(
                "a plain copy takes {:.1} µs; an sRGB or BGRA target adds a blit of {:.1} µs",
                timings.copy,
                timings.blit
            );
        }
        Ok(())
    }
}

/// The median by the wall clock, from 8-bit pixels to 8-bit pixels on all cores.
fn cpu_microseconds(style: &Style, [width, height]: [usize; 2]) -> f64 {
    let (kernel, frame) = (Kernel::new(style.network(), &style.weights()), testing::frame(width, height, 0));
    let (start, mut times) = (Instant::now(), Vec::new());
    while times.len() < 3 || start.elapsed() < Duration::from_millis(600) {
        let begun = Instant::now();
        std::hint::black_box(kernel.apply(&frame, frame.whole(), Controls::default()));
        times.push(begun.elapsed());
    }
    times.sort();
    1e6 * times[times.len() / 2].as_secs_f64()
}
