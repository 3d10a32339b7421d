//! A material as a WGSL function, for a host that brings its own lights.

use crate::{
    Compiled, Graph, Options, Problem, Target, Type,
    emit::Source,
    library::{HelperId, HelperSet, LIBRARY},
    lower::lower,
};

/// The helper that the host writes itself.
fn light() -> HelperId {
    LIBRARY.helper_id("light", Type::Float)
}

/// The helpers that host and material share.
fn shared_helpers() -> HelperSet {
    reached_from(&[
        light(),
        LIBRARY.helper_id("unit", Type::Vec3),
        LIBRARY.helper_id("to_display", Type::Float),
        LIBRARY.helper_id("to_linear", Type::Float),
        LIBRARY.helper_id("surface_gradient", Type::Float),
        LIBRARY.helper_id("fractal_noise", Type::Float),
    ])
}

/// These helpers, and all that they call.
pub(super) fn reached_from(helpers: &[HelperId]) -> HelperSet {
    helpers.iter().map(|&id| LIBRARY.helper(id).reaches).fold(HelperSet::EMPTY, HelperSet::union)
}

pub(super) fn helpers_wgsl(helpers: HelperSet) -> String {
    let mut source = Source::new(Target::Wgsl);
    source.helpers(helpers);
    source.text
}

/// What a host lights with, and what [`Graph::compile_hosted`] leaves out.
pub fn host_helpers() -> String {
    helpers_wgsl(shared_helpers().without(HelperSet::only(light())))
}

impl Graph {
    /// Gives `fn material(input: Varyings) -> vec4f` and its bindings as the pixel stage. The host supplies `frame`,
    /// `Varyings`, `sg_light` and [`host_helpers`].
    #[doc(hidden)]
    pub fn compile_hosted(&self, options: &Options) -> Result<Compiled, Problem> {
        let lowered = lower(self, options)?;
        let target = Target::Wgsl;
        let is_screen = false;
        let mut source = Source::new(target);
        source.pixel_stage(&lowered, "fn material(input: Varyings) -> vec4f {\n", is_screen, shared_helpers());
        Ok(Compiled {
            vertex: String::new(),
            pixel: source.text,
            textures: lowered.textures,
            parameters: lowered.parameters,
            is_screen,
            target,
        })
    }
}
