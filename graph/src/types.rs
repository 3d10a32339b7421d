//! The types of values, and values as users write them.

use std::{fmt, str::FromStr};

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

impl Type {
    pub(crate) const ALL: [Self; 7] =
        [Self::Float, Self::Vec2, Self::Vec3, Self::Vec4, Self::Bool, Self::Int, Self::Uint];

    /// Its name in files and expressions.
    pub fn name(self) -> &'static str {
        ["float", "vec2", "vec3", "vec4", "bool", "int", "uint"][self as usize]
    }

    /// Its number of components.
    pub fn width(self) -> usize {
        if self.is_float() { self as usize + 1 } else { 1 }
    }

    /// Whether it is a float or a vector of them.
    pub fn is_float(self) -> bool {
        self <= Self::Vec4
    }

    pub(crate) fn floats(width: usize) -> Self {
        Self::ALL[width - 1]
    }

    pub(crate) fn scalar(self) -> Self {
        if self.is_float() { Self::Float } else { self }
    }

    /// The narrowest vector among these, or a float if there is none.
    pub(crate) fn narrowest(types: impl Iterator<Item = Self>) -> Self {
        types.filter(|ty| ty.width() > 1).min().unwrap_or(Self::Float)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Type {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let unknown = || format!("{name:?} is not a type; they are {}", Self::ALL.map(Self::name).join(", "));
        Self::ALL.into_iter().find(|ty| ty.name().eq_ignore_ascii_case(name.trim())).ok_or_else(unknown)
    }
}

/// What a narrower vector is padded from.
pub(crate) const PADDING: [f64; 4] = [0.0, 0.0, 0.0, 1.0];

/// One to four finite numbers. They are doubles so that every `int` and `uint` is exact.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Value {
    numbers: [f64; 4],
    width: usize,
}

impl Value {
    pub const ZERO: Self = Self { numbers: [0.0; 4], width: 1 };

    pub fn new(numbers: &[f64]) -> Result<Self, String> {
        if let Some(number) = numbers.iter().find(|&&number| !(number as f32).is_finite()) {
            return Err(format!("{number:e} does not fit a 32-bit float; use a smaller number"));
        }
        let numbers_padded = match numbers {
            [number] => [*number; 4],
            [_, _] | [_, _, _] | [_, _, _, _] => {
                std::array::from_fn(|index| *numbers.get(index).unwrap_or(&PADDING[index]))
            }
            _ => return Err(format!("a value is one to four numbers, not {}", numbers.len())),
        };
        Ok(Self { numbers: numbers_padded, width: numbers.len() })
    }

    pub fn numbers(&self) -> &[f64] {
        &self.numbers[..self.width]
    }

    pub fn ty(self) -> Type {
        Type::floats(self.width)
    }

    /// Its components' bits as a type: splatted, cut or padded, with zeros after them.
    pub fn bits(self, ty: Type) -> [u32; 4] {
        let bits = |number: f64| match ty {
            Type::Bool => u32::from(number > 0.0),
            Type::Int => (number as i32).cast_unsigned(),
            Type::Uint => number as u32,
            _ => (number as f32).to_bits(),
        };
        std::array::from_fn(|index| if index < ty.width() { bits(self.numbers[index]) } else { 0 })
    }
}
