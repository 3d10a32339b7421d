//! Looks in Bevy itself, against the reference on the same frame.

mod game;

use bevy::{
    asset::RenderAssetUsages,
    camera::{Hdr, ScalingMode, Viewport},
    prelude::*,
};
use scumble_model::{Controls, Extras, Frame, Rect, Style, reference, testing};
use scumble_runtime::wgpu;

use self::game::Game;
use crate::{Look, LookAsset, Path, Scale};

fn styles() -> Vec<Style> {
    let builtin = ["ink", "depth", "bloom", "hatch", "starry"].map(|name| Style::builtin(name).unwrap());
    let guided = "8:3x3,4:input".parse::<scumble_model::Network>().unwrap().with_guide(3).unwrap();
    [&builtin[..], &[testing::style(guided, 1)]].concat()
}

fn load(game: &mut Game, style: &Style, folder: &str) -> Look {
    let asset = game.app.world().load_asset(game.bake(style, folder));
    game.run_until(|world| world.resource::<Assets<LookAsset>>().contains(&asset));
    Look::new(asset)
}

#[track_caller]
fn assert_close(a: &Frame, b: &Frame, bound: f32) {
    let gap = testing::largest_difference(&a.pixels, &b.pixels);
    println!("{gap}/255");
    assert!(gap <= bound, "off by {gap}/255");
}

/// Checks a look on a part of the camera's target, and gives the frame that it saw and its guide.
#[track_caller]
fn check(
    game: &mut Game,
    style: &Style,
    look: Look,
    controls: Controls,
    mask: Option<&Frame>,
    part: Option<Rect>,
) -> (Frame, Frame) {
    let cropped = |frame: Frame| part.map_or(frame.clone(), |part| frame.crop(part));
    game.insert(Look { strength: 0.0, ..look.clone() });
    let before = cropped(game.screenshot());
    game.insert(look);
    let after = cropped(game.screenshot());
    let (depth, guide) = game.depth_and_guide();
    let before = Frame { depth: Some(depth), ..before };
    let mut extras = Extras::default();
    extras.guide = Some(&guide);
    extras.mask = mask;
    assert_close(&after, &before.with_pixels(reference::apply_with(style, &before, controls, extras)), 2.0);
    assert!(testing::largest_difference(&after.pixels, &before.pixels) > 8.0, "the look changed nothing");
    (before, guide)
}

#[track_caller]
fn assert_is_the_scenes_depth(frame: &Frame) {
    let depth = frame.depth.as_ref().unwrap();
    assert_eq!(depth[0], 0.0);
    let centre = depth[frame.height / 2 * frame.width + frame.width / 2];
    assert!((centre * 3.5 / 0.1 - 1.0).abs() < 0.01, "{centre}");
}

#[test]
fn every_kind_of_look_runs_fused_on_the_cameras_own_picture_depth_and_normals() {
    let mut game = Game::new(Path::Fused);
    let plain = game.screenshot();
    for (index, style) in styles().iter().enumerate() {
        let look = load(&mut game, style, &index.to_string());
        let (seen, guide) = check(&mut game, style, look, Controls::default(), None, None);
        assert_close(&seen, &plain, 1.0);
        if style.uses_depth() {
            assert_is_the_scenes_depth(&seen);
        }
        if style.uses_guide() {
            let [sky, cube, floor] =
                [0, 48 * 151 + 75, 96 * 151 + 140].map(|index| guide.pixels.eight(index).map(|it| it / 64 + it / 127));
            assert_eq!(
                [sky, floor, cube].map(|[x, y, z, _]| [x > 0, y == 5, z == 5]),
                [[false; 3], [true, true, false], [true, false, true]]
            );
        }
    }
}

#[test]
fn a_look_follows_its_controls_its_camera_and_its_file() {
    let mut game = Game::new(Path::Auto);
    let style = Style::builtin("depth").unwrap();
    let look = load(&mut game, &style, "look");

    let mask = Frame::from_fn(16, 8, |x, y| [(100 + 5 * x + 10 * y) as u8; 4]);
    let bytes = (0..mask.area()).map(|index| mask.pixels.eight(index)[0]).collect();
    let size = wgpu::Extent3d { width: 16, height: 8, depth_or_array_layers: 1 };
    let image =
        Image::new(size, wgpu::TextureDimension::D2, bytes, wgpu::TextureFormat::R8Unorm, RenderAssetUsages::all());
    let mask_handle = Some(game.app.world_mut().add_asset(image));
    let steered = Look { strength: 0.9, depth_scale: 4.0, scale: Scale::Fixed(2.5), mask: mask_handle, ..look.clone() };
    let mut controls = Controls::new(0.9, 4.0);
    controls.scale = 2.5;
    check(&mut game, &style, steered, controls, Some(&mask), None);

    game.resize([120, 110]);
    let viewport = Viewport { physical_position: UVec2::new(20, 10), physical_size: UVec2::new(90, 70), ..default() };
    let flat = OrthographicProjection {
        scaling_mode: ScalingMode::FixedVertical { viewport_height: 3.0 },
        ..OrthographicProjection::default_3d()
    };
    game.insert((Camera { viewport: Some(viewport), ..default() }, Hdr, Msaa::Off, Projection::from(flat)));
    let part = Some(Rect { x: 20, y: 10, width: 90, height: 70 });
    assert_is_the_scenes_depth(&check(&mut game, &style, look.clone(), Controls::default(), None, part).0);

    let pencil = Style::builtin("pencil").unwrap();
    game.bake(&pencil, "look");
    game.run_until(|world| {
        world.resource::<Assets<LookAsset>>().get(&look.asset).is_some_and(|it| *it.style == pencil)
    });
    check(&mut game, &pencil, look, Controls::default(), None, part);
}
