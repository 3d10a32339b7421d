//! The types of values, and values as users write them.

use std::{fmt, str::FromStr};

use thiserror::Error;

use crate::fault::list;

/// The type of a value on a wire.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs, reason = "the names say it all")]
#[non_exhaustive]
pub enum Type {
    Float,
    Vec2,
    Vec3,
    Vec4,
    Bool,
    Int,
    Uint,
}

#[derive(Debug, Error)]
#[error("{name:?} is not a type; they are {}", list(&Type::ALL))]
pub(crate) struct UnknownType {
    name: String,
}

impl Type {
    pub(crate) const ALL: [Self; 7] =
        [Self::Float, Self::Vec2, Self::Vec3, Self::Vec4, Self::Bool, Self::Int, Self::Uint];
    /// From the narrowest to the widest.
    pub(crate) const FLOATS: [Self; 4] = [Self::Float, Self::Vec2, Self::Vec3, Self::Vec4];

    /// Its name in files and expressions.
    pub fn name(self) -> &'static str {
        match self {
            Self::Float => "float",
            Self::Vec2 => "vec2",
            Self::Vec3 => "vec3",
            Self::Vec4 => "vec4",
            Self::Bool => "bool",
            Self::Int => "int",
            Self::Uint => "uint",
        }
    }

    /// Its number of components.
    pub fn width(self) -> usize {
        match self {
            Self::Float | Self::Bool | Self::Int | Self::Uint => 1,
            Self::Vec2 => 2,
            Self::Vec3 => 3,
            Self::Vec4 => 4,
        }
    }

    /// Whether it is a float or a vector of them.
    pub fn is_float(self) -> bool {
        matches!(self, Self::Float | Self::Vec2 | Self::Vec3 | Self::Vec4)
    }

    pub(crate) fn is_vector(self) -> bool {
        self.width() > 1
    }

    pub(crate) fn named(name: &str) -> Result<Self, UnknownType> {
        let found = Self::ALL.into_iter().find(|ty| ty.name().eq_ignore_ascii_case(name.trim()));
        found.ok_or_else(|| UnknownType { name: name.into() })
    }

    /// The type of one to four floats.
    pub(crate) fn floats(width: usize) -> Self {
        Self::FLOATS[width - 1]
    }

    /// Floats, as wide as this type is.
    pub(crate) fn as_floats(self) -> Self {
        Self::floats(self.width())
    }

    /// The type of one of its components.
    pub(crate) fn scalar(self) -> Self {
        if self.is_float() { Self::Float } else { self }
    }

    /// The narrowest vector among these, or a float if there is none.
    pub(crate) fn narrowest(types: impl Iterator<Item = Self>) -> Self {
        types.filter(|ty| ty.is_vector()).min().unwrap_or(Self::Float)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Type {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::named(name).map_err(|error| error.to_string())
    }
}

/// What a narrower vector is padded from.
pub(crate) const PADDING: [f64; 4] = [0.0, 0.0, 0.0, 1.0];

/// The bits of each component of a value of any type, with zeros after the last.
pub(crate) type Bits = [u32; 4];

/// One to four finite numbers. They are doubles so that every `int` and `uint` is exact.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Value {
    /// Already splatted or padded to four.
    numbers: [f64; 4],
    width: usize,
}

#[derive(Debug, Error)]
pub(crate) enum ValueError {
    #[error("{0:e} does not fit a 32-bit float; use a smaller number")]
    NotFinite(f64),
    #[error("a value is one to four numbers, not {0}")]
    WrongCount(usize),
}

impl Value {
    pub const ZERO: Self = Self { numbers: [0.0; 4], width: 1 };

    pub fn new(numbers: &[f64]) -> Result<Self, ValueError> {
        if let Some(&number) = numbers.iter().find(|&&number| !(number as f32).is_finite()) {
            return Err(ValueError::NotFinite(number));
        }
        let width = numbers.len();
        let mut padded = PADDING;
        match width {
            1 => padded.fill(numbers[0]),
            2..=4 => padded[..width].copy_from_slice(numbers),
            _ => return Err(ValueError::WrongCount(width)),
        }
        Ok(Self { numbers: padded, width })
    }

    /// In files and edits, no numbers stand for no value.
    pub fn unless_empty(numbers: &[f64]) -> Result<Option<Self>, ValueError> {
        if numbers.is_empty() { Ok(None) } else { Self::new(numbers).map(Some) }
    }

    pub fn numbers(&self) -> &[f64] {
        &self.numbers[..self.width]
    }

    pub fn ty(self) -> Type {
        Type::floats(self.width)
    }

    /// It as a type: splatted, cut or padded.
    pub fn bits(self, ty: Type) -> Bits {
        let mut bits = [0; 4];
        for (component, &number) in bits.iter_mut().zip(&self.numbers[..ty.width()]) {
            *component = match ty {
                Type::Float | Type::Vec2 | Type::Vec3 | Type::Vec4 => (number as f32).to_bits(),
                Type::Bool => u32::from(number > 0.0),
                Type::Int => (number as i32).cast_unsigned(),
                Type::Uint => number as u32,
            };
        }
        bits
    }
}
