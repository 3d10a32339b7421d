//! Adding, selecting, moving and deleting nodes, and moving the view.

use eframe::egui::{Event, Key, Modifiers, MouseWheelUnit, PointerButton, TouchPhase, pos2, vec2};
use scumble_graph::{Graph, Node, NodeId, Options, Purpose, Target};

use crate::{
    support::Folder,
    user::{CTRL, NoiseGraph, OUTPUT, User},
};

fn shader(graph: &Graph) -> String {
    graph.compile(Target::Wgsl, &Options::default()).unwrap().pixel
}

#[test]
fn a_graph_is_built_undone_redone_saved_and_opened_again_with_the_same_shader() {
    let folder = Folder::new();
    let (mut user, NoiseGraph { noise, gradient }) = User::with_noise_graph(&folder);
    user.click_at(user.field(noise, "Scale"));
    user.retype("7.125");
    user.press(Key::Enter);
    let built = user.graph();
    let kinds: Vec<_> = built.nodes().iter().map(Node::kind).collect();
    assert_eq!(kinds, ["SurfaceOutput", "Noise", "Gradient"]);
    assert_eq!(built.upstream(OUTPUT), [noise, gradient, OUTPUT]);
    assert!(shader(&built).contains("7.125"));

    user.undo(2);
    assert_eq!(user.graph().upstream(OUTPUT), [OUTPUT]);
    assert_eq!(user.graph().upstream(gradient), [noise, gradient]);
    user.undo(3);
    assert_eq!(user.graph().nodes().len(), 1);
    assert_eq!(user.sees("not saved"), 0);
    user.redo(5);
    assert_eq!(user.graph(), built);
    assert_eq!(user.sees("not saved"), 1);

    user.save();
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
    let (mut user, NoiseGraph { noise, .. }) = User::with_noise_graph(&Folder::new());
    let output_header = user.row(OUTPUT, "header");
    let from = user.row(noise, "header").center();
    let to = from + vec2(40.0, -80.0);
    user.flick(from, to);
    assert!(user.row(noise, "header").center().distance(to) < 1.5);
    assert_eq!(user.row(OUTPUT, "header"), output_header);

    user.flick(user.output_pin(noise, "Out"), user.input_pin(OUTPUT, "Roughness"));
    assert_eq!(user.node(OUTPUT).source("Roughness"), Some((noise, 0)));
}

#[test]
fn the_output_node_cannot_be_deleted() {
    let (mut user, _) = User::with_noise_graph(&Folder::new());
    let before = user.graph();
    user.select(OUTPUT);
    user.press(Key::Delete);
    assert_eq!(user.graph(), before);
    assert!(user.sees("the output node can't be removed") > 0);

    user.press_with(CTRL, Key::A);
    user.press(Key::Delete);
    let remaining: Vec<_> = user.graph().nodes().iter().map(Node::id).collect();
    assert_eq!(remaining, [OUTPUT]);
}

#[test]
fn a_box_selects_nodes_which_move_and_are_copied_together() {
    let (mut user, NoiseGraph { noise, gradient }) = User::with_noise_graph(&Folder::new());
    let before = user.graph();
    user.drag_with(PointerButton::Primary, Modifiers::SHIFT, pos2(200.0, 80.0), pos2(600.0, 420.0));
    let header = user.row(noise, "header").center();
    user.drag(header, header + vec2(0.0, 80.0));
    let moved_down = |node| (user.node(node).position()[1] - before.node(node).unwrap().position()[1]).round();
    assert!(moved_down(noise) > 50.0, "{}", moved_down(noise));
    assert_eq!(moved_down(gradient), moved_down(noise));
    assert_eq!(moved_down(OUTPUT), 0.0);

    user.event(Event::Copy);
    user.event(Event::Paste(user.clipboard.clone()));
    let noise_copy = noise + 2;
    let gradient_copy = gradient + 2;
    assert_eq!(user.graph().upstream(gradient_copy), [noise_copy, gradient_copy]);

    user.event(Event::Paste("a shopping list".into()));
    assert_eq!(user.sees("holds no nodes"), 1);
    assert_eq!(user.graph().nodes().len(), 5);
    user.undo(2);
    assert_eq!(user.graph(), before);
}

/// Seventy nodes of several shapes, in rows of seven to the left of the output.
fn large_graph() -> Graph {
    let kinds = [("Voronoi", ""), ("Time", ""), ("Custom", "a"), ("ConstantFloat", ""), ("Parameter", "a")];
    let mut graph = Graph::new("large", Purpose::Surface);
    for (index, (kind, text)) in kinds.into_iter().cycle().take(70).enumerate() {
        let node = graph.add(kind, text).unwrap();
        let column = (1 + index % 7) as f64;
        let row = (index / 7) as f64;
        graph.set_position(node, [-250.0 * column, 240.0 * row]).unwrap();
    }
    graph
}

/// Each socket's row and each text's, by its node and its name.
fn rows(graph: &Graph) -> Vec<(NodeId, &str)> {
    let mut rows = Vec::new();
    for node in graph.nodes() {
        for name in node.inputs().chain(node.outputs()) {
            rows.push((node.id(), name));
        }
        if !node.text().is_empty() {
            rows.push((node.id(), "text"));
        }
    }
    rows
}

#[test]
fn in_a_large_graph_nodes_stay_where_they_are_as_the_pointer_comes_near_and_far_ones_are_wired() {
    let folder = Folder::new();
    let graph = large_graph();
    folder.write("large.json", graph.to_json());
    let mut user = User::open(&folder, "large.json");
    let farthest = 70;
    let far_time_node = 67;

    user.event(Event::PointerMoved(user.row(OUTPUT, "header").center()));
    let rows = rows(&graph);
    let corners: Vec<_> = rows.iter().map(|&(node, name)| user.row(node, name).min).collect();
    user.event(Event::PointerMoved(user.row(farthest, "header").center()));
    for ((node, name), corner) in rows.into_iter().zip(corners) {
        let moved = user.row(node, name).min.distance(corner);
        assert!(moved <= 0.01, "node {node}'s {name} has moved by {moved}");
    }

    user.connect(far_time_node, "Out", OUTPUT, "Roughness");
    assert_eq!(user.node(OUTPUT).source("Roughness"), Some((far_time_node, 0)));
    let pin = user.output_pin(far_time_node, "Out");
    user.drag_with(PointerButton::Secondary, Modifiers::NONE, pin, pin);
    assert_eq!(user.graph(), graph);
}

#[test]
fn the_wheel_zooms_a_drag_pans_and_f_shows_all() {
    let (mut user, NoiseGraph { noise, .. }) = User::with_noise_graph(&Folder::new());
    let before = user.row(noise, "header");
    user.drag(pos2(300.0, 750.0), pos2(400.0, 750.0));
    assert!(user.row(noise, "header").left() > before.left() + 70.0);

    user.event(Event::MouseWheel {
        unit: MouseWheelUnit::Point,
        delta: vec2(0.0, -400.0),
        phase: TouchPhase::Move,
        modifiers: Modifiers::NONE,
    });
    assert!(user.row(noise, "header").width() < 0.5 * before.width());

    user.press(Key::F);
    assert!(user.row(noise, "header").width() > 0.8 * before.width());
}
