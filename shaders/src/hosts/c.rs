//! A C header for demos: the fused kernel as WGSL and as GLSL, with its weights as bytes.
//!
//! After brotli, bytes take about an eighth less than the decimal numbers of `effect.wgsl`, which hide that most weights
//! are small.

use scumble_model::{
    Style,
    plan::{QuantisedMatrix, tokens},
};

use super::{Host, Layout, package};
use crate::{
    BakeError, BakeOptions, BakedFile, Effect,
    emit::{
        compact::{self, DepthBuffer},
        compute_glsl, list, substitute,
    },
};

const HEADER: &str = "scumble_look.h";

pub(crate) const HOST: Host = Host {
    name: "c",
    label: "C",
    summary: "A C header with the minified shader as WGSL and GLSL, for demos, into a folder",
    layout: Layout::Package { numbered: &[], fixed: &[HEADER, "README.md"] },
    offers: BakeOptions::SURROUND,
    bake,
    caveat: |_, _| None,
};

/// With so many levels, each of the four weights in a number is a byte.
const BASE: u32 = *QuantisedMatrix::LEVELS.end();
/// What stands in a packed shader for its next four bytes.
const PLACEHOLDER: char = '$';

/// OpenGL's textures start with the bottom row, and looks count from the top.
const UPSIDE_DOWN: &str = "\
#define texelFetch(t,p,l) texelFetch(t,ivec2((p).x,textureSize(t,0).y-1-(p).y),0)
#define imageStore(t,p,c) imageStore(t,ivec2((p).x,imageSize(t).y-1-(p).y),c)
";

fn bake(style: &Style, options: BakeOptions) -> Result<Vec<BakedFile>, BakeError> {
    let in_bytes = style.quantised().iter().map(|matrix| QuantisedMatrix { levels: BASE, ..matrix.clone() });
    let mut in_bytes =
        Style::new(style.network().clone(), in_bytes.collect()).expect("any weights fit the most levels");
    in_bytes.notes = style.notes.clone();
    let effect = Effect::with_options(&in_bytes, options);
    let glsl =
        UPSIDE_DOWN.to_owned() + &compute_glsl::translate(&compact::effect(&in_bytes, options, DepthBuffer::Standard));
    let (wgsl_text, wgsl_weights) = packed(&effect.wgsl);
    let (glsl_text, glsl_weights) = packed(&glsl);

    let flag = |is_set: bool| u8::from(is_set).to_string();
    let passes = &effect.passes;
    let words = [
        ("USES_DEPTH", flag(style.uses_depth())),
        ("USES_GUIDE", flag(style.uses_guide())),
        ("HAS_VIEW", flag(options.has_view())),
        ("HAS_MASK", flag(options.mask)),
        ("HAS_FADE", flag(options.fade)),
        ("IS_HDR", flag(options.hdr)),
        ("LEARNED_HEIGHT", style.notes.learned_height.unwrap_or(0).to_string()),
        ("SCRATCH_BYTES", effect.scratch_bytes_per_pixel.to_string()),
        ("PASS_COUNT", passes.len().to_string()),
        ("ENTRIES", list(passes.iter().map(|pass| format!("{:?}", pass.entry)))),
        ("TILES", list(passes.iter().map(|pass| format!("{{{}}}", list(pass.tile))))),
        ("WGSL_SIZE", (effect.wgsl.len() + 1).to_string()),
        ("WGSL_TEXT", wgsl_text),
        ("WGSL_WEIGHTS", wgsl_weights),
        ("GLSL_SIZE", (glsl.len() + 1).to_string()),
        ("GLSL_TEXT", glsl_text),
        ("GLSL_WEIGHTS", glsl_weights),
    ];
    let words = Vec::from_iter(words.iter().map(|(word, text)| (*word, text.as_str())));
    Ok(vec![
        package::file(HEADER, &substitute(include_str!("../../engines/c/look.h"), &words)),
        package::file("README.md", include_str!("../../engines/c/README.md")),
    ])
}

/// A shader as C: the string without its long numbers, and the bytes of those.
fn packed(shader: &str) -> (String, String) {
    let mut text = String::new();
    let mut bytes = Vec::new();
    for token in tokens(shader) {
        let digits = token.trim_end_matches('u');
        match digits.parse::<u32>() {
            Ok(number) if (1000..BASE.pow(4)).contains(&number) => {
                bytes.extend([3, 2, 1, 0].map(|place| number / BASE.pow(place) % BASE));
                text.push(PLACEHOLDER);
                text += &token[digits.len()..];
            }
            _ => text += token,
        }
    }
    // An array can't be empty.
    bytes.push(0);
    let text_lines = text.as_bytes().chunks(110).map(|line| format!("    {:?}", String::from_utf8_lossy(line)));
    let byte_lines = bytes.chunks(24).map(|line| format!("    {},", list(line)));
    (Vec::from_iter(text_lines).join("\n"), Vec::from_iter(byte_lines).join("\n"))
}
