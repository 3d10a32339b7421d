//! What is drawn, against values worked out by hand.

use scumble_model::{Frame, score};

use crate::{
    STAGE, WALL, colour, depth, draw, flat_graph,
    support::{Folder, assert_within},
};

/// [`WALL`], turned 60° away from the camera and the sun.
const TURNED_WALL: &str = "[[object]]\nshape = 'plane'\nsize = 3\nrotation = [90, 60, 0]\n";
const MATTE_WHITE: &str = "material = { colour = 1, roughness = 1 }\n";

#[track_caller]
fn assert_depth(frame: &Frame, x: f32, y: f32, expected: f32) {
    let found = depth(frame, x, y);
    assert!((found - expected).abs() < 1e-4, "{found} at {x}, {y}");
}

/// `expected` is linear light.
#[track_caller]
fn assert_light(frame: &Frame, x: f32, y: f32, expected: f32) {
    let encoded = 255.0 * (1.055 * expected.powf(1.0 / 2.4) - 0.055);
    let found = colour(frame, x, y);
    assert!((f32::from(found[0]) - encoded).abs() < 5.0, "{found:?} for {expected}");
}

#[test]
fn depth_is_near_over_z_times_the_scale_and_edges_are_smooth() {
    let folder = Folder::new();
    let glowing = "material = { colour = 0, emissive = 0.6, metalness = 1 }";
    // Half a pixel to the right, so that its edge cuts a pixel in two.
    let frame = draw(&folder, &format!("depth_scale = 10\n{WALL}position = [0.03125, 0, 0]\n{glowing}"));
    assert_depth(&frame, 0.0, 0.0, 0.2);
    assert_depth(&frame, 1.4, -1.4, 0.2);
    assert_depth(&frame, 1.9, 0.0, 0.0);

    let inside = colour(&frame, 1.45, 1.0)[0];
    let edge = colour(&frame, 1.51, 1.0)[0];
    let outside = colour(&frame, 1.6, 1.0)[0];
    assert!(inside.abs_diff(153) <= 1 && edge.abs_diff(76) <= 2 && outside == 0, "{inside}, {edge}, {outside}");

    let with_default_scale = draw(&folder, WALL);
    assert_depth(&with_default_scale, 0.0, 0.0, 0.4);
}

#[test]
fn the_sun_and_lamps_light_by_lambert_and_the_sun_casts_shadows() {
    let folder = Folder::new();
    let wall = format!("{WALL}{MATTE_WHITE}");
    assert_light(&draw(&folder, &wall), 0.0, 0.0, 0.5);
    assert_light(&draw(&folder, &format!("{TURNED_WALL}{MATTE_WHITE}")), 0.0, 0.0, 0.25);

    // The block and the screen are behind the camera.
    let block = "[[object]]\nshape = 'box'\nposition = [0.7, 0.7, 8]\n";
    let shaded = draw(&folder, &format!("{wall}{block}"));
    assert_eq!(colour(&shaded, 0.7, 0.7), [0; 3]);
    assert_light(&shaded, -0.7, 0.7, 0.5);
    assert_light(&shaded, 0.7, -0.7, 0.5);
    assert_light(&shaded, 1.35, 0.7, 0.5);

    let screen = "[[object]]\nshape = 'plane'\nsize = [3, 1]\nrotation = [90, 0, 0]\nposition = [2, 0, 8]";
    let screened = draw(&folder, &format!("{wall}{screen}"));
    assert_eq!(colour(&screened, 1.0, 0.0), [0; 3]);
    assert_ne!(colour(&screened, 1.0, 1.0), [0; 3]);

    let lamp = "[[light]]\nposition = [0.7, 0.7, 2]\nstrength = 1.2";
    assert_light(&draw(&folder, &format!("{wall}{block}{lamp}")), 0.7, 0.7, 0.3);
}

#[test]
fn graphs_take_parameters() {
    let folder = Folder::new();
    folder.write("parts/flat.json", flat_graph("UnlitOutput", [1.0, 0.0, 0.0]));
    let colour_with = |parameters: &str| {
        let material = format!("material = {{ graph = 'parts\\flat.json', parameters = {{ {parameters} }} }}");
        colour(&draw(&folder, &format!("{WALL}{material}")), 0.0, 0.0)
    };
    assert_eq!(colour_with(""), [255, 0, 0]);
    assert_eq!(colour_with("tint = '#336699'"), [0x33, 0x66, 0x99]);
    assert_eq!(colour_with("tint = 0.2"), [51; 3]);
}

#[test]
fn textures_face_the_right_way_and_their_alpha_cuts_holes() {
    let folder = Folder::new();
    let quarters = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [0; 4]];
    folder.save("four.png", &Frame::from_fn(16, 16, |x, y| quarters[y / 8 * 2 + x / 8]));
    let textured = "tiles = 0.3333333\nmaterial = { texture = 'four.png', roughness = 1 }";
    let frame = draw(&folder, &format!("{WALL}{textured}"));

    let bright_channels = |x, y| colour(&frame, x, y).map(|channel| channel > 128);
    assert_eq!(bright_channels(-0.7, 0.7), [true, false, false]);
    assert_eq!(bright_channels(0.7, 0.7), [false, true, false]);
    assert_eq!(bright_channels(-0.7, -0.7), [false, false, true]);
    assert_eq!(bright_channels(0.7, -0.7), [false; 3]);
    assert_eq!(depth(&frame, 0.7, -0.7), 0.0);
}

#[test]
fn copies_step_and_turn() {
    let dot = "[[object]]\nshape = 'sphere'\nsize = 0.4\nposition = [-1, 1, 0]\n";
    let frame = draw(&Folder::new(), &format!("{dot}repeat = {{ count = 2, turn = 180, step = [0, -2, 0] }}"));
    assert!(depth(&frame, -1.0, 1.0) > 0.0);
    assert!(depth(&frame, 1.0, -1.0) > 0.0);
    assert_eq!(depth(&frame, -1.0, -1.0), 0.0);
}

#[test]
fn clear_things_blend_from_the_back() {
    let pane = |z: i32, glow: &str| {
        let material = format!("material = {{ colour = [0, 0, 0, 0.5], metalness = 1, emissive = {glow} }}");
        format!("{WALL}position = [0, 0, {z}]\n{material}\n")
    };
    let near_red = pane(1, "[0.6, 0, 0]");
    let far_green = pane(0, "[0, 0.6, 0]");
    let [r, g, _] = colour(&draw(&Folder::new(), &format!("{near_red}{far_green}")), 1.0, 1.0);
    assert!(r.abs_diff(76) <= 2 && g.abs_diff(38) <= 2, "{r}, {g}");
}

#[test]
fn objects_spin() {
    let folder = Folder::new();
    folder.write("spun.toml", format!("{STAGE}{WALL}spin = 30"));
    folder.run("render spun.toml --size 64x64 --time 2 --out spun.png");
    assert_within(1.0, &folder.picture("spun.png").pixels, &draw(&folder, TURNED_WALL).pixels, "spinning");
}

#[test]
fn a_ray_marched_file_is_a_scene_and_shares_depth_with_meshes() {
    let folder = Folder::new();
    folder.write("lib/green.wgsl", "const GREEN = vec3(0.0, 1.0, 0.0);");
    folder.write(
        "wall.wgsl",
        "#include \"lib/green.wgsl\"
        fn scene(origin: vec3f, direction: vec3f, time: f32) -> SceneSample {
            return SceneSample(GREEN, -origin.z / direction.z);
        }",
    );
    folder.run("render wall.wgsl --size 8x8 --out bare.png");
    assert_eq!(folder.picture("bare.png").pixels.eight(30), [0, 255, 0, 255]);

    let half_sunk_ball = "[[object]]\nshape = 'sphere'\nposition = [-1, 0, 0]\n";
    let hidden_ball = "[[object]]\nshape = 'sphere'\nposition = [1, 0, -1]\n";
    let frame = draw(&folder, &format!("march = 'wall.wgsl'\n{half_sunk_ball}{hidden_ball}"));
    assert!(colour(&frame, -1.0, 0.0)[0] > 100);
    assert_eq!(colour(&frame, 0.85, 0.0), [0, 255, 0]);
    assert_depth(&frame, 1.8, 1.8, 0.4);
}

#[test]
fn a_version_1_scene_draws_as_it_did() {
    let folder = Folder::new();
    folder.link("kept", "tests/formats/v1");
    folder.run("render kept/scene.toml --size 96x64 --time 1.5 --out now.png");
    let psnr = score::psnr(&folder.picture("now.png"), &folder.picture("kept/scene.png"));
    assert!(psnr > 38.0, "{psnr} dB");
}
