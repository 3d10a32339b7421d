//! What stands between a frame and a network in a shader, for the options that a look is baked with.

use std::borrow::Cow;

use scumble_model::{
    Controls, Style,
    plan::{
        Given, Level,
        surround::{Detail, Scaling},
    },
};

use super::{levels::SizeRule, library::Library, list, substitute};
use crate::BakeOptions;

const SURROUND: &str = include_str!("../../wgsl/frames/surround.wgsl");
const GRID: &str = include_str!("../../wgsl/frames/grid.wgsl");

/// For each texture of colour, whether a shader reads or writes linear light there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is named for its texture")]
pub struct Encodings {
    pub colour: bool,
    pub under: bool,
    pub result: bool,
}

impl Encodings {
    /// All alike.
    pub(crate) fn of(options: BakeOptions) -> Self {
        let is_linear = options.is_linear();
        Self { colour: is_linear, under: is_linear, result: is_linear }
    }
}

/// How large a host's textures may be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Room {
    /// As large as any scale needs.
    Any,
    /// About the frame's size, so that the scale is at least 1.
    Frame,
}

pub(crate) struct Surround<'a> {
    /// What the network's passes are written from.
    pub style: Cow<'a, Style>,
    pub options: BakeOptions,
    /// Set if the network runs on a grid. It allows only what the options need.
    pub scaling: Option<Scaling>,
    pub library: Library,
}

impl<'a> Surround<'a> {
    pub fn new(style: &'a Style, options: BakeOptions, encodings: Encodings, room: Room) -> Self {
        let mut library = Library::default();
        library.add(&fill_in(SURROUND, &colour_words(options, encodings)));

        let mut scaling = Scaling::of(style.network().plan());
        scaling.has_size &= options.scale;
        scaling.has_marks &= options.marks;
        if !scaling.has_size && !scaling.has_marks {
            return Self { style: Cow::Borrowed(style), options, scaling: None, library };
        }
        if !scaling.has_size {
            scaling.most_phases = 1;
        }
        if !scaling.has_marks {
            scaling.slack = 0;
        }
        library.add(&fill_in(GRID, &grid_words(style, scaling, room)));
        Self { style: scaling.subdivided(style), options, scaling: Some(scaling), library }
    }

    pub fn has_grid(&self) -> bool {
        self.scaling.is_some()
    }

    /// Whether a pixel of the network's may lie elsewhere in a texture.
    pub fn has_phases(&self) -> bool {
        self.scaling.is_some_and(|scaling| scaling.most_phases > 1)
    }

    /// The size of a texture that holds a level at any scale from 1 on.
    pub fn size_rule(&self, level: Level) -> SizeRule {
        let rule = SizeRule::of(level);
        let added = self.scaling.map_or(0, |scaling| scaling.slack + scaling.most_phases - 1);
        SizeRule { add: rule.add + added, ..rule }
    }
}

type Words = Vec<(&'static str, String)>;

fn fill_in(frame: &str, words: &Words) -> String {
    substitute(frame, &Vec::from_iter(words.iter().map(|(word, text)| (*word, text.as_str()))))
}

fn colour_words(options: BakeOptions, encodings: Encodings) -> Words {
    // The names of functions, or nothing where a colour is right as it is.
    let decode_unless = |is_linear: bool| if is_linear { "" } else { "cnn_decode" };
    let encode_if = |is_linear: bool| if is_linear { "cnn_encode" } else { "" };
    let stored_under = "cnn_load_under(cnn_stretched(at, cnn_under_size()))";

    let [seen_colour, under, stored] = if options.hdr {
        let gain = "cnn_gain(cnn_light(at))";
        [
            format!("saturate(cnn_encode(cnn_light(at) / {gain}))"),
            format!("cnn_encode({}(cnn_bounded({stored_under})) / {gain})", decode_unless(encodings.under)),
            format!("{}(cnn_bounded(cnn_decode(x) * {gain}))", encode_if(!encodings.result)),
        ]
    } else {
        [
            format!("{}(saturate(cnn_load_colour(cnn_within(at))))", encode_if(encodings.colour)),
            format!("{}(saturate({stored_under}))", encode_if(encodings.under)),
            format!("{}(x)", decode_unless(!encodings.result)),
        ]
    };
    let mask = " * saturate(cnn_load_mask(cnn_stretched(at, cnn_mask_size()))).x";
    vec![
        ("LIGHT_OF_COLOUR", decode_unless(encodings.colour).into()),
        ("SEEN_COLOUR", seen_colour),
        ("UNDER", if options.fade { under } else { "before".into() }),
        ("STRENGTH", format!("cnn_controls.x{}", if options.mask { mask } else { "" })),
        ("STORED", stored),
    ]
}

fn grid_words(style: &Style, scaling: Scaling, room: Room) -> Words {
    let Scaling { has_size, has_marks, most_phases, slack, pixel_parts } = scaling;
    let either = |condition: bool, text: String, otherwise: &str| if condition { text } else { otherwise.into() };
    let least_scale = if room == Room::Any { *Controls::SCALES.start() } else { 1.0 };
    let most_scale = Controls::SCALES.end();
    let phases = format!("clamp(i32(cnn_scale() - {most_scale:?} * cnn_view.y), 1, {most_phases})");
    let has_depth = style.network().plan().needs(Given::Depth);
    let [red, green, blue] =
        Detail::of(style).0.map(|slopes| format!("vec4f({}, 0.0)", list(slopes.map(|slope| format!("{slope:?}")))));
    vec![
        ("SCALE", either(has_size, format!("clamp(cnn_view.x, {least_scale:?}, {most_scale:?})"), "1.0")),
        ("OFFSET", either(has_marks, "cnn_view.zw".into(), "vec2f(0.0)")),
        ("PHASES", either(most_phases > 1, phases, "1")),
        ("PHASE", either(most_phases > 1, "cnn_phase".into(), "vec2i(0)")),
        ("ADDED_SIZE", either(slack > 0, format!("{slack} * i32(sign(dot(cnn_offset(), cnn_offset())))"), "0")),
        ("ORIGIN", either(slack > 0, format!("cnn_moved_origin({slack}.0 * cnn_scale())"), "vec2f(0.0)")),
        ("LEARNED_DEPTH", either(has_depth, "cnn_learned_depth(pixel)".into(), "0.0")),
        ("PIXEL_PARTS", pixel_parts.to_string()),
        ("RED_SLOPES", red),
        ("GREEN_SLOPES", green),
        ("BLUE_SLOPES", blue),
    ]
}
