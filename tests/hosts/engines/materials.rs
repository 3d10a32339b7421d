//! Graphs as shaders in Godot 4, with both renderers.
//!
//! `materials.gd` sets out what the interpreter draws: a quad from -1 to 1 that fills a 64×64 frame, seen from (0, 0, 5),
//! under the previews' sun. A screen graph is drawn over that quad, which then has the first case's shader.

use scumble_graph::{
    Graph, Interpreter, Options, Purpose, Type,
    testing::{self, of_expressions},
};
use scumble_model::Frame;
use serde_json::{Value, json};

use crate::support::{Folder, ROOT, godot};

const SIZE: [usize; 2] = [64, 64];
const RENDERERS: [&str; 2] = ["forward_plus", "gl_compatibility"];

struct Case {
    graph: Graph,
    /// Words that `materials.gd` knows.
    setting: &'static str,
    parameters: Value,
}

impl Case {
    fn of(graph: Graph) -> Self {
        Self { graph, setting: "", parameters: json!({}) }
    }

    fn new(purpose: Purpose, inputs: &[(&str, &str)], setting: &'static str) -> Self {
        Self { setting, ..Self::of(of_expressions(purpose, inputs)) }
    }
}

fn texture() -> Frame {
    Frame::from_fn(32, 32, |x, y| [8 * x as u8, 100 + 4 * y as u8, 200, 255])
}

fn draw(renderer: &str, cases: &[Case]) -> Vec<Frame> {
    let folder = Folder::new();
    folder.save("a.png", &texture());
    for (index, case) in cases.iter().enumerate() {
        folder.write("graph.json", case.graph.to_json());
        folder.run(&format!("graph compile graph.json --to godot --out {index}"));
    }
    let listed = cases.iter().map(|case| json!({ "setting": case.setting, "parameters": case.parameters }));
    folder.write("materials.json", Value::from_iter(listed).to_string());
    folder.write("project.godot", "config_version=5\n");
    folder.write("materials.gd", include_str!("materials.gd"));
    godot(&folder, renderer, "materials.gd");
    (0..cases.len()).map(|index| folder.picture(&format!("{index}.png"))).collect()
}

fn interpreted(graph: &Graph) -> Frame {
    Interpreter::new(graph, &Options::default()).unwrap().draw(SIZE, 0.0, &[&texture()])
}

/// The share of pixels whose colours differ by more than so much. The Compatibility renderer's own curves between linear
/// light and sRGB are rough in the darkest tones, which are left out.
fn differing_share(a: &Frame, b: &Frame, within: u8) -> f32 {
    let differs = |&index: &usize| {
        let channels = a.pixels.eight(index).into_iter().zip(b.pixels.eight(index)).take(3);
        channels.map(|(a, b)| a.max(40).abs_diff(b.max(40))).any(|gap| gap > within)
    };
    (0..a.area()).filter(differs).count() as f32 / a.area() as f32
}

fn at(frame: &Frame, x: usize, y: usize) -> [u8; 4] {
    frame.pixels.eight(y * SIZE[0] + x)
}

/// A few nodes side by side, each in a band of rows, since Godot is slow to compile a shader.
fn in_bands(graphs: &[Graph]) -> Graph {
    let mut all = Graph::new("bands", Purpose::Unlit);
    for (band, graph) in graphs.iter().enumerate() {
        let shown = graph.output().source("Color").unwrap().0;
        let source = *all.paste(graph, &graph.upstream(shown)).unwrap().last().unwrap();
        let choice = all.add("Custom", &format!("floor(uv.y * 16) == {band} ? a.rgb : b.rgb")).unwrap();
        if let Some((others, _)) = all.output().source("Color") {
            all.connect(others, "", choice, "B").unwrap();
        }
        all.connect(source, "", choice, "A").unwrap();
        all.connect(choice, "", 0, "Color").unwrap();
    }
    all
}

#[test]
fn every_node_draws_what_the_interpreter_does() {
    // Godot keeps its own time, and OpenGL's rows run the other way. Screen nodes have a test of their own.
    let nodes = testing::every_node().filter(|(kind, ty)| {
        !["Time", "Ddy"].contains(&kind.name())
            && kind.section() != "Screen"
            && !matches!(ty, Some(Type::Vec2 | Type::Vec4))
    });
    let graphs: Vec<Graph> = nodes.map(|(kind, ty)| testing::showing(kind, ty)).collect();
    let textured = |graphs| Case { parameters: json!({ "a_texture": "a.png" }), ..Case::of(in_bands(graphs)) };
    let cases: Vec<Case> = graphs.chunks(16).map(textured).collect();
    for renderer in RENDERERS {
        let mut faults = Vec::new();
        for ((case, drawn), graphs) in cases.iter().zip(draw(renderer, &cases)).zip(graphs.chunks(16)) {
            let expected = interpreted(&case.graph);
            for (band, graph) in graphs.iter().enumerate() {
                let rows = |frame: &Frame| Frame::from_fn(SIZE[0], 4, |x, y| at(frame, x, 4 * band + y));
                let share = differing_share(&rows(&drawn), &rows(&expected), 2);
                faults.extend((share > 0.05).then(|| format!("{} differs in {share}", graph.name)));
            }
        }
        assert!(faults.is_empty(), "{renderer}: {faults:?}");
    }
}

/// Its colour is the sum of parameters with names that Godot keeps for itself, or can't spell.
fn awkward_names() -> Graph {
    let mut graph = of_expressions(Purpose::Unlit, &[("Color", "a + b + c + d")]);
    let values: [&[f64]; 4] = [&[0.5, 0.25, 0.0], &[0.1], &[0.2], &[-0.1, 0.0, 0.3]];
    for ((input, name), value) in
        ["A", "B", "C", "D"].into_iter().zip(["tint", "length", "TIME", "2 */ 色"]).zip(values)
    {
        let parameter = graph.add("Parameter", name).unwrap();
        graph.set_value(parameter, "Value", value).unwrap();
        graph.connect(parameter, "", 1, input).unwrap();
    }
    graph
}

#[test]
fn materials_take_parameters_light_shadow_alpha_and_offsets() {
    let surface = [("Albedo", "vec3(0.8, 0.4, 0.2)"), ("Roughness", "0.6")];
    let following = [("Albedo", "vec3(0.8, 0.4, 0.2) * step(0.5, SunDirection.y)"), ("Roughness", "0.6")];
    let cases = [
        Case::of(awkward_names()),
        Case { parameters: json!({ "tint": "#0080ff", "my_length": 0.0, "time": 0.1 }), ..Case::of(awkward_names()) },
        Case::new(Purpose::Surface, &surface, "standard"),
        Case::new(Purpose::Surface, &surface, ""),
        Case::new(Purpose::Surface, &following, ""),
        Case::new(Purpose::Surface, &[("Albedo", "0"), ("Metalness", "1"), ("Emissive", "vec3(Sunlight)")], "shadow"),
        Case { setting: "shadow", ..Case::of(Graph::load(format!("{ROOT}/data/graphs/cel.json")).unwrap()) },
        Case::new(
            Purpose::Unlit,
            &[("Color", "1"), ("Alpha", "uv.x"), ("Clip", "0.5"), ("Offset", "vec3(0, 1, 0)")],
            "",
        ),
        Case::new(Purpose::Unlit, &[("Color", "1"), ("Alpha", "0.5")], ""),
        Case::new(Purpose::Surface, &[("Normal", "SunDirection"), surface[0], surface[1]], ""),
        Case::new(Purpose::Surface, &[("Normal", "bump(uv.x + uv.y, 2)"), surface[0], surface[1]], ""),
        Case::of(Graph::load(format!("{ROOT}/data/graphs/cobbles.json")).unwrap()),
    ];
    for renderer in RENDERERS {
        let [own, set, standard, plain, sunny, glowing, cel, cut, glass, facing, bumped, cobbles] =
            &draw(renderer, &cases)[..]
        else {
            unreachable!("there is a picture for each case")
        };
        let is_near = |frame: &Frame, [x, y]: [usize; 2], expected: [u8; 4]| {
            at(frame, x, y).iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 2)
        };
        assert_eq!(differing_share(own, &interpreted(&cases[0].graph), 2), 0.0, "{renderer}");
        assert!(is_near(set, [9, 9], [0, 153, 255, 255]), "{renderer}: {:?}", at(set, 9, 9));
        assert_eq!(differing_share(plain, standard, 2), 0.0, "{renderer}");
        assert_eq!(differing_share(sunny, standard, 5), 0.0, "{renderer}");
        assert!(is_near(glowing, [60, 60], [146, 146, 146, 255]) && at(glowing, 32, 32)[0] < 5, "{renderer}");

        let lit = at(&interpreted(&cases[6].graph), 60, 60);
        assert!(is_near(cel, [60, 60], lit) && at(cel, 32, 32)[0] < lit[0] - 60, "{renderer}: {:?}", at(cel, 60, 60));
        assert_eq!([[48, 16], [16, 16], [48, 48]].map(|[x, y]| at(cut, x, y)[0]), [255, 0, 0], "{renderer}");
        assert!((120..200).contains(&at(glass, 9, 9)[0]), "{renderer}");
        // The bump rises to the right and downwards, so it faces the sun more.
        assert!([facing, bumped].iter().all(|it| at(it, 32, 32)[0] > at(plain, 32, 32)[0] + 30), "{renderer}");
        assert!(differing_share(cobbles, &Frame::from_fn(64, 64, |_, _| at(cobbles, 0, 0)), 10) > 0.5, "{renderer}");
    }
}

#[test]
fn screen_graphs_read_colour_depth_places_and_normals_the_right_way_up() {
    let effect = |expression| Case::new(Purpose::Screen, &[("Color", expression)], "screen tilted");
    let material = |expression| Case::new(Purpose::Unlit, &[("Color", expression)], "tilted");
    let cases = [
        material("vec3(uv, 0.5)"),
        effect("SceneColor"),
        material("WorldPosition / 2 + 0.5"),
        effect("WorldPosition / 2 + 0.5"),
        material("WorldNormal / 2 + 0.5"),
        effect("WorldNormal / 2 + 0.5"),
        material(
            "vec3((5 - WorldPosition.z) / 6, 2 / (5 - WorldPosition.z), (0.5 - 2.5 * WorldPosition.y / (5 - WorldPosition.z)))",
        ),
        effect("vec3(LinearDepth / 6, SceneDepth, uv.y)"),
    ];
    for renderer in RENDERERS {
        for (pair, drawn) in draw(renderer, &cases).chunks(2).enumerate() {
            let middle = |frame: &Frame| Frame::from_fn(40, 40, |x, y| at(frame, x + 12, y + 12));
            assert_eq!(differing_share(&middle(&drawn[0]), &middle(&drawn[1]), 3), 0.0, "{renderer}, pair {pair}");
        }
    }
}
