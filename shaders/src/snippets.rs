//! The built-in snippets: the files of `wgsl/`, with the plan's formulas added to some.

use scumble_model::plan::{Activation, Source};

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

static SNIPPETS: [Snippet; 12] = [
    Snippet { name: "activations", text: |_| Activation::ALL.map(|it| formulas::activation(it, &WGSL)).concat() },
    from_file!("blit"),
    from_file!("controls"),
    from_file!("convolution"),
    from_file!("fullscreen"),
    from_file!("hidden"),
    Snippet { name: "input", text: input },
    from_file!("island"),
    Snippet {
        name: "output",
        text: |_| format!("{}\n{}", include_str!("../wgsl/output.wgsl"), formulas::finish(&WGSL)),
    },
    from_file!("scene"),
    from_file!("srgb"),
    from_file!("unpack"),
];

fn input(depth: DepthTexture) -> String {
    // The argument of `textureLoad` that chooses mip level 0 of the one chooses sample 0 of the other.
    let depth_type = match depth {
        DepthTexture::Plain => "texture_2d<f32>",
        DepthTexture::Multisampled => "texture_multisampled_2d<f32>",
    };
    let mut text = String::from(include_str!("../wgsl/input.wgsl"));
    put!(text, "\n// near/z: 1 at the near plane, 0 at the sky.\n@group(0) @binding(1) var cnn_depth: {depth_type};\n");
    text.extend(Source::all().map(|source| formulas::source(source, &WGSL)));
    text
}

/// The names that `#include <name>` knows.
pub fn snippet_names() -> impl Iterator<Item = &'static str> {
    SNIPPETS.iter().map(|snippet| snippet.name)
}

/// The snippet with this name, which may be given with `.wgsl`.
pub(crate) fn find(name: &str) -> Option<&'static Snippet> {
    let stem = name.strip_suffix(".wgsl").unwrap_or(name);
    SNIPPETS.iter().find(|snippet| snippet.name == stem)
}
