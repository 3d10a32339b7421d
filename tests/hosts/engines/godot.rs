//! The add-on in Godot 4, which the variable `GODOT` names.

use super::{KINDS, Shot, check_shots, workplace, write_shots};

fn run_and_check(renderer: &str, shots: &[Shot]) {
    let folder = workplace();
    for shot in shots {
        folder.run(&format!("bake {0} --to godot --out addons/{0}", shot.look));
    }
    write_shots(&folder, shots);
    folder.write("project.godot", "config_version=5\n");
    folder.write("shots.gd", include_str!("shots.gd"));
    let said = crate::support::godot(&folder, renderer, "shots.gd");
    println!("{said}");
    check_shots(&folder, shots);
}

#[test]
fn the_compositor_effect_runs_every_kind_of_look_in_forward_plus() {
    let mut shots = Vec::from(KINDS.map(|look| Shot::of(look, "effect")));
    shots.extend(["starry", "guided"].map(|look| Shot::steered(look, "effect msaa")));
    shots.push(Shot::masked("depth", "effect orthographic"));
    shots.extend(["effect reinhard", "effect filmic", "effect aces", "effect agx"].map(|it| Shot::of("pencil", it)));
    shots.extend(["node aces", "node hdr_2d"].map(|setting| Shot::of("ink", setting)));
    run_and_check("forward_plus", &shots);
}

#[test]
fn the_node_runs_every_kind_of_look_in_the_compatibility_renderer() {
    let mut shots = Vec::from(KINDS.map(|look| Shot::of(look, "node")));
    shots.extend(["ink", "starry"].map(|look| Shot::steered(look, "node")));
    shots.extend(["node flat", "node flat stretched", "node hdr_2d"].map(|setting| Shot::of("ink", setting)));
    run_and_check("gl_compatibility", &shots);
}
