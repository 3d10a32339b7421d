use eframe::egui::{Event, Key, Modifiers, MouseWheelUnit, PointerButton, TouchPhase, pos2, vec2};
use scumble_graph::{Graph, Options, Purpose, Target};

use crate::{
    support::Folder,
    user::{CTRL, User},
};

/// A Noise, through a Gradient, to the output.
pub fn noisy(folder: &Folder) -> (User, [u32; 2]) {
    let mut user = User::open(folder, "new.json");
    let (noise, ramp) = (user.add("noise", [220.0, 150.0]), user.add("gradi", [500.0, 330.0]));
    user.connect(noise, "Out", ramp, "T");
    user.connect(ramp, "Out", 0, "Albedo");
    (user, [noise, ramp])
}

fn shader(graph: &Graph) -> String {
    graph.compile(Target::Wgsl, &Options::default()).unwrap().pixel
}

#[test]
fn a_graph_is_built_undone_redone_saved_and_opened_again_with_the_same_shader() {
    let folder = Folder::new();
    let (mut user, [noise, ramp]) = noisy(&folder);
    let field = user.field(noise, "Scale");
    user.drag(field, field);
    user.retype("7.125");
    user.press(Modifiers::NONE, Key::Enter);
    let built = user.graph();
    assert_eq!(built.upstream(0), [noise, ramp, 0]);
    assert_eq!(
        built.nodes().iter().map(|node| node.kind()).collect::<Vec<_>>(),
        ["SurfaceOutput", "Noise", "Gradient"]
    );
    assert!(shader(&built).contains("7.125"));

    (0..2).for_each(|_| user.press(CTRL, Key::Z));
    assert_eq!((user.graph().upstream(0), user.graph().upstream(ramp)), (vec![0], vec![noise, ramp]));
    (0..3).for_each(|_| user.press(CTRL, Key::Z));
    assert_eq!((user.graph().nodes().len(), user.sees("not saved")), (1, 0));
    (0..5).for_each(|_| user.press(CTRL | Modifiers::SHIFT, Key::Z));
    assert_eq!((user.graph(), user.sees("not saved")), (built.clone(), 1));

    user.press(CTRL, Key::S);
    let mut again = User::open(&folder, "new.json");
    assert_eq!(again.graph(), built);
    again.click("Code");
    again.click("Copy code");
    assert_eq!(again.clipboard, shader(&built));
    again.click("HLSL");
    again.click("Copy code");
    assert!(again.clipboard.contains("cbuffer PerFrame"));
}

#[test]
fn a_hand_faster_than_the_frames_still_moves_a_node_and_wires_it() {
    let (mut user, [noise, _]) = noisy(&Folder::new());
    let (header, output) = (user.row(noise, "header").center(), user.row(0, "header"));
    user.flick(header, header + vec2(40.0, -80.0));
    assert!(user.row(noise, "header").center().distance(header + vec2(40.0, -80.0)) < 1.5);
    assert_eq!(user.row(0, "header"), output);
    user.flick(user.output(noise, "Out"), user.input(0, "Roughness"));
    assert_eq!(user.graph().output().source("Roughness"), Some((noise, 0)));
}

#[test]
fn the_output_node_cannot_be_deleted() {
    let (mut user, _) = noisy(&Folder::new());
    let before = user.graph();
    user.select(0);
    user.press(Modifiers::NONE, Key::Delete);
    assert_eq!(user.graph(), before);
    assert!(user.sees("the output node can't be removed") > 0);
    user.press(CTRL, Key::A);
    user.press(Modifiers::NONE, Key::Delete);
    assert_eq!(user.graph().nodes().iter().map(|node| node.id()).collect::<Vec<_>>(), [0]);
}

#[test]
fn a_refused_wire_says_why_on_its_node_and_changes_nothing() {
    let (mut user, [noise, ramp]) = noisy(&Folder::new());
    let switch = user.add("switch", [220.0, 600.0]);
    let before = user.graph();
    user.connect(ramp, "Out", noise, "Scale");
    assert_eq!(user.sees("would make a cycle"), 2);
    user.connect(noise, "Out", switch, "Condition");
    assert_eq!((user.sees("put a comparison"), user.graph()), (2, before));
}

#[test]
fn dragging_a_value_compiles_nothing_and_is_one_undo() {
    for shape in ["Sphere", "Scene"] {
        let (mut user, [noise, _]) = noisy(&Folder::new());
        user.click(shape);
        let field = user.field(noise, "Scale");
        user.drag(field, field + vec2(20.0, 0.0));
        let (before, compiled) = (user.graph(), user.previewed());
        user.drag(field, field + vec2(80.0, 0.0));
        assert!(user.graph().node(noise).unwrap().value("Scale") > before.node(noise).unwrap().value("Scale"));
        assert_eq!(user.previewed(), compiled);
        user.press(CTRL, Key::Z);
        assert_eq!(user.graph(), before);
        user.connect(noise, "Out", 0, "Roughness");
        assert!(user.previewed() > compiled);
    }
}

#[test]
fn a_click_on_a_number_keeps_all_its_digits_and_typing_replaces_them() {
    let folder = Folder::new();
    let (mut user, [noise, _]) = noisy(&folder);
    let (field, scale) =
        (user.field(noise, "Scale"), |user: &User| user.graph().node(noise).unwrap().value("Scale").unwrap()[0]);
    for (typed, wanted) in [("0.123456789", 0.123456789), ("", 0.123456789), ("3", 3.0), ("many", 3.0)] {
        user.drag(field, field);
        user.event(Event::Text(typed.into()));
        user.press(Modifiers::NONE, Key::Enter);
        assert_eq!(scale(&user), wanted);
    }
    assert!(user.sees("not a number") > 0);
    for (modifiers, key, wanted) in [(Modifiers::NONE, Key::Escape, 3.0), (CTRL, Key::S, 9.0)] {
        user.drag(field, field);
        user.event(Event::Text("9".into()));
        user.press(modifiers, key);
        assert_eq!(scale(&user), wanted);
    }
    assert_eq!(Graph::load(folder.path("new.json")).unwrap(), user.graph());
}

#[test]
fn tab_goes_to_a_vectors_next_number() {
    let mut user = User::open(&Folder::new(), "new.json");
    let vector = user.add("constantvec3", [300.0, 200.0]);
    let first = user.row(vector, "Value").lerp_inside(vec2(0.1, 0.5));
    user.drag(first, first);
    for text in ["4", "5", "6"] {
        user.event(Event::Text(text.into()));
        user.press(Modifiers::NONE, Key::Tab);
    }
    assert_eq!(user.graph().node(vector).unwrap().value("Value").unwrap(), [4.0, 5.0, 6.0]);
}

#[test]
fn a_box_selects_nodes_which_move_and_are_copied_together() {
    let (mut user, [noise, ramp]) = noisy(&Folder::new());
    let (before, place) = (user.graph(), |user: &User, id| user.graph().node(id).unwrap().position());
    user.drag_with(PointerButton::Primary, Modifiers::SHIFT, pos2(200.0, 80.0), pos2(600.0, 420.0));
    let (header, was) = (user.row(noise, "header").center(), [noise, ramp, 0].map(|id| place(&user, id)));
    user.drag(header, header + vec2(0.0, 80.0));
    let moves = [0, 1, 2].map(|index| (place(&user, [noise, ramp, 0][index])[1] - was[index][1]).round());
    assert!(moves[0] > 50.0 && moves[0] == moves[1] && moves[2] == 0.0, "{moves:?}");

    user.event(Event::Copy);
    user.event(Event::Paste(user.clipboard.clone()));
    assert_eq!(user.graph().upstream(ramp + 2), [noise + 2, ramp + 2]);
    user.event(Event::Paste("a shopping list".into()));
    assert_eq!((user.sees("holds no nodes"), user.graph().nodes().len()), (1, 5));
    (0..2).for_each(|_| user.press(CTRL, Key::Z));
    assert_eq!(user.graph(), before);
}

#[test]
fn a_wire_dropped_on_the_canvas_gets_a_node_and_one_pulled_off_moves_or_goes() {
    let (mut user, [_, ramp]) = noisy(&Folder::new());
    user.drag(user.output(ramp, "Out"), pos2(500.0, 650.0));
    let step = user.choose("smooth step");
    assert_eq!(user.graph().node(step).unwrap().source("V"), Some((ramp, 0)));
    user.drag(user.input(0, "Albedo"), user.input(0, "Emissive"));
    assert_eq!(["Albedo", "Emissive"].map(|input| user.graph().output().source(input)), [None, Some((ramp, 0))]);
    user.drag(user.input(0, "Emissive"), pos2(800.0, 100.0));
    assert_eq!(user.graph().output().source("Emissive"), None);
}

#[test]
fn a_wire_in_the_hand_outlives_delete_and_its_node_leaving_the_view() {
    let (mut user, [noise, _]) = noisy(&Folder::new());
    user.select(noise);
    let (before, from, to) = (user.graph(), user.output(noise, "Color"), pos2(1000.0, 800.0));
    let button = |pos, pressed| Event::PointerButton {
        pos,
        button: PointerButton::Primary,
        pressed,
        modifiers: Modifiers::NONE,
    };
    [Event::PointerMoved(from), button(from, true), Event::PointerMoved(to), Event::Zoom(1.6)]
        .into_iter()
        .for_each(|it| user.event(it));
    user.press(Modifiers::NONE, Key::Delete);
    user.event(button(to, false));
    assert_eq!(user.graph(), before);
    let sine = user.choose("sin");
    assert_eq!(user.graph().node(sine).unwrap().source("V"), Some((noise, 1)));
}

#[test]
fn in_a_large_graph_nodes_stay_where_they_are_as_the_pointer_comes_near_and_far_ones_are_wired() {
    let (folder, mut graph) = (Folder::new(), Graph::new("large", Purpose::Surface));
    for (index, kind) in
        ["Voronoi", "Time", "Custom", "ConstantFloat", "Parameter"].into_iter().cycle().take(70).enumerate()
    {
        let id = graph.add(kind, if ["Custom", "Parameter"].contains(&kind) { "a" } else { "" }).unwrap();
        graph.set_position(id, [-250.0 * (1 + index % 7) as f64, 240.0 * (index / 7) as f64]).unwrap();
    }
    folder.write("large.json", graph.to_json());
    let mut user = User::open(&folder, "large.json");
    let rows = |user: &User| {
        let names =
            graph.nodes().iter().flat_map(|node| node.inputs().chain(node.outputs()).map(|name| (node.id(), name)));
        let texts = graph.nodes().iter().filter(|node| node.text() == "a").map(|node| (node.id(), "text"));
        names.chain(texts).map(|(id, name)| (id, name, user.row(id, name))).collect::<Vec<_>>()
    };
    user.event(Event::PointerMoved(user.row(0, "header").center()));
    let first = rows(&user);
    user.event(Event::PointerMoved(user.row(70, "header").center()));
    assert_eq!(first.iter().zip(rows(&user)).find(|(a, b)| a.2.min.distance(b.2.min) > 0.01), None);

    user.connect(67, "Out", 0, "Roughness");
    assert_eq!(user.graph().output().source("Roughness"), Some((67, 0)));
    let pin = user.output(67, "Out");
    user.drag_with(PointerButton::Secondary, Modifiers::NONE, pin, pin);
    assert_eq!(user.graph(), graph);
}

#[test]
fn faults_of_text_show_on_their_nodes() {
    let mut user = User::open(&Folder::new(), "new.json");
    let type_below = |user: &mut User, node, text: &str| {
        let at = user.row(node, "text").center();
        user.drag(at, at);
        user.retype(text);
        user.press(Modifiers::NONE, Key::Enter);
    };
    let (custom, texture) = (user.add("custom", [220.0, 100.0]), user.add("texture", [480.0, 100.0]));
    type_below(&mut user, custom, "wobble(a)");
    assert_eq!((user.sees("wobble"), user.graph().node(custom).unwrap().text()), (1, "a * b"));
    type_below(&mut user, custom, "a + b * sin(c");
    user.press(CTRL, Key::S);
    assert_eq!((user.sees("old text"), user.graph().node(custom).unwrap().text()), (1, "a * b"));
    type_below(&mut user, custom, "sin(a)");
    assert_eq!((user.sees("wobble"), user.graph().node(custom).unwrap().text()), (0, "sin(a)"));
    type_below(&mut user, texture, "missing.png");
    user.wait("the file is named on the node and under the preview", |user| user.sees("missing.png") == 2);
}

#[test]
fn the_wheel_zooms_a_drag_pans_and_f_shows_all() {
    let (mut user, [noise, _]) = noisy(&Folder::new());
    let before = user.row(noise, "header");
    user.drag(pos2(300.0, 750.0), pos2(400.0, 750.0));
    assert!(user.row(noise, "header").left() > before.left() + 70.0);
    let (unit, phase, modifiers) = (MouseWheelUnit::Point, TouchPhase::Move, Modifiers::NONE);
    user.event(Event::MouseWheel { unit, delta: vec2(0.0, -400.0), phase, modifiers });
    assert!(user.row(noise, "header").width() < 0.5 * before.width());
    user.press(Modifiers::NONE, Key::F);
    assert!(user.row(noise, "header").width() > 0.8 * before.width());
}
