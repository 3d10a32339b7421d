//! Any text is read as a style or refused. A style that is read saves without loss, and a small one runs and bakes.

use scumble_model::{Controls, Style, reference, testing};
use scumble_shaders::{Effect, Shader, bake};

use super::{Target, accepted, project_files};

pub const TARGET: Target = Target { name: "style", is_text: true, seeds, run };

/// Larger styles take no other route through the code, and take long.
const MOST_WEIGHTS: usize = 1000;

fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = project_files("tests/formats", "style");
    // The fuzzer can hardly change a layer's size and its weights together, so it starts from many shapes.
    for seed in 0..60 {
        let network = [testing::network, testing::cell_network, testing::wide_network][seed as usize % 3](seed);
        if network.weight_count() <= MOST_WEIGHTS {
            seeds.push(testing::style(network, seed).to_json().into());
        }
    }
    seeds
}

fn run(bytes: &[u8]) {
    let Ok(text) = str::from_utf8(bytes) else { return };
    let Some(style) = accepted(Style::from_json(text)) else { return };
    assert_eq!(Style::from_json(&style.to_json()).expect("Scumble wrote it"), style);
    if style.network().weight_count() > MOST_WEIGHTS {
        return;
    }

    reference::apply(&style, &testing::frame(3, 2, 0), Controls::default());
    for &host in scumble_shaders::Target::ALL {
        accepted(bake(&style, host));
    }
    let shader = Shader::compose(Effect::FILE, &Effect::new(&style).wgsl).expect("it includes nothing");
    shader.validate().expect("a baked shader is valid");
}
