//! Frames, comments, labels, reroutes, subgraphs and parameters, and what the preview is drawn on.

use eframe::egui::{Key, Modifiers, PointerButton, accesskit::Role, pos2, vec2};
use egui_kittest::kittest::Queryable;
use scumble_graph::{Graph, Interpreter, NodeId, Options, Purpose, Stops};

use crate::{
    support::{Folder, ROOT, opaque},
    user::{CTRL, NoiseGraph, OUTPUT, User},
};

fn newest(user: &User) -> NodeId {
    user.graph().nodes().last().unwrap().id()
}

fn select_both(user: &mut User, first: NodeId, second: NodeId) {
    user.select(first);
    let header = user.row(second, "header").center();
    user.drag_with(PointerButton::Primary, Modifiers::SHIFT, header, header);
}

#[test]
fn a_frame_carries_its_nodes_and_notes_and_labels_are_saved() {
    let folder = Folder::new();
    let (mut user, NoiseGraph { noise, gradient }) = User::with_noise_graph(&folder);
    select_both(&mut user, noise, gradient);
    user.press_with(CTRL, Key::J);
    let frame = newest(&user);
    user.type_text("Colour");
    user.press(Key::Enter);
    assert_eq!(user.node(frame).text(), "Colour");

    let tops = |user: &User| [frame, noise, gradient, OUTPUT].map(|id| user.node(id).position()[1]);
    let before = tops(&user);
    let title = user.row(frame, "header").center();
    user.drag(title, title + vec2(0.0, 40.0));
    let moved: Vec<f64> = tops(&user).iter().zip(before).map(|(after, before)| (after - before).round()).collect();
    assert_eq!(moved, [40.0, 40.0, 40.0, 0.0]);
    let height = user.node(frame).value("Size").unwrap()[1];
    let grip = user.row(frame, "Size").center();
    user.drag(grip, grip + vec2(0.0, 50.0));
    assert_eq!(user.node(frame).value("Size").unwrap()[1], height + 50.0);

    // It still holds them once they have been arranged.
    user.press_with(CTRL, Key::L);
    let before = tops(&user);
    let title = user.row(frame, "header").center();
    user.drag(title, title + vec2(0.0, 40.0));
    let has_moved: Vec<bool> = tops(&user).iter().zip(before).map(|(after, before)| *after != before).collect();
    assert_eq!(has_moved, [true, true, true, false]);

    let comment = user.add("sticky note", [220.0, 780.0]);
    user.type_text("Ask about the moss");
    user.press(Key::Enter);
    user.double_click_at(user.row(noise, "header").center());
    user.type_text("Moss");
    user.press(Key::Enter);
    user.save();
    let saved = Graph::load(folder.path("new.json")).unwrap();
    assert_eq!(
        (saved.node(comment).unwrap().text(), saved.node(noise).unwrap().label()),
        ("Ask about the moss", "Moss")
    );
}

#[test]
fn a_node_dropped_on_a_wire_goes_into_it_and_a_double_click_reroutes_one() {
    let (mut user, NoiseGraph { noise, gradient }) = User::with_noise_graph(&Folder::new());
    let middle = user.output_pin(noise, "Out").lerp(user.input_pin(gradient, "T"), 0.5);
    user.double_click_at(middle);
    let reroute = newest(&user);
    assert_eq!(
        [user.node(reroute).source("V"), user.node(gradient).source("T")],
        [Some((noise, 0)), Some((reroute, 0))]
    );
    user.drag(user.row(reroute, "Out").right_center() + vec2(10.0, 0.0), user.input_pin(OUTPUT, "AO"));
    assert_eq!(user.node(OUTPUT).source("AO"), Some((reroute, 0)));
    user.undo(2);

    let invert = user.add("invert", [220.0, 650.0]);
    let before = user.graph();
    user.drag(user.row(invert, "header").center(), middle - vec2(0.0, 50.0));
    assert_eq!([user.node(invert).source("V"), user.node(gradient).source("T")], [Some((noise, 0)), Some((invert, 0))]);
    user.undo(1);
    assert_eq!(user.graph(), before);
}

#[test]
fn a_selection_becomes_a_subgraph_that_is_edited_in_place_and_saved_with_the_whole() {
    let folder = Folder::new();
    let (mut user, NoiseGraph { noise, gradient }) = User::with_noise_graph(&folder);
    let draw = |graph: &Graph| Interpreter::new(graph, &Options::default()).unwrap().draw([8, 8], 0.0, &[]);
    let mut expected = user.graph();
    expected.set_value(noise, "Scale", &[3.0]).unwrap();

    select_both(&mut user, noise, gradient);
    user.press_with(CTRL, Key::G);
    assert_eq!(user.graph().nodes().len(), 2);
    user.double_click_at(user.row(newest(&user), "header").center());
    assert_eq!(user.graph().purpose(), Purpose::Subgraph);
    let inner_noise = user.graph().nodes().iter().find(|node| node.kind() == "Noise").unwrap().id();
    user.enter_at(user.field(inner_noise, "Scale"), "3");
    user.fill("Subgraph", "moss");
    user.press(Key::Enter);
    user.compiled_pipelines();
    user.save();
    let saved = Graph::load(folder.path("new.json")).unwrap();
    assert_eq!((draw(&saved), Vec::from_iter(saved.subgraphs())), (draw(&expected), vec!["moss"]));

    user.press_with(CTRL, Key::ArrowUp);
    assert_eq!(user.graph(), saved);
    user.select(newest(&user));
    user.press_with(CTRL, Key::ArrowDown);
    user.undo(3);
    assert_eq!(user.graph().nodes().len(), 3);
    assert_eq!(user.graph().purpose(), Purpose::Surface);
}

#[test]
fn a_copied_parameter_gets_a_name_of_its_own_and_the_list_edits_both() {
    let mut user = User::open(&Folder::new(), "new.json");
    let first = user.add("uniform", [220.0, 150.0]);
    user.press_with(CTRL, Key::D);
    let copy = newest(&user);
    assert_eq!([first, copy].map(|id| user.node(id).text()), ["value", "value 2"]);

    user.click("Parameters");
    assert_eq!(user.sees("doesn't reach the output"), 2);
    let find = user.harness.get_all_by_label("Find").next_back().unwrap().rect();
    user.enter_at(find.left_center() - vec2(90.0, 0.0), "0.25");
    user.enter_at(find.left_center() - vec2(230.0, 0.0), "wear");
    assert_eq!((user.node(copy).text(), user.node(copy).value("Value").unwrap()), ("wear", &[0.25][..]));
}

#[test]
fn a_colours_numbers_are_typed_as_they_are_or_in_hex() {
    let mut user = User::open(&Folder::new(), "new.json");
    user.click_at(user.field(OUTPUT, "Emissive"));
    for (index, text) in ["0.5", "4", "0.125"].into_iter().enumerate() {
        let boxes: Vec<_> = user.harness.get_all_by_role(Role::SpinButton).map(|it| it.rect().center()).collect();
        user.enter_at(boxes[boxes.len() - 3 + index], text);
    }
    assert_eq!(user.node(OUTPUT).value("Emissive").unwrap(), [0.5, 4.0, 0.125]);
    user.press(Key::Escape);

    user.pick_colour(user.field(OUTPUT, "Albedo"), " #FF8000");
    assert_eq!(user.node(OUTPUT).value("Albedo").unwrap(), [1.0, 0.502, 0.0]);
    user.pick_colour(user.field(OUTPUT, "Albedo"), "orange");
    assert_eq!(user.sees("not a colour"), 2);
}

#[test]
fn stops_are_added_dragged_past_each_other_and_removed_on_their_node() {
    let mut user = User::open(&Folder::new(), "new.json");
    let ramp = user.add("colour ramp", [220.0, 150.0]);
    let bar = user.row(ramp, "text").shrink(5.0);
    let at = |place: f32| pos2(bar.left() + place * bar.width(), bar.top() + 10.0);
    let stops = |user: &User| {
        Vec::from_iter(Stops::of(user.node(ramp)).unwrap().stops.iter().map(|it| (it.place, it.value[0])))
    };
    user.click_at(at(0.5));
    user.drag(at(0.0), at(0.75));
    assert_eq!(stops(&user), [(0.5, 0.5), (0.75, 0.0), (1.0, 1.0)]);
    user.right_click_at(at(0.5));
    assert_eq!(stops(&user), [(0.75, 0.0), (1.0, 1.0)]);
    user.undo(2);
    assert_eq!(stops(&user), [(0.0, 0.0), (0.5, 0.5), (1.0, 1.0)]);
}

#[test]
fn a_new_screen_effect_shows_the_scene_and_takes_its_files_name() {
    let folder = Folder::new();
    folder.write("seed.json", Graph::new("untitled", Purpose::Unlit).to_json());
    let mut user = User::open(&folder, "seed.json");
    user.save();
    assert_eq!(Graph::load(folder.path("seed.json")).unwrap().name, "seed");

    user.choose_from_menu("File", "New screen effect");
    let (source, _) = user.node(OUTPUT).source("Color").unwrap();
    assert_eq!(user.node(source).kind(), "SceneColor");

    // The preview of a screenshot has that picture's own size.
    folder.save("shot.png", &opaque([57, 33], 1));
    user.drop_file(folder.path("shot.png"));
    user.wait("the screenshot", |user| user.studio().preview_width() == Some(57));
    user.select(source);
    user.press(Key::Delete);
    user.right_click_at(user.row(OUTPUT, "header").center());
    user.click("Surface");
    user.wait("why a material can't be shown", |user| user.sees("choose a model") == 1);

    user.drop_file(format!("{ROOT}/data/scenes/harbour.toml").into());
    user.wait("the scene", |user| user.sees("choose a model") == 0 && user.studio().preview_width() > Some(57));
    user.drop_file(folder.path("missing.glb"));
    user.wait("the missing model", |user| user.sees("missing.glb") == 1);
}

#[test]
fn changing_the_kind_of_output_says_what_it_drops() {
    let (mut user, NoiseGraph { noise, .. }) = User::with_noise_graph(&Folder::new());
    user.connect(noise, "Out", OUTPUT, "Roughness");
    user.right_click_at(user.row(OUTPUT, "header").center());
    user.click("Unlit");
    assert_eq!(user.sees("This output has no Roughness. Undo"), 1);
}
