//! Drawing the main preview: a shape or the scene, and then the look on top.

use scumble_graph::Problem;
use scumble_model::{Controls, Frame};
use scumble_runtime::{
    offscreen::{Gpu, GpuError},
    scene::SceneError,
};

use super::{
    Fault,
    request::{Request, Shape},
    scene::ScenePainter,
    shape::ShapePainter,
    textures::TextureCache,
};

#[derive(Debug, thiserror::Error)]
pub(super) enum PaintError {
    #[error(transparent)]
    Graph(#[from] Problem),
    #[error(transparent)]
    Scene(#[from] SceneError),
    #[error(transparent)]
    Gpu(#[from] GpuError),
    #[error("the graphics driver failed")]
    DriverPanicked,
}

impl From<PaintError> for Fault {
    fn from(error: PaintError) -> Self {
        let node = if let PaintError::Graph(problem) = &error { problem.node } else { None };
        Self { node, message: error.to_string() }
    }
}

pub(super) struct Painter {
    gpu: Gpu,
    shapes: ShapePainter,
    /// Made when it is first needed.
    scene: Option<ScenePainter>,
}

impl Painter {
    pub fn new(gpu: Gpu) -> Self {
        Self { gpu, shapes: ShapePainter::default(), scene: None }
    }

    pub fn compiled_pipelines(&self) -> usize {
        self.shapes.compiled_pipelines() + self.scene.as_ref().map_or(0, ScenePainter::compiled_pipelines)
    }

    /// If a quad's or a sphere's shader must be compiled, `show_sketch` is given a first picture meanwhile.
    pub fn paint(
        &mut self,
        request: &Request,
        textures: &mut TextureCache,
        show_sketch: &dyn Fn(Frame),
    ) -> Result<Frame, PaintError> {
        let frame = match request.shape {
            Shape::Scene => self.scene_painter()?.paint(request)?,
            Shape::Quad | Shape::Sphere => {
                let show_styled = |sketch| show_sketch(styled(sketch, request));
                self.shapes.paint(&self.gpu, request, textures, &show_styled)?
            }
        };
        Ok(styled(frame, request))
    }

    /// The scene with no graph on it, as a screen graph reads it.
    pub fn paint_bare_scene(&mut self, size: [usize; 2]) -> Result<Frame, PaintError> {
        self.scene_painter()?.paint_bare(size)
    }

    fn scene_painter(&mut self) -> Result<&mut ScenePainter, SceneError> {
        let painter = match self.scene.take() {
            Some(painter) => painter,
            None => ScenePainter::new(&self.gpu)?,
        };
        Ok(self.scene.insert(painter))
    }
}

/// The CPU's kernel takes a few milliseconds at this size, and has nothing to compile when the style changes.
fn styled(mut frame: Frame, request: &Request) -> Frame {
    let Some(style) = &request.style else { return frame };
    if frame.depth.is_none() {
        let nearest = style.notes.depth_range.map_or(0.0, |[_, nearest]| nearest);
        frame.depth = Some(vec![nearest; frame.area()]);
    }
    scumble_cpu::apply(style, &mut frame, Controls::default());
    frame
}
