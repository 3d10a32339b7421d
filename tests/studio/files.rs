use std::{
    fs::File,
    time::{Duration, UNIX_EPOCH},
};

use eframe::egui::{Key, Modifiers, ViewportCommand, ViewportEvent, ViewportId};
use scumble_graph::{Graph, Purpose};

use crate::{
    canvas::noisy,
    support::{Folder, assert_says, opaque},
    user::{CTRL, User},
};

const SPARK: &str = r#"{"materialName": "Theirs", "surfaceOutputNodeID": 2,
    "nodes": [{"id": 1, "type": "Noise"}, {"id": 2, "type": "SurfaceOutput"}],
    "connections": [{"fromNodeID": 1, "fromSocketIndex": 0, "toNodeID": 2, "toSocketIndex": 0}]}"#;

#[test]
fn changes_are_lost_only_after_asking() {
    let folder = Folder::new();
    folder.write("other.pb", Graph::new("other", Purpose::Unlit).to_binary());
    folder.write("broken.json", "{");
    let (mut user, _) = noisy(&folder);
    let built = user.graph();

    user.harness.input_mut().viewports.entry(ViewportId::ROOT).or_default().events.push(ViewportEvent::Close);
    user.harness.step();
    assert!(user.harness.output().viewport_output[&ViewportId::ROOT].commands.contains(&ViewportCommand::CancelClose));
    user.settle();
    user.click("Cancel");
    user.drop_file(folder.path("broken.json"));
    user.click("Discard");
    assert_eq!((user.sees("cut short"), user.graph()), (1, built.clone()));
    user.click("OK");
    user.drop_file(folder.path("other.pb"));
    user.click("Save");
    assert_eq!((user.graph().name, Graph::load(folder.path("new.json")).unwrap()), ("other".into(), built));
}

#[test]
fn another_programs_file_is_laid_out_and_never_saved_over() {
    let folder = Folder::new();
    folder.write("theirs.json", SPARK);
    let mut user = User::open(&folder, "theirs.json");
    assert!(user.row(1, "header").right() < user.row(2, "header").left());
    user.press(CTRL, Key::S);
    user.click("📥  Save");
    assert_eq!(folder.text("theirs.json"), SPARK);
    assert_eq!(Graph::load(folder.path("theirs.scumble.json")).unwrap(), user.graph());
}

#[test]
fn a_file_that_changes_is_read_again_and_is_not_saved_over_unasked() {
    let folder = Folder::new();
    let (mut user, _) = noisy(&folder);
    user.press(CTRL, Key::S);
    let write = |name: &str, seconds| {
        folder.write("new.json", Graph::new(name, Purpose::Unlit).to_json());
        File::open(folder.path("new.json")).unwrap().set_modified(UNIX_EPOCH + Duration::from_secs(seconds)).unwrap();
    };
    write("first", 1);
    user.settle();
    assert_eq!((&user.graph().name[..], user.sees("not saved")), ("first", 0));
    user.add("noise", [220.0, 150.0]);
    write("second", 2);
    user.press(CTRL, Key::S);
    user.press(Modifiers::NONE, Key::Enter);
    assert_eq!(
        (Graph::load(folder.path("new.json")).unwrap().name, user.sees("another program")),
        ("second".into(), 0)
    );
    user.press(CTRL, Key::S);
    user.click("Go on");
    assert_eq!(Graph::load(folder.path("new.json")).unwrap(), user.graph());
}

#[test]
fn saving_elsewhere_adds_an_ending_keeps_textures_and_spares_other_programs_files() {
    let (folder, mut graph) = (Folder::new(), Graph::new("textured", Purpose::Unlit));
    let node = graph.add("TextureSample", "maps/a.png").unwrap();
    folder.save("old/maps/a.png", &opaque([4, 4], 0));
    folder.write("old/graph.json", graph.to_json());
    folder.write("theirs.json", SPARK);
    let mut user = User::open(&folder, "old/graph.json");
    let save_as = |user: &mut User, name: &str| {
        user.press(CTRL | Modifiers::SHIFT, Key::S);
        user.retype(name);
        user.click("📥  Save");
    };
    save_as(&mut user, "../copy");
    assert_eq!(Graph::load(folder.path("copy.json")).unwrap().node(node).unwrap().text(), "old/maps/a.png");
    save_as(&mut user, "theirs");
    user.click("Go on");
    assert_eq!((user.sees("another program's form"), folder.text("theirs.json")), (1, SPARK.into()));
}

#[test]
fn unsaved_work_is_recovered_after_a_crash_but_not_from_a_window_that_is_open() {
    let folder = Folder::new();
    let (mut user, _) = noisy(&folder);
    let (built, copies) = (user.graph(), || std::fs::read_dir(folder.path("recovery")).into_iter().flatten().flatten());
    user.wait("a copy", |_| copies().any(|it| Graph::load(it.path().join("graph.json")).as_ref() == Ok(&built)));
    assert_eq!(User::open(&folder, "second.json").sees("unsaved work"), 0);

    drop(user);
    User::open(&folder, "second.json").click("Later");
    let mut user = User::open(&folder, "second.json");
    user.click("Recover");
    assert_eq!((user.graph(), user.sees("new.json, not saved")), (built.clone(), 1));
    user.press(CTRL, Key::S);
    assert_eq!((Graph::load(folder.path("new.json")).unwrap(), copies().count()), (built, 0));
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
