//! What differs between the hosts. The generator writes GLSL's words, and `frames/` holds each host's fixed text.

/// In a pattern, `$0` and `$1` are arguments.
pub(super) struct Syntax {
    /// Each one's name in the manifest, what its files' names have before their extension, and their first lines.
    pub dialects: &'static [(&'static str, &'static str, &'static str)],
    /// Of the vertex shader, and of a pass.
    pub extensions: [&'static str; 2],
    /// Replacements for GLSL's words, in order.
    words: &'static [(&'static str, &'static str)],
    /// From a texture's name and its slot.
    pub texture: &'static str,
    /// From a texture's name and a pixel.
    pub load: &'static str,
    /// From a matrix with four numbers for each input, and the inputs.
    pub product: &'static str,
    /// Whether a look may change alpha. Players would premultiply by it.
    pub has_alpha: bool,
    /// Parts that each start with `//: name`.
    frame: &'static str,
}

pub(super) const GLSL: Syntax = Syntax {
    dialects: &[
        ("opengl", "", "#version 330 core\n"),
        (
            "webgl2",
            ".es",
            "#version 300 es\nprecision highp float;\nprecision highp int;\nprecision highp sampler2D;\n",
        ),
    ],
    extensions: ["vert", "frag"],
    words: &[],
    texture: "uniform sampler2D $0;\n",
    load: "texelFetch($0, $1, 0)",
    product: "mat4($0) * $1",
    has_alpha: true,
    frame: include_str!("../../frames/frame.glsl"),
};

pub(super) const HLSL: Syntax = Syntax {
    dialects: &[("hlsl", "", "")],
    extensions: ["hlsl", "hlsl"],
    words: &[("ivec", "int"), ("vec", "float")],
    texture: "Texture2D<float4> $0 : register(t$1);\n",
    load: "$0.Load(int3($1, 0))",
    product: "mul($1, float4x4($0))",
    has_alpha: true,
    frame: include_str!("../../frames/frame.hlsl"),
};

pub(super) const MPV: Syntax = Syntax {
    dialects: &[],
    words: &[(super::COLOUR, "HOOKED")],
    texture: "",
    load: "($0_mul * texelFetch($0_raw, $1, 0))",
    has_alpha: false,
    frame: include_str!("../../frames/frame.mpv"),
    ..GLSL
};

pub(super) fn part(frame: &'static str, name: &str) -> &'static str {
    let mut parts = frame.split("//: ").filter_map(|part| part.split_once('\n'));
    parts.find(|(title, _)| title.trim() == name).map_or("", |(_, text)| text)
}

pub(super) fn fill(pattern: &str, [first, second]: [&str; 2]) -> String {
    pattern.replace("$0", first).replace("$1", second)
}

impl Syntax {
    pub fn part(&self, name: &str) -> &'static str {
        part(self.frame, name)
    }

    /// GLSL in this host's words.
    pub fn name(&self, text: &str) -> String {
        self.words.iter().fold(text.into(), |text, (ours, theirs)| text.replace(ours, theirs))
    }
}
