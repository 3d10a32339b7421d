//! A style's passes, compiled for one kind of frame, and recording them.

use scumble_model::Style;
use scumble_shaders::passes::{self, Formats, Pass, Strip};
use wgpu::{
    BindGroup, BindGroupLayout, BindingResource, BindingType, CommandEncoder, Device, RenderPipeline, ShaderStages,
    TextureFormat, TextureUsages, TextureView,
    TextureViewDimension::{D2, D2Array},
};

use super::{
    EffectOptions, Frame, Path, Timestamps,
    pipelines::{Module, sampled},
    scratch::{Needs, Scratch},
    variant::{Values, Variant, storage_name},
};
use crate::textures;

#[derive(Debug)]
pub(super) struct Chain {
    pub variant: Variant,
    is_fused: bool,
    stages: Vec<Stage>,
    blit: Option<(BindGroupLayout, RenderPipeline)>,
    /// With no size yet.
    needs: Needs,
}

#[derive(Debug)]
struct Stage {
    bindings: BindGroupLayout,
    work: Work,
}

#[derive(Debug)]
enum Work {
    /// With the pixels that a workgroup writes.
    Dispatch(wgpu::ComputePipeline, [usize; 2]),
    /// One for each four outputs.
    Draw(Vec<RenderPipeline>),
}

/// What the device has room for in a fused pass.
fn strip(device: &Device, style: &Style) -> Strip {
    let limits = device.limits();
    let most = limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x) as usize;
    Strip {
        lanes: most.min(256),
        memory_bytes: limits.max_compute_workgroup_storage_size as usize,
        half: style.notes.half_precision && device.features().contains(wgpu::Features::SHADER_F16),
    }
}

/// Strips take long, so a few too many would leave most of a large card idle while they run. This makes their number
/// just under a multiple of what an H100 or H200 runs at once. A smaller card runs many waves, and hardly minds.
fn in_whole_waves([across, down]: [u32; 2], columns: usize, rows: u32) -> [u32; 2] {
    let wave = 132 * 512 / columns.next_power_of_two() as u32;
    let waves = (across * down + wave / 2) / wave;
    [across, if waves == 0 { down } else { (waves * wave / across).clamp(1, rows) }]
}

impl Chain {
    pub fn new(device: &Device, style: &Style, options: EffectOptions, variant: Variant) -> Self {
        let hidden = if style.notes.half_precision { TextureFormat::Rgba16Float } else { TextureFormat::Rgba32Float };
        let is_compute = options.path != Path::Fragment;
        let finished = (is_compute && !variant.is_storage).then(|| match variant.target.remove_srgb_suffix() {
            TextureFormat::Rgba8Unorm | TextureFormat::Bgra8Unorm => TextureFormat::Rgba8Unorm,
            TextureFormat::Rgba32Float => TextureFormat::Rgba32Float,
            _ => TextureFormat::Rgba16Float,
        });
        let last_format = finished.unwrap_or(variant.target);
        let name = |format| storage_name(format).unwrap_or_default();
        let formats = Formats { hidden: name(hidden), target: name(last_format) };
        let passes = match options.path {
            Path::Fragment => passes::fragment(style),
            Path::PingPong => passes::ping_pong(style, formats),
            Path::Fused | Path::Auto => passes::fused(style, formats, strip(device, style)),
        };

        let linear_target = Values::of(variant.target, options).is_linear;
        let [left, top, right, bottom] = variant.beyond.map(|pixels| pixels as f64);
        let constants = [
            ("cnn_float_colour", variant.colour.is_float.into()),
            ("cnn_linear_colour", variant.colour.is_linear.into()),
            ("cnn_linear_target", (linear_target && finished.is_none()).into()),
            ("cnn_blit_decodes", linear_target.into()),
            ("cnn_beyond_left", left),
            ("cnn_beyond_top", top),
            ("cnn_beyond_right", right),
            ("cnn_beyond_bottom", bottom),
        ];
        let stage = |(index, pass)| {
            let written = if index + 1 == passes.len() { (last_format, D2) } else { (hidden, D2Array) };
            Stage::new(device, pass, index == 0, written, variant.multisampled_depth, &constants)
        };
        let blit = finished.map(|_| {
            let module =
                Module::new(device, &passes::blit(), ShaderStages::FRAGMENT, [(0, sampled(D2, false))], &constants);
            (module.bindings.clone(), module.fullscreen("cnn_blit", variant.target))
        });
        let between = &passes[..passes.len() - 1];
        let groups = [0, 1].map(|turn| between.iter().skip(turn).step_by(2).map(|pass| pass.groups).max().unwrap_or(0));
        let usage = if is_compute { TextureUsages::STORAGE_BINDING } else { TextureUsages::RENDER_ATTACHMENT };
        let needs = Needs { size: [0, 0], groups, hidden, usage, finished };
        Self {
            variant,
            is_fused: options.path == Path::Fused,
            stages: passes.iter().enumerate().map(stage).collect(),
            blit,
            needs,
        }
    }

    pub fn needs(&self, size: [u32; 2]) -> Needs {
        Needs { size, ..self.needs }
    }

    /// Gives the number of passes before any blit.
    pub fn record(
        &self,
        device: &Device,
        encoder: &mut CommandEncoder,
        frame: Frame,
        controls: &wgpu::Buffer,
        scratch: &Scratch,
        timestamps: Timestamps,
    ) -> u32 {
        let count = frame.last_layer.map_or(self.stages.len(), |last| last + 1);
        let [colour, depth, target] = [frame.colour, frame.depth.unwrap_or(frame.colour), frame.target]
            .map(|texture| textures::layer(texture, 0));
        let (view, result) = (BindingResource::TextureView, scratch.finished.as_ref().unwrap_or(&target));
        let mut recorder = Recorder { encoder, timestamps, passes: 0 };
        for (index, stage) in self.stages.iter().enumerate().take(count) {
            let hidden = (index + 1 < self.stages.len()).then(|| &scratch.hidden[index % 2]);
            let mut resources = vec![(0, view(&colour)), (1, view(&depth)), (3, controls.as_entire_binding())];
            resources.extend(index.checked_sub(1).map(|before| (4, view(&scratch.hidden[before % 2].whole))));
            match &stage.work {
                Work::Dispatch(pipeline, tile) => {
                    resources.push((2, view(hidden.map_or(result, |hidden| &hidden.whole))));
                    let size = textures::size(frame.colour);
                    let groups = [0, 1].map(|axis| size[axis].div_ceil(tile[axis] as u32));
                    let groups = if self.is_fused { in_whole_waves(groups, tile[0], size[1]) } else { groups };
                    recorder.dispatch(pipeline, &textures::bind(device, &stage.bindings, resources), groups);
                }
                Work::Draw(pipelines) => {
                    let bindings = textures::bind(device, &stage.bindings, resources);
                    for (group, pipeline) in pipelines.iter().enumerate() {
                        recorder.draw(pipeline, &bindings, hidden.map_or(result, |hidden| &hidden.layers[group]));
                    }
                }
            }
        }
        let passes = recorder.passes;
        if let Some((bindings, pipeline)) = &self.blit {
            recorder.draw(pipeline, &textures::bind(device, bindings, [(0, view(result))]), &target);
        }
        passes
    }
}

impl Stage {
    fn new(
        device: &Device,
        pass: &Pass,
        is_first: bool,
        (format, view_dimension): (TextureFormat, wgpu::TextureViewDimension),
        multisampled_depth: bool,
        constants: &[(&str, f64)],
    ) -> Self {
        let storage =
            BindingType::StorageTexture { access: wgpu::StorageTextureAccess::WriteOnly, format, view_dimension };
        let bindings = [(0, sampled(D2, false)), (1, sampled(D2, multisampled_depth)), (3, textures::UNIFORM)]
            .into_iter()
            .chain(pass.tile.map(|_| (2, storage)))
            .chain((!is_first).then_some((4, sampled(D2Array, false))));
        let wgsl = match multisampled_depth {
            // The argument that chose mip level 0 then chooses sample 0.
            true => &pass.wgsl.replace("cnn_depth: texture_2d", "cnn_depth: texture_multisampled_2d"),
            false => &pass.wgsl,
        };
        let visibility = if pass.tile.is_some() { ShaderStages::COMPUTE } else { ShaderStages::FRAGMENT };
        let module = Module::new(device, wgsl, visibility, bindings, constants);
        let draw = |group| module.fullscreen(&format!("cnn_fragment{group}"), format);
        let work = match pass.tile {
            Some(tile) => Work::Dispatch(module.compute(), tile),
            None => Work::Draw((0..pass.groups).map(draw).collect()),
        };
        Self { bindings: module.bindings, work }
    }
}

struct Recorder<'a> {
    encoder: &'a mut CommandEncoder,
    timestamps: Timestamps<'a>,
    passes: u32,
}

impl<'a> Recorder<'a> {
    /// Counts a pass, and gives where its timestamps go.
    fn next(&mut self) -> Option<(&'a wgpu::QuerySet, Option<u32>, Option<u32>)> {
        let offset = 2 * self.passes;
        self.passes += 1;
        self.timestamps.map(|(set, first)| (set, Some(first + offset), Some(first + offset + 1)))
    }

    fn dispatch(&mut self, pipeline: &wgpu::ComputePipeline, bindings: &BindGroup, [across, down]: [u32; 2]) {
        let timestamp_writes =
            self.next().map(|(query_set, beginning_of_pass_write_index, end_of_pass_write_index)| {
                wgpu::ComputePassTimestampWrites { query_set, beginning_of_pass_write_index, end_of_pass_write_index }
            });
        let mut pass =
            self.encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some("scumble"), timestamp_writes });
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, bindings, &[]);
        pass.dispatch_workgroups(across, down, 1);
    }

    fn draw(&mut self, pipeline: &RenderPipeline, bindings: &BindGroup, view: &TextureView) {
        let timestamp_writes =
            self.next().map(|(query_set, beginning_of_pass_write_index, end_of_pass_write_index)| {
                wgpu::RenderPassTimestampWrites { query_set, beginning_of_pass_write_index, end_of_pass_write_index }
            });
        let attachment =
            wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops: Default::default() };
        let mut pass = self.encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("scumble"),
            color_attachments: &[Some(attachment)],
            timestamp_writes,
            ..Default::default()
        });
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, bindings, &[]);
        pass.draw(0..3, 0..1);
    }
}
