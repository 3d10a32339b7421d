//! How textures and vertices are read, against glTF's specification.

use std::f32::consts::FRAC_PI_2;

use image::{ExtendedColorType, ImageEncoder, codecs::png::PngEncoder};
use scumble_model::{Frame, testing};
use serde_json::{Value, json};

use crate::{
    WALL, colour, depth, draw,
    quad::{CORNERS, FLOAT, Quad, UNSIGNED_BYTE, UNSIGNED_SHORT, Viewer},
    support::{Folder, assert_within},
};

/// glTF's codes for filters and wrapping.
const NEAREST: u32 = 9728;
const LINEAR: u32 = 9729;
const NEAREST_MIPMAP_NEAREST: u32 = 9984;
const CLAMP_TO_EDGE: u32 = 33071;
const MIRRORED_REPEAT: u32 = 33648;

/// One of a material's textures, with a texel that changes nothing and one that shows.
struct Map {
    /// The keys that lead to it from the material.
    place: &'static [&'static str],
    neutral: [u8; 4],
    marked: [u8; 4],
}

const WHITE: [u8; 4] = [255; 4];
const BLACK: [u8; 4] = [0, 0, 0, 255];
const COLOUR: Map = Map { place: &["pbrMetallicRoughness", "baseColorTexture"], neutral: WHITE, marked: BLACK };
const METALNESS: Map =
    Map { place: &["pbrMetallicRoughness", "metallicRoughnessTexture"], neutral: [0, 255, 0, 255], marked: WHITE };
const NORMAL: Map = Map { place: &["normalTexture"], neutral: [128, 128, 255, 255], marked: [38, 128, 218, 255] };
const OCCLUSION: Map = Map { place: &["occlusionTexture"], neutral: WHITE, marked: BLACK };
const EMISSIVE: Map = Map { place: &["emissiveTexture"], neutral: BLACK, marked: WHITE };
const MAPS: [Map; 5] = [COLOUR, METALNESS, NORMAL, OCCLUSION, EMISSIVE];

impl Map {
    fn of<'a>(&self, quad: &'a mut Quad) -> &'a mut Value {
        self.place.iter().fold(quad.material(), |object, key| &mut object[key])
    }

    fn set(&self, quad: &mut Quad, file: &str, sampler: Value) {
        *self.of(quad) = quad.texture(file, sampler);
    }
}

fn lit_quad() -> Quad {
    let mut quad = Quad::new();
    *quad.material() = json!({"emissiveFactor": [0, 0, 0], "pbrMetallicRoughness": {"metallicFactor": 0}});
    quad
}

fn solid(texel: [u8; 4]) -> Frame {
    Frame::from_fn(1, 1, |_, _| texel)
}

/// Neutral on the left, and marked on the right.
fn halves(map: &Map) -> Frame {
    Frame::from_fn(16, 1, |x, _| if x < 8 { map.neutral } else { map.marked })
}

fn checker() -> Frame {
    Frame::from_fn(512, 512, |x, y| if (x + y) % 2 == 0 { BLACK } else { WHITE })
}

#[test]
fn each_texture_has_its_own_uv_set_transform_and_sampler() {
    let mut viewer = Viewer::new();
    let mut base = Quad::new();
    *base.material() = json!({"emissiveFactor": [0.3, 0.3, 0.3]});
    base.uvs(0, 0.1, 0.4);
    base.uvs(4, 0.6, 0.9);
    for (index, map) in MAPS.iter().enumerate() {
        viewer.folder.save(&format!("{index}.png"), &halves(map));
        map.set(&mut base, &format!("{index}.png"), json!({}));
    }
    let unmarked = viewer.draw(&base);

    for (index, map) in MAPS.iter().enumerate() {
        let mut wholly_marked = base.clone();
        viewer.folder.save("marked.png", &solid(map.marked));
        map.set(&mut wholly_marked, "marked.png", json!({}));
        let expected = viewer.draw(&wholly_marked);
        assert!(testing::largest_difference(&expected.pixels, &unmarked.pixels) > 15.0, "{:?}", map.place);

        let transform = |keys: Value| json!({"index": index, "extensions": {"KHR_texture_transform": keys}});
        let mut check = |reference: Value, sampler: Value| {
            let what = format!("{:?} as {reference} with {sampler}", map.place);
            let mut quad = base.clone();
            *map.of(&mut quad) = reference;
            quad.json["samplers"][index] = sampler;
            assert_within(1.0, &viewer.draw(&quad).pixels, &expected.pixels, &what);
        };
        check(json!({"index": index, "texCoord": 4}), json!({}));
        check(transform(json!({"texCoord": 4})), json!({}));
        check(transform(json!({"offset": [0.5, 0]})), json!({}));
        check(transform(json!({"offset": [1, 0]})), json!({"wrapS": CLAMP_TO_EDGE}));
        check(transform(json!({"offset": [1, 0]})), json!({"wrapS": MIRRORED_REPEAT}));
    }
}

#[test]
fn a_transform_scales_then_turns_then_moves() {
    let mut viewer = Viewer::new();
    viewer.folder.save("ramps.png", &Frame::from_fn(256, 256, |x, y| [x as u8, y as u8, 0, 255]));
    let mut quad = Quad::new();
    quad.uvs(0, 0.0, 1.0);
    COLOUR.set(&mut quad, "ramps.png", json!({}));
    COLOUR.of(&mut quad)["extensions"] =
        json!({"KHR_texture_transform": {"offset": [0, 1], "rotation": FRAC_PI_2, "scale": [0.5, 0.25]}});
    // (0.75, 0.5) becomes (0.375, 0.125), then (0.125, -0.375), and then (0.125, 0.625).
    let [u, v, _] = colour(&viewer.draw(&quad), 1.0, 0.0);
    assert!(u.abs_diff(32) <= 2 && v.abs_diff(160) <= 2, "{u}, {v}");
}

#[test]
fn a_fine_checker_fades_to_half_the_light_if_it_is_colour_and_to_half_the_value_if_it_is_data() {
    let mut viewer = Viewer::new();
    viewer.folder.save("checker.png", &checker());
    let mut unlit = Quad::new();
    unlit.uvs(0, 0.0, 1.0);
    COLOUR.set(&mut unlit, "checker.png", json!({}));
    assert_eq!(colour(&viewer.draw(&unlit), 0.3, 0.3), [188; 3]);

    for (map, mean) in [(EMISSIVE, 188), (OCCLUSION, 128), (METALNESS, 128), (NORMAL, 128)] {
        viewer.folder.save("mean.png", &solid([mean, mean, mean, 255]));
        let mut draw_with = |file| {
            let mut quad = Quad::new();
            *quad.material() = json!({"emissiveFactor": [0.3, 0.3, 0.3]});
            quad.uvs(0, 0.0, 1.0);
            METALNESS.set(&mut quad, "mean.png", json!({}));
            map.set(&mut quad, file, json!({}));
            viewer.draw(&quad).pixels
        };
        assert_within(1.0, &draw_with("checker.png"), &draw_with("mean.png"), &format!("{:?}", map.place));
    }
}

#[test]
fn a_scenes_and_a_graphs_checkers_fade_in_the_same_way() {
    let folder = Folder::new();
    folder.save("checker.png", &checker());
    folder.save("mean.png", &solid([188, 188, 188, 255]));
    let with_texture = |file: &str| draw(&folder, &format!("{WALL}material.texture = '{file}'")).pixels;
    assert_within(1.0, &with_texture("checker.png"), &with_texture("mean.png"), "a material's texture");

    let wired_to = |socket: &str| {
        let nodes = json!([
            {"id": 1, "kind": "TextureSample", "text": "checker.png"},
            {"id": 2, "kind": "ConstantFloat", "inputs": [{"socket": "Value", "value": [1]}]},
            {"id": 3, "kind": "UnlitOutput", "inputs": [
                {"socket": "Color", "from": if socket == "Color" { 1 } else { 2 }},
                {"socket": "Alpha", "from": if socket == "Alpha" { 1 } else { 2 }},
            ]},
        ]);
        folder.write("graph.json", json!({"version": 1, "nodes": nodes}).to_string());
        colour(&draw(&folder, &format!("{WALL}material.graph = 'graph.json'")), 0.3, 0.3)
    };
    assert_eq!(wired_to("Color"), [188; 3]);
    assert_eq!(wired_to("Alpha"), [128; 3]);
}

#[test]
fn a_materials_texture_is_read_by_the_rule_for_alpha() {
    let folder = Folder::new();
    let with_texture = |picture: Frame| {
        folder.save("a.png", &picture);
        draw(&folder, &format!("{WALL}material.texture = 'a.png'")).pixels
    };
    let over = |hidden: [u8; 4]| with_texture(Frame::from_fn(2, 1, |x, _| [WHITE, hidden][x]));
    assert_within(0.0, &over([255, 0, 0, 0]), &over([0, 0, 255, 0]), "colour under alpha 0");

    let screenshot = |alpha: u8| with_texture(Frame::from_fn(2, 1, |x, _| [200 * x as u8, 90, 30, alpha]));
    assert_within(0.0, &screenshot(0), &screenshot(255), "alpha that is 0 everywhere");
}

#[test]
fn filters_are_the_samplers_and_blend_light() {
    let mut viewer = Viewer::new();
    viewer.folder.save("checker.png", &checker());
    viewer.folder.save("two.png", &Frame::from_fn(2, 1, |x, _| [BLACK, WHITE][x]));
    let mut grey = |file: &str, left: f32, sampler: Value| {
        let mut quad = Quad::new();
        quad.uvs(0, left, left + 1.0);
        COLOUR.set(&mut quad, file, sampler);
        colour(&viewer.draw(&quad), 0.0, 0.0)[0]
    };
    // The pixel's centre falls halfway between texels, unless it is moved by half of one.
    let onto_a_texel = 0.5 / 512.0;
    assert_eq!(grey("checker.png", 0.4 * onto_a_texel, json!({"minFilter": NEAREST})), 0);
    assert_eq!(grey("checker.png", onto_a_texel, json!({"minFilter": LINEAR})), 0);
    assert!(grey("checker.png", 0.0, json!({"minFilter": LINEAR, "magFilter": NEAREST})).abs_diff(188) <= 2);
    assert_eq!(grey("checker.png", onto_a_texel, json!({"minFilter": NEAREST_MIPMAP_NEAREST})), 188);
    assert!(grey("two.png", -1.0 / 128.0, json!({"magFilter": LINEAR})).abs_diff(188) <= 2);
    assert_eq!(grey("two.png", 0.0, json!({"magFilter": NEAREST})), 255);
}

#[test]
fn an_image_is_read_as_stored_whatever_its_profile_and_alpha() {
    let mut viewer = Viewer::new();
    let mut png = Vec::new();
    let mut encoder = PngEncoder::new(&mut png);
    encoder.set_icc_profile(moxcms::ColorProfile::new_display_p3().encode().unwrap()).unwrap();
    encoder.write_image(&[200, 60, 30, 0, 0, 0, 255, 255], 2, 1, ExtendedColorType::Rgba8).unwrap();
    viewer.folder.write("wide.png", &png);
    let mut quad = Quad::new();
    quad.uvs(0, 0.0, 1.0);
    COLOUR.set(&mut quad, "wide.png", json!({"magFilter": NEAREST}));
    assert_eq!(colour(&viewer.draw(&quad), -1.0, 0.0), [200, 60, 30]);

    quad.json["images"][0] = json!({"bufferView": quad.view(&png), "mimeType": "image/png"});
    assert_eq!(colour(&viewer.draw(&quad), -1.0, 0.0), [200, 60, 30]);
}

#[test]
fn alpha_is_ignored_cut_off_or_blended() {
    let mut viewer = Viewer::new();
    let mut quad = Quad::new();
    quad.material()["pbrMetallicRoughness"] = json!({"baseColorFactor": [1, 1, 1, 0.25]});
    let mut grey = |mode: &str, cutoff: f32| {
        quad.material()["alphaMode"] = json!(mode);
        quad.material()["alphaCutoff"] = json!(cutoff);
        colour(&viewer.draw(&quad), 1.5, 1.5)[0]
    };
    assert_eq!(grey("OPAQUE", 0.5), 255);
    assert_eq!(grey("MASK", 0.25), 255);
    let sky = grey("MASK", 0.26);
    assert!(sky < 160);
    assert!(grey("BLEND", 0.5).abs_diff(sky + (255 - sky) / 4) <= 1);
}

#[test]
fn the_back_of_a_normal_map_is_its_front_reversed() {
    let mut viewer = Viewer::new();
    let mut draw_leaning = |red: u8, turn: [f32; 4]| {
        viewer.folder.save("normal.png", &solid([red, 128, 218, 255]));
        let mut quad = lit_quad();
        quad.uvs(0, 0.0, 1.0);
        quad.material()["doubleSided"] = json!(true);
        quad.json["nodes"][0]["rotation"] = json!(turn);
        NORMAL.set(&mut quad, "normal.png", json!({}));
        colour(&viewer.draw(&quad), 0.0, 0.0)[0]
    };
    let unturned = [0.0, 0.0, 0.0, 1.0];
    let towards_the_sun = draw_leaning(217, unturned);
    assert!(towards_the_sun > draw_leaning(38, unturned) + 30);
    // Half a turn about y reverses the normal, and seeing it from behind reverses it again.
    assert!(draw_leaning(217, [0.0, 1.0, 0.0, 0.0]).abs_diff(towards_the_sun) <= 1);
}

#[test]
fn normalised_integers_are_read_through_their_strides() {
    let mut viewer = Viewer::new();
    viewer.folder.save("halves.png", &halves(&EMISSIVE));
    let mut quad = Quad::new();
    COLOUR.set(&mut quad, "halves.png", json!({}));
    quad.attribute("TEXCOORD_0", "VEC2", UNSIGNED_SHORT, &[[49_151_u16, 0, 7, 7]; 4]);
    quad.attribute("COLOR_0", "VEC3", UNSIGNED_BYTE, &[[255_u8, 128, 0, 7]; 4]);
    assert_eq!(colour(&viewer.draw(&quad), 0.0, 0.0), [255, 188, 0]);
}

#[test]
fn an_accessor_with_no_buffer_view_is_zeros() {
    let mut viewer = Viewer::new();
    let mut quad = Quad::new();
    let zeros = quad.push("accessors", json!({"componentType": FLOAT, "count": 4, "type": "VEC3"}));
    quad.primitive()["attributes"]["COLOR_0"] = json!(zeros);
    assert_eq!(colour(&viewer.draw(&quad), -1.0, -1.0), [0; 3]);

    // The first corner stays at the origin, so the bottom left of the frame is bare.
    let sparse = json!({
        "count": 3,
        "indices": {"bufferView": quad.view(&[1_u8, 2, 3, 0]), "componentType": UNSIGNED_BYTE},
        "values": {"bufferView": quad.view(&CORNERS[1..])},
    });
    quad.json["accessors"][0] = json!({"componentType": FLOAT, "count": 4, "type": "VEC3", "sparse": sparse});
    let frame = viewer.draw(&quad);
    assert!(depth(&frame, 1.0, 1.0) > 0.0);
    assert_eq!(depth(&frame, -1.0, -1.0), 0.0);
}
