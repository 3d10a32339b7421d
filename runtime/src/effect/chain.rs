//! A style's passes, compiled for one kind of frame.

use std::collections::BTreeMap;

use scumble_model::{Controls, Style, plan::Level};
use scumble_shaders::wgpu::{DrawLimits, Encodings, Method, StripLimits, Written, binding, shaders_with};
use wgpu::{BindingResource, Buffer, Device, Queue, TextureUsages, TextureView, util::DeviceExt};

use super::{
    EffectOptions, Frame, Path,
    delivery::{Blit, Delivery, written_for},
    recorder::{Dispatch, Recorder},
    scratch::{ArrayId, Needs, Scratch},
    stage::{Input, Stage, StageRole, Work},
    variant::{Encoding, Variant, texture_format},
};
use crate::textures;

#[derive(Debug)]
pub(super) struct Chain {
    pub variant: Variant,
    is_fused: bool,
    stages: Vec<Stage>,
    blit: Blit,
    /// What it needs if it writes the target itself.
    pub needs: Needs,
}

/// The controls, as shaders take them.
#[derive(Debug)]
pub(super) struct Uniforms([Buffer; 2]);

impl Uniforms {
    pub fn new(device: &Device) -> Self {
        Self(Self::numbers(Controls::default()).map(|numbers| {
            device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: Some("scumble controls"),
                contents: bytemuck::bytes_of(&numbers),
                usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
            })
        }))
    }

    pub fn write(&self, queue: &Queue, controls: Controls) {
        for (buffer, numbers) in self.0.iter().zip(Self::numbers(controls)) {
            queue.write_buffer(buffer, 0, bytemuck::bytes_of(&numbers));
        }
    }

    fn numbers(controls: Controls) -> [[f32; 4]; 2] {
        [[controls.strength, controls.depth_scale, 0.0, controls.seed() as f32], controls.view()]
    }
}

impl Chain {
    pub fn new(device: &Device, style: &Style, options: EffectOptions, variant: Variant) -> Self {
        let result = written_for(device, variant.target);
        let method = match options.path {
            Path::Fragment if variant.shows_layers => Method::Layers,
            Path::Fragment => Method::Fragment(draw_limits(device)),
            Path::PingPong => Method::PingPong(result),
            Path::Fused | Path::Auto => Method::Fused(result, strip_limits(device, style)),
        };
        let is_compute = options.path != Path::Fragment;
        let last_format = if is_compute { variant.target.remove_srgb_suffix() } else { variant.target };
        let encodings = Encodings {
            colour: variant.colour.is_linear,
            under: variant.is_under_linear,
            result: Encoding::of(last_format, options).is_linear,
        };
        let overrides = overrides(variant, encodings.result);
        let shaders = shaders_with(style, method, variant.depth, variant.built_in, encodings);
        let has_grid = shaders[0].written == Written::Prepared;
        let format_of = |written: Written| texture_format(written.format(result));
        let mut needs = Needs {
            groups: BTreeMap::new(),
            usage: if is_compute { TextureUsages::STORAGE_BINDING } else { TextureUsages::RENDER_ATTACHMENT },
            prepared: has_grid.then(|| format_of(Written::Prepared)),
            change: has_grid.then(|| format_of(Written::Change)),
            finished: None,
        };

        let mut stages = Vec::new();
        // For each number of halvings, the array that was written last.
        let mut latest: BTreeMap<usize, ArrayId> = BTreeMap::new();
        for shader in &shaders {
            let halvings = shader.level.halvings();
            let is_odd = latest.get(&halvings).is_some_and(|it| !it.is_odd);
            let array = ArrayId { level: shader.level, is_odd, format: shader.written.format(result) };
            let mut reads = frame_inputs(style, variant, shader.written, has_grid);
            let handed = shader.handed.iter();
            reads.extend(handed.map(|&it| (binding::of_level(it), Input::Array(latest[&it.halvings(halvings)]))));
            let is_target = shader.written == Written::Result && !is_compute;
            let role = StageRole {
                level: shader.level,
                reads,
                written: shader.written,
                array,
                groups: shader.groups,
                format: if is_target { variant.target } else { format_of(shader.written) },
                depth: variant.depth,
            };
            stages.push(Stage::new(device, shader, role, &overrides));
            if shader.written.is_array() {
                let groups = needs.groups.entry(array).or_default();
                *groups = shader.groups.max(*groups);
                latest.insert(halvings, array);
            }
        }
        Self { variant, is_fused: options.path == Path::Fused, stages, blit: Blit::default(), needs }
    }

    /// The array that a stage writes and how many of its layers, if it writes one.
    #[cfg(feature = "scenes")]
    pub fn written_by(&self, stage: usize) -> Option<(ArrayId, usize)> {
        let role = &self.stages.get(stage)?.role;
        role.written.is_array().then_some((role.array, role.groups))
    }

    /// A path that draws has no delivery. Gives the number of passes before any copy or blit.
    pub fn record(
        &self,
        device: &Device,
        mut recorder: Recorder,
        frame: Frame,
        delivery: Option<Delivery>,
        Uniforms([controls, view]): &Uniforms,
        scratch: &Scratch,
    ) -> u32 {
        let colour = frame.colour.view();
        let [depth, guide, mask, under] =
            [frame.depth, frame.guide, frame.mask, frame.under].map(|image| image.map(|image| image.view()));
        let result = match delivery {
            None => &frame.target.view(),
            Some(Delivery::Direct) => &frame.target.storage_view(),
            Some(Delivery::Copy | Delivery::Blit) => present(&scratch.finished),
        };
        let read = |input: Input| match input {
            Input::Colour => &colour,
            // A style without depth still has the binding.
            Input::Depth => depth.as_ref().unwrap_or(&colour),
            Input::Guide => present(&guide),
            Input::Mask => present(&mask),
            Input::Under => present(&under),
            Input::Prepared => present(&scratch.prepared),
            Input::Change => present(&scratch.change),
            Input::Array(array) => &scratch.hidden[&array].whole,
        };
        let count = frame.last_layer.map_or(self.stages.len(), |last| last + 1);

        let mut waiting = Vec::new();
        for Stage { role, bindings, work } in &self.stages[..count] {
            let mut resources =
                vec![(binding::CONTROLS, controls.as_entire_binding()), (binding::VIEW, view.as_entire_binding())];
            resources
                .extend(role.reads.iter().map(|&(index, input)| (index, BindingResource::TextureView(read(input)))));
            let written = match role.written {
                Written::Prepared => present(&scratch.prepared),
                Written::Hidden(_) => &scratch.hidden[&role.array].whole,
                Written::Change => present(&scratch.change),
                Written::Result => result,
            };
            match work {
                Work::Dispatch { pipeline, tile, is_strip } => {
                    resources.push((binding::RESULT, BindingResource::TextureView(written)));
                    let bindings = textures::bind(device, bindings, resources);
                    waiting.push(Dispatch {
                        pipeline,
                        bindings,
                        workgroups: role.workgroups(scratch.sizes, *tile, *is_strip),
                    });
                    // A pass of its own would take longer than the work at a small level does.
                    if !self.is_fused || role.level == Level::Full {
                        recorder.dispatch(&waiting);
                        waiting.clear();
                    }
                }
                Work::Draw(pipelines) => {
                    let bindings = textures::bind(device, bindings, resources);
                    let layers = if role.written.is_array() {
                        &scratch.hidden[&role.array].layers[..]
                    } else {
                        std::slice::from_ref(written)
                    };
                    for (pipeline, own) in pipelines {
                        recorder.draw(pipeline, &bindings, &layers[own.clone()]);
                    }
                }
            }
        }
        let passes = recorder.passes;
        match (delivery, frame.target.mip_level()) {
            (None | Some(Delivery::Direct), _) => {}
            (Some(Delivery::Copy), Some(level)) => recorder.copy(result.texture(), frame.target.texture(), level),
            (Some(Delivery::Copy | Delivery::Blit), _) => self.blit.record(device, &mut recorder, result, frame.target),
        }
        passes
    }
}

fn present(view: &Option<TextureView>) -> &TextureView {
    view.as_ref().expect("a chain binds only what its variant has")
}

/// What a stage that writes this reads, besides the arrays of earlier passes. Each has its binding.
fn frame_inputs(style: &Style, variant: Variant, written: Written, has_grid: bool) -> Vec<(u32, Input)> {
    let is_last = written == Written::Result;
    let all = [
        (true, binding::COLOUR, Input::Colour),
        (true, binding::DEPTH, Input::Depth),
        (style.uses_guide(), binding::GUIDE, Input::Guide),
        (is_last && variant.built_in.mask, binding::MASK, Input::Mask),
        (is_last && variant.built_in.fade, binding::UNDER, Input::Under),
        (has_grid && !is_last && written != Written::Prepared, binding::PREPARED, Input::Prepared),
        (has_grid && is_last, binding::CHANGE, Input::Change),
    ];
    all.into_iter().filter_map(|(is_read, index, input)| is_read.then_some((index, input))).collect()
}

fn draw_limits(device: &Device) -> DrawLimits {
    let limits = device.limits();
    DrawLimits {
        targets: limits.max_color_attachments as usize,
        bytes: limits.max_color_attachment_bytes_per_sample as usize,
    }
}

/// What the device has room for in a fused pass.
fn strip_limits(device: &Device, style: &Style) -> StripLimits {
    let limits = device.limits();
    let most_lanes = limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x) as usize;
    StripLimits {
        lanes: most_lanes.min(256),
        memory_bytes: limits.max_compute_workgroup_storage_size as usize,
        precision: style.precision().if_offered(device.features().contains(wgpu::Features::SHADER_F16)),
    }
}

/// The values of the snippets' overrides.
fn overrides(variant: Variant, is_result_linear: bool) -> [(&'static str, f64); 7] {
    [
        ("cnn_float_colour", variant.colour.is_float.into()),
        ("cnn_linear_colour", variant.colour.is_linear.into()),
        ("cnn_linear_target", is_result_linear.into()),
        ("cnn_beyond_left", variant.beyond.left as f64),
        ("cnn_beyond_top", variant.beyond.top as f64),
        ("cnn_beyond_right", variant.beyond.right as f64),
        ("cnn_beyond_bottom", variant.beyond.bottom as f64),
    ]
}
