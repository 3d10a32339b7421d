//! Drawing a graph on a quad or a sphere, or over a picture.

use std::{collections::VecDeque, sync::Arc, thread};

use scumble_graph::{Compiled, Interpreter, Options, Target};
use scumble_model::Frame;
use scumble_runtime::offscreen::{Gpu, Preview};

use super::{
    painter::PaintError,
    request::{Request, Shape},
    sketch::sketch,
    textures::TextureCache,
};

/// Undoing and redoing find their pipelines among so many.
const MAX_PIPELINES: usize = 16;
/// A software adapter takes over five seconds to compile more, so the interpreter draws such a graph.
const MAX_SOFTWARE_OPERATIONS: usize = 10_000;

struct Pipeline {
    /// Values are uniforms, so they aren't in this text, and changing one compiles nothing.
    shader: String,
    preview: Preview,
}

#[derive(Default)]
pub(super) struct ShapePainter {
    /// The last used first.
    pipelines: VecDeque<Pipeline>,
    compiled_pipelines: usize,
}

impl ShapePainter {
    pub fn compiled_pipelines(&self) -> usize {
        self.compiled_pipelines
    }

    pub fn paint(
        &mut self,
        gpu: &Gpu,
        request: &Request,
        textures: &mut TextureCache,
        scene: Option<&Arc<Frame>>,
        show_sketch: &dyn Fn(Frame),
    ) -> Result<Frame, PaintError> {
        let options = compile_options(request);
        let compiled = request.graph.compile(Target::Wgsl, &options)?;
        let slots = textures.fill_slots(&compiled.textures, &request.base_file, scene);
        let slots: Vec<_> = slots.iter().map(Arc::as_ref).collect();

        let pipeline = match self.take_pipeline(&compiled.pixel) {
            Some(pipeline) => pipeline,
            None => {
                let interpreter = Interpreter::new(&request.graph, &options)?;
                if gpu.is_software() && interpreter.operations() > MAX_SOFTWARE_OPERATIONS {
                    let cores = thread::available_parallelism().map_or(1, usize::from);
                    show_sketch(sketch(&interpreter, request.size, request.time, &slots));
                    return Ok(interpreter.draw_in_bands(request.size, request.time, &slots, cores));
                }
                self.compiled_pipelines += 1;
                compile_while_sketching(gpu, &compiled, &interpreter, request, &slots, show_sketch)?
            }
        };
        self.pipelines.push_front(pipeline);
        self.pipelines.truncate(MAX_PIPELINES);

        let preview = &mut self.pipelines[0].preview;
        preview.parameters = compiled.parameters.iter().map(|parameter| parameter.value).collect();
        Ok(preview.draw(request.size, request.time, &slots)?)
    }

    fn take_pipeline(&mut self, shader: &str) -> Option<Pipeline> {
        let index = self.pipelines.iter().position(|pipeline| pipeline.shader == shader)?;
        self.pipelines.remove(index)
    }
}

fn compile_options(request: &Request) -> Options {
    let [width, height] = request.size;
    let aspect = width as f32 / height as f32;
    let mut options = Options::default();
    options.live = true;
    // Naming the output node leaves out any vertex offset, which these shapes have no vertices for.
    options.node = Some((request.graph.output().id(), String::new()));
    options.sphere = (request.shape == Shape::Sphere).then_some(aspect);
    options
}

/// The driver compiles on another thread. The interpreter's picture is shown if it is ready first.
fn compile_while_sketching(
    gpu: &Gpu,
    compiled: &Compiled,
    interpreter: &Interpreter,
    request: &Request,
    slots: &[&Frame],
    show_sketch: &dyn Fn(Frame),
) -> Result<Pipeline, PaintError> {
    thread::scope(|scope| {
        let compiling = scope.spawn(|| Preview::new(gpu, compiled));
        let first_picture = sketch(interpreter, request.size, request.time, slots);
        if !compiling.is_finished() {
            show_sketch(first_picture);
        }
        let preview = compiling.join().map_err(|_| PaintError::DriverPanicked)?;
        Ok(Pipeline { shader: compiled.pixel.clone(), preview })
    })
}
