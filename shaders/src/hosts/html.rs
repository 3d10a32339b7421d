//! One web page that runs `effect.wgsl`.

use scumble_model::Style;
use serde_json::json;

use super::{Host, Layout};
use crate::{BakeOptions, BakedFile, Effect, compose::generated, snippets::DepthTexture};

const FILE: &str = "look.html";

pub(crate) const HOST: Host = Host {
    name: "html",
    label: "Web page",
    summary: "One WebGPU page that shows the look",
    layout: Layout::File { name: FILE },
    // The browser decodes pictures, to 8 bits.
    offers: BakeOptions { marks: false, fade: false, linear: false, hdr: false, ..BakeOptions::SURROUND },
    bake: |style, options| Ok(vec![BakedFile { name: FILE.into(), text: page(style, options) }]),
    caveat: |_, _| None,
};

/// A page that needs nothing but WebGPU. It shows the style on the built-in scene, or on a picture or video of the
/// viewer's.
pub fn bake_html(style: &Style) -> String {
    page(style, BakeOptions::default())
}

fn page(style: &Style, options: BakeOptions) -> String {
    let effect = Effect::with_options(style, options);
    let look = json!({
        "passes": super::package::dispatches(&effect),
        "scratchBytesPerPixel": effect.scratch_bytes_per_pixel,
        "usesDepth": style.uses_depth(),
        "usesGuide": style.uses_guide(),
        "hasScale": options.scale,
        "hasMask": options.mask,
        "learnedHeight": style.notes.learned_height,
    });
    // The page is a format string, so a name that is missing on either side fails to compile.
    format!(
        include_str!("../../page/page.html"),
        style_sheet = include_str!("../../page/page.css"),
        look = look,
        scene = generated(include_str!("../../page/scene.wgsl"), DepthTexture::Plain),
        show = generated(include_str!("../../page/show.wgsl"), DepthTexture::Plain),
        effect = effect.wgsl,
        script = concat!(include_str!("../../page/depth.js"), "\n", include_str!("../../page/page.js")),
    )
}

/// Whether this is a page that [`bake_html`] wrote, in any version, and that nobody has given a title of their own.
pub(crate) fn is_page(text: &str) -> bool {
    text.contains("<title>A Scumble look</title>") && text.contains(r#"<script id="effect-wgsl""#)
}
