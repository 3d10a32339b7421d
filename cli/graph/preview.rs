//! `scumble graph preview`.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::{Args, ValueEnum};
use scumble_graph::{Graph, Interpreter, NodeId, Options, Purpose, Target, Texture, test_card};
use scumble_model::Frame;
use scumble_pictures::{
    codecs::{self, PictureFile},
    files::Inputs,
};
use scumble_runtime::{
    offscreen::{self, Gpu},
    scene::{Renderer, Scene},
};

use super::device;
use crate::{
    options::{self, finite},
    reading::{self, PictureArgs},
};

const MATERIAL_SIZE: [usize; 2] = [512, 512];
const SCREEN_SIZE: [usize; 2] = [960, 540];

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Device {
    /// An adapter, or the interpreter if that is quicker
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
    pictures: PictureArgs,
}

impl Preview {
    pub fn run(self) -> Result<()> {
        let mut inputs = Inputs::default();
        let graph = super::load(&self.file, &mut inputs)?;
        let input = self.input_file(&graph)?;
        if let Some(file) = &input {
            inputs.add(&file.path);
            inputs.extend(&file.depth);
        }
        options::check_outputs(&inputs, [&self.out])?;

        let gpu = match self.device {
            Device::Auto => Gpu::new().ok(),
            Device::Cpu => None,
            Device::Gpu => Some(Gpu::new()?),
        };
        let scene = self.scene(&graph, input.as_ref(), gpu.as_ref())?;
        let frame = self.draw(&graph, scene.as_ref(), gpu.as_ref())?;

        let mut batch = inputs.batch();
        codecs::add(&mut batch, &self.out, &frame)?;
        batch.commit()?;
        say!("{}", self.out.display());
        Ok(())
    }

    fn draw(&self, graph: &Graph, scene: Option<&Frame>, gpu: Option<&Gpu>) -> Result<Frame> {
        let size = match scene {
            Some(scene) => scene.size(),
            None => self.size.unwrap_or(MATERIAL_SIZE),
        };
        let options = self.options(graph, size);
        let interpreter = Interpreter::new(graph, &options).with_context(|| self.file.display().to_string())?;
        let files =
            interpreter.textures().iter().map(|texture| self.read_texture(texture)).collect::<Result<Vec<_>>>()?;
        let pictures: Vec<&Frame> = files.iter().filter_map(|file| file.as_ref().or(scene)).collect();

        if let Some(gpu) = gpu {
            let compiled = graph.compile(Target::Wgsl, &options)?;
            if self.device == Device::Gpu || device::adapter_is_quicker(gpu, &compiled, &interpreter, size) {
                return Ok(offscreen::Preview::new(gpu, &compiled).draw(size, self.time, &pictures)?);
            }
        }
        Ok(interpreter.draw_in_bands(size, self.time, &pictures, device::cores()))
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

    /// The picture that `--input` names, with its depth.
    fn input_file(&self, graph: &Graph) -> Result<Option<PictureFile>> {
        let Some(path) = &self.input else { return Ok(None) };
        if graph.purpose() != Purpose::Screen {
            bail!("{} is not a screen graph, so it reads no --input", self.file.display());
        }
        if path.is_dir() {
            bail!("--input {} is a folder; give one picture", path.display());
        }
        Ok(Some(codecs::list(path)?.remove(0)))
    }

    /// The frame that a screen graph reads. Other graphs have none.
    fn scene(&self, graph: &Graph, input: Option<&PictureFile>, gpu: Option<&Gpu>) -> Result<Option<Frame>> {
        if graph.purpose() != Purpose::Screen {
            return Ok(None);
        }
        let size = self.size.unwrap_or(SCREEN_SIZE);
        let frame = if let Some(file) = input {
            self.read_input(file)?
        } else if let Some(gpu) = gpu {
            self.draw_builtin_scene(gpu, size)?
        } else {
            note!("the built-in scene needs an adapter, so a test card stands in; give --input for a picture");
            test_card(size)
        };
        Ok(Some(frame))
    }

    fn read_input(&self, file: &PictureFile) -> Result<Frame> {
        let options = self.pictures.options()?;
        if file.depth_file(&options).is_none() {
            note!("{} has no {}.depth.png beside it, so all of it counts as sky", file.path.display(), file.name);
        }
        let mut warnings = Vec::new();
        let frame = file.read_with(&options, &mut warnings).map_err(reading::with_advice)?;
        reading::note_warnings(&warnings);
        Ok(frame)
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
        let picture = codecs::read_texture(&path).with_context(|| format!("a texture of {}", self.file.display()))?;
        Ok(Some(picture))
    }
}
