//! The chain of screen graphs and styles, against the commands that apply them to a picture.

use std::collections::BTreeSet;

use scumble_model::{
    Controls, DepthCurve, Frame, Network, Pixels, Style,
    plan::{Site, Source},
    testing,
};
use scumble_runtime::scene::{Renderer, Scene};

use crate::{
    STAGE, WALL, colour, draw, flat_graph,
    support::{Folder, GPU, assert_says, assert_within},
};

/// One pass, as a scene's table and as a command that turns `step.png` into `step-out.png`.
struct Pass {
    table: &'static str,
    command: &'static str,
}

const STYLE: Pass = Pass {
    table: "[[post]]\nstyle = 'look'\nstrength = 0.7\n",
    command: "apply look step.png --strength 0.7 --path cpu --out step-out.png",
};
const GRAPH: Pass = Pass {
    table: "[[post]]\ngraph = 'graphs/fog.json'\n",
    command: "graph preview graphs/fog.json --input step.png --device cpu --out step-out.png",
};

/// Checks that a ball with this chain is the bare ball put through each command, and gives the latter.
#[track_caller]
fn check_chain(folder: &Folder, passes: [Pass; 2]) -> Pixels {
    let mut scene = String::from("[[object]]\nshape = 'sphere'\nsize = 3\n");
    let mut expected = draw(folder, &scene);
    for pass in passes {
        scene += pass.table;
        folder.save("step.png", &expected);
        folder.run(pass.command);
        expected.pixels = folder.picture("step-out.png").pixels;
    }
    assert_within(2.0, &draw(folder, &scene).pixels, &expected.pixels, "the chain");
    expected.pixels
}

#[test]
fn the_chain_runs_graphs_and_styles_in_any_order() {
    let folder = Folder::new();
    folder.link("graphs", "data/graphs");
    folder.style("look", Network::classic().with_depth(Some(DepthCurve::Log)));
    let style_first = check_chain(&folder, [STYLE, GRAPH]);
    let graph_first = check_chain(&folder, [GRAPH, STYLE]);
    assert!(testing::largest_difference(&style_first, &graph_first) > 10.0);
}

/// How many pixels differ by more than 2 in any channel.
fn differing_pixels(a: &Frame, b: &Frame) -> usize {
    let differs = |index: usize| {
        let mut channels = a.pixels.eight(index).into_iter().zip(b.pixels.eight(index));
        channels.any(|(a, b)| a.abs_diff(b) > 2)
    };
    (0..a.area()).filter(|&index| differs(index)).count()
}

#[test]
fn render_with_a_style_is_render_and_then_apply() {
    let folder = Folder::new();
    folder.link("data", "data");
    let render = "render data/scenes/harbour.toml --size 320x180";
    folder.run(&format!("{render} --out plain.png"));
    let plain = folder.picture("plain.png");
    for style in ["depth", "ink"] {
        let output = folder.run(&format!("{render} --style {style} --times --out styled.png"));
        assert_says(&output.stdout, &["  shadows\n", "  scene\n", "  depth resolve\n", &format!("  {style}\n")]);
        folder.run(&format!("apply {style} plain.png --path cpu --out applied.png"));

        let styled = folder.picture("styled.png");
        // One pixel in a thousand.
        assert!(differing_pixels(&styled, &folder.picture("applied.png")) <= 57, "{style}");
        assert!(testing::largest_difference(&styled.pixels, &plain.pixels) > 50.0, "{style}");
    }
}

/// One channel of the classic network's first layer, before its activation, on a picture of one grey.
fn first_layer_on_grey(style: &Style, channel: usize, grey: u8) -> f32 {
    let input = Source::Colour.at(Site { colour: [f32::from(grey) / 255.0; 4], ..Site::default() });
    // A weight for each of four inputs at nine taps, and then the bias.
    let column: Vec<f32> = style.quantised()[0].values().skip(channel).step_by(4).collect();
    let weighted: f32 = (0..36).map(|row| column[row] * input[row % 4]).sum();
    column[36] + weighted
}

#[test]
fn activations_show_each_hidden_layer() {
    let folder = Folder::new();
    folder.write("flat.json", flat_graph("UnlitOutput", [0.9; 3]));
    folder.write("scene.toml", format!("{STAGE}{WALL}material.graph = 'flat.json'"));
    let style = testing::style(Network::classic(), 1);
    let mut scene = Scene::load(folder.path("scene.toml")).unwrap();
    scene.push_style("look", style.clone(), Controls::default());
    let mut renderer = Renderer::new(&GPU, &scene).unwrap();
    renderer.draw([64, 64], 0.0, scene.view(0.0)).unwrap();

    let mut layers = Vec::new();
    for layer in 0..3 {
        let tiles = renderer.activations(layer).unwrap().unwrap();
        layers.push(renderer.read(&tiles).unwrap());
    }
    assert!(layers[0] != layers[1] && layers[1] != layers[2]);
    assert!(renderer.activations(3).unwrap().is_none());

    // The middle of each tile shows the sign of its channel on the wall.
    let tile_middles = [(-1.0, 1.0), (1.0, 1.0), (-1.0, -1.0), (1.0, -1.0)];
    for (channel, (x, y)) in tile_middles.into_iter().enumerate() {
        let [r, _, b] = colour(&layers[0], x, y);
        let is_orange = r > b;
        assert_eq!(is_orange, first_layer_on_grey(&style, channel, 230) > 0.0, "channel {channel}");
    }
}

#[test]
fn the_layers_of_every_level_can_be_shown() {
    let folder = Folder::new();
    folder.write("scene.toml", "version = 1\n[[object]]\nshape = 'sphere'\n[[post]]\nstyle = 'bloom'\n");
    let scene = Scene::load(folder.path("scene.toml")).unwrap();
    let mut renderer = Renderer::new(&GPU, &scene).unwrap();
    renderer.draw([96, 64], 0.0, scene.view(0.0)).unwrap();
    let layers = Style::builtin("bloom").unwrap().quantised().len();
    assert_eq!(renderer.hidden_layers(), layers - 2, "all but the stem and the output");
    for layer in 0..renderer.hidden_layers() {
        let tiles = renderer.activations(layer).unwrap().unwrap();
        let picture = renderer.read(&tiles).unwrap();
        let colours = BTreeSet::from_iter((0..picture.area()).map(|index| picture.pixels.eight(index)));
        assert!(colours.len() > 20, "layer {layer} is blank");
    }
}
