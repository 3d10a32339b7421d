//! Light above 1.

use half::f16;
use image::Rgba32FImage;
use scumble_model::{Controls, Style};
use scumble_runtime::{CnnEffect, EffectOptions, Path};
use wgpu::{TextureFormat, TextureUsages as Usage};

use crate::{
    effect::texture,
    hosted::Host,
    support::{Folder, GPU, assert_says, moved},
};

const SIZE: [usize; 2] = [70, 24];

/// A folder with `in.exr`, whose light rises to 64 in every hue, and with that light.
fn folder() -> (Folder, Vec<f32>) {
    let light = Rgba32FImage::from_fn(SIZE[0] as u32, SIZE[1] as u32, |x, y| {
        let peak = 64.0 / 1.13_f32.powi(x as i32);
        let channel = |shift: u32| f16::from_f32(peak * [1.0, 0.5, 0.1][((y / 4 + shift) % 3) as usize]).to_f32();
        [channel(0), channel(y / 12), channel(2), 1.0].into()
    });
    let folder = Folder::new();
    light.save(folder.path("in.exr")).unwrap();
    (folder, light.into_raw())
}

fn read(folder: &Folder, name: &str) -> Vec<f32> {
    image::open(folder.path(name)).unwrap().into_rgba32f().into_raw()
}

/// Checks each channel to within this share of its own light, or of a hundredth of its pixel's brightest.
#[track_caller]
fn assert_near(share: f32, found: &[f32], expected: &[f32], what: &str) {
    assert_eq!(found.len(), expected.len());
    for (found, expected) in found.chunks(4).zip(expected.chunks(4)) {
        let floor = expected.iter().copied().fold(0.0, f32::max) / 100.0;
        let is_near =
            found.iter().zip(expected).all(|(found, wanted)| (found - wanted).abs() <= share * wanted.max(floor));
        assert!(is_near, "{what} gives {found:?} for {expected:?}");
    }
}

fn through_the_effect(style: &Style, path: Path, light: &[f32], controls: Controls) -> Vec<f32> {
    let usage = Usage::TEXTURE_BINDING | Usage::RENDER_ATTACHMENT | Usage::COPY_SRC | Usage::COPY_DST;
    // Only the fused path may write the target itself, so that the others take the blit.
    let written = if path == Path::Fused { usage | Usage::STORAGE_BINDING } else { usage };
    let [colour, target] = [usage, written].map(|usage| texture(SIZE, TextureFormat::Rgba16Float, usage, 1));
    GPU.upload(&colour, bytemuck::cast_slice(&Vec::from_iter(light.iter().copied().map(f16::from_f32))));
    let mut options = EffectOptions::default();
    (options.path, options.hdr) = (path, true);
    let mut effect = CnnEffect::with_options(GPU.device(), style, target.format(), options);
    effect.set_controls(GPU.queue(), controls);
    let mut encoder = GPU.device().create_command_encoder(&Default::default());
    effect.encode(&mut encoder, &colour, None, &target).unwrap();
    GPU.download::<f16>(encoder, &target).unwrap().into_iter().map(f16::to_f32).collect()
}

#[test]
fn identity_gives_light_up_to_64_back_and_a_look_is_the_same_everywhere() {
    let (folder, light) = folder();
    folder.style("look", "4:3x3:waves,4".parse().unwrap());
    for (name, controls, flags, share) in [
        ("identity", Controls::default(), "", 0.01),
        ("look", moved(2.0), "--scale 2 --strength 0.9 --marks-offset -21.3,5", 0.1),
    ] {
        assert_eq!(folder.run(&format!("apply {name} in.exr --hdr --path cpu --out out.exr {flags}")).stderr, "");
        // The file has its light multiplied by its alpha.
        let straight = |it: &[f32]| [it[0] / it[3], it[1] / it[3], it[2] / it[3], it[3]];
        let applied = Vec::from_iter(read(&folder, "out.exr").chunks(4).flat_map(straight));
        assert!(applied.iter().any(|&value| value > 40.0));
        let expected = if name == "identity" { &light } else { &applied };
        assert_near(share, &applied, expected, "apply");

        let style = Style::builtin(name).unwrap_or_else(|| Style::load(folder.path(name)).unwrap());
        for path in [Path::Fused, Path::PingPong, Path::Fragment] {
            assert_near(share, &through_the_effect(&style, path, &light, controls), expected, &format!("{path:?}"));
        }
        let hosted = Host::baked(&folder, name, "hdr,scale,marks").light(SIZE, &light, controls);
        assert_near(4.0 * share, &hosted, expected, "effect.wgsl");
    }
}

#[test]
fn light_is_never_cut_off_in_silence() {
    let (folder, _) = folder();
    assert_says(&folder.run("apply identity in.exr --out out.exr").stderr, &["in.exr has light above 1", "--hdr"]);
    assert!(read(&folder, "out.exr").iter().all(|&value| value <= 1.0));
    assert_eq!(folder.run("apply identity out.exr --out out.png").stderr, "");
    assert_says(&folder.run("apply identity in.exr --hdr --out out.png").stderr, &["out.png can't hold", ".exr"]);

    folder.run("apply identity in.exr --hdr --out all/");
    assert_eq!(read(&folder, "all/in.exr")[0].round(), 64.0);
}
