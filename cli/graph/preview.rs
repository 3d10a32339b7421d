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
    scene::{Loader, Renderer, Scene},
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
    /// What to draw on [default: a sphere for a whole material that is lit or reads the sun, and otherwise a quad]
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
        let frame = self.draw(&graph, input.as_ref(), gpu.as_ref())?;

        let mut batch = inputs.batch();
        codecs::add(&mut batch, &self.out, &frame)?;
        batch.commit()?;
        say!("{}", self.out.display());
        Ok(())
    }

    fn draw(&self, graph: &Graph, input: Option<&PictureFile>, gpu: Option<&Gpu>) -> Result<Frame> {
        let material_size = self.size.unwrap_or(MATERIAL_SIZE);
        let options = self.options(graph, material_size);
        let interpreter = Interpreter::new(graph, &options).with_context(|| self.file.display().to_string())?;
        if interpreter.reads_view() {
            match (input, gpu) {
                (None, Some(gpu)) => {
                    let scene = Loader::default().dress(&Scene::builtin(), graph, &self.file, &options)?;
                    return Ok(self.render(&scene, gpu)?.picture_without_depth()?);
                }
                _ => note!(
                    "a picture has no camera or sun, so places and normals are those of a 45° view from (0, 0, 5)"
                ),
            }
        }
        let scene = self.scene(graph, input, gpu)?;
        let scene = scene.as_ref();
        let size = scene.map_or(material_size, Frame::size);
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
        let reads_sun = || graph.compile(Target::Wgsl, &Options::default()).is_ok_and(|compiled| compiled.needs.sun);
        let is_lit = match graph.purpose() {
            Purpose::Surface => is_whole_graph,
            Purpose::Unlit => is_whole_graph && reads_sun(),
            _ => false,
        };
        let shape = self.shape.unwrap_or(if is_lit { Shape::Sphere } else { Shape::Quad });
        let mut options = Options::default();
        // Naming the output node leaves out any vertex offset, which a preview has no vertices for.
        options.node = Some(self.node.clone().unwrap_or((graph.output().id(), String::new())));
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
            self.render(&Scene::builtin(), gpu)?.picture()?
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

    fn render(&self, scene: &Scene, gpu: &Gpu) -> Result<Renderer> {
        let mut renderer = Renderer::new(gpu, scene)?;
        renderer.draw(self.size.unwrap_or(SCREEN_SIZE), self.time, scene.view(self.time))?;
        Ok(renderer)
    }

    /// It is `None` for a slot that holds the scene.
    fn read_texture(&self, texture: &Texture) -> Result<Option<Frame>> {
        matches!(texture, Texture::File(_)).then(|| super::read_texture(&self.file, texture)).transpose()
    }
}
