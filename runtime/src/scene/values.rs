//! The kinds of value in a scene's file. Each checks itself as it is read, so that an error shows its line.

use std::{fmt, marker::PhantomData, path::PathBuf};

use glam::Vec3;
use serde::{
    Deserialize, Deserializer,
    de::{Error, MapAccess, SeqAccess, Visitor, value::MapAccessDeserializer},
};

/// Beyond this, squares and products overflow.
const LARGEST: f64 = 1e9;

/// A number, a list of up to four, or a colour such as `"#ff8800"`.
#[derive(Clone, Debug)]
pub(super) struct Numbers(pub Vec<f32>);

impl<'de> Deserialize<'de> for Numbers {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Numbers {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a number, a list of numbers, or a colour such as \"#ff8800\"")
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<Self, E> {
        self.visit_f64(number as f64)
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Self, E> {
        Ok(Self(vec![Number::try_from(number).map_err(E::custom)?.0]))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Self, E> {
        let digits: Option<Vec<_>> =
            text.trim().strip_prefix('#').and_then(|hex| hex.chars().map(|digit| digit.to_digit(16)).collect());
        match digits.unwrap_or_default() {
            digits if [3, 4].contains(&digits.len()) => Ok(Self(digits.iter().map(|&it| it as f32 / 15.0).collect())),
            digits if [6, 8].contains(&digits.len()) => {
                Ok(Self(digits.chunks(2).map(|pair| (16 * pair[0] + pair[1]) as f32 / 255.0).collect()))
            }
            _ => Err(E::custom("write numbers without quotes, and a colour as \"#ff8800\" or [1, 0.5, 0]")),
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Self, A::Error> {
        while let Some(Number(number)) = list.next_element()? {
            self.0.push(number);
        }
        (1..=4).contains(&self.0.len()).then_some(self).ok_or_else(|| A::Error::custom("write one to four numbers"))
    }
}

/// Declares a type that is read as another, and then checked.
macro_rules! checked {
    ($(#[$doc:meta])* $name:ident($inner:ty) from $raw:ty, |$value:pat_param| $check:expr, $remedy:expr) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub(super) struct $name(pub $inner);

        impl TryFrom<$raw> for $name {
            type Error = &'static str;

            fn try_from($value: $raw) -> Result<Self, Self::Error> {
                $check.map(Self).ok_or($remedy)
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                <$raw>::deserialize(deserializer)?.try_into().map_err(D::Error::custom)
            }
        }
    };
}

fn within(number: f64, least: f64, most: f64) -> Option<f32> {
    (least..=most).contains(&number).then_some(number as f32)
}

fn spread<const N: usize>(numbers: Vec<f32>) -> Option<[f32; N]> {
    if let [number] = numbers[..] { Some([number; N]) } else { numbers.try_into().ok() }
}

checked!(Number(f32) from f64, |it| within(it, -LARGEST, LARGEST), "write a number within ±1e9");
checked!(Amount(f32) from f64, |it| within(it, 0.0, LARGEST), "write a number from 0 to 1e9");
checked!(Positive(f32) from f64, |it| within(it, 1e-9, LARGEST), "write a number above 0, up to 1e9");
checked!(Share(f32) from f64, |it| within(it, 0.0, 1.0), "write a number from 0 to 1");
checked!(Fov(f32) from f64, |it| within(it, 1.0, 170.0), "write degrees, from 1 to 170");
checked!(Point(Vec3) from Numbers, |Numbers(it)| it.try_into().ok().map(Vec3::from_array), "write three numbers: [x, y, z]");
checked!(Direction(Vec3) from Point, |Point(it)| it.try_normalize(), "a direction can't be all zeros");
checked!(Tiles([f32; 2]) from Numbers, |Numbers(it)| spread(it), "write one number, or two");
checked!(
    Scale(Vec3) from Numbers,
    |Numbers(it)| spread(it).filter(|all| !all.contains(&0.0)).map(Vec3::from_array),
    "write one number or three, none of them 0"
);
checked!(
    /// sRGB-encoded, with alpha.
    Colour([f32; 4]) from Numbers,
    |Numbers(it)| match it[..] {
        _ if it.iter().any(|part| !(0.0..=1.0).contains(part)) => None,
        [grey] => Some([grey, grey, grey, 1.0]),
        [r, g, b] => Some([r, g, b, 1.0]),
        _ => it.try_into().ok(),
    },
    "write a colour as \"#ff8800\", or as numbers from 0 to 1 such as [1, 0.5, 0]"
);

impl Colour {
    pub const fn rgb(r: f32, g: f32, b: f32) -> Self {
        Self([r, g, b, 1.0])
    }

    pub fn linear(self) -> Vec3 {
        Vec3::from_slice(&self.0.map(scumble_model::pictures::linear))
    }
}

/// A path from the scene's file, with slashes of either kind.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Link(pub PathBuf);

impl TryFrom<String> for Link {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        match text.contains(char::is_control) {
            true => Err("a backslash in double quotes starts an escape; write the path with / or in single quotes"),
            false => Ok(Self(text.replace('\\', "/").into())),
        }
    }
}

/// Something's name, or the thing itself.
#[derive(Debug)]
pub(super) enum Named<T> {
    Name(String),
    Inline(T),
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Named<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for Either<T> {
            type Value = Named<T>;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a name or a table")
            }

            fn visit_str<E: Error>(self, name: &str) -> Result<Named<T>, E> {
                Ok(Named::Name(name.into()))
            }

            fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Named<T>, A::Error> {
                T::deserialize(MapAccessDeserializer::new(table)).map(Named::Inline)
            }
        }
        deserializer.deserialize_any(Either(PhantomData))
    }
}
