//! Pipelines and their layouts, from a pass's WGSL.

use wgpu::{BindGroupLayout, BindingType, Device, ShaderStages, TextureFormat, TextureViewDimension};

/// A shader with one bind group, and values for its overrides.
pub(super) struct Module<'a> {
    device: &'a Device,
    module: wgpu::ShaderModule,
    layout: wgpu::PipelineLayout,
    constants: Vec<(&'a str, f64)>,
    pub bindings: BindGroupLayout,
}

pub(super) fn sampled(view_dimension: TextureViewDimension, multisampled: bool) -> BindingType {
    BindingType::Texture {
        sample_type: wgpu::TextureSampleType::Float { filterable: false },
        view_dimension,
        multisampled,
    }
}

impl<'a> Module<'a> {
    /// Of `constants`, those that the shader declares are used.
    pub fn new(
        device: &'a Device,
        wgsl: &str,
        visibility: ShaderStages,
        bindings: impl IntoIterator<Item = (u32, BindingType)>,
        constants: &[(&'a str, f64)],
    ) -> Self {
        let label = Some("scumble");
        let bindings = crate::textures::layout(device, visibility, bindings);
        let layout =
            wgpu::PipelineLayoutDescriptor { label, bind_group_layouts: &[Some(&bindings)], immediate_size: 0 };
        let descriptor = wgpu::ShaderModuleDescriptor { label, source: wgpu::ShaderSource::Wgsl(wgsl.into()) };
        let module = device.create_shader_module(descriptor);
        Self {
            device,
            module,
            layout: device.create_pipeline_layout(&layout),
            constants: constants
                .iter()
                .copied()
                .filter(|(name, _)| wgsl.contains(&format!("override {name}")))
                .collect(),
            bindings,
        }
    }

    /// No shader of ours lets workgroup memory that it hasn't written reach the picture.
    fn options(&self) -> wgpu::PipelineCompilationOptions<'_> {
        wgpu::PipelineCompilationOptions { constants: &self.constants, zero_initialize_workgroup_memory: false }
    }

    pub fn compute(&self) -> wgpu::ComputePipeline {
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some("scumble"),
            layout: Some(&self.layout),
            module: &self.module,
            entry_point: Some("main"),
            compilation_options: self.options(),
            cache: None,
        })
    }

    /// A pipeline that draws a fragment entry over the whole of so many targets.
    pub fn fullscreen(&self, entry: &str, format: TextureFormat, targets: usize) -> wgpu::RenderPipeline {
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("scumble"),
            layout: Some(&self.layout),
            vertex: wgpu::VertexState {
                module: &self.module,
                entry_point: Some("cnn_fullscreen"),
                compilation_options: self.options(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module: &self.module,
                entry_point: Some(entry),
                compilation_options: self.options(),
                targets: &vec![Some(format.into()); targets],
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        })
    }
}
