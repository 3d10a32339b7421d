//! `scumble studio` under Xvfb.

use scumble_graph::{Graph, Purpose};

use crate::{support::Folder, user::OUTPUT, xvfb::Window};

#[test]
fn the_real_window_previews_edits_saves_and_quits() {
    let folder = Folder::new();
    let mut graph = Graph::new("green", Purpose::Unlit);
    let colour = graph.add("ConstantColor", "").unwrap();
    graph.set_value(colour, "Value", &[0.0, 1.0, 0.0]).unwrap();
    graph.connect(colour, "", OUTPUT, "Color").unwrap();
    folder.write("green.json", graph.to_json());

    let mut window = Window::open(&folder, "studio green.json");
    let preview = |window: &Window| window.pixel(1240, 200);
    window.wait("the preview is green", |window| preview(window) == [0, 255, 0]);
    window.xdotool("mousemove 600 800 key ctrl+a key Delete");
    window.wait("it is black", |window| preview(window) == [0; 3]);
    window.xdotool("key ctrl+s");
    window.wait("it is saved", |_| Graph::load(folder.path("green.json")).unwrap().nodes().len() == 1);
    window.xdotool("key ctrl+q");
    assert!(window.program.0.wait().unwrap().success(), "{}", window.log());
}
