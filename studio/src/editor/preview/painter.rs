//! Drawing the main preview: a shape or the scene, and then the look on top.

use scumble_graph::{Problem, Purpose};
use scumble_model::{Controls, Frame};
use scumble_pictures::codecs::PictureError;
use scumble_runtime::{
    offscreen::{Gpu, GpuError},
    scene::SceneError,
};

use super::{
    Fault,
    request::{Request, Shape},
    scene::ScenePainter,
    screenshot::{Screenshot, resampled},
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
    #[error(transparent)]
    Screenshot(#[from] PictureError),
    #[error("a screenshot can show only a screen effect; for a material, choose a model or a scene")]
    MaterialOnScreenshot,
    #[error("the graphics driver failed")]
    DriverPanicked,
}

impl From<PaintError> for Fault {
    fn from(error: PaintError) -> Self {
        let message = error.to_string();
        match error {
            PaintError::Graph(Problem { subgraph, node, .. }) => Self { subgraph, node, message },
            _ => Self { subgraph: None, node: None, message },
        }
    }
}

pub(super) struct Painter {
    gpu: Gpu,
    shapes: ShapePainter,
    /// Made when it is first needed.
    scene: Option<ScenePainter>,
    screenshot: Screenshot,
}

impl Painter {
    pub fn new(gpu: Gpu) -> Self {
        Self { gpu, shapes: ShapePainter::default(), scene: None, screenshot: Screenshot::default() }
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
        let show_styled = |sketch| show_sketch(styled(sketch, request));
        let frame = match (self.screenshot.of(request)?, request.shape) {
            (Some(_), _) if request.graph.purpose() != Purpose::Screen => return Err(PaintError::MaterialOnScreenshot),
            (Some(screenshot), _) => {
                let request = Request { size: screenshot.size(), ..request.clone() };
                let drawn = self.shapes.paint(&self.gpu, &request, textures, Some(&screenshot), &show_styled)?;
                Frame { depth: screenshot.depth.clone(), ..drawn }
            }
            (None, Shape::Scene | Shape::Own) => self.scene_painter()?.paint(request)?,
            (None, Shape::Quad | Shape::Sphere) => {
                self.shapes.paint(&self.gpu, request, textures, None, &show_styled)?
            }
        };
        Ok(styled(frame, request))
    }

    /// The scene or the screenshot with no graph on it, as a screen graph reads it.
    pub fn paint_bare_scene(&mut self, request: &Request, size: [usize; 2]) -> Result<Frame, PaintError> {
        match self.screenshot.of(request)? {
            Some(screenshot) => Ok(resampled(&screenshot, size)),
            None => self.scene_painter()?.paint_bare(request, size),
        }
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
