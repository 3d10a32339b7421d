//! One pass of a chain: its pipelines, and what it binds.

use std::ops::Range;

use scumble_model::plan::Level;
use scumble_shaders::wgpu::{DepthTexture, PassShader, StorageFormat, Written, binding};
use wgpu::{
    BindGroupLayout, BindingType, Device, RenderPipeline, ShaderStages, TextureFormat, TextureSampleType,
    TextureViewDimension::{D2, D2Array},
};

use super::{
    pipelines::{Module, sampled},
    scratch::{ArrayId, Sizes},
};
use crate::textures;

#[derive(Debug)]
pub(super) struct Stage {
    pub role: StageRole,
    pub bindings: BindGroupLayout,
    pub work: Work,
}

#[derive(Debug)]
pub(super) enum Work {
    Dispatch {
        pipeline: wgpu::ComputePipeline,
        /// The pixels that a workgroup writes.
        tile: [usize; 2],
        is_strip: bool,
    },
    /// Each with the array layers that it writes.
    Draw(Vec<(RenderPipeline, Range<usize>)>),
}

/// A texture that a stage reads.
#[derive(Clone, Copy, Debug)]
pub(super) enum Input {
    Colour,
    Depth,
    Guide,
    Mask,
    Under,
    Prepared,
    Change,
    Array(ArrayId),
}

/// Where a stage lies in its chain, and so what it binds.
#[derive(Debug)]
pub(super) struct StageRole {
    pub level: Level,
    /// Each with its binding.
    pub reads: Vec<(u32, Input)>,
    pub written: Written,
    /// If that is hidden: the array, and how many of its layers.
    pub array: ArrayId,
    pub groups: usize,
    /// That of what it writes.
    pub format: TextureFormat,
    pub depth: DepthTexture,
}

impl StageRole {
    fn binding_type(&self, input: Input) -> BindingType {
        match input {
            Input::Depth => sampled(D2, self.depth == DepthTexture::Multisampled),
            Input::Array(array) if array.format == StorageFormat::Rgba32Sint => BindingType::Texture {
                sample_type: TextureSampleType::Sint,
                view_dimension: D2Array,
                multisampled: false,
            },
            Input::Array(_) => sampled(D2Array, false),
            Input::Colour | Input::Guide | Input::Mask | Input::Under | Input::Prepared | Input::Change => {
                sampled(D2, false)
            }
        }
    }

    pub fn workgroups(&self, sizes: Sizes, [columns, rows]: [usize; 2], is_strip: bool) -> [u32; 3] {
        let ([width, height], deep) = match self.written {
            Written::Result => (sizes.frame, 1),
            _ if is_strip => (sizes.of_phase(self.level), sizes.phases * sizes.phases),
            _ => (sizes.of_level(self.level), 1),
        };
        let across = width.div_ceil(columns as u32);
        let down = height.div_ceil(rows as u32);
        // Strips take long, so a few too many would leave most of a large card idle while they run. This makes their
        // number just under a multiple of what an H100 or H200 runs at once. A smaller card runs many waves, and hardly
        // minds.
        let wave = 132 * 512 / columns.next_power_of_two() as u32;
        let waves = (across * down * deep + wave / 2) / wave;
        let down = if is_strip && waves > 0 { (waves * wave / (across * deep)).clamp(1, height) } else { down };
        [across, down, deep]
    }
}

impl Stage {
    pub fn new(device: &Device, shader: &PassShader, role: StageRole, overrides: &[(&str, f64)]) -> Self {
        let mut bindings = vec![(binding::CONTROLS, textures::UNIFORM), (binding::VIEW, textures::UNIFORM)];
        bindings.extend(role.reads.iter().map(|&(index, input)| (index, role.binding_type(input))));
        let Some(tile) = shader.tile else {
            let module = Module::new(device, &shader.wgsl, ShaderStages::FRAGMENT, bindings, overrides);
            let draws = (0..role.groups).step_by(shader.targets).enumerate().map(|(index, first)| {
                let layers = first..role.groups.min(first + shader.targets);
                (module.fullscreen(&format!("cnn_fragment{index}"), role.format, layers.len()), layers)
            });
            return Self { work: Work::Draw(draws.collect()), bindings: module.bindings, role };
        };
        let storage = BindingType::StorageTexture {
            access: wgpu::StorageTextureAccess::WriteOnly,
            format: role.format,
            view_dimension: if role.written.is_array() { D2Array } else { D2 },
        };
        bindings.push((binding::RESULT, storage));
        let module = Module::new(device, &shader.wgsl, ShaderStages::COMPUTE, bindings, overrides);
        Self {
            work: Work::Dispatch { pipeline: module.compute(), tile, is_strip: shader.is_strip },
            bindings: module.bindings,
            role,
        }
    }
}
