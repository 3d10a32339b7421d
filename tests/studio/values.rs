//! Changing a node's numbers and its text.

use eframe::egui::{Key, vec2};
use scumble_graph::{Graph, NodeId};

use crate::{
    support::Folder,
    user::{NoiseGraph, OUTPUT, User},
};

fn scale(user: &User, noise: NodeId) -> f64 {
    user.node(noise).value("Scale").unwrap()[0]
}

#[test]
fn dragging_a_value_compiles_nothing_and_is_one_undo() {
    for shape in ["Sphere", "Scene"] {
        let (mut user, NoiseGraph { noise, .. }) = User::with_noise_graph(&Folder::new());
        user.click(shape);
        let field = user.field(noise, "Scale");
        user.drag(field, field + vec2(20.0, 0.0));
        let before = user.graph();
        let scale_before = scale(&user, noise);
        let compiled = user.compiled_pipelines();

        user.drag(field, field + vec2(80.0, 0.0));
        assert!(scale(&user, noise) > scale_before);
        assert_eq!(user.compiled_pipelines(), compiled);
        user.undo(1);
        assert_eq!(user.graph(), before);

        user.connect(noise, "Out", OUTPUT, "Roughness");
        assert!(user.compiled_pipelines() > compiled);
    }
}

#[test]
fn a_click_on_a_number_keeps_all_its_digits_and_typing_replaces_them() {
    let folder = Folder::new();
    let (mut user, NoiseGraph { noise, .. }) = User::with_noise_graph(&folder);
    let field = user.field(noise, "Scale");
    for (typed, wanted) in [("0.123456789", 0.123456789), ("", 0.123456789), ("3", 3.0), ("many", 3.0)] {
        user.click_at(field);
        user.type_text(typed);
        user.press(Key::Enter);
        assert_eq!(scale(&user, noise), wanted);
    }
    assert!(user.sees("not a number") > 0);

    user.click_at(field);
    user.type_text("9");
    user.press(Key::Escape);
    assert_eq!(scale(&user, noise), 3.0);

    user.click_at(field);
    user.type_text("9");
    user.save();
    assert_eq!(scale(&user, noise), 9.0);
    assert_eq!(Graph::load(folder.path("new.json")).unwrap(), user.graph());
}

#[test]
fn tab_goes_to_a_vectors_next_number() {
    let mut user = User::open(&Folder::new(), "new.json");
    let vector = user.add("constantvec3", [300.0, 200.0]);
    let first_field = user.row(vector, "Value").lerp_inside(vec2(0.1, 0.5));
    user.click_at(first_field);
    for text in ["4", "5", "6"] {
        user.type_text(text);
        user.press(Key::Tab);
    }
    assert_eq!(user.node(vector).value("Value").unwrap(), [4.0, 5.0, 6.0]);
}

fn enter_text(user: &mut User, node: NodeId, text: &str) {
    user.click_at(user.row(node, "text").center());
    user.retype(text);
    user.press(Key::Enter);
}

#[test]
fn faults_of_text_show_on_their_nodes() {
    let mut user = User::open(&Folder::new(), "new.json");
    let custom = user.add("custom", [220.0, 100.0]);
    let texture = user.add("texture", [480.0, 100.0]);

    enter_text(&mut user, custom, "wobble(a)");
    assert_eq!(user.sees("wobble"), 1);
    assert_eq!(user.node(custom).text(), "a * b");

    enter_text(&mut user, custom, "a + b * sin(c");
    user.save();
    assert_eq!(user.sees("old text"), 1);
    assert_eq!(user.node(custom).text(), "a * b");

    enter_text(&mut user, custom, "sin(a)");
    assert_eq!(user.sees("wobble"), 0);
    assert_eq!(user.node(custom).text(), "sin(a)");

    enter_text(&mut user, texture, "missing.png");
    user.wait("the file is named on the node and under the preview", |user| user.sees("missing.png") == 2);
}
