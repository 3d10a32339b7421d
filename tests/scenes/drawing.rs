//! What is drawn, against values worked out by hand.

use scumble_model::{DepthCurve, Network, Style, testing};
use scumble_runtime::scene::{Loader, Renderer};

use crate::{
    STAGE, colour, draw, flat_graph, index,
    support::{Folder, GPU, assert_says, assert_within},
};

const WALL: &str = "[[object]]\nshape = 'plane'\nsize = 3\nrotation = [90, 0, 0]\n";

fn srgb(light: f32) -> f32 {
    255.0 * (1.055 * light.powf(1.0 / 2.4) - 0.055)
}

#[test]
fn depth_is_near_over_z_times_the_scale_and_edges_are_smooth() {
    let folder = Folder::new();
    let frame = draw(
        &folder,
        &format!(
            "depth_scale = 10\n{WALL}position = [0.03125, 0, 0]\nmaterial = {{ colour = 0, emissive = 0.6, metalness = 1 }}"
        ),
    );
    let depth = frame.depth.as_ref().unwrap();
    for (x, y, expected) in [(0.0, 0.0, 0.2), (1.4, -1.4, 0.2), (1.9, 0.0, 0.0)] {
        assert!((depth[index(x, y)] - expected).abs() < 1e-4, "{} at {x}, {y}", depth[index(x, y)]);
    }
    let [inside, edge, outside] = [1.45, 1.51, 1.6].map(|x| colour(&frame, x, 1.0)[0]);
    assert!(inside.abs_diff(153) <= 1 && edge.abs_diff(76) <= 2 && outside == 0, "{inside}, {edge}, {outside}");
    assert!((draw(&folder, WALL).depth.unwrap()[index(0.0, 0.0)] - 0.4).abs() < 1e-4);
}

#[test]
fn the_sun_and_lamps_light_by_lambert_and_the_sun_casts_shadows() {
    let (folder, matte) = (Folder::new(), "material = { colour = 1, roughness = 1 }\n");
    let near = |got: [u8; 3], light: f32| assert!((f32::from(got[0]) - srgb(light)).abs() < 5.0, "{got:?} for {light}");
    near(colour(&draw(&folder, &format!("{WALL}{matte}")), 0.0, 0.0), 0.5);
    near(colour(&draw(&folder, &format!("{}{matte}", WALL.replace("90, 0", "90, 60"))), 0.0, 0.0), 0.25);

    // The block is behind the camera.
    let shaded = format!("{WALL}{matte}[[object]]\nshape = 'box'\nposition = [0.7, 0.7, 8]\n");
    let frame = draw(&folder, &shaded);
    assert_eq!(colour(&frame, 0.7, 0.7), [0; 3]);
    let screened = draw(&folder, &format!("{WALL}{matte}{}position = [2, 0, 8]", WALL.replace('3', "[3, 1]")));
    assert!(colour(&screened, 1.0, 0.0) == [0; 3] && colour(&screened, 1.0, 1.0) != [0; 3]);
    [(-0.7, 0.7), (0.7, -0.7), (1.35, 0.7)].into_iter().for_each(|(x, y)| near(colour(&frame, x, y), 0.5));
    near(
        colour(&draw(&folder, &format!("{shaded}[[light]]\nposition = [0.7, 0.7, 2]\nstrength = 1.2")), 0.7, 0.7),
        0.3,
    );
}

#[test]
fn graphs_take_parameters_and_textures_face_the_right_way() {
    let folder = Folder::new();
    folder.write("parts/flat.json", flat_graph("UnlitOutput", [1.0, 0.0, 0.0]));
    let tinted = |parameters| {
        colour(
            &draw(
                &folder,
                &format!("{WALL}material = {{ graph = 'parts\\flat.json', parameters = {{ {parameters} }} }}"),
            ),
            0.0,
            0.0,
        )
    };
    assert_eq!(["", "tint = '#336699'", "tint = 0.2"].map(tinted), [[255, 0, 0], [0x33, 0x66, 0x99], [51; 3]]);

    let quarters = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [0; 4]];
    folder.save("four.png", &scumble_model::Frame::from_fn(16, 16, |x, y| quarters[y / 8 * 2 + x / 8]));
    let frame =
        draw(&folder, &format!("{WALL}tiles = 0.3333333\nmaterial = {{ texture = 'four.png', roughness = 1 }}"));
    let lit =
        [(-0.7, 0.7), (0.7, 0.7), (-0.7, -0.7), (0.7, -0.7)].map(|(x, y)| colour(&frame, x, y).map(|part| part > 128));
    assert_eq!(lit, quarters.map(|[r, g, b, _]| [r > 0, g > 0, b > 0]));
    assert_eq!(frame.depth.unwrap()[index(0.7, -0.7)], 0.0);
}

#[test]
fn copies_spin_and_clear_things_blend_from_the_back() {
    let folder = Folder::new();
    let dots = "[[object]]\nshape = 'sphere'\nsize = 0.4\nposition = [-1, 1, 0]\nrepeat = { count = 2, turn = 180, step = [0, -2, 0] }";
    let depth = draw(&folder, dots).depth.unwrap();
    assert_eq!([(-1.0, 1.0), (1.0, -1.0), (-1.0, -1.0)].map(|(x, y)| depth[index(x, y)] > 0.0), [true, true, false]);

    let pane = |z, glow| {
        format!(
            "{WALL}position = [0, 0, {z}]\nmaterial = {{ colour = [0, 0, 0, 0.5], metalness = 1, emissive = {glow} }}\n"
        )
    };
    let [r, g, _] = colour(&draw(&folder, &(pane(1, "[0.6, 0, 0]") + &pane(0, "[0, 0.6, 0]"))), 1.0, 1.0);
    assert!(r.abs_diff(76) <= 2 && g.abs_diff(38) <= 2, "{r}, {g}");

    folder.write("spun.toml", format!("{STAGE}{WALL}spin = 30"));
    folder.run("render spun.toml --size 64x64 --time 2 --out spun.png");
    assert_within(
        1.0,
        &folder.picture("spun.png").pixels,
        &draw(&folder, &WALL.replace("90, 0", "90, 60")).pixels,
        "spinning",
    );
}

#[test]
fn a_ray_marched_file_is_a_scene_and_shares_depth_with_meshes() {
    let folder = Folder::new();
    folder.write("lib/green.wgsl", "const GREEN = vec3(0.0, 1.0, 0.0);");
    folder.write(
        "wall.wgsl",
        "#include \"lib/green.wgsl\"
        fn scene(origin: vec3f, direction: vec3f, time: f32) -> SceneSample { return SceneSample(GREEN, -origin.z / direction.z); }",
    );
    folder.run("render wall.wgsl --size 8x8 --out bare.png");
    assert_eq!(folder.picture("bare.png").pixels.eight(30), [0, 255, 0, 255]);
    let ball = |x, z| format!("[[object]]\nshape = 'sphere'\nposition = [{x}, 0, {z}]\n");
    let frame = draw(&folder, &format!("march = 'wall.wgsl'\n{}{}", ball(-1, 0), ball(1, -1)));
    assert!(colour(&frame, -1.0, 0.0)[0] > 100 && colour(&frame, 0.85, 0.0) == [0, 255, 0]);
    assert!((frame.depth.unwrap()[index(1.8, 1.8)] - 0.4).abs() < 1e-4);
}

#[test]
fn the_chain_runs_graphs_and_styles_in_any_order() {
    let folder = Folder::new();
    folder.link("graphs", "data/graphs");
    folder.style("look", Network::classic().with_depth(Some(DepthCurve::Log)));
    let (ball, style, graph) = (
        "[[object]]\nshape = 'sphere'\nsize = 3\n",
        "[[post]]\nstyle = 'look'\nstrength = 0.7\n",
        "[[post]]\ngraph = 'graphs/fog.json'\n",
    );
    let apply = "apply look step.png --strength 0.7 --path cpu --out step-out.png";
    let preview = "graph preview graphs/fog.json --input step.png --device cpu --out step-out.png";
    let results = [([style, graph], [apply, preview]), ([graph, style], [preview, apply])].map(|(passes, commands)| {
        let mut expected = draw(&folder, ball);
        for command in commands {
            folder.save("step.png", &expected);
            folder.run(command);
            expected.pixels = folder.picture("step-out.png").pixels;
        }
        assert_within(2.0, &draw(&folder, &[ball, &passes.concat()].concat()).pixels, &expected.pixels, "the chain");
        expected.pixels
    });
    assert!(testing::largest_difference(&results[0], &results[1]) > 10.0);
}

#[test]
fn render_with_a_style_is_render_and_then_apply() {
    let folder = Folder::new();
    folder.link("data", "data");
    folder.run("render data/scenes/harbour.toml --size 320x180 --out plain.png");
    for style in ["depth", "ink"] {
        let times = folder
            .run(&format!("render data/scenes/harbour.toml --size 320x180 --style {style} --times --out styled.png"));
        assert_says(&times.stdout, &["  shadows\n", "  scene\n", "  depth resolve\n", &format!("  {style}\n")]);
        folder.run(&format!("apply {style} plain.png --path cpu --out applied.png"));
        let [styled, applied, plain] =
            ["styled.png", "applied.png", "plain.png"].map(|name| folder.picture(name).pixels);
        let differs = |&at: &usize| styled.eight(at).into_iter().zip(applied.eight(at)).any(|(a, b)| a.abs_diff(b) > 2);
        assert!(
            (0..320 * 180).filter(differs).count() <= 57 && testing::largest_difference(&styled, &plain) > 50.0,
            "{style}"
        );
    }
}

#[test]
fn only_new_shaders_are_compiled_and_activations_show_each_layer() {
    let (folder, mut loader) = (Folder::new(), Loader::default());
    let mut load = |graph: &str, tint: f32| {
        folder.write("flat.json", flat_graph("UnlitOutput", [1.0; 3]).replace("\"tint\"", graph));
        folder.write(
            "scene.toml",
            format!("{STAGE}{WALL}material = {{ graph = 'flat.json', parameters = {{ {graph} = {tint} }} }}"),
        );
        let mut scene = loader.scene(Some(&folder.path("scene.toml"))).unwrap();
        scene.push_style("look", testing::style(Network::classic(), 1), Default::default());
        scene
    };
    let scene = load("\"a\"", 0.1);
    let mut renderer = Renderer::new(&GPU, &scene).unwrap();
    let first = renderer.compiled();
    for (graph, tint, more) in [("\"a\"", 0.5, 0), ("\"b\"", 0.5, 1), ("\"a\"", 0.9, 1)] {
        renderer.set_scene(&load(graph, tint)).unwrap();
        assert_eq!(renderer.compiled(), first + more);
    }
    assert!(!loader.is_stale());
    folder.write("flat.json", "");
    assert!(loader.is_stale());

    renderer.draw([64, 64], 0.0, scene.view(0.0)).unwrap();
    let sheets =
        [0, 1, 2, 3].map(|layer| renderer.activations(layer).unwrap().map(|sheet| renderer.read(&sheet).unwrap()));
    assert!(sheets[0] != sheets[1] && sheets[1] != sheets[2] && sheets[2].is_some() && sheets[3].is_none());
    // The middle of each tile shows the sign of its channel on the wall.
    let (style, wall) = (testing::style(Network::classic(), 1), scumble_model::Frame::from_fn(1, 1, |_, _| [230; 4]));
    let input = scumble_model::reference::input(style.network(), &wall, 1.0);
    for (channel, (x, y)) in [(-1.0, 1.0), (1.0, 1.0), (-1.0, -1.0), (1.0, -1.0)].into_iter().enumerate() {
        let column: Vec<_> = style.quantised()[0].values().skip(channel).step_by(4).collect();
        let sum = column[36] + (0..36).map(|row| column[row] * input[[0, 0, row % 4]]).sum::<f32>();
        let [r, _, b] = colour(sheets[0].as_ref().unwrap(), x, y);
        assert_eq!(r > b, sum > 0.0, "channel {channel}");
    }
}

#[test]
fn a_version_1_scene_draws_as_it_did() {
    let folder = Folder::new();
    folder.link("kept", "tests/formats/v1");
    folder.run("render kept/scene.toml --size 96x64 --time 1.5 --out now.png");
    let psnr = scumble_model::score::psnr(&folder.picture("now.png"), &folder.picture("kept/scene.png"));
    assert!(psnr > 38.0, "{psnr} dB");
}

#[test]
fn a_draft_is_followed_only_while_it_is_newer_than_its_style() {
    let folder = Folder::new();
    let (kept, draft) = (folder.style("look", Network::classic()), testing::style(Network::wide(), 2));
    folder.write(&format!("look/{}", Style::DRAFT), draft.to_json());
    let file = std::fs::File::options().write(true).open(folder.path("look/style.json")).unwrap();
    let read = |mut loader: Loader| loader.style(&folder.path("look")).unwrap();
    file.set_modified(std::time::UNIX_EPOCH).unwrap();
    assert!(read(Loader::with_drafts()) == draft && read(Loader::default()) == kept);
    file.set_modified(std::time::SystemTime::now() + std::time::Duration::from_secs(9)).unwrap();
    assert!(read(Loader::with_drafts()) == kept);
}
