//! An asset for the crate `bevy_scumble`, which makes its shaders from the style itself.

use scumble_model::Style;

use super::{Host, Layout, package};
use crate::{BakeError, BakeOptions, BakedFile, bake::MARK_WORDS};

const ASSET: &str = "look.scumble";

pub(crate) const HOST: Host = Host {
    name: "bevy",
    label: "Bevy",
    summary: "An asset for the plugin bevy_scumble, into a folder",
    layout: Layout::Package { numbered: &[], fixed: &[ASSET, "README.md"] },
    offers: BakeOptions { f16: true, ..BakeOptions::STEERING },
    bake,
    caveat: |_, _| None,
};

fn bake(style: &Style, _: BakeOptions) -> Result<Vec<BakedFile>, BakeError> {
    // JSON has no comments, and readers of a style pass over a key that they don't know.
    let text = style.to_json().replacen('{', &format!("{{\n  \"about\": \"{MARK_WORDS}\","), 1);
    let readme = package::file("README.md", include_str!("../../engines/bevy/README.md"));
    Ok(vec![BakedFile { name: ASSET.into(), text }, readme])
}
