//! The built-in snippets, and the names by which emitters call into them.

use scumble_model::Network;

macro_rules! snippets {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../wgsl/", $name, ".wgsl")))),*]
    };
}

const SNIPPETS: [(&str, &str); 12] = snippets!(
    "activations",
    "blit",
    "controls",
    "convolution",
    "fullscreen",
    "hidden",
    "input",
    "island",
    "output",
    "scene",
    "srgb",
    "unpack"
);

/// The names that `#include <name>` knows.
pub fn snippet_names() -> impl Iterator<Item = &'static str> {
    SNIPPETS.iter().map(|(name, _)| *name)
}

/// A snippet's own name and its text. The name may be given with `.wgsl`.
pub(crate) fn find(name: &str) -> Option<(&'static str, &'static str)> {
    SNIPPETS.into_iter().find(|snippet| snippet.0 == name.strip_suffix(".wgsl").unwrap_or(name))
}

/// The function that fetches this network's input, without its prefix.
pub(crate) fn input_function(network: &Network) -> &'static str {
    match network.depth() {
        None => "input",
        Some(_) => "input_log_depth",
    }
}
