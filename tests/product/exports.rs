//! Baking where an earlier look lies: each host's files are whole or gone, and the user's own stay.

use std::{collections::BTreeSet, fs};

use scumble_model::{Style, files::Batch};
use scumble_shaders::{Export, Target, bake};

use crate::support::Folder;

fn names_in(folder: &Folder, name: &str) -> BTreeSet<String> {
    let entries = fs::read_dir(folder.path(name)).unwrap();
    entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}

fn baked_names(style: &str, target: Target) -> BTreeSet<String> {
    bake(&Style::load(style).unwrap(), target).unwrap().into_iter().map(|file| file.name).collect()
}

#[test]
fn a_host_that_is_no_longer_wanted_goes_whole() {
    let folder = Folder::new();
    let hosts = [Target::Glsl, Target::Hlsl, Target::Mpv, Target::Html];
    let place = |target: Target| folder.path("out").join(target.usual_name());
    let remove_all = || Export::write(&hosts.map(|target| Export::empty(target, &place(target))), Batch::default());
    for target in hosts {
        folder.run(&format!("bake ink --to {} --out out/{}", target.name(), target.usual_name()));
    }
    fs::remove_file(folder.path("out/glsl/pass_0.frag")).unwrap();
    folder.write("out/hlsl/notes.txt", "mine");
    remove_all().unwrap();
    assert_eq!(names_in(&folder, "out"), ["hlsl".into()].into());
    assert_eq!(names_in(&folder, "out/hlsl"), ["notes.txt".into()].into());

    let own = r#"{"name": "mine"}"#;
    let own_files = ["out/look.html", "out/mpv.glsl", "out/glsl/manifest.json", "out/glsl/pass_0.frag"];
    for name in own_files {
        folder.write(name, own);
    }
    remove_all().unwrap();
    assert_eq!(own_files.map(|name| folder.text(name)), [own; 4]);
}

#[test]
fn another_looks_shaders_go_with_their_manifest() {
    let folder = Folder::new();
    folder.run("bake ink --to glsl --out out");
    folder.run("bake ink --to hlsl --out out");
    assert_eq!(names_in(&folder, "out"), &baked_names("ink", Target::Glsl) | &baked_names("ink", Target::Hlsl));
    folder.run("bake ink --to hlsl --out out --check");

    folder.run("bake identity --to hlsl --out other");
    folder.run("bake ink --to glsl --out other");
    assert_eq!(names_in(&folder, "other"), baked_names("ink", Target::Glsl));
    folder.run("bake identity --to hlsl --out other");
    assert_eq!(names_in(&folder, "other"), baked_names("identity", Target::Hlsl));
}

#[test]
fn another_programs_manifest_is_not_overwritten() {
    let folder = Folder::new();
    let theirs = r#"{"name": "My web app", "version": 1}"#;
    folder.write("site/manifest.json", theirs);
    folder.fails("bake ink --to glsl --out site", &["manifest.json is another program's"]);
    assert_eq!(names_in(&folder, "site").len(), 1);
    assert_eq!(folder.text("site/manifest.json"), theirs);
}

#[test]
fn checking_a_device_reads_nothing() {
    Folder::new().fails("bake ink --to mpv --out /dev/zero --check", &["stale or missing"]);
}
