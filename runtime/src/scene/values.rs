//! The kinds of value in a scene's file. Each checks itself as it is read, so that an error shows its line.

use std::{fmt, marker::PhantomData, ops::RangeInclusive, path::PathBuf};

use glam::{Vec2, Vec3};
use scumble_model::Controls;
use scumble_pictures::colour;
use serde::{
    Deserialize, Deserializer,
    de::{self, MapAccess, SeqAccess, Visitor, value::MapAccessDeserializer},
};

/// Beyond this, squares and products overflow.
const LARGEST: f64 = 1e9;

/// What a value should have been. TOML's error shows the value itself.
#[derive(Debug, thiserror::Error)]
pub(super) enum ValueError {
    #[error("write a number within ±1e9")]
    Number,
    #[error("write a number from 0 to 1e9")]
    NonNegative,
    #[error("write a number above 0, up to 1e9")]
    Positive,
    #[error("write a number from 0 to 1")]
    Fraction,
    #[error("write degrees, from {} to {}", Fov::MIN, Fov::MAX)]
    Fov,
    #[error("write a number from {} to {}, or \"auto\"", Controls::SCALES.start(), Controls::SCALES.end())]
    LookScale,
    #[error("write one to four numbers")]
    ListLength,
    #[error("write numbers without quotes, and a colour as \"#ff8800\" or [1, 0.5, 0]")]
    NotHex,
    #[error("write three numbers: [x, y, z]")]
    Point,
    #[error("a direction can't be all zeros")]
    Direction,
    #[error("write one number, or two")]
    Tiles,
    #[error("write one number or three, none of them 0")]
    Scale,
    #[error("write a colour as \"#ff8800\", or as numbers from 0 to 1 such as [1, 0.5, 0]")]
    Colour,
    #[error("a backslash in double quotes starts an escape; write the path with / or in single quotes")]
    EscapeInPath,
}

fn within(number: f64, range: RangeInclusive<f64>) -> Option<f32> {
    range.contains(&number).then_some(number as f32)
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "f64")]
pub(super) struct Number(pub f32);

impl TryFrom<f64> for Number {
    type Error = ValueError;

    fn try_from(number: f64) -> Result<Self, ValueError> {
        within(number, -LARGEST..=LARGEST).map(Self).ok_or(ValueError::Number)
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "f64")]
pub(super) struct NonNegative(pub f32);

impl TryFrom<f64> for NonNegative {
    type Error = ValueError;

    fn try_from(number: f64) -> Result<Self, ValueError> {
        within(number, 0.0..=LARGEST).map(Self).ok_or(ValueError::NonNegative)
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "f64")]
pub(super) struct Positive(pub f32);

impl TryFrom<f64> for Positive {
    type Error = ValueError;

    fn try_from(number: f64) -> Result<Self, ValueError> {
        within(number, 1e-9..=LARGEST).map(Self).ok_or(ValueError::Positive)
    }
}

/// From 0 to 1.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "f64")]
pub(super) struct Fraction(pub f32);

impl TryFrom<f64> for Fraction {
    type Error = ValueError;

    fn try_from(number: f64) -> Result<Self, ValueError> {
        within(number, 0.0..=1.0).map(Self).ok_or(ValueError::Fraction)
    }
}

/// A field of view, in degrees.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "f64")]
pub(super) struct Fov(pub f32);

impl Fov {
    pub const MIN: f32 = 1.0;
    pub const MAX: f32 = 170.0;
}

impl TryFrom<f64> for Fov {
    type Error = ValueError;

    fn try_from(degrees: f64) -> Result<Self, ValueError> {
        within(degrees, f64::from(Self::MIN)..=f64::from(Self::MAX)).map(Self).ok_or(ValueError::Fov)
    }
}

/// A look's scale. `None` is `"auto"`.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "toml::Value")]
pub(super) struct LookScale(pub Option<f32>);

impl TryFrom<toml::Value> for LookScale {
    type Error = ValueError;

    fn try_from(value: toml::Value) -> Result<Self, ValueError> {
        if value.as_str().is_some_and(|word| word.trim().eq_ignore_ascii_case("auto")) {
            return Ok(Self(None));
        }
        let number = value.as_float().or(value.as_integer().map(|whole| whole as f64)).map(|number| number as f32);
        number
            .filter(|scale| Controls::SCALES.contains(scale))
            .map(|scale| Self(Some(scale)))
            .ok_or(ValueError::LookScale)
    }
}

/// A number, a list of up to four, or a colour such as `"#ff8800"`.
#[derive(Clone, Debug)]
pub(super) struct Numbers(pub Vec<f32>);

impl Numbers {
    /// Reads `#rgb`, `#rgba`, `#rrggbb` or `#rrggbbaa`.
    fn from_hex(text: &str) -> Option<Self> {
        let hex = text.trim().strip_prefix('#')?;
        let digits: Vec<u32> = hex.chars().map(|digit| digit.to_digit(16)).collect::<Option<_>>()?;
        match digits.len() {
            3 | 4 => Some(Self(digits.iter().map(|&digit| digit as f32 / 15.0).collect())),
            6 | 8 => Some(Self(digits.chunks(2).map(|pair| (16 * pair[0] + pair[1]) as f32 / 255.0).collect())),
            _ => None,
        }
    }
}

impl<'de> Deserialize<'de> for Numbers {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NumbersVisitor)
    }
}

struct NumbersVisitor;

impl<'de> Visitor<'de> for NumbersVisitor {
    type Value = Numbers;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a number, a list of numbers, or a colour such as \"#ff8800\"")
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Numbers, E> {
        self.visit_f64(number as f64)
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Numbers, E> {
        let Number(number) = Number::try_from(number).map_err(E::custom)?;
        Ok(Numbers(vec![number]))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Numbers, E> {
        Numbers::from_hex(text).ok_or_else(|| E::custom(ValueError::NotHex))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Numbers, A::Error> {
        let mut numbers = Vec::new();
        while let Some(Number(number)) = list.next_element()? {
            numbers.push(number);
        }
        if !(1..=4).contains(&numbers.len()) {
            return Err(de::Error::custom(ValueError::ListLength));
        }
        Ok(Numbers(numbers))
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "Numbers")]
pub(super) struct Point(pub Vec3);

impl TryFrom<Numbers> for Point {
    type Error = ValueError;

    fn try_from(Numbers(numbers): Numbers) -> Result<Self, ValueError> {
        match numbers[..] {
            [x, y, z] => Ok(Self(Vec3::new(x, y, z))),
            _ => Err(ValueError::Point),
        }
    }
}

/// Its length is 1.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "Point")]
pub(super) struct Direction(pub Vec3);

impl TryFrom<Point> for Direction {
    type Error = ValueError;

    fn try_from(Point(vector): Point) -> Result<Self, ValueError> {
        vector.try_normalize().map(Self).ok_or(ValueError::Direction)
    }
}

/// What multiplies UV.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "Numbers")]
pub(super) struct Tiles(pub Vec2);

impl TryFrom<Numbers> for Tiles {
    type Error = ValueError;

    fn try_from(Numbers(numbers): Numbers) -> Result<Self, ValueError> {
        match numbers[..] {
            [both] => Ok(Self(Vec2::splat(both))),
            [u, v] => Ok(Self(Vec2::new(u, v))),
            _ => Err(ValueError::Tiles),
        }
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "Numbers")]
pub(super) struct Scale(pub Vec3);

impl TryFrom<Numbers> for Scale {
    type Error = ValueError;

    fn try_from(Numbers(numbers): Numbers) -> Result<Self, ValueError> {
        if numbers.contains(&0.0) {
            return Err(ValueError::Scale);
        }
        match numbers[..] {
            [all] => Ok(Self(Vec3::splat(all))),
            [x, y, z] => Ok(Self(Vec3::new(x, y, z))),
            _ => Err(ValueError::Scale),
        }
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "Numbers")]
pub(super) struct Colour {
    srgb: [f32; 3],
    pub alpha: f32,
}

impl Colour {
    /// An opaque colour, from sRGB-encoded parts.
    pub const fn rgb(r: f32, g: f32, b: f32) -> Self {
        Self { srgb: [r, g, b], alpha: 1.0 }
    }

    pub fn linear(self) -> Vec3 {
        Vec3::from_array(self.srgb.map(colour::linear))
    }
}

impl TryFrom<Numbers> for Colour {
    type Error = ValueError;

    fn try_from(Numbers(numbers): Numbers) -> Result<Self, ValueError> {
        if numbers.iter().any(|part| !(0.0..=1.0).contains(part)) {
            return Err(ValueError::Colour);
        }
        match numbers[..] {
            [grey] => Ok(Self::rgb(grey, grey, grey)),
            [r, g, b] => Ok(Self::rgb(r, g, b)),
            [r, g, b, alpha] => Ok(Self { srgb: [r, g, b], alpha }),
            _ => Err(ValueError::Colour),
        }
    }
}

/// A path from the scene's file, written with slashes of either kind.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct RelativePath(pub PathBuf);

impl TryFrom<String> for RelativePath {
    type Error = ValueError;

    fn try_from(text: String) -> Result<Self, ValueError> {
        // TOML has read the `\t` of "models\tree.glb" as a tab.
        if text.contains(char::is_control) {
            return Err(ValueError::EscapeInPath);
        }
        Ok(Self(text.replace('\\', "/").into()))
    }
}

/// The name of a table elsewhere in the file, or the table itself.
#[derive(Debug)]
pub(super) enum NameOr<T> {
    Name(String),
    Table(T),
}

// `#[serde(untagged)]` would hide what is wrong inside the table, and its line.
impl<'de, T: Deserialize<'de>> Deserialize<'de> for NameOr<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NameOrVisitor(PhantomData))
    }
}

struct NameOrVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for NameOrVisitor<T> {
    type Value = NameOr<T>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a name or a table")
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<NameOr<T>, E> {
        Ok(NameOr::Name(name.into()))
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<NameOr<T>, A::Error> {
        T::deserialize(MapAccessDeserializer::new(table)).map(NameOr::Table)
    }
}
