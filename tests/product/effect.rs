//! `CnnEffect` on a caller's own textures.

use half::f16;
use scumble_model::{Controls, DepthCurve, Frame, Network, Pixels, Style, reference, testing};
use scumble_pictures::Sample;
use scumble_runtime::{CnnEffect, EffectError, EffectOptions, ExtraViews, Path, View, wgpu};
use wgpu::{Texture, TextureFormat as Format, TextureUsages as Usage};

use crate::support::{GPU, assert_within, describe, map};

const PATHS: [Path; 3] = [Path::Fused, Path::PingPong, Path::Fragment];
const DRAWN: Usage = Usage::TEXTURE_BINDING.union(Usage::RENDER_ATTACHMENT);
const COPIED: Usage = DRAWN.union(Usage::COPY_SRC).union(Usage::COPY_DST);

pub fn texture(size: [usize; 2], format: Format, usage: Usage, sample_count: u32) -> Texture {
    GPU.device().create_texture(&wgpu::TextureDescriptor { sample_count, ..describe(size, format, usage) })
}

fn to_linear([r, g, b, a]: [f32; 4]) -> [f32; 4] {
    let curve = |x: f32| if x > 0.04045 { ((x + 0.055) / 1.055).powf(2.4) } else { x / 12.92 };
    [curve(r), curve(g), curve(b), a]
}

fn to_encoded([r, g, b, a]: [f32; 4]) -> [f32; 4] {
    let curve = |x: f32| if x > 0.003_130_8 { 1.055 * x.powf(1.0 / 2.4) - 0.055 } else { 12.92 * x };
    [curve(r), curve(g), curve(b), a]
}

fn swap_if_bgra(format: Format, [r, g, b, a]: [u8; 4]) -> [u8; 4] {
    if format.remove_srgb_suffix() == Format::Bgra8Unorm { [b, g, r, a] } else { [r, g, b, a] }
}

/// A texture that shows this picture.
fn upload(frame: &Frame, format: Format) -> Texture {
    let pixel = |index| match format {
        Format::Rgba16Float => bytemuck::bytes_of(&to_linear(frame.pixels.unit(index)).map(f16::from_f32)).to_vec(),
        _ => swap_if_bgra(format, frame.pixels.eight(index)).to_vec(),
    };
    let texture = texture(frame.size(), format, COPIED, 1);
    GPU.upload(&texture, &(0..frame.area()).flat_map(pixel).collect::<Vec<_>>());
    texture
}

/// The picture that the effect leaves in the target.
fn run(effect: &mut CnnEffect, colour: &Texture, depth: Option<&Texture>, target: &Texture) -> Pixels {
    let mut encoder = GPU.device().create_command_encoder(&Default::default());
    effect.encode(&mut encoder, colour, depth, target).unwrap();
    Pixels::Eight(match target.format() {
        Format::Rgba16Float => {
            let pixels = GPU.download::<[f16; 4]>(encoder, target).unwrap();
            assert!(pixels.as_flattened().iter().all(|value| value.is_finite()));
            pixels.iter().map(|pixel| to_encoded(pixel.map(f16::to_f32)).map(Sample::from_unit)).collect()
        }
        format => GPU.download(encoder, target).unwrap().into_iter().map(|pixel| swap_if_bgra(format, pixel)).collect(),
    })
}

fn effect(style: &Style, format: Format, path: Path) -> CnnEffect {
    let mut options = EffectOptions::default();
    options.path = path;
    CnnEffect::with_options(GPU.device(), style, format, options)
}

fn small_style() -> Style {
    testing::style("4:3x3,4:3x3".parse().unwrap(), 5)
}

#[test]
fn every_format_gives_the_same_look() {
    let style = small_style();
    let frame = testing::frame(37, 21, 5);
    let expected = reference::apply(&style, &frame, Controls::default());
    let cases = [
        (Format::Rgba8Unorm, Format::Rgba16Float, COPIED),
        (Format::Rgba8UnormSrgb, Format::Bgra8UnormSrgb, COPIED),
        (Format::Bgra8Unorm, Format::Bgra8Unorm, COPIED),
        (Format::Bgra8UnormSrgb, Format::Rgba8UnormSrgb, COPIED),
        (Format::Rgba16Float, Format::Rgba8Unorm, COPIED),
        (Format::Rgba8Unorm, Format::Bgra8UnormSrgb, DRAWN | Usage::COPY_SRC),
        (Format::Rgba8Unorm, Format::Rgba16Float, DRAWN | Usage::COPY_SRC),
        (Format::Rgba16Float, Format::Rgba16Float, COPIED | Usage::STORAGE_BINDING),
    ];
    for path in PATHS {
        let mut effect = effect(&style, Format::Rgba8Unorm, path);
        for (from, to, usage) in cases {
            let result = run(&mut effect, &upload(&frame, from), None, &texture(frame.size(), to, usage, 1));
            assert_within(1.0, &result, &expected, &format!("{path:?} from {from:?} to {to:?}"));
        }
    }
}

/// None of these targets can be drawn into.
#[test]
fn srgb_and_bgra_targets_need_no_blit() {
    let style = small_style();
    let frame = testing::frame(37, 21, 5);
    let colour = upload(&frame, Format::Rgba8Unorm).create_view(&Default::default());
    let expected = reference::apply(&style, &frame, Controls::default());
    let cases = [
        (Format::Bgra8Unorm, Format::Bgra8Unorm, Usage::STORAGE_BINDING),
        (Format::Bgra8Unorm, Format::Bgra8UnormSrgb, Usage::STORAGE_BINDING),
        (Format::Rgba8Unorm, Format::Rgba8UnormSrgb, Usage::STORAGE_BINDING),
        (Format::Rgba8UnormSrgb, Format::Rgba8UnormSrgb, Usage::COPY_DST),
        (Format::Bgra8UnormSrgb, Format::Bgra8UnormSrgb, Usage::COPY_DST),
    ];
    for (stored, format, usage) in cases {
        let descriptor = describe(frame.size(), stored, usage | Usage::COPY_SRC | Usage::TEXTURE_BINDING);
        let target = GPU.device().create_texture(&wgpu::TextureDescriptor { view_formats: &[format], ..descriptor });
        let view_usage = format.is_srgb().then_some(Usage::TEXTURE_BINDING);
        let view = target.create_view(&wgpu::TextureViewDescriptor {
            format: Some(format),
            usage: view_usage,
            ..Default::default()
        });
        let mut encoder = GPU.device().create_command_encoder(&Default::default());
        let mut effect = effect(&style, format, Path::Fused);
        effect.encode_views(&mut encoder, View::new(&colour), None, View::new(&view).with_format(format)).unwrap();
        let result = GPU.download(encoder, &target).unwrap().into_iter().map(|pixel| swap_if_bgra(format, pixel));
        assert_within(1.0, &Pixels::Eight(result.collect()), &expected, &format!("{format:?} with {usage:?}"));
    }
}

#[test]
fn a_guide_that_is_missing_or_would_be_misread_is_refused() {
    let style = testing::style(Network::classic().with_guide(4).unwrap(), 1);
    let view = |size, format| texture(size, format, DRAWN, 1).create_view(&Default::default());
    let [colour, target] = [(); 2].map(|()| view([8, 8], Format::Rgba8Unorm));
    let mut effect = effect(&style, Format::Rgba8Unorm, Path::Fragment);
    let mut encode = |guide: Option<&wgpu::TextureView>| {
        let mut extras = ExtraViews::default();
        extras.guide = guide.map(View::new);
        let mut encoder = GPU.device().create_command_encoder(&Default::default());
        effect.encode_with(&mut encoder, View::new(&colour), None, View::new(&target), extras)
    };
    assert_eq!(encode(Some(&view([8, 8], Format::Rgb10a2Unorm))), Ok(()));
    assert_eq!(encode(None), Err(EffectError::MissingGuide));
    assert_eq!(encode(Some(&target)), Err(EffectError::InPlace));
    assert_eq!(encode(Some(&view([4, 8], Format::Rgba8Unorm))), Err(EffectError::Size("guide", [4, 8], [8, 8])));
    let srgb = Format::Rgba8UnormSrgb;
    assert_eq!(encode(Some(&view([8, 8], srgb))), Err(EffectError::SrgbGuide(srgb)));
}

#[test]
fn wild_floats_are_clamped_and_do_not_spread() {
    let wild = [(f32::NAN, 0), (-f32::NAN, 0), (f32::INFINITY, 255), (f32::NEG_INFINITY, 0), (900.0, 255), (-3.0, 0)];
    let tame = Frame::from_fn(12, 5, |x, y| if y == 2 && x % 2 == 0 { [wild[x / 2].1; 4] } else { [255, 0, 255, 255] });
    let pixel = |index: usize| match (index % 12, index / 12) {
        (x, 2) if x % 2 == 0 => [wild[x / 2].0; 4],
        _ => tame.pixels.unit(index),
    };
    let colour = texture(tame.size(), Format::Rgba16Float, COPIED, 1);
    GPU.upload(&colour, bytemuck::cast_slice(&(0..60).flat_map(pixel).map(f16::from_f32).collect::<Vec<_>>()));
    let style = small_style();
    let target = texture(tame.size(), Format::Rgba16Float, COPIED, 1);
    for path in [Path::Fused, Path::Fragment] {
        let result = run(&mut effect(&style, target.format(), path), &colour, None, &target);
        assert_within(1.0, &result, &reference::apply(&style, &tame, Controls::default()), "wild floats");
    }
}

/// The size of the frames with depth.
const RAMP_SIZE: [usize; 2] = [16, 7];

/// Draws depth that rises from left to right, the same at every sample of a pixel, as a renderer would leave it.
fn depth_attachment(format: Format, samples: u32) -> Texture {
    let wgsl = "
        @vertex fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
            return vec4(f32(index & 1u) * 4.0 - 1.0, f32(index >> 1u) * 4.0 - 1.0, 0.0, 1.0);
        }
        @fragment fn ramp(@builtin(position) position: vec4f) -> @builtin(frag_depth) f32 {
            return floor(position.x) / 32.0;
        }";
    let device = GPU.device();
    let source = wgpu::ShaderSource::Wgsl(wgsl.into());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers: &[] },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[],
        }),
        primitive: Default::default(),
        depth_stencil: Some(wgpu::DepthStencilState {
            format,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Always),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: wgpu::MultisampleState { count: samples, ..Default::default() },
        multiview_mask: None,
        cache: None,
    });

    let depth = texture(RAMP_SIZE, format, DRAWN, samples);
    let depth_stencil_attachment = Some(wgpu::RenderPassDepthStencilAttachment {
        view: &depth.create_view(&Default::default()),
        depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), store: wgpu::StoreOp::Store }),
        stencil_ops: format.has_stencil_aspect().then(Default::default),
    });
    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass =
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor { depth_stencil_attachment, ..Default::default() });
    pass.set_pipeline(&pipeline);
    pass.draw(0..3, 0..1);
    drop(pass);
    GPU.queue().submit([encoder.finish()]);
    depth
}

/// A frame with the depth that [`depth_attachment`] draws.
fn ramp_frame() -> Frame {
    let [width, height] = RAMP_SIZE;
    let depth = (0..width * height).map(|index| (index % width) as f32 / 32.0).collect();
    Frame { depth: Some(depth), ..testing::frame(width, height, 6) }
}

fn depth_style() -> Style {
    testing::style(Network::classic().with_depth(Some(DepthCurve::Log)), 6)
}

#[test]
fn a_real_depth_attachment_is_read_on_every_path_multisampled_or_not() {
    let style = depth_style();
    let frame = ramp_frame();
    let controls = Controls::new(1.0, 2.0);
    let expected = reference::apply(&style, &frame, controls);
    assert!(testing::largest_difference(&expected, &reference::apply(&style, &frame, Controls::default())) > 3.0);
    let colour = upload(&frame, Format::Rgba8Unorm);
    for path in PATHS {
        let mut effect = effect(&style, Format::Rgba8Unorm, path);
        effect.set_controls(GPU.queue(), controls);
        for format in [Format::Depth32Float, Format::Depth24PlusStencil8] {
            for samples in [1, 4] {
                let target = texture(RAMP_SIZE, Format::Rgba8Unorm, COPIED, 1);
                let result = run(&mut effect, &colour, Some(&depth_attachment(format, samples)), &target);
                assert_within(1.0, &result, &expected, &format!("{path:?} with {format:?} x{samples}"));
            }
        }
    }
}

#[test]
fn views_are_read_and_written_in_their_own_format_layer_and_mip_level() {
    let style = depth_style();
    let frame = ramp_frame();
    let expected = reference::apply(&style, &frame, Controls::default());
    let [width, height] = RAMP_SIZE.map(|side| side as u32);
    let extent = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
    let depth = depth_attachment(Format::Depth32Float, 4).create_view(&Default::default());

    for path in PATHS {
        // The picture goes from one array layer to the other, at the second mip level.
        let array = GPU.device().create_texture(&wgpu::TextureDescriptor {
            size: wgpu::Extent3d { width: 2 * width, height: 2 * height, depth_or_array_layers: 2 },
            mip_level_count: 2,
            view_formats: &[Format::Rgba8UnormSrgb],
            ..describe(RAMP_SIZE, Format::Rgba8Unorm, COPIED)
        });
        let layer = |z| wgpu::TexelCopyTextureInfo {
            mip_level: 1,
            origin: wgpu::Origin3d { x: 0, y: 0, z },
            ..array.as_image_copy()
        };
        let view_of = |base_array_layer, format| {
            array.create_view(&wgpu::TextureViewDescriptor {
                format: Some(format),
                dimension: Some(wgpu::TextureViewDimension::D2),
                base_mip_level: 1,
                base_array_layer,
                array_layer_count: Some(1),
                ..Default::default()
            })
        };
        let plain = view_of(0, Format::Rgba8Unorm);
        let srgb = view_of(1, Format::Rgba8UnormSrgb);
        let colour = View::new(&plain).with_mip_level(1);
        let target = View::new(&srgb).with_mip_level(1).with_format(Format::Rgba8UnormSrgb);

        let mut encoder = GPU.device().create_command_encoder(&Default::default());
        encoder.copy_texture_to_texture(upload(&frame, Format::Rgba8Unorm).as_image_copy(), layer(0), extent);
        let mut effect = effect(&style, Format::Rgba8UnormSrgb, path);
        let in_place = effect.encode_views(&mut encoder, colour, Some((&depth).into()), colour);
        assert_eq!(in_place, Err(EffectError::InPlace));
        effect.encode_views(&mut encoder, colour, Some((&depth).into()), target).unwrap();
        let result = texture(RAMP_SIZE, Format::Rgba8Unorm, COPIED, 1);
        encoder.copy_texture_to_texture(layer(1), result.as_image_copy(), extent);
        let result = Pixels::Eight(GPU.download(encoder, &result).unwrap());
        assert_within(1.0, &result, &expected, &format!("{path:?} between views"));
    }
}

#[test]
fn it_follows_a_resize_and_swaps_styles() {
    let mut effect = effect(&Style::load("identity").unwrap(), Format::Rgba8Unorm, Path::PingPong);
    for (seed, size) in [(1, [40, 30]), (1, [7, 90]), (9, [7, 90]), (9, [64, 64])] {
        let style = testing::style(testing::network(seed).with_depth(None), seed);
        let frame = testing::frame(size[0], size[1], 1);
        effect.set_style(&style);
        let target = texture(size, Format::Rgba8Unorm, COPIED, 1);
        let result = run(&mut effect, &upload(&frame, Format::Rgba8Unorm), None, &target);
        assert_within(1.0, &result, &reference::apply(&style, &frame, Controls::default()), "after a change");
    }
}

/// A device of its own, so that no other test's work is counted.
fn device_with(required_limits: wgpu::Limits) -> (wgpu::Instance, wgpu::Device, wgpu::Queue) {
    let instance = wgpu::Instance::default();
    let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
    let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
    let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
    (instance, device, queue)
}

/// Records two frames on a device with these limits. Gives the path, and its textures and buffers after each frame.
fn two_frames(limits: wgpu::Limits, path: Path) -> (Path, [(usize, usize); 2]) {
    let (instance, device, queue) = device_with(limits);
    let [colour, target] = [(); 2].map(|()| device.create_texture(&describe([64, 64], Format::Bgra8Unorm, DRAWN)));
    let mut options = EffectOptions::default();
    options.path = path;
    let mut effect = CnnEffect::with_options(&device, &testing::style(Network::wide(), 0), target.format(), options);
    let counts = [(); 2].map(|()| {
        let mut encoder = device.create_command_encoder(&Default::default());
        effect.encode(&mut encoder, &colour, None, &target).unwrap();
        let hub = instance.generate_report().unwrap().hub;
        queue.submit([encoder.finish()]);
        let made =
            |report: wgpu::wgc::registry::RegistryReport| report.num_kept_from_user + report.num_released_from_user;
        (made(hub.textures), made(hub.buffers))
    });
    (effect.path(), counts)
}

#[test]
fn it_runs_within_default_limits_and_without_compute_and_keeps_its_textures() {
    let cases = [
        (wgpu::Limits::default(), Path::Fused, Path::Fused),
        (wgpu::Limits::default(), Path::PingPong, Path::PingPong),
        (wgpu::Limits::downlevel_webgl2_defaults(), Path::Fused, Path::Fragment),
    ];
    for (limits, asked, expected) in cases {
        let (path, [first, second]) = two_frames(limits, asked);
        assert_eq!((path, first), (expected, second));
        assert!(first.0 > 2);
    }
}

#[test]
fn wrong_textures_are_named() {
    let style = testing::style("4".parse::<Network>().unwrap().with_depth(Some(DepthCurve::Log)), 0);
    let mut effect = CnnEffect::new(GPU.device(), &style, Format::Rgba8Unorm);
    let [colour, depth, target] = [(); 3].map(|()| texture([4, 4], Format::Rgba8Unorm, DRAWN, 1));
    let mut encoder = GPU.device().create_command_encoder(&Default::default());
    let mut error = |colour, depth, target| effect.encode(&mut encoder, colour, depth, target).unwrap_err();
    assert_eq!(error(&colour, None, &target), EffectError::MissingDepth);
    assert_eq!(error(&colour, Some(&depth), &colour), EffectError::InPlace);
    let small = texture([3, 4], Format::Rgba8Unorm, DRAWN, 1);
    assert_eq!(error(&colour, Some(&small), &target), EffectError::Size("depth", [3, 4], [4, 4]));
    let sealed = texture([4, 4], Format::Rgba8Unorm, Usage::COPY_SRC, 1);
    assert_eq!(error(&colour, Some(&depth), &sealed), EffectError::Usage("target", Usage::RENDER_ATTACHMENT));
    let multisampled = texture([4, 4], Format::Rgba8Unorm, DRAWN, 4);
    assert_eq!(error(&multisampled, Some(&depth), &target), EffectError::Multisampled("colour"));
}

#[test]
fn identity_changes_nothing() {
    let frame = map(&testing::frame(16, 16, 0), |[r, g, b, a]| [r, g.wrapping_mul(7), b, a]);
    let mut effect = CnnEffect::new(GPU.device(), &Style::load("identity").unwrap(), Format::Rgba8Unorm);
    let result =
        run(&mut effect, &upload(&frame, Format::Rgba8Unorm), None, &texture([16, 16], Format::Rgba8Unorm, COPIED, 1));
    assert_eq!(result, frame.pixels);
}
