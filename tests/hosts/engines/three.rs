//! The modules in three.js, in Chromium.

use super::{KINDS, Shot, check_shots, workplace, write_shots};
use crate::{browser::node, tool};

fn run_and_check(shots: &[Shot]) {
    let folder = workplace();
    for shot in shots {
        folder.run(&format!("bake {0} --to three --out {0}", shot.look));
    }
    write_shots(&folder, shots);
    node(&folder, "three.mjs");
    check_shots(&folder, shots);
}

#[test]
fn the_pass_runs_every_kind_of_look_wherever_it_is_put_in_a_composer() {
    let mut shots = Vec::from(KINDS.map(|look| Shot::of(look, "webgl")));
    shots.extend(["starry", "guided"].map(|look| Shot::steered(look, "webgl after_output msaa")));
    let settings = ["webgl no_output orthographic", "webgl logarithmic", "webgl reversed further_passes"];
    shots.extend(settings.map(|setting| Shot::of("depth", setting)));
    run_and_check(&shots);
}

#[test]
fn the_node_runs_every_kind_of_look_with_webgpu() {
    let mut shots = Vec::from(KINDS.map(|look| Shot::of(look, "webgpu")));
    shots.extend(["starry", "guided"].map(|look| Shot::steered(look, "webgpu after_output msaa")));
    let settings = ["webgpu own_output orthographic", "webgpu logarithmic", "webgpu reversed"];
    shots.extend(settings.map(|setting| Shot::masked("depth", setting)));
    run_and_check(&shots);
}

const TYPED: &str = r#"
import { PerspectiveCamera, RenderPipeline, Scene } from "three/webgpu";
import { pass } from "three/tsl";
import { EffectComposer } from "three/addons/postprocessing/EffectComposer.js";
import { scumble } from "./look/node.js";
import { ScumblePass } from "./look/pass.js";

export function add(composer: EffectComposer, pipeline: RenderPipeline) {
  composer.addPass(new ScumblePass(composer, { scale: "auto" }));
  const look = scumble(pass(new Scene(), new PerspectiveCamera()), { strength: 0.5 });
  pipeline.outputNode = look.mul(0.5);
  // @ts-expect-error
  look.controls.scale = "large";
}
"#;

#[test]
fn typescript_takes_the_types() {
    let folder = workplace();
    folder.run("bake ink --to three --out look");
    folder.link("node_modules", "tests/browser/node_modules");
    folder.write("game.ts", TYPED);
    tool(&folder, "node node_modules/.bin/tsc --strict --noEmit --module preserve --target es2022 game.ts");
}
