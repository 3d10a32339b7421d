//! Scumble's shader text: the WGSL snippet library, the `#include` composer, and the emitters that bake a style.
//!
//! ```
//! use scumble_model::Style;
//! use scumble_shaders::{Effect, Shader};
//!
//! let effect = Effect::new(&Style::load("identity")?);
//! assert_eq!(effect.passes[0].entry, "main");
//!
//! let shader = Shader::compose("mine.wgsl", "#include <activations>\nfn f() -> vec4f { return cnn_silu(vec4(1.0)); }")?;
//! shader.validate()?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

/// Appends a formatted line to a `String`.
macro_rules! put {
    ($text:expr, $($format:tt)*) => {{
        $text.push_str(&format!($($format)*));
        $text.push('\n');
    }};
}

mod bake;
mod compose;
mod effect;
mod fused;
mod layer;
mod page;
#[doc(hidden)]
pub mod passes;
mod portable;
mod snippets;
mod weights;

#[doc(hidden)]
pub use bake::MARK;
pub use bake::{BakedFile, bake_layers, bake_wgsl};
pub use compose::{ComposeError, Shader};
pub use effect::{Effect, EffectPass};
pub use page::bake_html;
pub use portable::{BakeError, bake_glsl, bake_hlsl, bake_mpv};
pub use snippets::snippet_names;
