//! What graphs read of a scene, and what they do to its meshes.

use scumble_graph::{Purpose, testing::of_expressions};
use scumble_model::Frame;

use crate::{
    STAGE, WALL, colour, depth, draw,
    quad::{FLOAT, Quad},
    support::{Folder, assert_says},
};

const BALL: &str = "[[object]]\nshape = 'sphere'\nsize = 3\n";
const MATERIAL: &str = "material.graph = 'a.json'\n";
const EFFECT: &str = "[[post]]\ngraph = 'a.json'\n";

fn with_graph(purpose: Purpose, inputs: &[(&str, &str)]) -> Folder {
    let folder = Folder::new();
    folder.write("a.json", of_expressions(purpose, inputs).to_json());
    folder
}

fn render(folder: &Folder, scene: &str) -> Frame {
    folder.write("scene.toml", scene);
    folder.run("render scene.toml --size 64x64 --out out.png");
    folder.picture("out.png")
}

#[track_caller]
fn assert_near(found: [u8; 3], expected: [u8; 3], within: u8) {
    assert!(found.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= within), "{found:?} is not {expected:?}");
}

/// The sun comes from the right, so the shadow of a box at (1, 0, 1) lies round the wall's middle.
fn sunny_stage() -> String {
    STAGE.replace("direction = [0, 0, 1], colour = 1", "direction = [1, 0, 1], colour = '#ff8000'")
}
const BOX: &str = "[[object]]\nshape = 'box'\nsize = 0.4\nposition = [1, 0, 1]\n";

#[test]
fn materials_and_screen_graphs_follow_the_scenes_sun() {
    for (purpose, user) in [(Purpose::Unlit, MATERIAL), (Purpose::Screen, EFFECT)] {
        let folder = with_graph(purpose, &[("Color", "vec3(SunDirection.x, SunColor.g, Sunlight)")]);
        let frame = render(&folder, &format!("{}{BOX}{WALL}{user}", sunny_stage()));
        assert_near(colour(&frame, -1.0, 1.0), [180, 128, 180], 1);
        assert_near(colour(&frame, 0.0, 0.0), [180, 128, 0], 1);
    }
}

#[test]
fn a_screen_graph_sees_the_places_and_normals_that_a_material_does() {
    // With this depth scale, the near side of the ball lies where SceneDepth has stopped at 1.
    let stage = STAGE.replace("[0, 0, 5]", "[-4, 3, 0]").replace("version = 1", "version = 1\ndepth_scale = 400");
    for (expression, within) in [("WorldPosition / 3 + 0.5", 3), ("WorldNormal / 2 + 0.5", 2), ("vec3(fresnel(1))", 3)]
    {
        let on_mesh =
            render(&with_graph(Purpose::Unlit, &[("Color", expression)]), &format!("{stage}{BALL}{MATERIAL}"));
        let on_screen =
            render(&with_graph(Purpose::Screen, &[("Color", expression)]), &format!("{stage}{BALL}{EFFECT}"));
        for (x, y) in [(0.0, 0.0), (0.8, 0.2), (-0.4, -0.7)] {
            assert_near(colour(&on_screen, x, y), colour(&on_mesh, x, y), within);
        }
    }
    let frame = draw(&with_graph(Purpose::Screen, &[("Color", "vec3(LinearDepth / 10)")]), &format!("{WALL}{EFFECT}"));
    assert_near(colour(&frame, 1.0, -1.0), [128; 3], 1);
    assert_eq!(colour(&frame, 1.8, 1.8), [255; 3]);
}

#[test]
fn alpha_blends_and_a_clip_cuts_holes_in_colour_depth_and_shadow() {
    let [solid, glass] = ["1", "0.5"].map(|alpha| {
        draw(&with_graph(Purpose::Surface, &[("Emissive", "0.6"), ("Alpha", alpha)]), &format!("{WALL}{MATERIAL}"))
    });
    assert_near(colour(&glass, 1.0, 1.0), colour(&solid, 1.0, 1.0).map(|channel| channel / 2), 1);
    assert_eq!(depth(&glass, 1.0, 1.0), 0.0);

    // The box keeps its upper half.
    let cut = [("Color", "vec3(0, 1, 0)"), ("Alpha", "0.5 + WorldPosition.y + 0 * SunShadow"), ("Clip", "0.5")];
    let folder = with_graph(Purpose::Unlit, &cut);
    let frame = draw(&folder, &format!("{WALL}{MATERIAL}"));
    assert_eq!(
        [0.2, -0.2].map(|y| (colour(&frame, 1.0, y)[1], depth(&frame, 1.0, y) > 0.0)),
        [(255, true), (0, false)]
    );
    let frame = render(&folder, &format!("{}{WALL}{BOX}{MATERIAL}", sunny_stage()));
    assert!(colour(&frame, 0.0, 0.15)[0] < 40 && colour(&frame, 0.0, -0.1)[0] > 90);
}

#[test]
fn an_offset_moves_a_mesh_with_its_depth_its_normals_and_its_shadow() {
    let folder = with_graph(Purpose::Unlit, &[("Color", "vec3(0, 1, 0)"), ("Offset", "vec3(0, 0.8, 0)")]);
    let frame = render(&folder, &format!("{}{WALL}{BOX}{MATERIAL}", sunny_stage()));
    assert_eq!(colour(&frame, 1.25, 1.0), [0, 255, 0]);
    assert!(colour(&frame, 0.0, 0.8)[0] < 40 && colour(&frame, 0.0, 0.0)[0] > 90);

    let frame = draw(&folder, &format!("{BOX}{MATERIAL}"));
    assert_eq!([1.0, 0.0].map(|y| depth(&frame, 1.25, y) > 0.0), [true, false]);
    folder.run("render scene.toml --size 64x64 --normals --out out.png");
    assert_eq!([1.0, 0.0].map(|y| colour(&folder.picture("out.guide.png"), 1.25, y)[2]), [255, 0]);
}

#[test]
fn a_models_vertex_colours_reach_its_graph() {
    let folder = with_graph(Purpose::Unlit, &[("Color", "VertexColor")]);
    let mut quad = Quad::new();
    quad.attribute("COLOR_0", "VEC3", FLOAT, &[[0.216_f32, 1.0, 0.0]; 4]);
    quad.save(&folder);
    assert_near(
        colour(&draw(&folder, &format!("[[object]]\nmodel = 'quad.gltf'\n{MATERIAL}")), 0.0, 0.0),
        [128, 255, 0],
        1,
    );
}

#[test]
fn a_value_for_a_parameter_that_has_been_unwired_is_only_a_warning() {
    let folder = Folder::new();
    for (purpose, user) in [(Purpose::Unlit, format!("{MATERIAL}material.")), (Purpose::Screen, EFFECT.into())] {
        let mut graph = of_expressions(purpose, &[]);
        graph.add("Parameter", "tint").unwrap();
        folder.write("a.json", graph.to_json());
        folder.write("scene.toml", format!("{STAGE}{WALL}{user}parameters.tint = 1"));
        assert_says(
            &folder.run("render scene.toml --size 8x8 --out out.png").stderr,
            &["warning", "a.json", "\"tint\""],
        );
    }
}
