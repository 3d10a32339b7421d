use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::{Args, ValueEnum};
use scumble_graph::{Interpreter, NodeId, Options, Purpose, Target, Texture};
use scumble_model::{Frame, Sample, files::Batch, pictures};
use scumble_runtime::{
    offscreen::{self, Gpu},
    scene::{Renderer, Scene},
};

use crate::options::{self, DepthArgs, finite};

/// The longest shader that is sent to an adapter unasked. Drivers take far longer than the interpreter on longer ones.
const LONGEST: usize = 64 << 10;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Device {
    /// Any adapter, or else the CPU
    Auto,
    /// The interpreter
    Cpu,
    /// An adapter
    Gpu,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Shape {
    Quad,
    Sphere,
}

/// Draw a graph, or one of its nodes
#[derive(Args)]
#[command(after_help = "\
Examples:
  scumble graph preview data/graphs/wood.json --out wood.png
  scumble graph preview data/graphs/outline.json --input shot.png --out outlined.png")]
pub struct Preview {
    /// The graph
    file: PathBuf,
    /// The picture to write
    #[arg(long, value_name = "PNG")]
    out: PathBuf,
    /// Show this node's output in place of the graph's: an id, or ID:OUTPUT
    #[arg(long, value_name = "ID", value_parser = super::node_output)]
    node: Option<(NodeId, String)>,
    /// The size of the picture [default: 512x512, or 960x540 for a screen graph]
    #[arg(long, value_name = "WxH", value_parser = options::size)]
    size: Option<[usize; 2]>,
    /// What Time nodes give
    #[arg(long, value_name = "SECONDS", default_value = "0", value_parser = finite, allow_negative_numbers = true)]
    time: f32,
    /// What to draw on [default: a sphere for a whole surface graph, and otherwise a quad]
    #[arg(long)]
    shape: Option<Shape>,
    /// What a screen graph reads, with NAME.depth.png beside it [default: the built-in scene]
    #[arg(long, value_name = "PICTURE", conflicts_with = "size")]
    input: Option<PathBuf>,
    /// Where to draw
    #[arg(long, default_value = "auto")]
    device: Device,
    #[command(flatten)]
    depth: DepthArgs,
}

impl Preview {
    pub fn run(self) -> Result<()> {
        let graph = super::load(&self.file)?;
        [&self.file].into_iter().chain(&self.input).try_for_each(|input| options::keep_apart(&self.out, input))?;
        let gpu = match self.device {
            Device::Auto => Gpu::new().ok(),
            Device::Cpu => None,
            Device::Gpu => Some(Gpu::new()?),
        };
        let scene = (graph.purpose() == Purpose::Screen).then(|| self.scene(gpu.as_ref())).transpose()?;
        if scene.is_none() && self.input.is_some() {
            bail!("{} is not a screen graph, so it reads no --input", self.file.display());
        }
        let size = scene.as_ref().map_or(self.size.unwrap_or([512, 512]), Frame::size);
        let is_whole = self.node.as_ref().is_none_or(|(id, _)| *id == graph.output().id());
        let is_sphere =
            self.shape.map_or(is_whole && graph.purpose() == Purpose::Surface, |shape| shape == Shape::Sphere);
        let mut choices = Options::default();
        (choices.node, choices.sphere) = (self.node.clone(), is_sphere.then_some(size[0] as f32 / size[1] as f32));
        let compiled = graph.compile(Target::Wgsl, &choices).with_context(|| self.file.display().to_string())?;

        let files: Vec<_> = compiled.textures.iter().map(|texture| self.read(texture)).collect::<Result<_>>()?;
        let textures: Vec<_> = files.iter().filter_map(|file| file.as_ref().or(scene.as_ref())).collect();
        let frame = match gpu.filter(|_| self.device == Device::Gpu || compiled.pixel.len() <= LONGEST) {
            Some(gpu) => offscreen::Preview::new(&gpu, &compiled).draw(size, self.time, &textures)?,
            None => Interpreter::new(&graph, &choices)?.draw(size, self.time, &textures),
        };
        let mut batch = Batch::default();
        pictures::add(&mut batch, &self.out, &frame)?;
        batch.commit()?;
        say!("{}", self.out.display());
        Ok(())
    }

    fn scene(&self, gpu: Option<&Gpu>) -> Result<Frame> {
        let size = self.size.unwrap_or([960, 540]);
        match (&self.input, gpu) {
            (Some(folder), _) if folder.is_dir() => bail!("--input {} is a folder; give one picture", folder.display()),
            (Some(path), _) => {
                let file = pictures::list(path)?.remove(0);
                if file.depth.is_none() {
                    note!("{} has no {}.depth.png beside it, so all of it counts as sky", path.display(), file.name);
                }
                Ok(file.read(Some(self.depth.encoding()?).filter(|_| file.depth.is_some()))?)
            }
            (None, Some(gpu)) => {
                let scene = Scene::builtin();
                let mut renderer = Renderer::new(gpu, &scene)?;
                renderer.draw(size, self.time, scene.view(self.time))?;
                Ok(renderer.picture()?)
            }
            (None, None) => {
                note!("the built-in scene needs an adapter, so a test card stands in; give --input for a picture");
                Ok(test_card(size))
            }
        }
    }

    /// `None` is the scene.
    fn read(&self, texture: &Texture) -> Result<Option<Frame>> {
        let Texture::File(path) = texture else { return Ok(None) };
        if path.is_empty() {
            return Ok(Some(Frame::from_fn(1, 1, |_, _| [255; 4])));
        }
        let path = self.file.parent().unwrap_or(&self.file).join(path);
        options::keep_apart(&self.out, &path)?;
        pictures::read(&path).map(Some).with_context(|| format!("a texture of {}", self.file.display()))
    }
}

/// Three shaded balls on a floor, under a sky.
fn test_card([width, height]: [usize; 2]) -> Frame {
    let balls = [
        (0.05, 0.2, 0.24, [0.9, 0.3, 0.2]),
        (-0.35, 0.08, 0.17, [0.3, 0.75, 0.3]),
        (0.4, 0.0, 0.11, [0.3, 0.45, 0.95]),
    ];
    let mut depth = Vec::new();
    let frame = Frame::from_fn(width, height, |column, row| {
        let [x, y] = [(column, width), (row, height)].map(|(at, side)| (at as f32 - side as f32 / 2.0) / height as f32);
        let ball = balls.iter().find_map(|&(across, down, radius, colour): &(f32, f32, f32, [f32; 3])| {
            let [u, v] = [(x - across) / radius, (y - down) / radius];
            let bulge = Some(1.0 - u * u - v * v).filter(|square| *square > 0.0)?.sqrt();
            Some((colour.map(|part| part * (0.6 + 0.35 * (bulge - u - v))), down + radius * (1.0 + 0.2 * bulge) + 0.1))
        });
        let ([r, g, b], nearness) =
            ball.unwrap_or(if y > -0.1 { ([0.75, 0.7, 0.6], y + 0.1) } else { ([0.9 + y, 0.9 + y / 2.0, 1.0], 0.0) });
        depth.push(nearness);
        [r, g, b, 1.0].map(u8::from_unit)
    });
    Frame { depth: Some(depth), ..frame }
}
