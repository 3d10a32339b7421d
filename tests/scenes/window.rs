//! `scumble demo` under Xvfb.

use crate::{
    STAGE, flat_graph,
    support::{Folder, tint},
    xvfb::{Running, Window},
};

const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];

/// Its `scene.toml` is a red wall that fills the window.
fn red_wall() -> Folder {
    let folder = Folder::new();
    folder.write("flat.json", flat_graph("UnlitOutput", [1.0, 0.0, 0.0]));
    folder.write(
        "scene.toml",
        format!("{STAGE}[[object]]\nshape = 'box'\nsize = [20, 20, 1]\nmaterial.graph = 'flat.json'"),
    );
    folder
}

#[test]
fn it_opens_resizes_reloads_a_graph_and_survives_a_broken_one() {
    let folder = red_wall();
    let mut window = Window::open(&folder, "demo scene.toml");
    window.wait("it draws", |window| window.pixel(1200, 400) == RED);
    window.xdotool("windowsize WINDOW 1400 500");
    window.wait("it fills its new size", |window| window.pixel(1390, 400) == RED && window.pixel(1200, 600) != RED);

    folder.write("flat.json", flat_graph("UnlitOutput", [0.0, 1.0, 0.0]));
    window.wait("it shows the edit", |window| window.pixel(900, 300) == GREEN);
    folder.write("flat.json", flat_graph("UnlitOutput", [0.0, 0.0, 1.0]).replace("Parameter", "Paramter"));
    window.wait("it shows the error", |window| window.log().contains("Paramter") && window.pixel(14, 475) != GREEN);
    assert_eq!(window.pixel(900, 300), GREEN);
    folder.write("flat.json", flat_graph("UnlitOutput", [1.0, 0.0, 0.0]));
    window.wait("it recovers", |window| window.pixel(900, 300) == RED && window.pixel(14, 475) == RED);

    window.xdotool("key s");
    window.wait("it saves a screenshot", |window| window.log().contains("saved screenshot-001.png"));
    assert_eq!(folder.picture("screenshot-001.png").size(), [1400, 500]);
    window.xdotool("mousemove 900 300 sleep 0.5 mousedown 1 sleep 0.5 mousemove 1030 300 sleep 0.5 mouseup 1");
    window
        .wait("it orbits to the wall's edge", |window| window.pixel(100, 300) != RED || window.pixel(1300, 300) != RED);
    window.xdotool("key Escape");
    assert!(window.program.0.wait().unwrap().success());
}

#[test]
fn it_follows_a_style_in_training_and_its_keys_work() {
    let folder = red_wall();
    folder.pairs(2, [48, 48], tint);
    folder.write("look/style.json", scumble_model::Style::load("identity").unwrap().to_json());
    let window = Window::open(&folder, "demo scene.toml --style look");
    window.wait("it draws", |window| window.pixel(900, 400) == RED);
    let mut training = folder.command("train --input before --target after --layers 8,4 --steps 10000000 --out look");
    let training = Running(training.stderr(std::process::Stdio::null()).spawn().unwrap());
    window.wait("it shows the draft right of the split", |window| window.pixel(900, 400)[0] < 100);
    drop(training);
    assert_eq!(window.pixel(400, 400), RED);

    window.xdotool("mousemove 640 400 sleep 0.5 mousedown 1 sleep 0.5 mousemove 200 400 sleep 0.5 mouseup 1");
    window.wait("the split moves", |window| window.pixel(400, 400)[0] < 100);
    window.xdotool("key --repeat 10 Down");
    window.wait("the strength is 0", |window| window.pixel(400, 400) == RED);
    window.xdotool("key l");
    window.wait("it shows eight tiles of nine", |window| window.pixel(1100, 600) == [15; 3]);
    window.xdotool("key l key --repeat 10 Up");
    window.wait("the look is back", |window| window.pixel(1100, 600)[1] > 30);
    window.xdotool("key Left");
    window.wait("it steps to no style", |window| window.pixel(1100, 600) == RED);
}
