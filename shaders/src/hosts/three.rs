//! Modules for three.js: a pass that draws, for `EffectComposer`, and a node with the fused kernel, for WebGPU.

use scumble_model::Style;
use serde_json::Value;

use super::{
    Host, Layout,
    draws::{Drawing, Wrapping},
    glsl, package,
};
use crate::{BakeError, BakeOptions, BakedFile};

pub(crate) const HOST: Host = Host {
    name: "three",
    label: "three.js",
    summary: "ES modules with types: a pass for EffectComposer and a node for WebGPU, into a folder",
    layout: Layout::Package {
        numbered: &[],
        fixed: &[
            "README.md",
            "controls.js",
            "controls.d.ts",
            "pass.js",
            "pass.d.ts",
            "buffers.js",
            "draws.js",
            "node.js",
            "node.d.ts",
            "kernel.js",
            "kernels.js",
        ],
    },
    offers: BakeOptions { f16: true, ..BakeOptions::STEERING },
    bake,
    caveat: |_, _| None,
};

const FIXED: [(&str, &str); 9] = [
    ("README.md", include_str!("../../engines/three/README.md")),
    ("controls.js", include_str!("../../engines/three/controls.js")),
    ("controls.d.ts", include_str!("../../engines/three/controls.d.ts")),
    ("pass.js", include_str!("../../engines/three/pass.js")),
    ("pass.d.ts", include_str!("../../engines/three/pass.d.ts")),
    ("buffers.js", include_str!("../../engines/three/buffers.js")),
    ("node.js", include_str!("../../engines/three/node.js")),
    ("node.d.ts", include_str!("../../engines/three/node.d.ts")),
    ("kernel.js", include_str!("../../engines/three/kernel.js")),
];

/// A page shows through a canvas wherever its alpha is below 1, so the frame keeps its own.
const WRAPPING: Wrapping = Wrapping { has_alpha: false, ..glsl::WRAPPING };

fn bake(style: &Style, options: BakeOptions) -> Result<Vec<BakedFile>, BakeError> {
    let drawing = Drawing::new(style, BakeOptions { mrt: true, ..BakeOptions::STEERING }, &WRAPPING).limited()?;
    let mut drawn = package::facts(style);
    let with_code = |draw| {
        let mut data = package::draw(&drawing, draw);
        data["code"] = drawing.shader(draw).into();
        data
    };
    drawn["draws"] = drawing.draws.iter().map(with_code).collect();

    let mut fused = package::facts(style);
    fused["kernels"] = package::kernels(style, false, |effect| effect.wgsl.clone()).into();
    if options.f16 && style.notes.half_precision {
        fused["halfKernels"] = package::kernels(style, true, |effect| effect.wgsl.clone()).into();
    }

    let module = |name, data: Value| package::file(name, &format!("export default {data};\n"));
    let mut files = Vec::from(FIXED.map(|(name, text)| package::file(name, text)));
    files.extend([module("draws.js", drawn), module("kernels.js", fused)]);
    Ok(files)
}
