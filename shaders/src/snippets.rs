//! The built-in snippets: the files of `wgsl/`, and the plan's formulas, which some of those include.

use scumble_model::plan::{Activation, Given, Source};

use crate::emit::{formulas, syntax::WGSL};

/// The kind of texture that the snippet `input` reads depth from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DepthTexture {
    /// One value for each pixel.
    Plain,
    /// Several, of which the first is read.
    Multisampled,
}

pub(crate) struct Snippet {
    pub name: &'static str,
    pub text: fn(DepthTexture) -> String,
}

macro_rules! from_file {
    ($name:literal) => {
        Snippet { name: $name, text: |_| include_str!(concat!("../wgsl/", $name, ".wgsl")).into() }
    };
}

static FILES: [Snippet; 14] = [
    from_file!("activations"),
    from_file!("blit"),
    from_file!("controls"),
    from_file!("convolution"),
    from_file!("fullscreen"),
    from_file!("guide"),
    from_file!("hidden"),
    from_file!("input"),
    from_file!("island"),
    from_file!("output"),
    from_file!("scene"),
    from_file!("scene_normal"),
    from_file!("srgb"),
    from_file!("unpack"),
];

static GENERATED: [Snippet; 4] = [
    Snippet { name: "generated/activations", text: |_| activations() },
    Snippet { name: "generated/finish", text: |_| formulas::finish(&WGSL) },
    Snippet { name: "generated/guide", text: |_| formulas::source(Source::Guide(4), &WGSL) },
    Snippet { name: "generated/sources", text: sources },
];

fn activations() -> String {
    Activation::ALL.map(|activation| formulas::activation(activation, &WGSL)).concat()
}

fn sources(depth: DepthTexture) -> String {
    // The argument of `textureLoad` that chooses mip level 0 of the one chooses sample 0 of the other.
    let depth_type = match depth {
        DepthTexture::Plain => "texture_2d<f32>",
        DepthTexture::Multisampled => "texture_multisampled_2d<f32>",
    };
    let mut text = String::new();
    put!(text, "// near/z: 1 at the near plane, 0 at the sky.\n@group(0) @binding(1) var cnn_depth: {depth_type};\n");
    // Only a shader that reads a guide has its binding.
    text.extend(
        Source::all().filter(|source| !source.needs(Given::Guide)).map(|source| formulas::source(source, &WGSL)),
    );
    text
}

/// The names that `#include <name>` knows.
pub fn snippet_names() -> impl Iterator<Item = &'static str> {
    FILES.iter().map(|snippet| snippet.name)
}

/// The snippet with this name, which may be given with `.wgsl`.
pub(crate) fn find(name: &str) -> Option<&'static Snippet> {
    let stem = name.strip_suffix(".wgsl").unwrap_or(name);
    FILES.iter().chain(&GENERATED).find(|snippet| snippet.name == stem)
}
