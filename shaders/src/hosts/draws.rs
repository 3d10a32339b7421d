//! What the hosts that only draw have in common: a fragment shader for each texture that a pass writes.

use std::collections::HashMap;

use scumble_model::{
    Style,
    plan::{Given, Level},
};

use super::MOST_TEXTURES;
use crate::{
    BakeError, BakeOptions,
    emit::{
        formulas,
        levels::{self, SizeRule},
        pixel,
        surround::{Encodings, Room, Surround},
        syntax::{Syntax, Type},
    },
    schedule::{self, Handed, Pass, Slot},
};

/// The host's own textures.
pub(super) const COLOUR: &str = "cnn_colour";
const DEPTH: &str = "cnn_depth";
const GUIDE: &str = "cnn_guide";
const MASK: &str = "cnn_mask";
const UNDER: &str = "cnn_under";
/// Those of a grid.
const PREPARED: &str = "cnn_prepared";
const CHANGE: &str = "cnn_change";

/// A host's fixed text, and its way of reading textures.
pub(super) struct Wrapping {
    pub syntax: &'static Syntax,
    /// The line that declares a texture, from its name and its place among the draw's inputs.
    pub texture: fn(name: &str, index: usize) -> String,
    /// The expression that reads a texture at a pixel, and the one that reads the frame at `at`.
    pub load: fn(name: &str, at: &str) -> String,
    pub load_colour: fn(BakeOptions) -> String,
    /// The statements of a function that gives a texture's size.
    pub size: fn(name: &str) -> Vec<String>,
    /// Defines `cnn_controls`.
    pub head: &'static str,
    /// Defines `cnn_view`.
    pub view: fn(&Style) -> String,
    /// The entry point, which returns `cnn_draw(pixel)`.
    pub main: &'static str,
    /// Whether its own textures may start with the bottom row. The head then defines `cnn_upright(at, size)`.
    pub may_be_flipped: bool,
    /// Whether a look may change alpha.
    pub has_alpha: bool,
    pub room: Room,
}

/// What a draw works out.
pub(super) enum Job {
    /// A grid's learned pixels.
    Prepare,
    Network(Pass, Slot),
    /// The result, from a grid's change.
    Spread,
}

/// One fragment shader over the whole of a texture.
pub(super) struct Draw {
    pub job: Job,
    /// The frame's textures that it reads, and then those that earlier passes wrote, in the order of [`Handed::ALL`].
    pub inputs: Vec<String>,
    /// `None` is the result.
    pub output: Option<String>,
}

/// A style's draws for one host, in order.
pub(super) struct Drawing<'a> {
    pub surround: Surround<'a>,
    pub draws: Vec<Draw>,
    host: &'a Wrapping,
}

impl<'a> Drawing<'a> {
    pub fn new(style: &'a Style, options: BakeOptions, host: &'a Wrapping) -> Self {
        let surround = Surround::new(style, options, Encodings::of(options), host.room);
        let mut draws = network_draws(&surround);
        if surround.has_grid() {
            let inputs = names(&[(COLOUR, true), (DEPTH, style.uses_depth())]);
            draws.insert(0, Draw { job: Job::Prepare, inputs, output: Some(PREPARED.into()) });
            let inputs = names(&[(COLOUR, true), (MASK, options.mask), (UNDER, options.fade), (CHANGE, true)]);
            draws.push(Draw { job: Job::Spread, inputs, output: None });
        }
        Self { surround, draws, host }
    }

    /// The same, for a host that can bind only so many textures.
    pub fn limited(self) -> Result<Self, BakeError> {
        let most = self.draws.iter().map(|draw| draw.inputs.len()).max().unwrap_or(0);
        if most > MOST_TEXTURES { Err(BakeError::Inputs(most)) } else { Ok(self) }
    }

    /// The size of a draw's output.
    pub fn size_rule(&self, draw: &Draw) -> SizeRule {
        match &draw.job {
            Job::Prepare => self.surround.size_rule(Level::Full),
            Job::Network(pass, _) => self.surround.size_rule(pass.level),
            Job::Spread => SizeRule::of(Level::Full),
        }
    }

    /// A draw's whole fragment shader, but for any version line.
    pub fn shader(&self, draw: &Draw) -> String {
        let Self { surround, host, .. } = self;
        let mut text = String::new();
        for (index, name) in draw.inputs.iter().enumerate() {
            text += &(host.texture)(name, index);
        }
        if surround.options.has_view() {
            text += &(host.view)(&surround.style);
        }
        text += host.syntax.prelude;
        text += host.head;
        text.extend(draw.inputs.iter().map(|name| self.load_functions(name)));

        let mut own = String::new();
        if let Job::Network(pass, slot) = &draw.job {
            own += &self.network_functions(draw, pass, *slot);
        }
        own += &host.syntax.function("cnn_draw", &[(Type::Int2, "at")], Type::Float4, &self.draw_statements(draw));
        text + &surround.library.needed_by(&own, host.syntax) + &own + host.main
    }

    /// The functions through which the surround reads a texture, if it does.
    fn load_functions(&self, name: &str) -> String {
        let Self { surround, host, .. } = self;
        let mut text = String::new();
        let size = match name {
            COLOUR | DEPTH | GUIDE => Some("cnn_frame_size".to_owned()),
            MASK | UNDER => Some(format!("{name}_size")),
            PREPARED | CHANGE => None,
            _ => return text,
        };
        let mut statements = Vec::new();
        if let Some(size) = size {
            if name != DEPTH && name != GUIDE {
                text += &host.syntax.function(&size, &[], Type::Int2, &(host.size)(name));
            }
            statements.extend(host.may_be_flipped.then(|| format!("at = cnn_upright(at, {size}());")));
        }
        let texel = if name == COLOUR { (host.load_colour)(surround.options) } else { (host.load)(name, "at") };
        statements.push(format!("return {texel};"));
        text + &host.syntax.function(
            &name.replace("cnn_", "cnn_load_"),
            &[(Type::Int2, "at")],
            Type::Float4,
            &statements,
        )
    }

    /// `cnn_slot(pixel)`, with all that it calls but the surround.
    fn network_functions(&self, draw: &Draw, pass: &Pass, slot: Slot) -> String {
        let Self { surround, host, .. } = self;
        let plan = surround.style.network().plan();
        let mut text = String::from_iter(pass.sources(plan).into_iter().map(|it| formulas::source(it, host.syntax)));
        text.extend(pixel::activations(plan, pass).into_iter().map(|it| formulas::activation(it, host.syntax)));

        let load = |handed: Handed, texture: usize, at: &str| {
            let from_here_on = Handed::ALL.into_iter().skip_while(|&other| other != handed);
            let count: usize = from_here_on.map(|other| pass.handed(other).len()).sum();
            let name = &draw.inputs[draw.inputs.len() - count + texture];
            if surround.has_phases() { (host.load)(name, &format!("cnn_texel({at})")) } else { (host.load)(name, at) }
        };
        text += &levels::functions(&surround.style, pass, host.syntax, &load);
        text + &pixel::function("cnn_slot", &surround.style, pass, slot, host.syntax, &load)
    }

    fn draw_statements(&self, draw: &Draw) -> Vec<String> {
        let Self { surround, host, .. } = self;
        let (level, value) = match &draw.job {
            Job::Prepare => (Level::Full, "cnn_prepare(pixel)"),
            Job::Network(pass, _) if pass.is_last && surround.has_grid() => {
                (pass.level, "cnn_output(pixel, cnn_slot(pixel))")
            }
            Job::Network(pass, _) => (pass.level, "cnn_slot(pixel)"),
            Job::Spread => (Level::Full, "cnn_spread(pixel)"),
        };
        let mut statements = Vec::new();
        if draw.output.is_none() {
            let pixel = if host.may_be_flipped { "cnn_upright(at, cnn_frame_size())" } else { "at" };
            statements.push(host.syntax.variable(Type::Int2, "pixel", pixel));
            statements.push(host.syntax.variable(Type::Float4, "change", value));
            statements.extend((!host.has_alpha).then(|| "change.a = 0.0;".to_owned()));
            statements.push("return cnn_blend(pixel, change);".into());
            return statements;
        }
        if surround.has_grid() {
            // The texture is made for a scale of 1, and a larger one may leave most of it unused.
            statements.push(host.syntax.variable(
                Type::Int2,
                "used",
                &format!("{} * cnn_phases()", levels::size(level)),
            ));
            let nothing = host.syntax.splat(Type::Float4, "0.0");
            statements.push(format!("if (at.x >= used.x || at.y >= used.y) return {nothing};"));
        }
        statements.push(host.syntax.variable(
            Type::Int2,
            "pixel",
            if surround.has_phases() { "cnn_enter(at)" } else { "at" },
        ));
        statements.push(format!("return {value};"));
        statements
    }
}

/// Those that are wanted.
fn names(textures: &[(&str, bool)]) -> Vec<String> {
    textures.iter().filter(|(_, is_wanted)| *is_wanted).map(|(name, _)| (*name).to_owned()).collect()
}

/// The passes at each level take turns with two sets of textures.
fn network_draws(surround: &Surround) -> Vec<Draw> {
    let plan = surround.style.network().plan();
    let has_grid = surround.has_grid();
    let mut draws = Vec::new();
    // For each number of halvings, the passes so far.
    let mut counts: HashMap<usize, usize> = HashMap::new();
    for pass in schedule::by_window(plan) {
        let halvings = pass.level.halvings();
        let gives_result = pass.is_last && !has_grid;
        let needs = |given| pass.sources(plan).iter().any(|source| source.needs(given));
        let mut inputs = names(&[
            (COLOUR, true),
            (DEPTH, !has_grid && needs(Given::Depth)),
            (GUIDE, needs(Given::Guide)),
            (MASK, gives_result && surround.options.mask),
            (UNDER, gives_result && surround.options.fade),
            (PREPARED, has_grid),
        ]);
        for handed in Handed::ALL {
            for number in 0..pass.handed(handed).len() {
                let from = handed.halvings(halvings);
                inputs.push(texture_name(from, counts[&from] - 1, number));
            }
        }
        let count = counts.entry(halvings).or_default();
        for (number, &slot) in pass.writes.iter().enumerate() {
            let output = if pass.is_last { CHANGE.into() } else { texture_name(halvings, *count, number) };
            let output = (!gives_result).then_some(output);
            draws.push(Draw { job: Job::Network(pass.clone(), slot), inputs: inputs.clone(), output });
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
