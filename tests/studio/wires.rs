//! Making, moving and removing wires.

use eframe::egui::{Event, Key, pos2};

use crate::{
    support::Folder,
    user::{NoiseGraph, OUTPUT, User, primary_button},
};

#[test]
fn a_refused_wire_says_why_on_its_node_and_changes_nothing() {
    let (mut user, NoiseGraph { noise, gradient }) = User::with_noise_graph(&Folder::new());
    let switch = user.add("switch", [220.0, 600.0]);
    let before = user.graph();

    // Each is said twice: on the node, and in the status bar.
    user.connect(gradient, "Out", noise, "Scale");
    assert_eq!(user.sees("would make a cycle"), 2);
    user.connect(noise, "Out", switch, "Condition");
    assert_eq!(user.sees("put a comparison"), 2);
    assert_eq!(user.graph(), before);
}

#[test]
fn a_wire_dropped_on_the_canvas_gets_a_node_and_one_pulled_off_moves_or_goes() {
    let (mut user, NoiseGraph { gradient, .. }) = User::with_noise_graph(&Folder::new());
    user.drag(user.output_pin(gradient, "Out"), pos2(500.0, 650.0));
    let step = user.choose("smooth step");
    assert_eq!(user.node(step).source("V"), Some((gradient, 0)));

    user.drag(user.input_pin(OUTPUT, "Albedo"), user.input_pin(OUTPUT, "Emissive"));
    assert_eq!(user.node(OUTPUT).source("Albedo"), None);
    assert_eq!(user.node(OUTPUT).source("Emissive"), Some((gradient, 0)));

    user.drag(user.input_pin(OUTPUT, "Emissive"), pos2(800.0, 100.0));
    assert_eq!(user.node(OUTPUT).source("Emissive"), None);
}

#[test]
fn a_wire_in_the_hand_outlives_delete_and_its_node_leaving_the_view() {
    let (mut user, NoiseGraph { noise, .. }) = User::with_noise_graph(&Folder::new());
    user.select(noise);
    let before = user.graph();
    let from = user.output_pin(noise, "Color");
    let to = pos2(1000.0, 800.0);

    user.event(Event::PointerMoved(from));
    user.event(primary_button(from, true));
    user.event(Event::PointerMoved(to));
    user.event(Event::Zoom(1.6));
    user.press(Key::Delete);
    user.event(primary_button(to, false));
    assert_eq!(user.graph(), before);

    let sine = user.choose("sin");
    assert_eq!(user.node(sine).source("V"), Some((noise, 1)));
}
