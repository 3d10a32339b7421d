//! Opening, saving and recovering graphs, without losing any.

use std::{
    fs::{self, File},
    path::PathBuf,
    time::{Duration, UNIX_EPOCH},
};

use eframe::egui::{Key, Modifiers, ViewportCommand, ViewportEvent, ViewportId};
use scumble_graph::{Graph, Purpose};

use crate::{
    support::{Folder, assert_says, opaque},
    user::{CTRL, User},
};

/// A graph in SparkEngine's form, with no positions.
const SPARK: &str = r#"{"materialName": "Theirs", "surfaceOutputNodeID": 2,
    "nodes": [{"id": 1, "type": "Noise"}, {"id": 2, "type": "SurfaceOutput"}],
    "connections": [{"fromNodeID": 1, "fromSocketIndex": 0, "toNodeID": 2, "toSocketIndex": 0}]}"#;

/// The file dialog's own button.
const DIALOG_SAVE: &str = "📥  Save";

#[track_caller]
fn saved_graph(folder: &Folder, name: &str) -> Graph {
    Graph::load(folder.path(name)).unwrap()
}

#[test]
fn changes_are_lost_only_after_asking() {
    let folder = Folder::new();
    folder.write("other.pb", Graph::new("other", Purpose::Unlit).to_binary());
    folder.write("broken.json", "{");
    let (mut user, _) = User::with_noise_graph(&folder);
    let built = user.graph();

    let window = user.harness.input_mut().viewports.entry(ViewportId::ROOT).or_default();
    window.events.push(ViewportEvent::Close);
    user.harness.step();
    let window_commands = &user.harness.output().viewport_output[&ViewportId::ROOT].commands;
    assert!(window_commands.contains(&ViewportCommand::CancelClose));
    user.settle();
    user.click("Cancel");

    user.drop_file(folder.path("broken.json"));
    user.click("Discard");
    assert_eq!(user.sees("cut short"), 1);
    assert_eq!(user.graph(), built);
    user.click("OK");

    user.drop_file(folder.path("other.pb"));
    user.click("Save");
    assert_eq!(user.graph().name, "other");
    assert_eq!(saved_graph(&folder, "new.json"), built);
}

#[test]
fn another_programs_file_is_laid_out_and_never_saved_over() {
    let folder = Folder::new();
    folder.write("theirs.json", SPARK);
    let mut user = User::open(&folder, "theirs.json");
    assert!(user.row(1, "header").right() < user.row(2, "header").left());
    user.save();
    user.click(DIALOG_SAVE);
    assert_eq!(folder.text("theirs.json"), SPARK);
    assert_eq!(saved_graph(&folder, "theirs.scumble.json"), user.graph());
}

/// Writes `new.json` as another program would. Its time is set, since a file system's clock may be too coarse.
fn overwrite(folder: &Folder, graph_name: &str, seconds: u64) {
    folder.write("new.json", Graph::new(graph_name, Purpose::Unlit).to_json());
    let file = File::open(folder.path("new.json")).unwrap();
    file.set_modified(UNIX_EPOCH + Duration::from_secs(seconds)).unwrap();
}

#[test]
fn a_file_that_changes_is_read_again_and_is_not_saved_over_unasked() {
    let folder = Folder::new();
    let (mut user, _) = User::with_noise_graph(&folder);
    user.save();
    overwrite(&folder, "first", 1);
    user.settle();
    assert_eq!(user.graph().name, "first");
    assert_eq!(user.sees("not saved"), 0);

    user.add("noise", [220.0, 150.0]);
    overwrite(&folder, "second", 2);
    user.save();
    // Enter cancels.
    user.press(Key::Enter);
    assert_eq!(saved_graph(&folder, "new.json").name, "second");
    assert_eq!(user.sees("another program"), 0);

    user.save();
    user.click("Go on");
    assert_eq!(saved_graph(&folder, "new.json"), user.graph());
}

fn save_as(user: &mut User, name: &str) {
    user.press_with(CTRL | Modifiers::SHIFT, Key::S);
    user.retype(name);
    user.click(DIALOG_SAVE);
}

#[test]
fn saving_elsewhere_adds_an_ending_keeps_textures_and_spares_other_programs_files() {
    let folder = Folder::new();
    let mut graph = Graph::new("textured", Purpose::Unlit);
    let texture = graph.add("TextureSample", "maps/a.png").unwrap();
    folder.save("old/maps/a.png", &opaque([4, 4], 0));
    folder.write("old/graph.json", graph.to_json());
    folder.write("theirs.json", SPARK);
    let mut user = User::open(&folder, "old/graph.json");

    save_as(&mut user, "../copy");
    assert_eq!(saved_graph(&folder, "copy.json").node(texture).unwrap().text(), "old/maps/a.png");

    save_as(&mut user, "theirs");
    user.click("Go on");
    assert_eq!(user.sees("another program's form"), 1);
    assert_eq!(folder.text("theirs.json"), SPARK);
}

/// Where each window keeps its copy of unsaved work.
fn recovery_copies(folder: &Folder) -> Vec<PathBuf> {
    let Ok(windows) = fs::read_dir(folder.path("recovery")) else { return Vec::new() };
    windows.flatten().map(|window| window.path().join("graph.json")).collect()
}

#[test]
fn unsaved_work_is_recovered_after_a_crash_but_not_from_a_window_that_is_open() {
    let folder = Folder::new();
    let (mut user, _) = User::with_noise_graph(&folder);
    let built = user.graph();
    let holds_built = |copy: &PathBuf| Graph::load(copy).is_ok_and(|graph| graph == built);
    user.wait("a copy", |_| recovery_copies(&folder).iter().any(holds_built));
    assert_eq!(User::open(&folder, "second.json").sees("unsaved work"), 0);

    // The crash.
    drop(user);
    User::open(&folder, "second.json").click("Later");
    let mut user = User::open(&folder, "second.json");
    user.click("Recover");
    assert_eq!(user.graph(), built);
    assert_eq!(user.sees("new.json, not saved"), 1);

    user.save();
    assert_eq!(saved_graph(&folder, "new.json"), built);
    assert_eq!(recovery_copies(&folder).len(), 0);
}

#[test]
fn what_stops_it_opening_is_named() {
    let folder = Folder::new();
    folder.write("broken.json", "{");
    folder.write("long.json", scumble_graph::testing::chain(2001));
    folder.fails("studio broken.json", &["broken.json", "cut short"]);
    folder.fails("studio long.json", &["long.json", "2000"]);
    let output = folder.exits(1, folder.command("studio").env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY"));
    assert_says(&output.stderr, &["no display"]);
}

#[test]
fn a_graph_is_never_saved_over_its_texture() {
    let folder = Folder::new();
    let mut graph = Graph::new("", Purpose::Unlit);
    graph.add("TextureSample", "wall.png").unwrap();
    folder.write("a.json", graph.to_json());
    folder.save("wall.png", &opaque([4, 4], 0));
    let mut user = User::open(&folder, "a.json");

    // The link has the time of the graph's file, so that nothing seems to have changed.
    let modified = fs::metadata(folder.path("a.json")).unwrap().modified().unwrap();
    File::options().write(true).open(folder.path("wall.png")).unwrap().set_modified(modified).unwrap();
    fs::remove_file(folder.path("a.json")).unwrap();
    folder.link("a.json", folder.path("wall.png"));
    user.press_with(CTRL, Key::S);
    assert_eq!(user.sees("is an input"), 1);
    assert_eq!(folder.picture("wall.png"), opaque([4, 4], 0));
}
