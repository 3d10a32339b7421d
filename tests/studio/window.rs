use scumble_graph::{Graph, Purpose};

use crate::{support::Folder, xvfb::Window};

#[test]
fn the_real_window_previews_edits_saves_and_quits() {
    let (folder, mut graph) = (Folder::new(), Graph::new("green", Purpose::Unlit));
    let colour = graph.add("ConstantColor", "").unwrap();
    graph.set_value(colour, "Value", &[0.0, 1.0, 0.0]).and_then(|()| graph.connect(colour, "", 0, "Color")).unwrap();
    folder.write("green.json", graph.to_json());
    let mut window = Window::open(&folder, "studio green.json");
    window.wait("the preview is green", |window| window.pixel(1240, 200) == [0, 255, 0]);
    window.xdotool("mousemove 600 800 key ctrl+a key Delete");
    window.wait("it is black", |window| window.pixel(1240, 200) == [0; 3]);
    window.xdotool("key ctrl+s");
    window.wait("it is saved", |_| Graph::load(folder.path("green.json")).unwrap().nodes().len() == 1);
    window.xdotool("key ctrl+q");
    assert!(window.program.0.wait().unwrap().success(), "{}", window.log());
}
