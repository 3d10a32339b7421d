//! A style's passes, compiled for one kind of frame.

use std::collections::BTreeMap;

use scumble_model::{Style, plan::Level};
use scumble_shaders::wgpu::{
    DepthTexture, Formats, Method, PassShader, StorageFormat, StripLimits, binding, blit, shaders,
};
use wgpu::{
    BindGroupLayout, BindingResource, BindingType, Device, RenderPipeline, ShaderStages, TextureFormat,
    TextureSampleType, TextureUsages,
    TextureViewDimension::{D2, D2Array},
};

use super::{
    EffectOptions, Frame, Path,
    pipelines::{Module, sampled},
    recorder::{Dispatch, Recorder},
    scratch::{ArrayId, Needs, Scratch, size_at},
    variant::{Encoding, Variant, texture_format},
};
use crate::textures;

/// The bindings of group 0, besides those of what earlier passes wrote.
const COLOUR: u32 = 0;
const DEPTH: u32 = 1;
const RESULT: u32 = 2;
const CONTROLS: u32 = 3;

#[derive(Debug)]
pub(super) struct Chain {
    pub variant: Variant,
    is_fused: bool,
    stages: Vec<Stage>,
    blit: Option<Blit>,
    pub needs: Needs,
}

#[derive(Debug)]
struct Stage {
    role: StageRole,
    bindings: BindGroupLayout,
    work: Work,
}

#[derive(Debug)]
enum Work {
    Dispatch {
        pipeline: wgpu::ComputePipeline,
        /// The pixels that a workgroup writes.
        tile: [usize; 2],
        is_strip: bool,
    },
    /// One for each four outputs.
    Draw(Vec<RenderPipeline>),
}

/// The copy into a target that compute shaders can't write.
#[derive(Debug)]
struct Blit {
    bindings: BindGroupLayout,
    pipeline: RenderPipeline,
}

/// Where a stage lies in its chain, and so what it binds.
#[derive(Debug)]
struct StageRole {
    level: Level,
    /// Each with its binding.
    reads: Vec<(u32, ArrayId)>,
    /// `None` is the result.
    array: Option<ArrayId>,
    /// The array layers that it writes.
    groups: usize,
    writes: TextureFormat,
    /// That of the arrays which it reads.
    hidden: TextureFormat,
    depth: DepthTexture,
}

impl Chain {
    pub fn new(device: &Device, style: &Style, options: EffectOptions, variant: Variant) -> Self {
        let formats = Formats {
            hidden: StorageFormat::hidden(style, matches!(options.path, Path::Fused | Path::Auto)),
            target: variant.target_storage.unwrap_or(stand_in_for(variant.target)),
        };
        let method = match options.path {
            Path::Fragment => Method::Fragment,
            Path::PingPong => Method::PingPong(formats),
            Path::Fused | Path::Auto => Method::Fused(formats, strip_limits(device, style)),
        };
        let is_compute = options.path != Path::Fragment;
        let needs_blit = is_compute && variant.target_storage.is_none();
        let overrides = overrides(variant, options, needs_blit);
        let mut needs = Needs {
            groups: BTreeMap::new(),
            hidden: texture_format(formats.hidden),
            usage: if is_compute { TextureUsages::STORAGE_BINDING } else { TextureUsages::RENDER_ATTACHMENT },
            finished: needs_blit.then(|| texture_format(formats.target)),
        };

        let shaders = shaders(style, method, variant.depth);
        let mut stages = Vec::new();
        // For each number of halvings, the array that was written last.
        let mut latest: BTreeMap<usize, ArrayId> = BTreeMap::new();
        for (index, shader) in shaders.iter().enumerate() {
            let is_last = index + 1 == shaders.len();
            let halvings = shader.level.halvings();
            let array = ArrayId { level: shader.level, is_odd: latest.get(&halvings).is_some_and(|it| !it.is_odd) };
            let role = StageRole {
                level: shader.level,
                reads: shader.handed.iter().map(|&it| (binding(it), latest[&it.halvings(halvings)])).collect(),
                array: (!is_last).then_some(array),
                groups: shader.groups,
                writes: if is_last { needs.finished.unwrap_or(variant.target) } else { needs.hidden },
                hidden: needs.hidden,
                depth: variant.depth,
            };
            stages.push(Stage::new(device, shader, role, &overrides));
            if !is_last {
                let groups = needs.groups.entry(array).or_default();
                *groups = shader.groups.max(*groups);
                latest.insert(halvings, array);
            }
        }
        let blit = needs_blit.then(|| Blit::new(device, variant.target, &overrides));
        Self { variant, is_fused: options.path == Path::Fused, stages, blit, needs }
    }

    /// The array that a stage writes and how many of its layers, unless it gives the result.
    #[cfg(feature = "scenes")]
    pub fn written_by(&self, stage: usize) -> Option<(ArrayId, usize)> {
        let role = &self.stages.get(stage)?.role;
        Some((role.array?, role.groups))
    }

    /// Gives the number of passes before any blit.
    pub fn record(
        &self,
        device: &Device,
        mut recorder: Recorder,
        frame: Frame,
        controls: &wgpu::Buffer,
        scratch: &Scratch,
    ) -> u32 {
        let colour = frame.colour.view();
        // A style without depth still has the binding.
        let depth = frame.depth.map_or_else(|| colour.clone(), |depth| depth.view());
        let target = frame.target.view();
        let result = scratch.finished.as_ref().unwrap_or(&target);
        let count = frame.last_layer.map_or(self.stages.len(), |last| last + 1);

        let mut waiting = Vec::new();
        for stage in &self.stages[..count] {
            let hidden = stage.role.array.map(|array| &scratch.hidden[&array]);
            let mut resources = vec![
                (COLOUR, BindingResource::TextureView(&colour)),
                (DEPTH, BindingResource::TextureView(&depth)),
                (CONTROLS, controls.as_entire_binding()),
            ];
            for (binding, array) in &stage.role.reads {
                resources.push((*binding, BindingResource::TextureView(&scratch.hidden[array].whole)));
            }
            match &stage.work {
                Work::Dispatch { pipeline, tile, is_strip } => {
                    let written = hidden.map_or(result, |hidden| &hidden.whole);
                    resources.push((RESULT, BindingResource::TextureView(written)));
                    let bindings = textures::bind(device, &stage.bindings, resources);
                    let size = size_at(stage.role.level, frame.colour.size());
                    waiting.push(Dispatch { pipeline, bindings, workgroups: workgroups(size, *tile, *is_strip) });
                    // A pass of its own would take longer than the work at a small level does.
                    if !self.is_fused || stage.role.level == Level::Full {
                        recorder.dispatch(&waiting);
                        waiting.clear();
                    }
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
        if let Some(blit) = &self.blit {
            let bindings = textures::bind(device, &blit.bindings, [(0, BindingResource::TextureView(result))]);
            recorder.draw(&blit.pipeline, &bindings, &target);
        }
        passes
    }
}

fn workgroups([width, height]: [u32; 2], [columns, rows]: [usize; 2], is_strip: bool) -> [u32; 2] {
    let across = width.div_ceil(columns as u32);
    let down = height.div_ceil(rows as u32);
    // Strips take long, so a few too many would leave most of a large card idle while they run. This makes their
    // number just under a multiple of what an H100 or H200 runs at once. A smaller card runs many waves, and hardly
    // minds.
    let wave = 132 * 512 / columns.next_power_of_two() as u32;
    let waves = (across * down + wave / 2) / wave;
    if is_strip && waves > 0 { [across, (waves * wave / across).clamp(1, height)] } else { [across, down] }
}

/// The format of the picture that waits for a blit into a target.
fn stand_in_for(target: TextureFormat) -> StorageFormat {
    match target.remove_srgb_suffix() {
        TextureFormat::Rgba8Unorm | TextureFormat::Bgra8Unorm => StorageFormat::Rgba8Unorm,
        TextureFormat::Rgba32Float => StorageFormat::Rgba32Float,
        _ => StorageFormat::Rgba16Float,
    }
}

/// What the device has room for in a fused pass.
fn strip_limits(device: &Device, style: &Style) -> StripLimits {
    let limits = device.limits();
    let most_lanes = limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x) as usize;
    StripLimits {
        lanes: most_lanes.min(256),
        memory_bytes: limits.max_compute_workgroup_storage_size as usize,
        half: style.notes.half_precision && device.features().contains(wgpu::Features::SHADER_F16),
    }
}

/// The values of the snippets' overrides.
fn overrides(variant: Variant, options: EffectOptions, needs_blit: bool) -> [(&'static str, f64); 8] {
    let is_target_linear = Encoding::of(variant.target, options).is_linear;
    [
        ("cnn_float_colour", variant.colour.is_float.into()),
        ("cnn_linear_colour", variant.colour.is_linear.into()),
        ("cnn_linear_target", (is_target_linear && !needs_blit).into()),
        ("cnn_blit_decodes", is_target_linear.into()),
        ("cnn_beyond_left", variant.beyond.left as f64),
        ("cnn_beyond_top", variant.beyond.top as f64),
        ("cnn_beyond_right", variant.beyond.right as f64),
        ("cnn_beyond_bottom", variant.beyond.bottom as f64),
    ]
}

impl Stage {
    fn new(device: &Device, shader: &PassShader, role: StageRole, overrides: &[(&str, f64)]) -> Self {
        let mut bindings = vec![
            (COLOUR, sampled(D2, false)),
            (DEPTH, sampled(D2, role.depth == DepthTexture::Multisampled)),
            (CONTROLS, textures::UNIFORM),
        ];
        let array = match role.hidden {
            TextureFormat::Rgba32Sint => BindingType::Texture {
                sample_type: TextureSampleType::Sint,
                view_dimension: D2Array,
                multisampled: false,
            },
            _ => sampled(D2Array, false),
        };
        bindings.extend(role.reads.iter().map(|&(binding, _)| (binding, array)));
        let Some(tile) = shader.tile else {
            let module = Module::new(device, &shader.wgsl, ShaderStages::FRAGMENT, bindings, overrides);
            let draws = (0..role.groups).map(|group| module.fullscreen(&format!("cnn_fragment{group}"), role.writes));
            return Self { work: Work::Draw(draws.collect()), bindings: module.bindings, role };
        };
        let storage = BindingType::StorageTexture {
            access: wgpu::StorageTextureAccess::WriteOnly,
            format: role.writes,
            view_dimension: if role.array.is_none() { D2 } else { D2Array },
        };
        bindings.push((RESULT, storage));
        let module = Module::new(device, &shader.wgsl, ShaderStages::COMPUTE, bindings, overrides);
        Self {
            work: Work::Dispatch { pipeline: module.compute(), tile, is_strip: shader.is_strip },
            bindings: module.bindings,
            role,
        }
    }
}

impl Blit {
    fn new(device: &Device, target: TextureFormat, overrides: &[(&str, f64)]) -> Self {
        let module = Module::new(device, &blit(), ShaderStages::FRAGMENT, [(0, sampled(D2, false))], overrides);
        Self { pipeline: module.fullscreen("cnn_blit", target), bindings: module.bindings }
    }
}
