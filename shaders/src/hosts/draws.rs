//! What the hosts that only draw have in common: a fragment shader for each texture that a pass writes.

use scumble_model::{
    Style,
    plan::{Given, Source},
};

use super::MOST_TEXTURES;
use crate::{
    BakeError,
    emit::{
        formulas, pixel,
        syntax::{Syntax, Type},
    },
    schedule::{self, Pass, Slot},
};

pub(super) const COLOUR: &str = "cnn_colour";
const DEPTH: &str = "cnn_depth";

/// A host's fixed text, and its way of reading textures.
pub(super) struct Wrapping {
    pub syntax: &'static Syntax,
    /// The line that declares a texture, from its name and its place among the draw's inputs.
    pub texture: fn(name: &str, index: usize) -> String,
    /// The expression that reads a texture at a pixel.
    pub load: fn(name: &str, at: &str) -> String,
    /// Defines `cnn_controls`, `cnn_size()`, `cnn_colour_at(at)`, and `cnn_down()`: 1 if rows run downwards, else -1.
    pub head: &'static str,
    /// The entry point, which returns `cnn_draw(pixel)`.
    pub main: &'static str,
    /// Whether a look may change alpha.
    pub has_alpha: bool,
}

/// One fragment shader over the whole frame.
pub(super) struct Draw {
    pass: Pass,
    slot: Slot,
    /// The frame's textures that it reads, and then those that the pass before wrote.
    pub inputs: Vec<String>,
    /// `None` is the result.
    pub output: Option<String>,
}

/// The draws of a style, in order. Passes take turns with two sets of textures.
pub(super) fn draws(style: &Style) -> Vec<Draw> {
    let plan = style.network().plan();
    let mut draws = Vec::new();
    let mut handed_on: Vec<String> = Vec::new();
    for (index, pass) in schedule::by_window(plan).into_iter().enumerate() {
        let mut inputs = vec![COLOUR.to_owned()];
        if needs(&pass.sources(plan), Given::Depth) {
            inputs.push(DEPTH.into());
        }
        inputs.append(&mut handed_on);
        let set = if index % 2 == 0 { "even" } else { "odd" };
        for (number, &slot) in pass.writes.iter().enumerate() {
            let output = (!pass.is_last).then(|| format!("cnn_{set}{number}"));
            handed_on.extend(output.clone());
            draws.push(Draw { pass: pass.clone(), slot, inputs: inputs.clone(), output });
        }
    }
    draws
}

/// The same, for a host that can bind only so many textures.
pub(super) fn limited_draws(style: &Style) -> Result<Vec<Draw>, BakeError> {
    let draws = draws(style);
    let most = draws.iter().map(|draw| draw.inputs.len()).max().unwrap_or(0);
    if most > MOST_TEXTURES { Err(BakeError::Inputs(most)) } else { Ok(draws) }
}

fn needs(sources: &[Source], given: Given) -> bool {
    sources.iter().any(|source| source.needs(given))
}

impl Draw {
    /// The whole fragment shader, but for any version line.
    pub fn shader(&self, style: &Style, host: &Wrapping) -> String {
        let plan = style.network().plan();
        let sources = self.pass.sources(plan);
        let mut text = String::new();
        for (index, name) in self.inputs.iter().enumerate() {
            text += &(host.texture)(name, index);
        }
        text += host.syntax.prelude;
        text += host.head;
        text += &neighbour_function(host.syntax);
        for given in Given::ALL.into_iter().filter(|&given| needs(&sources, given)) {
            text.extend(given_function(given, host));
        }
        text.extend(sources.iter().map(|&source| formulas::source(source, host.syntax)));
        for activation in pixel::activations(plan, &self.pass) {
            text += &formulas::activation(activation, host.syntax);
        }

        let handed_on = &self.inputs[self.inputs.len() - self.pass.reads.len()..];
        let load = |texture: usize, at: &str| (host.load)(&handed_on[texture], at);
        let name = if self.pass.is_last { "cnn_change" } else { "cnn_draw" };
        text += &pixel::function(name, style, &self.pass, self.slot, host.syntax, &load);
        if self.pass.is_last {
            text += &result_function(host);
        }
        text + host.main
    }
}

/// A neighbour, right and down. Beyond the picture, its edge repeats.
fn neighbour_function(syntax: &Syntax) -> String {
    let int2 = syntax.name(Type::Int2);
    let body = format!("return clamp(pixel + {int2}(x, y * cnn_down()), {int2}(0, 0), cnn_size() - 1);");
    syntax.function("cnn_neighbour", &[(Type::Int2, "pixel"), (Type::Int, "x"), (Type::Int, "y")], Type::Int2, &[body])
}

/// `cnn_GIVEN_at(at)`, unless the host's head defines it.
fn given_function(given: Given, host: &Wrapping) -> Option<String> {
    let float2 = host.syntax.name(Type::Float2);
    let uint2 = host.syntax.name(Type::Uint2);
    let value = match given {
        Given::Colour => return None,
        Given::Depth => format!("clamp({}.x * cnn_controls.y, 0.0, 1.0)", (host.load)(DEPTH, "at")),
        Given::Uv => format!("((2.0 * {float2}(at) + 1.0) / {float2}(cnn_size()) - 1.0) * {float2}(1, cnn_down())"),
        Given::Pixel => format!("{uint2}(at.x, cnn_down() > 0 ? at.y : cnn_size().y - 1 - at.y)"),
    };
    let name = format!("cnn_{}_at", given.name());
    Some(host.syntax.function(&name, &[(Type::Int2, "at")], formulas::given_type(given), &[format!("return {value};")]))
}

/// The last draw's `cnn_draw`, which makes the plan's output a colour.
fn result_function(host: &Wrapping) -> String {
    let mut statements = vec![host.syntax.variable(Type::Float4, "change", "cnn_change(pixel)")];
    if !host.has_alpha {
        statements.push("change.a = 0.0;".into());
    }
    statements.push("return clamp(cnn_finish(cnn_colour_at(pixel), change, cnn_controls.x), 0.0, 1.0);".into());
    formulas::finish(host.syntax)
        + &host.syntax.function("cnn_draw", &[(Type::Int2, "pixel")], Type::Float4, &statements)
}
