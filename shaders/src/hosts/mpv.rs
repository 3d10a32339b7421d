//! A user shader for mpv and libplacebo.

use scumble_model::Style;

use super::{
    Host, Layout,
    draws::{self, Wrapping},
};
use crate::{BakeError, BakedFile, bake::MARK, emit::syntax::GLSL};

const FILE: &str = "mpv.glsl";

pub(crate) const HOST: Host = Host {
    name: "mpv",
    label: "mpv",
    summary: "One user shader for mpv and libplacebo",
    layout: Layout::File { name: FILE },
    bake: |style| Ok(vec![BakedFile { name: FILE.into(), text: bake_mpv(style)? }]),
};

const HEAD: &str = "\
// The first number is the strength, which the last pass reads.
const vec4 cnn_controls = vec4(1.0, 1.0, 0.0, 0.0);

ivec2 cnn_size() { return ivec2(HOOKED_size); }
int cnn_down() { return 1; }

// The picture comes in 16-bit floats. Rounding it to quarters of a 255th gives 8-bit values back exactly.
vec4 cnn_colour_at(ivec2 at) {
    return floor(cnn_saturate(HOOKED_mul * texelFetch(HOOKED_raw, at, 0)) * 1020.0 + 0.5) / 1020.0;
}

";

const MAIN: &str = "\
vec4 hook() {
    return cnn_draw(ivec2(HOOKED_pos * HOOKED_size));
}
";

const WRAPPING: Wrapping = Wrapping {
    syntax: &GLSL,
    // The player declares whatever a pass binds.
    texture: |_, _| String::new(),
    load: |name, at| format!("({name}_mul * texelFetch({name}_raw, {at}, 0))"),
    head: HEAD,
    main: MAIN,
    // Players would premultiply by it.
    has_alpha: false,
};

/// A user shader for mpv and libplacebo.
pub fn bake_mpv(style: &Style) -> Result<String, BakeError> {
    if style.uses_depth() {
        return Err(BakeError::NeedsDepth);
    }
    let draws = draws::limited_draws(style)?;
    let mut text = format!("{MARK}\n");
    for (index, draw) in draws.iter().enumerate() {
        put!(text, "\n//!DESC Scumble {}/{}\n//!HOOK MAIN", index + 1, draws.len());
        for input in &draw.inputs {
            put!(text, "//!BIND {}", if input == draws::COLOUR { "HOOKED" } else { input });
        }
        // The last pass saves nothing, and so replaces the picture.
        if let Some(output) = &draw.output {
            put!(text, "//!SAVE {output}\n//!COMPONENTS 4");
        }
        text += &draw.shader(style, &WRAPPING);
    }
    Ok(text)
}
