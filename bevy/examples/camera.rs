//! A camera with the look that `scumble bake STYLE --to bevy --out assets/my_look` wrote.

use bevy::prelude::*;
use bevy_scumble::{Look, ScumblePlugin};

fn spawn_camera(mut commands: Commands, assets: Res<AssetServer>) {
    commands.spawn((Camera3d::default(), Look::new(assets.load("my_look/look.scumble"))));
}

fn main() {
    App::new().add_plugins((DefaultPlugins, ScumblePlugin::default())).add_systems(Startup, spawn_camera).run();
}
