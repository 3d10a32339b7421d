//! A material as a WGSL function, for a host that brings its own lights. Not part of the promised API.

use super::{Body, Compiled, Target, Text};
use crate::{
    Graph, Options, Problem,
    library::LIBRARY,
    lower::{Lowered, lower},
};

/// The bit of the helper that the host writes itself.
fn light() -> u128 {
    1 << LIBRARY.helpers.iter().position(|helper| helper.name == "sg_light").expect("it is in the library")
}

/// These helpers, and all that they reach.
fn reach(names: &[&str]) -> u128 {
    let named = LIBRARY.helpers.iter().filter(|helper| names.contains(&helper.name.as_str()));
    named.fold(0, |all, helper| all | helper.needs)
}

/// The helpers that host and material share.
fn shared() -> u128 {
    reach(&["sg_light", "sg_unit_vec3", "sg_to_display", "sg_to_linear", "sg_surface_gradient", "sg_fractal_noise"])
}

fn wgsl(helpers: u128) -> String {
    let mut text = Text(String::new());
    text.helpers(Target::Wgsl, helpers);
    text.0
}

pub(crate) fn helpers_named(names: &[&str]) -> String {
    wgsl(reach(names))
}

/// What a host lights with, and what [`Graph::compile_hosted`] leaves out.
pub fn host_helpers() -> String {
    wgsl(shared() & !light())
}

impl Graph {
    /// Gives `fn material(input: Varyings) -> vec4f` and its bindings as the pixel stage. The host supplies `frame`,
    /// `Varyings`, `sg_light` and [`host_helpers`].
    #[doc(hidden)]
    pub fn compile_hosted(&self, options: &Options) -> Result<Compiled, Problem> {
        let (Lowered { function, textures, parameters }, target) = (lower(self, options)?, Target::Wgsl);
        let mut text = Text(String::new());
        let (names, uses) = (text.resources(target, &textures, &parameters), function.uses());
        text.helpers(target, function.helpers(&LIBRARY, &uses) & !shared());
        text.0 += "fn material(input: Varyings) -> vec4f {\n";
        Body { text: &mut text.0, target, function: &function, names: &names, is_screen: false, variables: Vec::new() }
            .write(&uses, target.syntax().result);
        Ok(Compiled { vertex: String::new(), pixel: text.0, textures, parameters, is_screen: false })
    }
}
