//! What the hosts that only draw have in common: a fragment shader for each texture that a pass writes.

use std::collections::HashMap;

use scumble_model::{
    Style,
    plan::{Given, Level, Source},
};

use super::MOST_TEXTURES;
use crate::{
    BakeError,
    emit::{
        formulas, levels,
        pixel::{self, Textures},
        syntax::{Syntax, Type},
    },
    schedule::{self, Handed, Pass, Slot},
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

/// One fragment shader over the whole of a level.
pub(super) struct Draw {
    pass: Pass,
    slot: Slot,
    /// The frame's textures that it reads, and then those that earlier passes wrote, in the order of [`Handed::ALL`].
    pub inputs: Vec<String>,
    /// `None` is the result.
    pub output: Option<String>,
}

/// The draws of a style, in order. The passes at each level take turns with two sets of textures.
pub(super) fn draws(style: &Style) -> Vec<Draw> {
    let plan = style.network().plan();
    let mut draws = Vec::new();
    // For each number of halvings, the passes so far.
    let mut counts: HashMap<usize, usize> = HashMap::new();
    for pass in schedule::by_window(plan) {
        let halvings = pass.level.halvings();
        let mut inputs = vec![COLOUR.to_owned()];
        if needs(&pass.sources(plan), Given::Depth) {
            inputs.push(DEPTH.into());
        }
        for handed in Handed::ALL {
            for number in 0..pass.handed(handed).len() {
                let from = handed.halvings(halvings);
                inputs.push(texture_name(from, counts[&from] - 1, number));
            }
        }
        let count = counts.entry(halvings).or_default();
        for (number, &slot) in pass.writes.iter().enumerate() {
            let output = (!pass.is_last).then(|| texture_name(halvings, *count, number));
            draws.push(Draw { pass: pass.clone(), slot, inputs: inputs.clone(), output });
        }
        *count += 1;
    }
    draws
}

/// One of the textures that a pass writes, after so many others at its level.
fn texture_name(halvings: usize, passes_before: usize, number: usize) -> String {
    let set = if passes_before.is_multiple_of(2) { "even" } else { "odd" };
    if halvings == 0 { format!("cnn_{set}{number}") } else { format!("cnn_level{halvings}_{set}{number}") }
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
    /// The size of its output.
    pub fn level(&self) -> Level {
        self.pass.level
    }

    /// The name of one of the textures that it is handed.
    fn handed_name(&self, handed: Handed, texture: usize) -> &str {
        let from_here_on = Handed::ALL.into_iter().skip_while(|&other| other != handed);
        let count: usize = from_here_on.map(|other| self.pass.handed(other).len()).sum();
        &self.inputs[self.inputs.len() - count + texture]
    }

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

        let load = |handed, texture, at: &str| (host.load)(self.handed_name(handed, texture), at);
        let textures = Textures { load: &load, down: "cnn_down()" };
        text += &levels::functions(style, &self.pass, host.syntax, textures);
        let name = if self.pass.is_last { "cnn_change" } else { "cnn_draw" };
        text += &pixel::function(name, style, &self.pass, self.slot, host.syntax, textures);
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
        Given::Seed => format!("{}(cnn_controls.w)", host.syntax.name(Type::Uint)),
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
