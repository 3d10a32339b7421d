//! Baked shaders, hosted with plain wgpu calls.

use scumble_model::{Controls, DepthCurve, Frame, Network, Pixels, Style, reference, testing};
use scumble_shaders::{Effect, Shader, bake_wgsl};
use serde_json::json;
use wgpu::{TextureFormat, TextureUsages as Usage, util::DeviceExt};

use crate::support::{Folder, assert_within, describe};

/// Runs `effect.wgsl` as `docs/hosting.md` describes, on a device with WebGPU's default limits and no features.
fn host(wgsl: &str, info: &serde_json::Value, frame: &Frame, controls: Controls) -> Pixels {
    let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default())).unwrap();
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default())).unwrap();
    let size = wgpu::Extent3d { width: frame.width as u32, height: frame.height as u32, depth_or_array_layers: 1 };
    let texture = |format, usage, bytes: &[u8]| {
        device.create_texture_with_data(&queue, &describe(frame.size(), format, usage), Default::default(), bytes)
    };
    let Pixels::Eight(pixels) = &frame.pixels else { panic!("the frame has 8 bits") };
    let textures = [
        texture(TextureFormat::Rgba8Unorm, Usage::TEXTURE_BINDING, pixels.as_flattened()),
        texture(TextureFormat::R32Float, Usage::TEXTURE_BINDING, bytemuck::cast_slice(frame.depth.as_ref().unwrap())),
        texture(TextureFormat::Rgba8Unorm, Usage::STORAGE_BINDING | Usage::COPY_SRC, &vec![0; 4 * frame.area()]),
    ];
    let views = textures.each_ref().map(|texture| texture.create_view(&Default::default()));
    let uniform = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: None,
        contents: bytemuck::bytes_of(&[controls.strength, controls.depth_scale, 0.0, controls.marks_seed as f32]),
        usage: wgpu::BufferUsages::UNIFORM,
    });
    let rounded_area = frame.width.next_multiple_of(64) * frame.height.next_multiple_of(64);
    let scratch_bytes = info["scratch_bytes_per_pixel"].as_u64().unwrap() as usize * rounded_area;
    // It starts as NaNs, so that reading what no pass has written shows.
    let scratch = (scratch_bytes > 0).then(|| {
        let contents = &vec![0xff; scratch_bytes];
        device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents,
            usage: wgpu::BufferUsages::STORAGE,
        })
    });
    let buffers = [&uniform].into_iter().chain(&scratch).map(wgpu::Buffer::as_entire_binding);
    let resources = views.iter().map(wgpu::BindingResource::TextureView).chain(buffers);
    let entries: Vec<_> =
        (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();

    let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl(wgsl.into()),
    });
    let mut encoder = device.create_command_encoder(&Default::default());
    for pass in info["passes"].as_array().unwrap() {
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &module,
            entry_point: pass["entry"].as_str(),
            compilation_options: Default::default(),
            cache: None,
        });
        let layout = &pipeline.get_bind_group_layout(0);
        let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries });
        let tile = [0, 1].map(|axis| pass["tile"][axis].as_u64().unwrap() as u32);
        let mut compute = encoder.begin_compute_pass(&Default::default());
        compute.set_pipeline(&pipeline);
        compute.set_bind_group(0, &bindings, &[]);
        compute.dispatch_workgroups(size.width.div_ceil(tile[0]), size.height.div_ceil(tile[1]), 1);
    }

    let stride = (4 * size.width).next_multiple_of(256);
    let usage = wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ;
    let bytes = u64::from(stride * size.height);
    let buffer =
        device.create_buffer(&wgpu::BufferDescriptor { label: None, size: bytes, usage, mapped_at_creation: false });
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
    encoder.copy_texture_to_buffer(
        textures[2].as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
        size,
    );
    queue.submit([encoder.finish()]);
    buffer.map_async(wgpu::MapMode::Read, .., Result::unwrap);
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    let mapped = buffer.get_mapped_range(..).unwrap();
    Pixels::Eight(mapped.chunks(stride as usize).flat_map(|row| row.as_chunks().0[..frame.width].to_vec()).collect())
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
