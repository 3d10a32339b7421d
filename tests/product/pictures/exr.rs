//! EXR, with its layers named and laid out as renderers do it.

use exr::{meta::attribute::Chromaticities, prelude::*};
use image::{Rgba, Rgba32FImage};
use scumble_model::{
    Pixels,
    pictures::{self, DepthEncoding},
};
use scumble_pictures::codecs::{self, ReadOptions};

use super::assert_first_pixel;
use crate::support::{Folder, assert_says, assert_within, opaque, tint};

const SIZE: (usize, usize) = (16, 12);

/// The light that is (255, 128, 0) in sRGB.
const ORANGE: [f32; 3] = [1.0, 0.2159, 0.0];
const GREY: [f32; 3] = [0.5; 3];

type Channel = AnyChannel<FlatSamples>;
type Part = Layer<AnyChannels<FlatSamples>>;

fn flat(name: &str, value: f32) -> Channel {
    AnyChannel::new(name, FlatSamples::F16(vec![f16::from_f32(value); SIZE.0 * SIZE.1]))
}

/// Three channels, named by a prefix and each letter of `letters`.
fn three(prefix: &str, letters: &str, values: [f32; 3]) -> Vec<Channel> {
    letters.chars().zip(values).map(|(letter, value)| flat(&format!("{prefix}{letter}"), value)).collect()
}

fn rgb(prefix: &str, values: [f32; 3]) -> Vec<Channel> {
    three(prefix, "RGB", values)
}

/// Distances that grow from 2 at the top, and Blender's sky in the last row.
fn distance(index: usize) -> f32 {
    let row = index / SIZE.0;
    if row + 1 == SIZE.1 { 1e10 } else { 2.0 + row as f32 }
}

fn distances(name: &str) -> Vec<Channel> {
    vec![AnyChannel::new(name, FlatSamples::F32((0..SIZE.0 * SIZE.1).map(distance).collect()))]
}

fn part(name: &str, channels: &[Vec<Channel>]) -> Part {
    let attributes = if name.is_empty() { LayerAttributes::default() } else { LayerAttributes::named(name) };
    Layer::new(SIZE, attributes, Encoding::SMALL_LOSSLESS, AnyChannels::sort(channels.concat().into()))
}

fn save(folder: &Folder, name: &str, parts: Vec<Part>) {
    save_with(folder, name, ImageAttributes::with_size(SIZE), parts);
}

fn save_with(folder: &Folder, name: &str, attributes: ImageAttributes, parts: Vec<Part>) {
    Image::from_layers(attributes, parts).write().non_parallel().to_file(folder.path(name)).unwrap();
}

/// Files whose main picture is orange and whose depth is [`distance`], among passes that sort before them.
fn renders() -> Vec<(&'static str, Vec<Part>)> {
    let blender = [
        rgb("ViewLayer.AO.", GREY),
        rgb("ViewLayer.Combined.", ORANGE),
        vec![flat("ViewLayer.Denoising Depth.Z", 1.0)],
        vec![flat("ViewLayer.Mist.Z", 0.3)],
        three("ViewLayer.Normal.", "XYZ", GREY),
        distances("ViewLayer.Depth.Z"),
    ];
    let own_part = |pass: &Vec<Channel>| {
        let first_channel = pass[0].name.to_string();
        part(first_channel.rsplit_once('.').unwrap().0, std::slice::from_ref(pass))
    };
    let composited = [rgb("Composite.Combined.", ORANGE), rgb("A.Combined.", GREY), distances("A.Depth.Z")];
    let unreal_depth = ["R", "G", "B"].map(|letter| distances(&format!("FinalImageWorldDepth.{letter}"))).concat();
    let nuke_names = ["red", "green", "blue"].into_iter().zip(ORANGE);
    let nuke_colour: Vec<_> = nuke_names.map(|(name, value)| flat(&format!("rgba.{name}"), value)).collect();
    vec![
        ("plain", vec![part("", &[rgb("", ORANGE), distances("Z")])]),
        ("Blender", vec![part("", &blender)]),
        ("Blender's compositor", vec![part("", &composited)]),
        ("Blender in parts", blender.iter().map(own_part).collect()),
        ("a view layer called Depth", vec![part("", &[rgb("Depth.Combined.", ORANGE), distances("Depth.Depth.Z")])]),
        (
            "Nuke's plain channels",
            vec![
                part("diffuse_main", &[rgb("", GREY)]),
                part("depth_main", &[distances("Z")]),
                part("rgba_main", &[rgb("", ORANGE)]),
            ],
        ),
        (
            "the only plain part",
            vec![part("color", &[rgb("color.", GREY), distances("depth.Z")]), part("shot", &[rgb("", ORANGE)])],
        ),
        ("Unreal", vec![part("", &[rgb("", ORANGE), rgb("ActorHitProxyMask00.", GREY), unreal_depth])]),
        ("V-Ray", vec![part("", &[rgb("", ORANGE), rgb("GI.", GREY), distances("VRayZDepth.Y")])]),
        (
            "Nuke",
            vec![
                part("diffuse.main", &[rgb("diffuse.", GREY)]),
                part("depth.main", &[distances("depth.Z")]),
                part("rgba.main", &[nuke_colour]),
            ],
        ),
        (
            "parts with plain channels",
            vec![part("albedo", &[rgb("", GREY)]), part("Z", &[distances("Y")]), part("C", &[rgb("", ORANGE)])],
        ),
    ]
}

#[test]
fn the_main_picture_is_colour_and_the_depth_pass_is_depth() {
    let folder = Folder::new();
    let near_over_z = |index| if distance(index) < 1e9 { 2.0 / distance(index) } else { 0.0 };
    let expected: Vec<f32> = (0..SIZE.0 * SIZE.1).map(near_over_z).collect();
    folder.save("beside.png", &opaque(SIZE.into(), 0));
    for (renderer, parts) in renders() {
        save(&folder, "shot.exr", parts.clone());
        save(&folder, "beside.depth.exr", parts);
        assert_first_pixel(&folder.picture("shot.exr"), [255, 128, 0, 255], renderer);
        for name in ["shot.exr", "beside.png"] {
            let file = pictures::list(&folder.path(name)).unwrap().remove(0);
            let frame = file.read(Some(DepthEncoding::Linear { near: None, far: None })).unwrap();
            assert_eq!(frame.depth.as_ref(), Some(&expected), "{renderer}, {name}");
        }
    }
}

#[test]
fn an_ambiguous_file_lists_its_layers_and_an_option_chooses() {
    let folder = Folder::new();
    let layers = [
        rgb("Back.Combined.", GREY),
        rgb("Front.Combined.", ORANGE),
        distances("Back.Depth.Z"),
        distances("Front.Depth.Z"),
    ];
    save(&folder, "a.exr", vec![part("", &layers)]);
    let apply = "apply identity a.exr --out out.png --path cpu";
    folder.fails(apply, &["a.exr", "Back.Combined, Back.Depth, Front.Combined, Front.Depth", "--exr-layer"]);
    folder.fails(&format!("{apply} --exr-layer Middle"), &["Middle", "Front.Combined"]);
    folder.run(&format!("{apply} --exr-layer front"));
    assert_first_pixel(&folder.picture("out.png"), [255, 128, 0, 255], "the chosen layer");

    let with_depth = "apply depth a.exr --out out.png --path cpu --exr-layer Front.Combined --depth-kind linear";
    folder.fails(with_depth, &["Front.Depth", "--depth-layer"]);
    for name in ["Front.Depth", "Front.Depth.Z"] {
        folder.run(&format!("{with_depth} --depth-layer {name}"));
    }
}

#[test]
fn training_uses_a_files_own_depth_pass_once_it_is_told_what_that_holds() {
    let folder = Folder::new();
    save(&folder, "a.exr", renders().remove(1).1);
    folder.save("b.png", &tint(&folder.picture("a.exr")));
    let uses_depth = || scumble_model::Style::load(folder.path("look")).unwrap().uses_depth();
    let train = "train --input a.exr --target b.png --out look --steps 1 --preset classic --device cpu";
    assert_says(&folder.run(train).stderr, &["a.exr has a depth pass", "--depth-kind linear"]);
    assert!(!uses_depth());
    assert!(!folder.run(&format!("{train} --depth-kind linear")).stderr.contains("warning"));
    assert!(uses_depth());
}

#[test]
fn the_picture_is_the_display_window() {
    let folder = Folder::new();
    let ramp = AnyChannel::new("Y", FlatSamples::F32((0..SIZE.0 * SIZE.1).map(|index| index as f32 / 200.0).collect()));
    save(&folder, "whole.exr", vec![part("", &[vec![ramp.clone()]])]);
    let whole = folder.picture("whole.exr");

    // A crop within a larger picture, and overscan round a smaller one, neither of which begins at the origin.
    for ([left, top], size) in [([5, 3], (30, 20)), ([-4, -2], (8, 6))] {
        let mut data = part("", &[vec![ramp.clone()]]);
        data.attributes.layer_position = Vec2(left + 100, top - 50);
        save_with(&folder, "a.exr", ImageAttributes::new(IntegerBounds::new((100, -50), size)), vec![data]);
        let frame = folder.picture("a.exr");
        assert_eq!(frame.size(), [size.0, size.1]);
        for index in 0..frame.area() {
            let x = usize::try_from((index % size.0) as i32 - left).ok().filter(|&x| x < SIZE.0);
            let y = usize::try_from((index / size.0) as i32 - top).ok().filter(|&y| y < SIZE.1);
            let expected = x.zip(y).map_or([0, 0, 0, 255], |(x, y)| whole.pixels.eight(y * SIZE.0 + x));
            assert_eq!(frame.pixels.eight(index), expected);
        }
    }
}

#[test]
fn alpha_is_premultiplied_both_ways() {
    let folder = Folder::new();
    let dimmed = |prefix| rgb(prefix, ORANGE.map(|light| light / 2.0));
    for parts in [
        vec![part("", &[dimmed(""), vec![flat("A", 0.5)]])],
        vec![part("", &[dimmed("Ci."), vec![flat("a", 0.5)]])],
        vec![part("beauty", &[dimmed("")]), part("alpha", &[vec![flat("Y", 0.5)]])],
    ] {
        save(&folder, "a.exr", parts);
        assert_first_pixel(&folder.picture("a.exr"), [255, 128, 0, 128], "half-transparent orange");
    }
    folder.run("apply identity a.exr --out out.exr --path cpu");
    let written = image::open(folder.path("out.exr")).unwrap().into_rgba32f().get_pixel(0, 0).0;
    for (value, expected) in written.into_iter().zip([0.5, 0.108, 0.0, 0.5]) {
        assert!((value - expected).abs() < 0.002, "{written:?}");
    }
}

#[test]
fn stated_primaries_are_converted() {
    let folder = Folder::new();
    let mut attributes = ImageAttributes::with_size(SIZE);
    attributes.chromaticities = Some(Chromaticities {
        red: Vec2(0.713, 0.293),
        green: Vec2(0.165, 0.830),
        blue: Vec2(0.128, 0.044),
        white: Vec2(0.32168, 0.33767),
    });
    // sRGB's (0.5, 0.2, 0.05) of light, in ACEScg.
    save_with(&folder, "a.exr", attributes, vec![part("", &[rgb("", [0.37682, 0.21904, 0.07571])])]);
    assert_first_pixel(&folder.picture("a.exr"), [188, 124, 63, 255], "an ACEScg colour");

    let save_named = |name: &str, values| {
        let mut named = part("", &[rgb("", values)]);
        named.attributes.other.insert("colorInteropID".into(), AttributeValue::Text(name.into()));
        save(&folder, "a.exr", vec![named]);
    };
    for (name, values) in [
        ("lin_ap1_scene", [0.37682, 0.21904, 0.07571]),
        ("lin_ap0_scene", [0.30528, 0.21240, 0.07464]),
        ("srgb_rec709_display", [0.7354, 0.4845, 0.2478]),
    ] {
        save_named(name, values);
        assert_first_pixel(&folder.picture("a.exr"), [188, 124, 63, 255], name);
    }
    save_named("lin_other_scene", GREY);
    assert_says(&folder.run("apply identity a.exr --out out.png --path cpu").stderr, &["warning", "lin_other_scene"]);
}

#[test]
fn exr_is_linear_light_clamped_with_nan_as_black() {
    let folder = Folder::new();
    let values = [0.214_041_14, 7.5, f32::INFINITY, f32::NAN, -1.0];
    Rgba32FImage::from_fn(5, 1, |x, _| Rgba([values[x as usize], 0.0, 1.0, 1.0])).save(folder.path("a.exr")).unwrap();
    folder.run("apply identity a.exr --out out.png");
    let expected = [32_768, 65_535, 65_535, 0, 0].map(|red| [red, 0, 65_535, 65_535]);
    assert_within(0.01, &folder.picture("out.png").pixels, &Pixels::Sixteen(expected.into()), "an EXR");
}

#[test]
fn a_guide_is_the_normal_pass_or_the_layer_that_is_named() {
    let folder = Folder::new();
    let beauty = [rgb("View.Combined.", ORANGE), vec![flat("View.Combined.A", 0.5)]].concat();
    let ids = rgb("View.Ids.", [0.0, 1.0, -0.02]);
    for (name, normal) in [("render.exr", [-0.6, 0.0, 0.8]), ("sky.exr", [0.0; 3])] {
        save(&folder, name, vec![part("", &[beauty.clone(), three("View.Normal.", "XYZ", normal), ids.clone()])]);
    }
    let first_pixel = |name: &str, layer: Option<&str>| {
        let mut options = ReadOptions::default();
        options.guide_layer = layer.map(String::from);
        codecs::read_guide(&folder.path(name), &options, &mut Vec::new()).unwrap().pixels.eight(0)
    };
    let [x, y, z, w] = first_pixel("render.exr", None);
    assert!([x, w] == [51, 255] && y.abs_diff(128) <= 1 && z.abs_diff(230) <= 1, "{:?}", [x, y, z, w]);
    assert_eq!(first_pixel("sky.exr", None), [0, 0, 0, 255]);
    assert_eq!(first_pixel("render.exr", Some("ids")), [0, 255, 0, 255]);

    save(&folder, "in.guide.exr", vec![part("", &[beauty, ids])]);
    folder.save("in.png", &opaque([SIZE.0, SIZE.1], 0));
    let train = "train --input in.png --target in.png --steps 1 --device cpu";
    folder.fails(train, &["in.guide.exr", "View.Ids", "--guide-layer"]);
    folder.run(&format!("{train} --guide-layer ids"));
}
