//! One web page that runs `effect.wgsl`.

use scumble_model::Style;

use crate::{Effect, compose::generated};

/// A page that needs nothing but WebGPU. It shows the style on the built-in scene, or on a picture or video of the
/// viewer's.
pub fn bake_html(style: &Style) -> String {
    let effect = Effect::new(style);
    let look = serde_json::json!({ "tile": effect.passes[0].tile, "usesDepth": style.uses_depth() });
    let parts = [
        ("{{look}}", &*look.to_string()),
        ("{{scene}}", &generated(include_str!("../page/scene.wgsl"))),
        ("{{show}}", &generated(include_str!("../page/show.wgsl"))),
        ("{{script}}", concat!(include_str!("../page/depth.js"), "\n", include_str!("../page/page.js"))),
        ("{{effect}}", &effect.wgsl),
    ];
    parts.into_iter().fold(include_str!("../page/page.html").into(), |page, (mark, text)| page.replace(mark, text))
}
