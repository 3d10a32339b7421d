//! Drawing a scene: shadows, the multisampled scene, its depth, and the chain. Nothing leaves the device between them.

mod geometry;
mod passes;
mod pipelines;
mod post;
mod uploads;
mod view;

use scumble_model::{Frame, Pixels};
use wgpu::{BindingResource, BufferUsages, Texture, TextureFormat, TextureUsages, TextureView};

pub(super) use self::view::MAX_LAMPS;
use self::{
    geometry::Geometry,
    passes::{Passes, QUERIES},
    pipelines::{COLOUR, DEPTH, Pipelines, SAMPLES},
    post::Chain,
    uploads::Uploads,
};
use super::{Post, Scene, SceneError, View};
use crate::{
    offscreen::{Gpu, GpuError},
    textures,
};

/// The device, and what is kept on it from one scene to the next.
#[derive(Debug)]
struct Shop {
    gpu: Gpu,
    pipelines: Pipelines,
    uploads: Uploads,
}

/// The textures of one size.
#[derive(Debug)]
struct Targets {
    /// Colour and depth, multisampled.
    samples: [TextureView; 2],
    /// near/z, times the scene's depth scale.
    depth: Texture,
    /// The scene, and what each pass of its chain makes of it.
    stages: Vec<Texture>,
    sheet: Option<Texture>,
}

impl Targets {
    fn new(gpu: &Gpu, size: [usize; 2]) -> Result<Self, GpuError> {
        let (extent, usage) = (gpu.extent(size)?, TextureUsages::RENDER_ATTACHMENT);
        let samples = [(COLOUR, usage), (DEPTH, usage | TextureUsages::TEXTURE_BINDING)].map(|(format, usage)| {
            let descriptor =
                wgpu::TextureDescriptor { sample_count: SAMPLES, ..textures::describe(extent, format, usage) };
            textures::layer(&gpu.device().create_texture(&descriptor), 0)
        });
        Ok(Self {
            samples,
            depth: gpu.texture(size, TextureFormat::R32Float)?,
            stages: vec![gpu.texture(size, COLOUR)?],
            sheet: None,
        })
    }

    fn size(&self) -> [usize; 2] {
        textures::size(&self.depth).map(|side| side as usize)
    }
}

/// Draws frames of a scene.
#[derive(Debug)]
pub struct Renderer {
    shop: Shop,
    scene: Scene,
    view: wgpu::Buffer,
    geometry: Geometry,
    chain: Chain,
    shadow_map: (TextureView, wgpu::BindGroup),
    depth_pipeline: wgpu::ComputePipeline,
    targets: Targets,
    queries: Option<wgpu::QuerySet>,
}

impl Renderer {
    /// Compiles a scene's shaders, and uploads its meshes and textures.
    pub fn new(gpu: &Gpu, scene: &Scene) -> Result<Self, SceneError> {
        let (device, view) = (gpu.device(), gpu.buffer(view::BYTES, BufferUsages::UNIFORM | BufferUsages::COPY_DST));
        let (mut shop, mut chain) =
            (Shop { gpu: gpu.clone(), pipelines: Pipelines::default(), uploads: Uploads::default() }, Chain::new(gpu));
        let geometry = Geometry::new(&mut shop, &view, scene)?;
        chain.set(&mut shop, &scene.post)?;
        let side = view::SHADOW_SIDE as u32;
        let map = textures::layer(
            &textures::create(
                device,
                [side, side, 1],
                DEPTH,
                TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING,
            ),
            0,
        );
        let (compare, linear) = (Some(wgpu::CompareFunction::LessEqual), wgpu::FilterMode::Linear);
        let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
            compare,
            mag_filter: linear,
            min_filter: linear,
            ..Default::default()
        });
        let resources = [(0, BindingResource::TextureView(&map)), (1, BindingResource::Sampler(&sampler))];
        let shadow_map = (map.clone(), textures::bind(device, &pipelines::shadow_layout(device), resources));
        let depth_pipeline =
            gpu.compute_pipeline(concat!(include_str!("wgsl/view.wgsl"), include_str!("wgsl/depth.wgsl")));
        let queries = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: QUERIES };
        let queries =
            device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| device.create_query_set(&queries));
        let targets = Targets::new(gpu, [1, 1])?;
        Ok(Self { shop, scene: scene.clone(), view, geometry, chain, shadow_map, depth_pipeline, targets, queries })
    }

    /// Takes another scene, compiling only shaders that it hasn't met. If it fails, it keeps the scene that it had.
    pub fn set_scene(&mut self, scene: &Scene) -> Result<(), SceneError> {
        let geometry = Geometry::new(&mut self.shop, &self.view, scene)?;
        self.chain.set(&mut self.shop, &scene.post)?;
        (self.scene, self.geometry) = (scene.clone(), geometry);
        self.shop.uploads.sweep();
        Ok(())
    }

    /// How many pipelines and styles it has compiled.
    #[doc(hidden)]
    pub fn compiled(&self) -> usize {
        self.shop.pipelines.compiled
    }

    /// Submits a frame. `time` is in seconds.
    pub fn draw(&mut self, size: [usize; 2], time: f32, view: View) -> Result<(), GpuError> {
        self.submit(size, time, view, None).map(drop)
    }

    /// Draws a frame, waits for it, and gives each pass's name and microseconds.
    #[doc(hidden)]
    pub fn draw_timed(&mut self, size: [usize; 2], time: f32, view: View) -> Result<Vec<(String, f64)>, GpuError> {
        let queries = self.queries.clone().ok_or(GpuError::NoTimestamps)?;
        self.submit(size, time, view, Some(&queries))
    }

    fn submit(
        &mut self,
        size: [usize; 2],
        time: f32,
        view: View,
        queries: Option<&wgpu::QuerySet>,
    ) -> Result<Vec<(String, f64)>, GpuError> {
        let (gpu, scene) = (&self.shop.gpu.clone(), &self.scene);
        if self.targets.size() != size {
            self.targets = Targets::new(gpu, size)?;
            self.chain.forget_targets();
        }
        let targets = &mut self.targets;
        targets.stages.truncate(scene.post.len() + 1);
        while targets.stages.len() <= scene.post.len() {
            targets.stages.push(gpu.texture(size, COLOUR)?);
        }
        let uniform = view::uniform(scene, view, size[0] as f32 / size[1] as f32, time);
        gpu.queue().write_buffer(&self.view, 0, bytemuck::cast_slice(&uniform));
        let (blended, mut passes) = (self.geometry.place(gpu, scene, time, view.position), Passes::new(gpu, queries));
        if view::shadow(scene, view).is_some() {
            self.geometry.draw_shadows(&mut passes.render("shadows", None, Some((&self.shadow_map.0, 1.0))));
        }
        let ([colour, depth], [resolved, nearest]) =
            (&targets.samples, [&targets.stages[0], &targets.depth].map(|it| textures::layer(it, 0)));
        self.geometry.draw_lit(
            &mut passes.render("scene", Some((colour, Some(&resolved))), Some((depth, 0.0))),
            &self.shadow_map.1,
            &blended,
        );
        let resources = [
            self.view.as_entire_binding(),
            BindingResource::TextureView(depth),
            BindingResource::TextureView(&nearest),
        ];
        passes.compute("depth resolve", &self.depth_pipeline, resources, &targets.depth);
        self.chain.record(&mut self.shop, &mut passes, &scene.post, targets, time)?;
        passes.submit()
    }

    /// The last frame before its chain, and after each pass of it: sRGB-encoded, in `Rgba8Unorm`.
    pub fn stages(&self) -> &[Texture] {
        &self.targets.stages
    }

    /// Reads the last frame back, with its depth.
    pub fn picture(&self) -> Result<Frame, GpuError> {
        let (gpu, stages) = (&self.shop.gpu, self.stages());
        let depth = Some(gpu.download(gpu.encoder(), &self.targets.depth)?);
        Ok(Frame { depth, ..self.read(&stages[stages.len() - 1])? })
    }

    /// Reads back one of its textures.
    pub fn read(&self, texture: &Texture) -> Result<Frame, GpuError> {
        let (gpu, [width, height]) = (&self.shop.gpu, textures::size(texture).map(|side| side as usize));
        Ok(Frame { width, height, pixels: Pixels::Eight(gpu.download(gpu.encoder(), texture)?), depth: None })
    }

    /// The layers before the last, in the last style of the chain.
    #[doc(hidden)]
    pub fn hidden_layers(&self) -> usize {
        let layers = |pass: &Post| {
            if let Post::Style { style, .. } = pass { Some(style.quantised().len() - 1) } else { None }
        };
        self.scene.post.iter().rev().find_map(layers).unwrap_or(0)
    }

    /// A picture of what one of those layers made of the last frame, with a tile for each channel.
    #[doc(hidden)]
    pub fn activations(&mut self, layer: usize) -> Result<Option<Texture>, GpuError> {
        let gpu = &self.shop.gpu;
        let sheet = self.targets.sheet.clone().map_or_else(|| gpu.texture(self.targets.size(), COLOUR), Ok)?;
        self.targets.sheet = Some(sheet.clone());
        Ok(self.chain.inspect(gpu, &self.scene.post, &self.targets, layer, &sheet)?.then_some(sheet))
    }
}
