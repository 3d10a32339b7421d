//! A material as a WGSL function, for a host that brings its own lights.

use crate::{
    Graph, Options, Parameter, Problem, Target, Texture, Type,
    emit::{Access, RETURN, Source, WGSL_ACCESS, WGSL_FRAME},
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

/// A material's WGSL, and what it reads.
#[derive(Clone, Debug)]
pub struct Hosted {
    /// Its bindings, and `fn material(input: Varyings) -> vec4f`. A clipped one also has `material_kept`, which gives 0
    /// or 1 and reads no shadow. One that moves its vertices has `material_offset`, which gives a `vec3f`.
    pub wgsl: String,
    /// By slot.
    pub textures: Vec<Texture>,
    /// In the order of the parameter buffer.
    pub parameters: Vec<Parameter>,
    /// Whether it has `material_offset`.
    pub moves_vertices: bool,
}

impl Graph {
    /// The host supplies `frame`, `Varyings`, `sg_light`, `sun_shadow` and [`host_helpers`].
    #[doc(hidden)]
    pub fn compile_hosted(&self, options: &Options) -> Result<Hosted, Problem> {
        let lowered = lower(self, options)?;
        let function = &lowered.function;
        let access = Access { to_sun: "frame.to_sun", sunlight: "frame.sunlight", ..WGSL_ACCESS };
        let uses = function.uses_for(lowered.offset.into_iter().chain([function.result]));

        let mut source = Source::new(Target::Wgsl);
        let uniforms = source.bindings(&WGSL_FRAME, &lowered.textures, &lowered.parameters);
        source.helpers(function.helpers(&LIBRARY, &uses).without(shared_helpers()));
        if let Some(offset) = lowered.offset {
            source.text.push_str("fn material_offset(input: Varyings) -> vec3f {\n");
            source.body(&access.for_vertices(), function, &uniforms, &[(RETURN, offset)]);
        }
        if let Some(kept) = lowered.kept {
            source.text.push_str("fn material_kept(input: Varyings) -> f32 {\n");
            source.body(&access.unshadowed(), function, &uniforms, &[(RETURN, kept)]);
        }
        source.text.push_str("fn material(input: Varyings) -> vec4f {\n");
        let mut results = Vec::from_iter(lowered.kept.map(|kept| (WGSL_FRAME.discard, kept)));
        results.push((RETURN, function.result));
        source.body(&access, function, &uniforms, &results);

        let moves_vertices = lowered.offset.is_some();
        Ok(Hosted { wgsl: source.text, textures: lowered.textures, parameters: lowered.parameters, moves_vertices })
    }
}
