//! What the hosts that only draw have in common: a fragment shader for each texture that a pass writes, or for
//! several at once.

use std::collections::HashMap;

use scumble_model::{
    Style,
    plan::{Given, Level},
};

use super::{MOST_TEXTURES, textures};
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
pub(super) const DEPTH: &str = "cnn_depth";
const GUIDE: &str = "cnn_guide";
pub(super) const MASK: &str = "cnn_mask";
const UNDER: &str = "cnn_under";
/// Those of a grid.
const PREPARED: &str = "cnn_prepared";
const CHANGE: &str = "cnn_change";

/// The function that works out a draw's slots.
const SLOT: &str = "cnn_slot";
/// The targets that a draw can have at the least in WebGL 2.
const MOST_TARGETS: usize = 4;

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
    /// The entry point, which returns `cnn_draw(pixel)`. After that call, these variables hold any further targets' values.
    pub main: fn(further: &[String]) -> String,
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
    Network(Pass, Vec<Slot>),
    /// The result, from a grid's change.
    Spread,
}

/// One fragment shader over the whole of a texture.
pub(super) struct Draw {
    pub job: Job,
    /// The frame's textures that it reads, and then those that earlier passes wrote, in the order of [`Handed::ALL`].
    pub inputs: Vec<String>,
    /// Its targets. With none, it draws the result.
    pub outputs: Vec<String>,
}

/// A style's draws for one host, in order.
pub(super) struct Drawing<'a> {
    pub surround: Surround<'a>,
    pub draws: Vec<Draw>,
    host: &'a Wrapping,
    textures: HashMap<Slot, String>,
}

impl<'a> Drawing<'a> {
    pub fn new(style: &'a Style, options: BakeOptions, host: &'a Wrapping) -> Self {
        let surround = Surround::new(style, options, Encodings::of(options), host.room);
        let passes = schedule::by_window(surround.style.network().plan());
        let textures = textures::names(&surround.style, &passes);
        let mut draws = Vec::from_iter(passes.iter().flat_map(|pass| network_draws(&surround, pass, &textures)));
        if surround.has_grid() {
            let inputs = names(&[(COLOUR, true), (DEPTH, style.uses_depth())]);
            draws.insert(0, Draw { job: Job::Prepare, inputs, outputs: vec![PREPARED.into()] });
            let inputs = names(&[(COLOUR, true), (MASK, options.mask), (UNDER, options.fade), (CHANGE, true)]);
            draws.push(Draw { job: Job::Spread, inputs, outputs: Vec::new() });
        }
        Self { surround, draws, host, textures }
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

    /// The format of a draw's outputs.
    pub fn format(&self, draw: &Draw) -> &'static str {
        let Surround { style, options, .. } = &self.surround;
        let is_half = |pass: &Pass| pass.is_last || pass.hands_on_half(style.network().plan(), style.precision());
        match &draw.job {
            _ if draw.outputs.is_empty() && !options.is_linear() => "rgba8",
            Job::Prepare => "rgba32f",
            Job::Network(pass, _) if !is_half(pass) => "rgba32f",
            Job::Network(..) | Job::Spread => "rgba16f",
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
        if let Job::Network(pass, slots) = &draw.job {
            own += &self.network_functions(pass, slots);
        }
        own += &host.syntax.function("cnn_draw", &[(Type::Int2, "at")], Type::Float4, &self.draw_statements(draw));
        let further = Vec::from_iter((1..draw.outputs.len()).map(|index| pixel::further_slot(SLOT, index)));
        text + &surround.library.needed_by(&own, host.syntax) + &own + &(host.main)(&further)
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
    fn network_functions(&self, pass: &Pass, slots: &[Slot]) -> String {
        let Self { surround, host, .. } = self;
        let plan = surround.style.network().plan();
        let mut text = String::from_iter(pass.sources(plan).into_iter().map(|it| formulas::source(it, host.syntax)));
        text.extend(pixel::activations(plan, pass).into_iter().map(|it| formulas::activation(it, host.syntax)));

        let load = |handed: Handed, texture: usize, at: &str| {
            let name = &self.textures[&pass.handed(handed)[texture]];
            if surround.has_phases() { (host.load)(name, &format!("cnn_texel({at})")) } else { (host.load)(name, at) }
        };
        text += &levels::functions(&surround.style, pass, host.syntax, &load);
        text + &pixel::function(SLOT, &surround.style, pass, slots, host.syntax, &load)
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
        if draw.outputs.is_empty() {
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

fn network_draws(surround: &Surround, pass: &Pass, textures: &HashMap<Slot, String>) -> Vec<Draw> {
    let plan = surround.style.network().plan();
    let has_grid = surround.has_grid();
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
    let handed = Handed::ALL.into_iter().flat_map(|handed| pass.handed(handed));
    inputs.extend(handed.filter(|&&slot| pass.uses(plan, slot)).map(|slot| textures[slot].clone()));
    let draw = |slots: &[Slot]| {
        let outputs = if pass.is_last {
            names(&[(CHANGE, has_grid)])
        } else {
            slots.iter().map(|slot| textures[slot].clone()).collect()
        };
        Draw { job: Job::Network(pass.clone(), slots.to_vec()), inputs: inputs.clone(), outputs }
    };
    pass.made().chunks(if surround.options.mrt { MOST_TARGETS } else { 1 }).map(draw).collect()
}
