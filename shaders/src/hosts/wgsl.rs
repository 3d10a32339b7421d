//! WebGPU and wgpu, for users who write the host themselves.

use scumble_model::{Style, plan::Source};

use super::{
    Host, Layout,
    wgpu::{self, Encodings, Handed, PassShader, Written, binding},
};
use crate::{
    BakeOptions, BakedFile, Effect,
    bake::MARK,
    emit::{constants, levels::SizeRule},
    snippets::DepthTexture,
};

const WEIGHTS_FILE: &str = "cnn_weights_generated.wgsl";

pub(crate) const HOST: Host = Host {
    name: "wgsl",
    label: "WGSL",
    summary: "effect.wgsl, cnn_weights_generated.wgsl and a layer_N.wgsl for each layer, into a folder",
    // Training writes no layers, and its folder isn't stale for that.
    layout: Layout::Folder {
        numbered: &["layer_N.wgsl"],
        are_optional: true,
        fixed: &[WEIGHTS_FILE],
        has_manifest: false,
    },
    offers: BakeOptions { f16: true, ..BakeOptions::SURROUND },
    bake: |style, options| Ok([effect_files(style, options), layer_files(style, options)].concat()),
    caveat: |_, _| None,
};

/// `cnn_weights_generated.wgsl` and `effect.wgsl`.
pub fn bake_wgsl(style: &Style) -> Vec<BakedFile> {
    effect_files(style, BakeOptions::default())
}

fn effect_files(style: &Style, options: BakeOptions) -> Vec<BakedFile> {
    vec![
        BakedFile { name: WEIGHTS_FILE.into(), text: weights_file(style) },
        BakedFile { name: Effect::FILE.into(), text: Effect::with_options(style, options).wgsl },
    ]
}

/// `layer_N.wgsl` for each layer, from 0: a readable fragment shader that needs nothing else.
pub fn bake_layers(style: &Style) -> Vec<BakedFile> {
    layer_files(style, BakeOptions::default())
}

fn layer_files(style: &Style, options: BakeOptions) -> Vec<BakedFile> {
    let shaders = wgpu::shaders_with(style, wgpu::Method::Layers, DepthTexture::Plain, options, Encodings::of(options));
    let has_sizes = shaders.iter().any(|shader| shader.size.add > 0 || shader.written == Written::Change);
    let last = shaders.len() - 1;
    let mut files = Vec::new();
    for (index, shader) in shaders.iter().enumerate() {
        let advice = match shader.written {
            Written::Prepared => {
                format!(
                    "Draw cnn_fragment0 into an rgba32float texture, which later layers read at {}.",
                    binding::PREPARED
                )
            }
            Written::Hidden(_) if has_sizes => {
                "Draw each cnn_fragmentN into array layer N of a texture of its own.".into()
            }
            Written::Hidden(_) => {
                "Draw each cnn_fragmentN into array layer N of the texture that the next layer reads.".into()
            }
            Written::Change => {
                format!(
                    "Draw cnn_fragment0 into an rgba16float texture, which the last layer reads at {}.",
                    binding::CHANGE
                )
            }
            Written::Result => "Draw cnn_fragment0 into the final target.".into(),
        };
        let mut text = format!("{MARK} Layer {index} of 0 to {last}.\n// {advice}\n");
        if has_sizes {
            text += &level_advice(shader, &shaders[..index]);
        }
        text += &format!("\n{}", shader.wgsl);
        files.push(BakedFile { name: format!("layer_{index}.wgsl"), text });
    }
    files
}

/// How large a layer's texture is, and which earlier ones it reads.
fn level_advice(shader: &PassShader, earlier: &[PassShader]) -> String {
    let mut text = String::new();
    if let SizeRule { add: add @ 1.., divide } = shader.size {
        put!(text, "// Each of its sides is (the frame's + {add}) / {divide}, rounded down.");
    }
    let writer = |handed: Handed| {
        let halvings = handed.halvings(shader.level.halvings());
        earlier.iter().rposition(|it| it.level.halvings() == halvings).expect("what is handed on has been written")
    };
    for &handed in &shader.handed {
        put!(text, "// Bind what layer {} drew at {}.", writer(handed), binding::of_level(handed));
    }
    text
}

fn weights_file(style: &Style) -> String {
    let (_, input) = style.network().plan().sources().next().expect("a plan starts with a source");
    let mut text = String::new();
    put!(text, "{MARK} Layers: {}", style.network());
    put!(text, "// The input is cnn_{}(pixel), from <input>.", input.name());
    if style.uses_guide() {
        put!(text, "// Its second four channels are cnn_{}(pixel), from <guide>.", Source::Guide(4).name());
    }
    put!(text, "// Four outputs are (BIASES + a cnn_convolve_1x1 or _3x3 for each other constant) * STEPS, activated.");
    if style.network().plan().has_cells() {
        put!(
            text,
            "// Each cell is two layers, and its round N has BIASESN. layer_N.wgsl shows how a round uses them."
        );
    }
    put!(text, "\n{}", constants::write(style).trim_end());
    text
}
