//! Taking a camera's viewport out of Bevy's textures as a look reads it, and putting the result back.

use bevy::{prelude::*, render::view::ExtractedView};
use scumble_runtime::wgpu::{self, TextureFormat, TextureUsages, TextureView};

/// What Bevy has drawn for a camera.
pub(crate) struct Scene<'a> {
    pub view: &'a ExtractedView,
    pub colour: &'a TextureView,
    /// Whether reading that gives encoded colour, and not linear light.
    pub is_encoded: bool,
    pub depth: Option<&'a TextureView>,
    pub guide: Option<Guide<'a>>,
}

#[derive(Clone, Copy)]
pub(crate) enum Guide<'a> {
    /// In the world's space, as the prepass has them.
    Normals(&'a TextureView),
    Picture(&'a TextureView),
}

/// What a frame's textures and pipelines are made for.
#[derive(Clone, Copy, PartialEq)]
struct Key {
    size: UVec2,
    format: TextureFormat,
    is_multisampled: [bool; 2],
}

pub(crate) struct Frame {
    key: Key,
    pub colour: TextureView,
    pub depth: TextureView,
    pub guide: TextureView,
    pub result: TextureView,
    settings: wgpu::Buffer,
    layout: wgpu::BindGroupLayout,
    gathering: wgpu::RenderPipeline,
    putting_back: wgpu::RenderPipeline,
}

/// The floats of the shader's `Settings`.
const SETTINGS: usize = 40;

impl Scene<'_> {
    /// Depth and the guide. The colour stands in for what there isn't.
    fn further_textures(&self) -> [&TextureView; 2] {
        let guide = self.guide.map(|(Guide::Normals(view) | Guide::Picture(view))| view);
        [self.depth, guide].map(|view| view.unwrap_or(self.colour))
    }

    fn settings(&self) -> Vec<f32> {
        let ExtractedView { clip_from_view, world_from_view, viewport, .. } = self.view;
        let guide = match self.guide {
            None => 0.0,
            Some(Guide::Normals(_)) => 1.0,
            Some(Guide::Picture(_)) => 2.0,
        };
        let mut numbers = Vec::from(clip_from_view.inverse().to_cols_array());
        numbers.extend(world_from_view.to_matrix().inverse().to_cols_array());
        numbers.extend(viewport.as_vec4().to_array());
        numbers.extend([f32::from(self.is_encoded), guide, 0.0, 0.0]);
        numbers
    }
}

impl Frame {
    /// Looks are learned from encoded pictures in 8 bits.
    pub const FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;

    /// The one that has been kept, unless the scene needs another.
    pub fn fit<'a>(kept: &'a mut Option<Self>, device: &wgpu::Device, scene: &Scene) -> &'a Self {
        let key = Key {
            size: scene.view.viewport.zw(),
            format: scene.view.target_format,
            is_multisampled: scene.further_textures().map(|view| view.texture().sample_count() > 1),
        };
        kept.take_if(|frame| frame.key != key);
        kept.get_or_insert_with(|| Self::new(device, key))
    }

    fn new(device: &wgpu::Device, key: Key) -> Self {
        let texture = |format, further_usage| {
            let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC;
            let descriptor = wgpu::TextureDescriptor {
                label: Some("scumble"),
                size: wgpu::Extent3d { width: key.size.x, height: key.size.y, depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: usage | further_usage,
                view_formats: &[],
            };
            device.create_texture(&descriptor).create_view(&default())
        };
        let none = TextureUsages::empty();
        let has_storage = device.limits().max_storage_textures_per_shader_stage > 0;
        let settings = device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("scumble"),
            size: (SETTINGS * size_of::<f32>()) as u64,
            usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let layout = layout(device, key);
        let module = module(device, key);
        let gathered = [Self::FORMAT, TextureFormat::R32Float, Self::FORMAT];
        Self {
            key,
            colour: texture(Self::FORMAT, none),
            depth: texture(TextureFormat::R32Float, none),
            guide: texture(Self::FORMAT, none),
            result: texture(Self::FORMAT, if has_storage { TextureUsages::STORAGE_BINDING } else { none }),
            settings,
            gathering: pipeline(device, &layout, &module, "gather", &gathered),
            putting_back: pipeline(device, &layout, &module, "put_back", &[key.format]),
            layout,
        }
    }

    pub fn gather(
        &self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        scene: &Scene,
    ) {
        queue.write_buffer(&self.settings, 0, bytemuck::cast_slice(&scene.settings()));
        let [depth, guide] = scene.further_textures();
        let mut pass = begin(encoder, &[&self.colour, &self.depth, &self.guide]);
        pass.set_pipeline(&self.gathering);
        pass.set_bind_group(0, &self.bind(device, [scene.colour, depth, guide]), &[]);
        pass.draw(0..3, 0..1);
    }

    /// Draws the result over the viewport, and leaves other cameras' parts of the target as they are.
    pub fn put_back(&self, device: &wgpu::Device, encoder: &mut wgpu::CommandEncoder, scene: &Scene) {
        let [depth, guide] =
            scene.further_textures().map(|view| if view == scene.colour { &self.result } else { view });
        let UVec4 { x, y, z: width, w: height } = scene.view.viewport;
        let mut pass = begin(encoder, &[scene.colour]);
        pass.set_scissor_rect(x, y, width, height);
        pass.set_pipeline(&self.putting_back);
        pass.set_bind_group(0, &self.bind(device, [&self.result, depth, guide]), &[]);
        pass.draw(0..3, 0..1);
    }

    fn bind(&self, device: &wgpu::Device, textures: [&TextureView; 3]) -> wgpu::BindGroup {
        let resources =
            textures.map(wgpu::BindingResource::TextureView).into_iter().chain([self.settings.as_entire_binding()]);
        let entries =
            Vec::from_iter((0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }));
        device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: &self.layout, entries: &entries })
    }
}

fn module(device: &wgpu::Device, key: Key) -> wgpu::ShaderModule {
    let [depth, guide] = key.is_multisampled.map(|is_so| if is_so { "texture_multisampled_2d" } else { "texture_2d" });
    let text = format!("alias Depth = {depth}<f32>;\nalias Guide = {guide}<f32>;\n{}", include_str!("frame.wgsl"));
    device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: Some("scumble"),
        source: wgpu::ShaderSource::Wgsl(text.into()),
    })
}

fn layout(device: &wgpu::Device, key: Key) -> wgpu::BindGroupLayout {
    let texture = |multisampled| wgpu::BindingType::Texture {
        sample_type: wgpu::TextureSampleType::Float { filterable: false },
        view_dimension: wgpu::TextureViewDimension::D2,
        multisampled,
    };
    let uniform = wgpu::BindingType::Buffer {
        ty: wgpu::BufferBindingType::Uniform,
        has_dynamic_offset: false,
        min_binding_size: None,
    };
    let types = [texture(false), texture(key.is_multisampled[0]), texture(key.is_multisampled[1]), uniform];
    let entry = |(binding, ty)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::FRAGMENT,
        ty,
        count: None,
    };
    let entries = Vec::from_iter((0..).zip(types).map(entry));
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
}

fn pipeline(
    device: &wgpu::Device,
    bindings: &wgpu::BindGroupLayout,
    module: &wgpu::ShaderModule,
    entry: &str,
    formats: &[TextureFormat],
) -> wgpu::RenderPipeline {
    let layout = wgpu::PipelineLayoutDescriptor { bind_group_layouts: &[Some(bindings)], ..default() };
    let targets = Vec::from_iter(formats.iter().map(|&format| Some(format.into())));
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("scumble"),
        layout: Some(&device.create_pipeline_layout(&layout)),
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: default(), buffers: &[] },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: Some(entry),
            compilation_options: default(),
            targets: &targets,
        }),
        primitive: default(),
        depth_stencil: None,
        multisample: default(),
        multiview_mask: None,
        cache: None,
    })
}

fn begin<'a>(encoder: &'a mut wgpu::CommandEncoder, targets: &[&TextureView]) -> wgpu::RenderPass<'a> {
    let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
    let attach = |&view| Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops });
    let attachments = Vec::from_iter(targets.iter().map(attach));
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some("scumble"),
        color_attachments: &attachments,
        ..default()
    })
}
