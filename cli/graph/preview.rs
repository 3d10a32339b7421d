//! `scumble graph preview`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::{Args, ValueEnum};
use scumble_graph::{Graph, Interpreter, NodeId, Options, Purpose, Target, Texture, test_card};
use scumble_model::{Frame, pictures};
use scumble_pictures::files::Inputs;
use scumble_runtime::{
    offscreen::{self, Gpu},
    scene::{Renderer, Scene},
};

use crate::{
    options::{self, finite},
    reading::PictureArgs,
};

/// The longest shader that is sent to an adapter unasked. Drivers take far longer than the interpreter on longer ones.
const MAX_AUTO_SHADER_BYTES: usize = 64 << 10;

const MATERIAL_SIZE: [usize; 2] = [512, 512];
const SCREEN_SIZE: [usize; 2] = [960, 540];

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
    depth: PictureArgs,
}

impl Preview {
    pub fn run(self) -> Result<()> {
        let graph = super::load(&self.file)?;
        let mut inputs = Inputs::default();
        inputs.add(&self.file);
        let gpu = match self.device {
            Device::Auto => Gpu::new().ok(),
            Device::Cpu => None,
            Device::Gpu => Some(Gpu::new()?),
        };
        let scene = self.scene(&graph, gpu.as_ref(), &mut inputs)?;
        let size = match &scene {
            Some(scene) => scene.size(),
            None => self.size.unwrap_or(MATERIAL_SIZE),
        };
        let options = self.options(&graph, size);
        let compiled = graph.compile(Target::Wgsl, &options).with_context(|| self.file.display().to_string())?;

        inputs.extend(compiled.textures.iter().filter_map(|texture| texture.file(&self.file)));
        options::check_outputs(&inputs, [&self.out])?;
        let files = compiled.textures.iter().map(|texture| self.read_texture(texture)).collect::<Result<Vec<_>>>()?;
        let pictures: Vec<&Frame> = files.iter().filter_map(|file| file.as_ref().or(scene.as_ref())).collect();
        let suits_gpu = self.device == Device::Gpu || compiled.pixel.len() <= MAX_AUTO_SHADER_BYTES;
        let frame = match gpu {
            Some(gpu) if suits_gpu => offscreen::Preview::new(&gpu, &compiled).draw(size, self.time, &pictures)?,
            _ => Interpreter::new(&graph, &options)?.draw(size, self.time, &pictures),
        };

        let mut batch = inputs.batch();
        pictures::add(&mut batch, &self.out, &frame)?;
        batch.commit()?;
        say!("{}", self.out.display());
        Ok(())
    }

    fn options(&self, graph: &Graph, [width, height]: [usize; 2]) -> Options {
        let is_whole_graph = self.node.as_ref().is_none_or(|(id, _)| *id == graph.output().id());
        let is_lit = is_whole_graph && graph.purpose() == Purpose::Surface;
        let shape = self.shape.unwrap_or(if is_lit { Shape::Sphere } else { Shape::Quad });
        let mut options = Options::default();
        options.node = self.node.clone();
        options.sphere = (shape == Shape::Sphere).then_some(width as f32 / height as f32);
        options
    }

    /// The frame that a screen graph reads. Other graphs have none.
    fn scene(&self, graph: &Graph, gpu: Option<&Gpu>, inputs: &mut Inputs) -> Result<Option<Frame>> {
        if graph.purpose() != Purpose::Screen {
            if self.input.is_some() {
                bail!("{} is not a screen graph, so it reads no --input", self.file.display());
            }
            return Ok(None);
        }
        let size = self.size.unwrap_or(SCREEN_SIZE);
        let frame = if let Some(path) = &self.input {
            self.read_input(path, inputs)?
        } else if let Some(gpu) = gpu {
            self.draw_builtin_scene(gpu, size)?
        } else {
            note!("the built-in scene needs an adapter, so a test card stands in; give --input for a picture");
            test_card(size)
        };
        Ok(Some(frame))
    }

    fn read_input(&self, path: &Path, inputs: &mut Inputs) -> Result<Frame> {
        if path.is_dir() {
            bail!("--input {} is a folder; give one picture", path.display());
        }
        let file = pictures::list(path)?.remove(0);
        inputs.add(&file.path);
        inputs.extend(&file.depth);
        let has_depth = file.depth.is_some();
        if !has_depth {
            note!("{} has no {}.depth.png beside it, so all of it counts as sky", path.display(), file.name);
        }
        let encoding = self.depth.encoding()?;
        Ok(file.read(has_depth.then_some(encoding))?)
    }

    fn draw_builtin_scene(&self, gpu: &Gpu, size: [usize; 2]) -> Result<Frame> {
        let scene = Scene::builtin();
        let mut renderer = Renderer::new(gpu, &scene)?;
        renderer.draw(size, self.time, scene.view(self.time))?;
        Ok(renderer.picture()?)
    }

    /// It is `None` for a slot that holds the scene.
    fn read_texture(&self, texture: &Texture) -> Result<Option<Frame>> {
        if !matches!(texture, Texture::File(_)) {
            return Ok(None);
        }
        let Some(path) = texture.file(&self.file) else {
            let white = Frame::from_fn(1, 1, |_, _| [255; 4]);
            return Ok(Some(white));
        };
        let picture = pictures::read(&path).with_context(|| format!("a texture of {}", self.file.display()))?;
        Ok(Some(picture))
    }
}
