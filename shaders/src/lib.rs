//! Scumble's shader text: the WGSL snippet library, the `#include` composer, and baking a style for a host.
//!
//! ```
//! use scumble_model::Style;
//! use scumble_shaders::{Effect, Shader, Target, bake};
//!
//! let style = Style::load("identity")?;
//! assert_eq!(Effect::new(&style).passes[0].entry, "main");
//! assert!(bake(&style, Target::Glsl)?.iter().any(|file| file.name == "manifest.json"));
//!
//! let shader = Shader::compose("mine.wgsl", "#include <activations>\nfn f() -> vec4f { return cnn_silu(vec4(1.0)); }")?;
//! shader.validate()?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// A style's plan is cut into passes by `schedule`, each pass is written by `emit`, and a file in `hosts` wraps them.

/// Appends a formatted line to a `String`.
macro_rules! put {
    ($text:expr, $($format:tt)*) => {{
        let line = format!($($format)*);
        $text.push_str(&line);
        $text.push('\n');
    }};
}

mod bake;
mod compose;
mod effect;
mod emit;
mod export;
mod hosts;
mod options;
mod schedule;
mod snippets;

pub use bake::{BakeError, BakedFile, Target, bake, bake_with};
pub use compose::{ComposeError, Shader, WgslLimit};
pub use effect::{Effect, EffectPass};
pub use export::{Export, ExportError};
#[doc(hidden)]
pub use hosts::wgpu;
pub use hosts::{
    glsl::bake_glsl,
    hlsl::bake_hlsl,
    html::bake_html,
    mpv::bake_mpv,
    wgsl::{bake_layers, bake_wgsl},
};
pub use options::BakeOptions;
pub use snippets::snippet_names;
