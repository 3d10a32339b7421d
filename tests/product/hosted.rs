//! Baked shaders, hosted with plain wgpu calls.

use half::f16;
use scumble_model::{Controls, DepthCurve, Extras, Frame, Network, Pixels, Style, reference, testing};
use scumble_pictures::colour;
use scumble_shaders::{Effect, Shader, bake_wgsl};
use serde_json::json;
use wgpu::{BufferUsages, TextureFormat, TextureUsages as Usage, util::DeviceExt};

use crate::support::{Folder, assert_says, assert_within, describe, moved, steered_styles};

/// Runs `effect.wgsl` as `docs/hosting.md` describes, on a device with WebGPU's default limits, and no features
/// but the one that `--with f16` needs.
pub struct Host {
    wgsl: String,
    info: serde_json::Value,
    /// Whether it has binding 5.
    has_view: bool,
}

/// A texture's binding, size, format and contents.
type Picture = (u32, [usize; 2], TextureFormat, Vec<u8>);

fn eight_bit(binding: u32, frame: &Frame) -> Picture {
    let bytes = (0..frame.area()).flat_map(|index| frame.pixels.eight(index)).collect();
    (binding, frame.size(), TextureFormat::Rgba8Unorm, bytes)
}

fn floats(binding: u32, size: [usize; 2], format: TextureFormat, values: &[f32]) -> Picture {
    (binding, size, format, bytemuck::cast_slice(values).to_vec())
}

impl Host {
    pub fn baked(folder: &Folder, style: &str, with: &str) -> Self {
        folder.run(&format!("bake {style} --with {with} --out baked"));
        let info = folder.json(&format!("info {style} --with {with}"));
        assert_eq!(info["bytes"], folder.text("baked/effect.wgsl").len());
        Self {
            wgsl: folder.text("baked/effect.wgsl"),
            info,
            has_view: with.contains("scale") || with.contains("marks"),
        }
    }

    fn pixels(&self, frame: &Frame, controls: Controls, extras: Extras) -> Pixels {
        let depth = floats(1, frame.size(), TextureFormat::R32Float, frame.depth.as_ref().unwrap());
        let mut pictures = vec![eight_bit(0, frame), depth];
        pictures.extend(extras.mask.map(|mask| eight_bit(6, mask)));
        pictures.extend(extras.guide.map(|guide| eight_bit(7, guide)));
        pictures.extend(extras.under.map(|under| eight_bit(10, under)));
        Pixels::Eight(self.run(&pictures, TextureFormat::Rgba8Unorm, controls))
    }

    /// For a shader with `hdr`, and no depth.
    pub fn light(&self, size: [usize; 2], light: &[f32], controls: Controls) -> Vec<f32> {
        let pictures = [0, 1].map(|binding| floats(binding, size, TextureFormat::Rgba32Float, light));
        self.run(&pictures, TextureFormat::Rgba16Float, controls).into_iter().map(f16::to_f32).collect()
    }

    fn run<T: bytemuck::Pod>(&self, pictures: &[Picture], result_format: TextureFormat, controls: Controls) -> Vec<T> {
        let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default())).unwrap();
        let mut descriptor = wgpu::DeviceDescriptor::default();
        descriptor.required_features.set(wgpu::Features::SHADER_F16, self.wgsl.starts_with("enable f16;"));
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
        let size = pictures[0].1;
        let result = device.create_texture(&describe(size, result_format, Usage::STORAGE_BINDING | Usage::COPY_SRC));
        let mut views = vec![(2, result.create_view(&Default::default()))];
        for (binding, size, format, bytes) in pictures {
            let descriptor = describe(*size, *format, Usage::TEXTURE_BINDING);
            let texture = device.create_texture_with_data(&queue, &descriptor, Default::default(), bytes);
            views.push((*binding, texture.create_view(&Default::default())));
        }

        let buffer = |contents: &[u8], usage| {
            device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
        };
        let uniform = |numbers: [f32; 4]| buffer(bytemuck::bytes_of(&numbers), BufferUsages::UNIFORM);
        let mut buffers =
            vec![(3, uniform([controls.strength, controls.depth_scale, 0.0, controls.marks_seed as f32]))];
        let rounded_area = size[0].next_multiple_of(64) * size[1].next_multiple_of(64);
        let scratch_bytes = self.info["scratch_bytes_per_pixel"].as_u64().unwrap() as usize * rounded_area;
        // It starts as NaNs, so that reading what no pass has written shows.
        buffers.extend((scratch_bytes > 0).then(|| (4, buffer(&vec![0xff; scratch_bytes], BufferUsages::STORAGE))));
        let [right, down] = controls.marks_offset;
        buffers.extend(
            self.has_view.then(|| (5, uniform([controls.scale, controls.at_learned_size.into(), right, down]))),
        );

        let views = views.iter().map(|(binding, view)| (*binding, wgpu::BindingResource::TextureView(view)));
        let resources = views.chain(buffers.iter().map(|(binding, buffer)| (*binding, buffer.as_entire_binding())));
        let entries = Vec::from_iter(resources.map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }));
        let mut encoder = device.create_command_encoder(&Default::default());
        self.dispatch(&device, &mut encoder, &entries, size.map(|side| side.max(if self.has_view { 64 } else { 1 })));

        let row_bytes = size[0] * result_format.block_copy_size(None).unwrap() as usize;
        let stride = row_bytes.next_multiple_of(256);
        let copy = buffer(&vec![0; stride * size[1]], BufferUsages::COPY_DST | BufferUsages::MAP_READ);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride as u32), ..Default::default() };
        encoder.copy_texture_to_buffer(
            result.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &copy, layout },
            result.size(),
        );
        queue.submit([encoder.finish()]);
        copy.map_async(wgpu::MapMode::Read, .., Result::unwrap);
        device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        let mapped = copy.get_mapped_range(..).unwrap();
        mapped.chunks(stride).flat_map(|row| bytemuck::cast_slice(&row[..row_bytes]).to_vec()).collect()
    }

    fn dispatch(
        &self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        entries: &[wgpu::BindGroupEntry],
        size: [usize; 2],
    ) {
        let source = wgpu::ShaderSource::Wgsl(self.wgsl.as_str().into());
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        for pass in self.info["passes"].as_array().unwrap() {
            let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: None,
                layout: None,
                module: &module,
                entry_point: pass["entry"].as_str(),
                compilation_options: Default::default(),
                cache: None,
            });
            let layout = &pipeline.get_bind_group_layout(0);
            let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries });
            let [across, down] = [0, 1].map(|axis| size[axis].div_ceil(pass["tile"][axis].as_u64().unwrap() as usize));
            let mut compute = encoder.begin_compute_pass(&Default::default());
            compute.set_pipeline(&pipeline);
            compute.set_bind_group(0, &bindings, &[]);
            compute.dispatch_workgroups(across as u32, down as u32, 1);
        }
    }
}

fn host(wgsl: &str, info: &serde_json::Value, frame: &Frame, controls: Controls) -> Pixels {
    Host { wgsl: wgsl.into(), info: info.clone(), has_view: false }.pixels(frame, controls, Extras::default())
}

fn styles() -> impl Iterator<Item = Style> {
    let presets = [Network::classic(), Network::classic().with_depth(Some(DepthCurve::Log)), Network::wide()];
    let networks = presets.into_iter().chain((20..28).map(testing::network));
    (0..).zip(networks).map(|(seed, network)| testing::style(network, seed)).chain([Style::load("identity").unwrap()])
}

/// What `info` would say of a shader with one pass.
fn one_pass(tile: [usize; 2]) -> serde_json::Value {
    json!({ "scratch_bytes_per_pixel": 0, "passes": [{ "entry": "main", "tile": tile }] })
}

#[test]
fn effect_wgsl_gives_the_right_picture() {
    let folder = Folder::new();
    let mut rng = fastrand::Rng::with_seed(2);
    for (index, style) in styles().enumerate() {
        folder.write("style.json", style.to_json());
        folder.run("bake style.json --out baked");
        let [width, height] = [[rng.usize(130..270), rng.usize(30..80)], [3, 5], [131, 1], [1, 1]][index % 4];
        let frame = testing::frame(width, height, 1);
        let controls = Controls::new(0.9, 1.2);
        let info = folder.json("info style.json");
        assert_eq!(info["scratch_bytes_per_pixel"], 0);
        let result = host(&folder.text("baked/effect.wgsl"), &info, &frame, controls);
        assert_within(1.0, &result, &reference::apply(&style, &frame, controls), &style.network().to_string());
    }
}

#[test]
fn effect_wgsl_runs_levels_in_several_passes() {
    let folder = Folder::new();
    let deepest = format!("8,{}4:3x3,{}4:up", "4:down,".repeat(6), "4:up,".repeat(5));
    let layered = (0..9).map(testing::wide_network).chain([deepest.parse().unwrap()]);
    let cells = (0..5).map(testing::cell_network).chain(["cell:8:1-1-1-1-1-1-1".parse().unwrap()]);
    for (seed, network) in (0..).zip(layered.chain(cells)) {
        let style = testing::style(network, seed);
        folder.write("style.json", style.to_json());
        folder.run("bake style.json --out baked");
        let info = folder.json("info style.json");
        assert!(info["passes"].as_array().unwrap().len() > 1);
        // The first has no room to spare in the buffer, and the second none in its workgroups at half size.
        let [width, height] = [[64, 128], [28, 29], [1, 1], [261, 35]][(seed as usize + 2) % 4];
        let frame = testing::frame(width, height, 1);
        let mut controls = Controls::new(0.9, 1.2);
        controls.marks_seed = 70_000 * seed as u32;
        let result = host(&folder.text("baked/effect.wgsl"), &info, &frame, controls);
        assert_within(1.0, &result, &reference::apply(&style, &frame, controls), &style.network().to_string());
    }
}

#[test]
fn effect_wgsl_has_16_bit_floats_from_the_layer_that_bears_them() {
    let folder = Folder::new();
    let every: Network = "8:3x3:silu,8:3x3:d2:gate,8:input:leaky,4:3x3".parse().unwrap();
    let networks = [
        (every.clone(), None),
        (every.with_depth(Some(DepthCurve::Log)), Some(2)),
        (testing::wide_network(4), None),
        (testing::cell_network(2), Some(2)),
    ];
    let frame = testing::frame(261, 45, 1);
    for (network, full_precision_layers) in networks {
        let mut style = testing::style(network, 1);
        folder.write("style.json", style.to_json());
        let exact = folder.run("bake style.json --with f16 --out baked");
        assert_says(&exact.stderr, &["doesn't bear 16-bit floats"]);
        assert_eq!(folder.text("baked/effect.wgsl"), Effect::new(&style).wgsl);

        style.notes.half_precision = true;
        style.notes.full_precision_layers = full_precision_layers;
        folder.write("style.json", style.to_json());
        let result = Host::baked(&folder, "style.json", "f16").pixels(&frame, Controls::default(), Extras::default());
        let expected = reference::apply(&style, &frame, Controls::default());
        assert_within(2.0, &result, &expected, &style.network().to_string());
        let same = (0..frame.area()).filter(|&index| result.eight(index) == expected.eight(index)).count();
        assert!(frame.area() - same > 100, "'{}' is too exact for 16 bits", style.network());
    }
}

#[test]
fn effect_wgsl_takes_a_scale_an_offset_a_mask_and_a_fade() {
    let folder = Folder::new();
    let pictures = [testing::frame(9, 70, 1), testing::frame(37, 92, 2)];
    let mut extras = Extras::default();
    [extras.mask, extras.under] = pictures.each_ref().map(Some);
    for style in steered_styles() {
        folder.write("style.json", style.to_json());
        let host = Host::baked(&folder, "style.json", "scale,marks,mask,fade");
        assert!(host.info["scratch_bytes_per_pixel"].as_u64().unwrap() <= 16);
        // The first has no room to spare in the buffer, and the last none in its workgroups.
        for (scale, [width, height]) in [(1.0, [64, 64]), (2.7, [401, 30]), (4.0, [17, 64])] {
            let frame = testing::frame(width, height, 1);
            let guide = testing::guide(&frame);
            let mut extras = extras;
            extras.guide = style.uses_guide().then_some(&guide);
            let expected = reference::apply_with(&style, &frame, moved(scale), extras);
            let what = format!("'{}' at {scale}", style.network());
            assert_within(2.0, &host.pixels(&frame, moved(scale), extras), &expected, &what);
        }
    }
}

#[test]
fn effect_wgsl_reads_a_guide_at_binding_7() {
    let folder = Folder::new();
    let frame = testing::frame(140, 30, 1);
    let guide = testing::guide(&frame);
    let mut extras = Extras::default();
    extras.guide = Some(&guide);
    for seed in 0..4 {
        let style = folder.style("look", testing::guided_network(seed));
        folder.run("bake look --out baked");
        let host = Host { wgsl: folder.text("baked/effect.wgsl"), info: folder.json("info look"), has_view: false };
        assert_eq!(host.info["uses_guide"], true);
        let expected = reference::apply_with(&style, &frame, Controls::default(), extras);
        assert_within(1.0, &host.pixels(&frame, Controls::default(), extras), &expected, &style.network().to_string());
    }
    folder.run("bake ink --out baked");
    for file in ["effect.wgsl", "layer_0.wgsl"] {
        assert!(!folder.text(&format!("baked/{file}")).contains("binding(7)"), "{file}");
    }
}

#[test]
fn a_mask_or_linear_light_adds_no_pass_to_effect_wgsl() {
    let folder = Folder::new();
    let style = folder.style("look", Network::classic());
    let frame = testing::frame(140, 20, 1);
    let mask = testing::frame(140, 20, 2);
    let mut extras = Extras::default();
    extras.mask = Some(&mask);
    let host = Host::baked(&folder, "look", "mask,linear");
    assert_eq!(host.info["passes"], folder.json("info look")["passes"]);

    let light =
        |[red, green, blue, alpha]: [f32; 4]| [colour::linear(red), colour::linear(green), colour::linear(blue), alpha];
    let light = Vec::from_iter((0..frame.area()).flat_map(|index| light(frame.pixels.unit(index))));
    let [colour, depth] = [0, 1].map(|binding| floats(binding, frame.size(), TextureFormat::Rgba32Float, &light));
    let result = host.run(&[colour, depth, eight_bit(6, &mask)], TextureFormat::Rgba8Unorm, Controls::default());
    let expected = reference::apply_with(&style, &frame, Controls::default(), extras);
    assert_within(1.0, &Pixels::Eight(result), &expected, "linear light with a mask");
}

#[test]
fn effect_wgsl_runs_plans_with_branches_and_shared_weights() {
    for seed in 0..4 {
        let style = testing::style(testing::branching_network(seed), seed);
        let effect = Effect::new(&style);
        let frame = testing::frame(140, 50, seed);
        let result = host(&effect.wgsl, &one_pass(effect.passes[0].tile), &frame, Controls::default());
        assert_within(1.0, &result, &reference::apply(&style, &frame, Controls::default()), &format!("seed {seed}"));
    }
}

#[test]
fn a_shader_written_on_the_snippets_and_the_weights_gives_the_look() {
    let network: Network = "4:3x3:d2:position:silu,4:input".parse().unwrap();
    let style = testing::style(network.with_depth(Some(DepthCurve::Log)), 4);
    let own_code = "
        #include <activations>
        #include <convolution>
        #include <output>
        @group(0) @binding(2) var result: texture_storage_2d<rgba8unorm, write>;
        @compute @workgroup_size(8, 8)
        fn main(@builtin(global_invocation_id) id: vec3u) {
            let pixel = vec2i(id.xy);
            if any(pixel >= cnn_size()) { return; }
            var window: CnnWindow;
            for (var tap = 0; tap < 9; tap++) { window[tap] = cnn_input_log_depth(cnn_tap(pixel, tap, 2)); }
            let first = CNN_L0_OUT0_BIASES + cnn_convolve_3x3(CNN_L0_OUT0_IN0, window)
                + cnn_convolve_1x1(CNN_L0_OUT0_POSITION, cnn_position(pixel));
            let second = CNN_L1_OUT0_BIASES + cnn_convolve_1x1(CNN_L1_OUT0_IN0, cnn_silu(first * CNN_L0_OUT0_STEPS))
                + cnn_convolve_1x1(CNN_L1_OUT0_INPUT, cnn_input_log_depth(pixel));
            textureStore(result, pixel, cnn_output(pixel, second * CNN_L1_OUT0_STEPS));
        }";
    let weights = &bake_wgsl(&style)[0].text;
    let wgsl = Shader::compose("own.wgsl", &format!("{weights}{own_code}")).unwrap().into_text();
    let frame = testing::frame(21, 13, 4);
    let result = host(&wgsl, &one_pass([8, 8]), &frame, Controls::default());
    assert_within(1.0, &result, &reference::apply(&style, &frame, Controls::default()), "the user's own shader");
}
