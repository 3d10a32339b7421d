//! Following files as they change.

use std::{
    fs::File,
    time::{Duration, SystemTime},
};

use scumble_model::{Controls, Network, Style, testing};
use scumble_runtime::scene::{Loader, Renderer, Scene};

use crate::{
    STAGE, WALL, colour, graph_of_parameter,
    support::{Folder, GPU},
};

/// Writes and loads a styled wall. The parameter's name is in its material's shader, and the value is not.
fn load_wall(folder: &Folder, loader: &mut Loader, parameter: &str, value: f32) -> Scene {
    folder.write("flat.json", graph_of_parameter("UnlitOutput", parameter, [1.0; 3]));
    let material = format!("material = {{ graph = 'flat.json', parameters = {{ {parameter} = {value} }} }}");
    folder.write("scene.toml", format!("{STAGE}{WALL}{material}"));
    let mut scene = loader.scene(Some(&folder.path("scene.toml"))).unwrap();
    scene.push_style("look", testing::style(Network::classic(), 1), Controls::default());
    scene
}

#[test]
fn only_new_shaders_are_compiled() {
    let folder = Folder::new();
    let mut loader = Loader::default();
    let scene = load_wall(&folder, &mut loader, "a", 0.1);
    let mut renderer = Renderer::new(&GPU, &scene).unwrap();
    let at_first = renderer.compiled();

    renderer.set_scene(&load_wall(&folder, &mut loader, "a", 0.5)).unwrap();
    assert_eq!(renderer.compiled(), at_first);
    renderer.set_scene(&load_wall(&folder, &mut loader, "b", 0.5)).unwrap();
    assert_eq!(renderer.compiled(), at_first + 1);
    renderer.set_scene(&load_wall(&folder, &mut loader, "a", 0.8)).unwrap();
    assert_eq!(renderer.compiled(), at_first + 1);

    // The shader that was kept draws with the new value.
    renderer.draw([64, 64], 0.0, scene.view(0.0)).unwrap();
    let unstyled = renderer.read(&renderer.stages()[0]).unwrap();
    assert_eq!(colour(&unstyled, 0.0, 0.0), [204; 3]);

    assert!(!loader.is_stale());
    folder.write("flat.json", "");
    assert!(loader.is_stale());
}

#[test]
fn a_draft_is_followed_only_while_it_is_newer_than_its_style() {
    let folder = Folder::new();
    let finished = folder.style("look", Network::classic());
    let draft = testing::style(Network::wide(), 2);
    folder.write(&format!("look/{}", Style::DRAFT), draft.to_json());
    let finished_file = File::options().write(true).open(folder.path("look/style.json")).unwrap();
    let read = |mut loader: Loader| loader.style(&folder.path("look")).unwrap();

    finished_file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
    assert!(read(Loader::with_drafts()) == draft);
    assert!(read(Loader::default()) == finished);

    finished_file.set_modified(SystemTime::now() + Duration::from_secs(9)).unwrap();
    assert!(read(Loader::with_drafts()) == finished);
}
