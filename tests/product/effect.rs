//! `CnnEffect` on a caller's own textures.

use half::f16;
use scumble_model::{Controls, DepthCurve, Frame, Network, Pixels, Sample, Style, reference, testing};
use scumble_runtime::{CnnEffect, EffectError, EffectOptions, Path};
use wgpu::{Texture, TextureFormat as Format, TextureUsages as Usage};

use crate::support::{GPU, assert_within, describe, map};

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
    let (style, frame) = (small_style(), testing::frame(37, 21, 5));
    let expected = reference::apply(&style, &frame, Controls::default());
    let formats =
        [Format::Rgba8Unorm, Format::Rgba8UnormSrgb, Format::Bgra8Unorm, Format::Bgra8UnormSrgb, Format::Rgba16Float];
    for path in [Path::Fused, Path::PingPong, Path::Fragment] {
        let mut effect = effect(&style, Format::Rgba8Unorm, path);
        let plain = formats.iter().zip(formats.iter().rev()).map(|(&from, &to)| (from, to, COPIED));
        for (from, to, usage) in
            plain.chain([(Format::Rgba16Float, Format::Rgba16Float, COPIED | Usage::STORAGE_BINDING)])
        {
            let result = run(&mut effect, &upload(&frame, from), None, &texture(frame.size(), to, usage, 1));
            assert_within(1.0, &result, &expected, &format!("{path:?} from {from:?} to {to:?}"));
        }
    }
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
    let (style, target) = (small_style(), texture(tame.size(), Format::Rgba16Float, COPIED, 1));
    for path in [Path::Fused, Path::Fragment] {
        let result = run(&mut effect(&style, target.format(), path), &colour, None, &target);
        assert_within(1.0, &result, &reference::apply(&style, &tame, Controls::default()), "wild floats");
    }
}

#[test]
fn a_real_depth_attachment_is_read() {
    let style = testing::style(Network::classic().with_depth(Some(DepthCurve::Log)), 6);
    let frame = Frame { depth: Some(vec![0.25; 9 * 7]), ..testing::frame(9, 7, 6) };
    let controls = Controls::new(1.0, 2.0);
    let expected = reference::apply(&style, &frame, controls);
    assert!(testing::largest_difference(&expected, &reference::apply(&style, &frame, Controls::default())) > 3.0);
    let (colour, target) = (upload(&frame, Format::Rgba8Unorm), texture([9, 7], Format::Rgba8Unorm, COPIED, 1));
    for (format, samples, path) in [
        (Format::Depth32Float, 1, Path::Fused),
        (Format::Depth24PlusStencil8, 1, Path::Fragment),
        (Format::Depth32Float, 4, Path::PingPong),
    ] {
        let depth = texture([9, 7], format, DRAWN, samples);
        let mut encoder = GPU.device().create_command_encoder(&Default::default());
        let depth_stencil_attachment = Some(wgpu::RenderPassDepthStencilAttachment {
            view: &depth.create_view(&Default::default()),
            depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.25), store: wgpu::StoreOp::Store }),
            stencil_ops: format.has_stencil_aspect().then(Default::default),
        });
        drop(encoder.begin_render_pass(&wgpu::RenderPassDescriptor { depth_stencil_attachment, ..Default::default() }));
        GPU.queue().submit([encoder.finish()]);
        let mut effect = effect(&style, target.format(), path);
        effect.set_controls(GPU.queue(), controls);
        assert_within(
            1.0,
            &run(&mut effect, &colour, Some(&depth), &target),
            &expected,
            &format!("{format:?} x{samples}"),
        );
    }
}

#[test]
fn it_follows_a_resize_and_swaps_styles() {
    let mut effect = effect(&Style::load("identity").unwrap(), Format::Rgba8Unorm, Path::PingPong);
    for (seed, size) in [(1, [40, 30]), (1, [7, 90]), (9, [7, 90]), (9, [64, 64])] {
        let (style, frame) =
            (testing::style(testing::network(seed).with_depth(None), seed), testing::frame(size[0], size[1], 1));
        effect.set_style(&style);
        let result =
            run(&mut effect, &upload(&frame, Format::Rgba8Unorm), None, &texture(size, Format::Rgba8Unorm, COPIED, 1));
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
