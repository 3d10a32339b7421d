use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use scumble_model::{Network, Style, testing};
use scumble_runtime::offscreen::{self, Gpu, Timing, Timings};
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
        match self.training {
            Some(device) => self.time_training(&style, device),
            None => self.time_frames(&style),
        }
    }

    fn time_training(&self, style: &Style, device: Device) -> Result<()> {
        let step = scumble_trainer::step_time(style.network(), device.into(), self.pairs, 2048)
            .map_err(crate::train::with_advice)?;
        let microseconds = 1e6 * step.as_secs_f64();
        if self.json {
            say!("{:#}", json!({ "microseconds": { "step": microseconds } }));
        } else {
            say!("{microseconds:.1} µs a step");
        }
        Ok(())
    }

    fn time_frames(&self, style: &Style) -> Result<()> {
        let mut report = Report { adapter: "none".into(), size: self.size, gpu: None, cpu_microseconds: 0.0 };
        match Gpu::new() {
            Ok(gpu) => {
                report.adapter = gpu.name();
                report.gpu = Some(offscreen::bench(&gpu, style, self.size)?);
            }
            Err(error) => note!("only the CPU is timed: {error}"),
        }
        report.cpu_microseconds = offscreen::cpu_microseconds(style, self.size);
        if self.json {
            say!("{:#}", report.json());
            return Ok(());
        }
        report.print(style)
    }
}

/// The times of a frame.
struct Report {
    adapter: String,
    size: [usize; 2],
    gpu: Option<Timings>,
    cpu_microseconds: f64,
}

fn compile_milliseconds(path: &Timing) -> f64 {
    1e3 * path.compile.as_secs_f64()
}

impl Report {
    fn json(&self) -> Value {
        let mut microseconds = json!({});
        let mut compile = json!({});
        for path in self.gpu.iter().flat_map(|timings| &timings.paths) {
            microseconds[path.name] = path.microseconds.into();
            compile[path.name] = compile_milliseconds(path).into();
        }
        microseconds["cpu"] = self.cpu_microseconds.into();
        json!({
            "adapter": self.adapter,
            "size": self.size,
            "microseconds": microseconds,
            "compile_milliseconds": compile,
            "copy_microseconds": self.gpu.as_ref().map(|timings| timings.copy),
            "blit_microseconds": self.gpu.as_ref().map(|timings| timings.blit),
        })
    }

    fn print(&self, style: &Style) -> Result<()> {
        let [width, height] = self.size;
        say!("{}, {width}x{height}, {} multiply-adds a pixel", self.adapter, style.network().plan().multiply_adds());
        say!("path              median µs   compile ms   a copy's share");
        if let Some(Timings { paths, copy, .. }) = &self.gpu {
            for path in paths {
                let share = 100.0 * copy / path.microseconds;
                say!("{:16}{:11.1}{:13.0}{share:16.0}%", path.name, path.microseconds, compile_milliseconds(path));
            }
        }
        say!("{:16}{:11.1}", "cpu", self.cpu_microseconds);
        if let Some(Timings { copy, blit, .. }) = &self.gpu {
            say!("a plain copy takes {copy:.1} µs; an sRGB texture as the target adds {blit:.1} µs");
        }
        Ok(())
    }
}
