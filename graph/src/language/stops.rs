//! The text of a ColorRamp or a Curve, such as `constant; 0 #203040; 0.5 #ffd9a0`, and the code that it stands for.

use std::fmt::Write;

use thiserror::Error;

use super::{
    Definition, TextRole,
    expression::{Parser, excerpt},
    tokens::{END, Tokens},
};
use crate::library::LIBRARY;

/// Far more than anyone sets by hand. Each is a few operations at every pixel.
const MAX_STOPS: usize = 1024;
/// The largest size of a place or a value, which keeps every slope finite.
const MAX_NUMBER: f32 = 1e6;
/// Stops that are nearer make a hard edge.
const LEAST_GAP: f32 = 1e-6;

#[derive(Debug, Error)]
pub(crate) enum StopsError {
    #[error("{0:?} is not a stop; write a place and a colour, as in 0.5 #ff8800 or 0.5 1 0.5 0, with ; between stops")]
    NotAColourStop(String),
    #[error("{0:?} is not a point; write two numbers, as in 0.5 0.8, with ; between points")]
    NotAPoint(String),
    #[error("{0:?} is no easing; start with linear, smooth or constant, and a ; after it")]
    NotAnEasing(String),
    #[error("{0:e} is too large; places and values lie within ±{MAX_NUMBER:e}")]
    TooLarge(f32),
    #[error("there are more than {MAX_STOPS} stops; use a texture")]
    TooMany,
}

/// What lies between two stops.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Easing {
    /// A straight line.
    Linear,
    /// A curve without corners, which never overshoots (Fritsch and Butland).
    Smooth,
    /// The earlier stop's value.
    Constant,
}

impl Easing {
    /// Each of them.
    pub const ALL: [Self; 3] = [Self::Linear, Self::Smooth, Self::Constant];

    /// Its word in the text.
    pub fn name(self) -> &'static str {
        match self {
            Self::Linear => "linear",
            Self::Smooth => "smooth",
            Self::Constant => "constant",
        }
    }
}

/// A value at a place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stop {
    /// Usually within 0..1.
    pub place: f32,
    /// A colour with its alpha, or a curve's one number four times.
    pub value: [f32; 4],
}

/// A ramp or a curve.
#[derive(Clone, Debug, PartialEq)]
pub struct Stops {
    /// Between each stop and the next.
    pub easing: Easing,
    /// At least one, in the order of their places.
    pub stops: Vec<Stop>,
    is_ramp: bool,
}

/// What is added on the way from one stop to the next: a cubic of the share of that way, without a constant term.
struct Segment {
    start: f32,
    end: f32,
    factors: [[f32; 4]; 3],
}

impl Stops {
    /// Those of a ColorRamp or a Curve, and `None` for any other node.
    pub fn of(node: &crate::Node) -> Option<Self> {
        let role = node.kind.text_role.filter(|role| matches!(role, TextRole::Ramp | TextRole::Curve))?;
        Self::parse(node.text(), role == TextRole::Ramp).ok()
    }

    /// With no stops it runs from 0 to 1. With no easing, a ramp is linear and a curve smooth.
    fn parse(text: &str, is_ramp: bool) -> Result<Self, StopsError> {
        let mut easing = if is_ramp { Easing::Linear } else { Easing::Smooth };
        let mut stops = Vec::new();
        for part in text.split([';', '\n']).map(str::trim).filter(|part| !part.is_empty()) {
            match Easing::ALL.into_iter().find(|easing| easing.name().eq_ignore_ascii_case(part)) {
                Some(named) => easing = named,
                None if part.starts_with(char::is_alphabetic) => return Err(StopsError::NotAnEasing(excerpt(part))),
                None if stops.len() == MAX_STOPS => return Err(StopsError::TooMany),
                None => stops.push(parse_stop(part, is_ramp)?),
            }
        }
        if stops.is_empty() {
            let start = [0.0, 0.0, 0.0, f32::from(is_ramp)];
            stops = vec![Stop { place: 0.0, value: start }, Stop { place: 1.0, value: [1.0; 4] }];
        }
        stops.sort_by(|a, b| a.place.total_cmp(&b.place));
        Ok(Self { easing, stops, is_ramp })
    }

    /// Whether its colours seem to run to 255: they are whole numbers, and some are far brighter than any lamp needs.
    pub(crate) fn has_bytes_for_colours(&self) -> bool {
        let mut channels = self.stops.iter().flat_map(|stop| &stop.value[..3]);
        let is_byte = |channel: &f32| channel.fract() == 0.0 && (0.0..=255.0).contains(channel);
        self.is_ramp && channels.clone().all(is_byte) && channels.any(|&channel| channel > 32.0)
    }

    /// Whether its places seem to be percentages or bytes, as other editors show them.
    pub(crate) fn has_scaled_places(&self) -> bool {
        self.stops.last().is_some_and(|stop| [100.0, 255.0].contains(&stop.place))
    }

    /// The text that reads back as these stops.
    pub fn text(&self) -> String {
        let mut text = String::from(self.easing.name());
        for Stop { place, value } in &self.stops {
            let bytes = value.map(|channel| (channel * 255.0).round() as u8);
            let channels = if value[3] == 1.0 { 3 } else { 4 };
            let written: String = if !self.is_ramp {
                value[0].to_string()
            } else if bytes.map(from_byte) == *value {
                bytes[..channels].iter().fold("#".into(), |hex, byte| format!("{hex}{byte:02x}"))
            } else {
                value[..channels].iter().map(f32::to_string).collect::<Vec<_>>().join(" ")
            };
            text += &format!("; {place} {written}");
        }
        text
    }

    /// What the node gives at a place.
    pub fn at(&self, place: f32) -> [f32; 4] {
        let mut value = self.stops[0].value;
        for Segment { start, end, factors: [a, b, c] } in self.segments() {
            let t =
                if start == end { f32::from(place >= end) } else { ((place - start) / (end - start)).clamp(0.0, 1.0) };
            value = std::array::from_fn(|it| value[it] + t * (a[it] + t * (b[it] + t * c[it])));
        }
        value
    }

    fn segments(&self) -> impl Iterator<Item = Segment> {
        self.stops.windows(2).enumerate().map(|(index, pair)| {
            let [start, end] = [pair[0].place, pair[1].place];
            let rise: [f32; 4] = std::array::from_fn(|channel| pair[1].value[channel] - pair[0].value[channel]);
            if self.easing == Easing::Constant || end - start < LEAST_GAP {
                return Segment { start: end, end, factors: [rise, [0.0; 4], [0.0; 4]] };
            }
            let mut factors = [rise, [0.0; 4], [0.0; 4]];
            for channel in (0..4).filter(|_| self.easing == Easing::Smooth) {
                let [leaving, arriving] = [index, index + 1].map(|stop| (end - start) * self.tangent(stop, channel));
                factors[0][channel] = leaving;
                factors[1][channel] = 3.0 * rise[channel] - 2.0 * leaving - arriving;
                factors[2][channel] = leaving + arriving - 2.0 * rise[channel];
            }
            Segment { start, end, factors }
        })
    }

    /// The slope of a smooth curve at a stop: the harmonic mean of those to its neighbours, or level at a peak.
    fn tangent(&self, stop: usize, channel: usize) -> f32 {
        let slope_from = |first: usize| {
            let [a, b] = [self.stops.get(first)?, self.stops.get(first + 1)?];
            (b.place - a.place >= LEAST_GAP).then(|| (b.value[channel] - a.value[channel]) / (b.place - a.place))
        };
        match (stop.checked_sub(1).and_then(slope_from), slope_from(stop)) {
            (Some(before), Some(after)) if before * after > 0.0 => 2.0 * before * after / (before + after),
            (Some(only), None) | (None, Some(only)) => only,
            _ => 0.0,
        }
    }

    /// In the language of the node table, as a function of `input`.
    fn code(&self, input: &str) -> String {
        let literal = |[r, g, b, a]: [f32; 4]| {
            if self.is_ramp { format!("vec4({r:?}, {g:?}, {b:?}, {a:?})") } else { format!("({r:?})") }
        };
        // A curve's result is as wide as its input, even with one point.
        let start = literal(self.stops[0].value);
        let mut code =
            if self.stops.len() > 1 { format!("sum = {start};") } else { format!("sum = {start} + 0 * {input};") };
        for Segment { start, end, factors } in self.segments() {
            let [a, b, c] = factors.map(literal);
            let share = if start == end {
                format!("step({end:?}, {input})")
            } else {
                format!("saturate(({input} - {start:?}) * {:?})", 1.0 / (end - start))
            };
            let is_straight = factors[1..] == [[0.0; 4]; 2];
            let rate = if is_straight { a } else { format!("({a} + t * ({b} + t * {c}))") };
            write!(code, " t = {share}; sum = sum + t * {rate};").expect("a String takes any text");
        }
        code + " sum"
    }
}

fn from_byte(byte: u8) -> f32 {
    f32::from(byte) / 255.0
}

fn is_bare_hex(word: &str) -> bool {
    word.len() == 6 && word.chars().all(|digit| digit.is_ascii_hexdigit())
}

fn parse_stop(text: &str, is_ramp: bool) -> Result<Stop, StopsError> {
    let malformed =
        || if is_ramp { StopsError::NotAColourStop(excerpt(text)) } else { StopsError::NotAPoint(excerpt(text)) };
    let number = |word: &str| match word.parse::<f32>() {
        Ok(number) if number.abs() <= MAX_NUMBER => Ok(number),
        Ok(number) if !number.is_nan() => Err(StopsError::TooLarge(number)),
        _ => Err(malformed()),
    };
    let words: Vec<&str> = text.split_whitespace().take(6).collect();
    let value = match words[1..] {
        [hex] if is_ramp && (hex.starts_with('#') || is_bare_hex(hex)) => {
            Stop::hex_colour(hex).ok_or_else(malformed)?
        }
        [only] if !is_ramp => [number(only)?; 4],
        [grey] => [number(grey)?, number(grey)?, number(grey)?, 1.0],
        [r, g, b] if is_ramp => [number(r)?, number(g)?, number(b)?, 1.0],
        [r, g, b, a] if is_ramp => [number(r)?, number(g)?, number(b)?, number(a)?],
        _ => return Err(malformed()),
    };
    Ok(Stop { place: number(words[0])?, value })
}

impl Stop {
    /// Reads `#rgb`, `#rgba`, `#rrggbb` or `#rrggbbaa`, with or without the `#`.
    pub fn hex_colour(text: &str) -> Option<[f32; 4]> {
        let text = text.trim();
        let digits = text.strip_prefix('#').unwrap_or(text).chars().map(|digit| digit.to_digit(16).map(|it| it as u8));
        let digits: Vec<u8> = digits.collect::<Option<_>>()?;
        let bytes: Vec<u8> = match digits.len() {
            3 | 4 => digits.iter().map(|digit| 17 * digit).collect(),
            6 | 8 => digits.chunks(2).map(|pair| 16 * pair[0] + pair[1]).collect(),
            _ => return None,
        };
        Some(std::array::from_fn(|channel| bytes.get(channel).copied().map_or(1.0, from_byte)))
    }
}

/// The ColorRamp or the Curve node with a user's stops in it.
pub(crate) fn with_stops(blank: &Definition, text: &str) -> Result<Definition, StopsError> {
    let code = Stops::parse(text, blank.text_role == Some(TextRole::Ramp))?.code(&blank.inputs[0].name);
    let mut tokens = Tokens::new(&code);
    let body = Parser::for_library(&mut tokens, &LIBRARY.names, &blank.inputs).body(&[], END);
    Ok(Definition { body: body.expect("the code of stops is well formed"), ..blank.clone() })
}
