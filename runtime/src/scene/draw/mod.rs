//! Drawing a scene: shadows, the multisampled scene, its depth, any normals, and the chain. Nothing leaves the device between them.

mod activations;
mod calls;
mod chain;
mod depth;
mod encoder;
mod geometry;
mod materials;
mod mipmaps;
mod pipelines;
mod shadow;
mod style;
mod targets;
mod timing;
mod uniform;
mod uploads;
mod vertices;

use scumble_model::Frame;
use wgpu::{Buffer, BufferUsages, QuerySet, Texture, TextureFormat};

pub use self::timing::PassTime;
pub(super) use self::uniform::MAX_LAMPS;
use self::{
    activations::ActivationViewer,
    calls::Part,
    chain::Chain,
    depth::DepthResolver,
    encoder::{Attachments, ColourTarget, DepthTarget, FrameEncoder},
    geometry::Geometry,
    pipelines::Pipelines,
    shadow::{ShadowMap, SunProjection},
    targets::{Normals, Targets},
    timing::Timer,
    uniform::ViewUniform,
    uploads::Uploads,
};
use super::{Scene, SceneError, View, styling::Moment};
use crate::{
    offscreen::{Gpu, GpuError},
    textures,
};

const COLOUR_FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;
const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;
const SAMPLES_PER_PIXEL: u32 = 4;

/// The device, and what is kept on it from one scene to the next.
#[derive(Debug)]
pub(super) struct Resources {
    gpu: Gpu,
    pub pipelines: Pipelines,
    uploads: Uploads,
}

/// Draws frames of a scene.
#[derive(Debug)]
pub struct Renderer {
    pub(super) resources: Resources,
    scene: Scene,
    /// It holds a [`ViewUniform`].
    view_buffer: Buffer,
    shadow_map: ShadowMap,
    geometry: Geometry,
    depth_resolver: DepthResolver,
    pub(super) chain: Chain,
    targets: Targets,
    /// `None` if the adapter has no timestamps.
    queries: Option<QuerySet>,
    /// The last frame's, and how far the picture has moved in all frames so far, in its own heights.
    last_view: Option<View>,
    drift: [f32; 2],
    /// Made when activations are first asked for.
    activation_viewer: Option<ActivationViewer>,
}

impl Renderer {
    /// Compiles a scene's shaders, and uploads its meshes and textures.
    pub fn new(gpu: &Gpu, scene: &Scene) -> Result<Self, SceneError> {
        let mut resources =
            Resources { gpu: gpu.clone(), pipelines: Pipelines::default(), uploads: Uploads::default() };
        let view_buffer = gpu.buffer(size_of::<ViewUniform>(), BufferUsages::UNIFORM | BufferUsages::COPY_DST);
        let geometry = Geometry::new(&mut resources, &view_buffer, scene)?;
        let shadow_map = ShadowMap::new(gpu.device());
        let mut chain = Chain::new(gpu, &shadow_map.depth);
        chain.set(&mut resources, &scene.post)?;
        Ok(Self {
            resources,
            scene: scene.clone(),
            view_buffer,
            shadow_map,
            geometry,
            depth_resolver: DepthResolver::new(gpu),
            chain,
            targets: Targets::new(gpu, [1, 1])?,
            queries: timing::create_queries(gpu.device()),
            last_view: None,
            drift: [0.0; 2],
            activation_viewer: None,
        })
    }

    /// Takes another scene, compiling only shaders that it hasn't met. If it fails, it keeps the scene that it had.
    pub fn set_scene(&mut self, scene: &Scene) -> Result<(), SceneError> {
        let geometry = Geometry::new(&mut self.resources, &self.view_buffer, scene)?;
        self.chain.set(&mut self.resources, &scene.post)?;
        self.geometry = geometry;
        self.scene = scene.clone();
        self.resources.uploads.release_unused();
        Ok(())
    }

    /// Submits a frame. `time` is in seconds.
    pub fn draw(&mut self, size: [usize; 2], time: f32, view: View) -> Result<(), GpuError> {
        let mut encoder = FrameEncoder::new(&self.resources.gpu, None);
        self.record(&mut encoder, size, time, view)?;
        self.resources.gpu.queue().submit([encoder.into_commands().finish()]);
        Ok(())
    }

    /// Draws one frame again and again for about a second, and gives each pass's median time.
    pub fn time_passes(&mut self, size: [usize; 2], time: f32, view: View) -> Result<Vec<PassTime>, GpuError> {
        timing::medians(|| self.time_frame(size, time, view))
    }

    /// The last frame before its chain, and after each pass of it: sRGB-encoded, in `Rgba8Unorm`.
    pub fn stages(&self) -> &[Texture] {
        &self.targets.stages
    }

    /// Reads the last frame back, with its depth.
    pub fn picture(&self) -> Result<Frame, GpuError> {
        let gpu = &self.resources.gpu;
        let depth = gpu.download(gpu.encoder(), &self.targets.depth)?;
        Ok(Frame { depth: Some(depth), ..self.picture_without_depth()? })
    }

    /// Reads back the last frame's colour alone, which is half the bytes.
    pub fn picture_without_depth(&self) -> Result<Frame, GpuError> {
        self.read(self.stages().last().expect("the scene itself is a stage"))
    }

    /// Reads back the last frame's normals as a guide, if its scene [keeps them](Scene::keep_normals) or a look reads them.
    ///
    /// They run right, up and towards the camera, from -1 at 0 to 1 at 255. The sky is black.
    pub fn normals(&self) -> Result<Option<Frame>, GpuError> {
        self.targets.normals.as_ref().map(|normals| self.read(&normals.picture)).transpose()
    }

    /// Reads back one of its textures.
    pub fn read(&self, texture: &Texture) -> Result<Frame, GpuError> {
        let gpu = &self.resources.gpu;
        gpu.download_frame(gpu.encoder(), texture)
    }

    /// Draws a frame, and waits for it.
    pub(super) fn time_frame(&mut self, size: [usize; 2], time: f32, view: View) -> Result<Vec<PassTime>, GpuError> {
        let mut timer = Timer::new(self.queries.clone().ok_or(GpuError::NoTimestamps)?);
        let mut encoder = FrameEncoder::new(&self.resources.gpu, Some(&mut timer));
        self.record(&mut encoder, size, time, view)?;
        let commands = encoder.into_commands();
        timer.submit_and_read(&self.resources.gpu, commands)
    }

    /// Draws a tile for each channel of a hidden layer of the chain's last style, if it has a style.
    pub(super) fn draw_activations(&mut self, layer: usize) -> Result<Option<Texture>, GpuError> {
        let gpu = &self.resources.gpu;
        let Some(last) = self.chain.last_style() else { return Ok(None) };
        // The chain may have grown since the last frame.
        let Some(input) = self.targets.stages.get(last.index) else { return Ok(None) };

        self.activation_viewer.take_if(|viewer| !viewer.shows(&last.pass.style));
        let viewer = self.activation_viewer.get_or_insert_with(|| ActivationViewer::new(gpu, &last.pass.style));
        viewer
            .draw(
                gpu,
                input,
                &self.targets.depth,
                last.guide.or(self.targets.normals.as_ref().map(|it| &it.picture)),
                last.pass.styling.controls,
                layer,
            )
            .map(Some)
    }

    fn record(&mut self, encoder: &mut FrameEncoder, size: [usize; 2], time: f32, view: View) -> Result<(), GpuError> {
        self.fit_targets(size)?;
        let gpu = &self.resources.gpu;
        let sun_projection = SunProjection::new(&self.scene, view);
        let aspect = size[0] as f32 / size[1] as f32;
        let uniform = ViewUniform::new(&self.scene, view, aspect, time, sun_projection);
        gpu.queue().write_buffer(&self.view_buffer, 0, bytemuck::bytes_of(&uniform));
        self.geometry.update(gpu, &self.scene, time, view.position);

        if sun_projection.is_some() {
            self.record_shadows(encoder);
        }
        self.record_scene(encoder);
        if let Some(normals) = &self.targets.normals {
            self.record_normals(encoder, normals);
        }
        self.depth_resolver.record(gpu, encoder, &self.view_buffer, &self.geometry, &self.targets);

        let [right, down] = self.last_view.replace(view).map_or([0.0; 2], |earlier| view.drift_from(earlier));
        self.drift = [self.drift[0] + right, self.drift[1] + down];
        let moment = Moment { time, height: size[1], drift: self.drift };
        self.chain.record(&mut self.resources, encoder, &self.targets, &uniform, moment)
    }

    fn fit_targets(&mut self, size: [usize; 2]) -> Result<(), GpuError> {
        let gpu = &self.resources.gpu;
        if self.targets.size() != size {
            self.targets = Targets::new(gpu, size)?;
            self.chain.forget_targets();
        }
        self.targets.set_has_normals(gpu, self.scene.draws_normals())?;
        self.targets.set_has_uncapped_depth(gpu, self.scene.needs_uncapped_depth())?;
        self.targets.set_stage_count(gpu, 1 + self.scene.post.len())
    }

    fn record_shadows(&self, encoder: &mut FrameEncoder) {
        let depth = DepthTarget { view: &self.shadow_map.depth, clear_to: Some(1.0) };
        let parts = self.geometry.shadow_calls(&self.resources.gpu);
        encoder.render("shadows", Attachments { colour: None, depth: Some(depth) }, &parts, Part::draw);
    }

    fn record_normals(&self, encoder: &mut FrameEncoder, normals: &Normals) {
        let colour = ColourTarget { view: &textures::layer(&normals.picture, 0), resolve_into: None };
        let depth = DepthTarget { view: &normals.depth, clear_to: Some(depth::FARTHEST) };
        let parts = self.geometry.normal_calls(&self.resources.gpu);
        encoder.render("normals", Attachments { colour: Some(colour), depth: Some(depth) }, &parts, Part::draw);
    }

    fn record_scene(&self, encoder: &mut FrameEncoder) {
        let first_stage = textures::layer(&self.targets.stages[0], 0);
        let colour = ColourTarget { view: &self.targets.colour_samples, resolve_into: Some(&first_stage) };
        let depth = DepthTarget { view: &self.targets.depth_samples, clear_to: Some(depth::FARTHEST) };
        let parts = self.geometry.lit_calls(&self.resources.gpu);
        encoder.render("scene", Attachments { colour: Some(colour), depth: Some(depth) }, &parts, |part, pass| {
            pass.set_bind_group(1, &self.shadow_map.bindings, &[]);
            part.draw(pass);
        });
    }
}
