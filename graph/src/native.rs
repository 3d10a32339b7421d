//! The operations that every target has, each with its meaning and its spelling. Nodes are made of these.
//!
//! They are not safe for every argument: the node table guards them.

use crate::{Target, Type};

/// A scalar that is held as 32 bits.
trait Scalar {
    const TYPE: Type;
    fn decode(bits: u32) -> Self;
    fn encode(self) -> u32;
}

macro_rules! scalars {
    ($($rust:ty: $ty:ident, $decode:expr, $encode:expr;)*) => {$(
        impl Scalar for $rust {
            const TYPE: Type = Type::$ty;

            #[inline(always)]
            fn decode(bits: u32) -> Self {
                $decode(bits)
            }

            #[inline(always)]
            fn encode(self) -> u32 {
                $encode(self)
            }
        }
    )*};
}

scalars! {
    f32: Float, f32::from_bits, f32::to_bits;
    i32: Int, u32::cast_signed, i32::cast_unsigned;
    u32: Uint, u32::from, u32::from;
    bool: Bool, |bits| bits != 0, u32::from;
}

pub(crate) struct Signature {
    /// Operations that share a name are told apart by the type of their first argument.
    pub name: &'static str,
    /// Floats may be vectors of one width, which are worked on a component at a time.
    pub takes: &'static [Type],
    pub gives: Type,
    spellings: Spellings,
}

/// In each, `$0` is the first argument and `$T` the result's type.
struct Spellings {
    wgsl: &'static str,
    hlsl: &'static str,
    glsl: &'static str,
}

/// An entry of the table has one spelling for every target, or else one for each.
macro_rules! spellings {
    ($all:literal) => {
        Spellings { wgsl: $all, hlsl: $all, glsl: $all }
    };
    ($wgsl:literal $hlsl:literal $glsl:literal) => {
        Spellings { wgsl: $wgsl, hlsl: $hlsl, glsl: $glsl }
    };
}

macro_rules! natives {
    ($($variant:ident $name:ident($($argument:ident: $takes:ty),*) -> $gives:ty = $meaning:expr, $($spelling:literal)*;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[allow(missing_docs, reason = "the table below gives each one's meaning")]
        pub enum Native {
            $($variant),*
        }

        impl Native {
            /// In order.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub(crate) fn signature(self) -> &'static Signature {
                static ALL: &[Signature] = &[$(Signature {
                    name: stringify!($name),
                    takes: &[$(<$takes>::TYPE),*],
                    gives: <$gives>::TYPE,
                    spellings: spellings!($($spelling)*),
                }),*];
                &ALL[self as usize]
            }

            /// Works out one component for each of `L` pixels.
            #[inline(always)]
            pub fn run<const L: usize>(self, arguments: [&[u32; L]; 3], results: &mut [u32; L]) {
                match self {$(Self::$variant => {
                    let [$($argument,)* ..] = arguments;
                    for (lane, result) in results.iter_mut().enumerate() {
                        $(let $argument = <$takes>::decode($argument[lane]);)*
                        *result = <$gives>::encode($meaning);
                    }
                })*}
            }
        }
    };
}

// Variant name(arguments) -> result = meaning on the CPU, "WGSL" "HLSL" "GLSL";
natives! {
    Add add(a: f32, b: f32) -> f32 = a + b, "$0 + $1";
    Subtract subtract(a: f32, b: f32) -> f32 = a - b, "$0 - $1";
    Multiply multiply(a: f32, b: f32) -> f32 = a * b, "$0 * $1";
    Divide divide(a: f32, b: f32) -> f32 = a / b, "$0 / $1";
    Negate negate(a: f32) -> f32 = -a, "-$0";
    Min min(a: f32, b: f32) -> f32 = a.min(b), "min($0, $1)";
    Max max(a: f32, b: f32) -> f32 = a.max(b), "max($0, $1)";
    Abs abs(a: f32) -> f32 = a.abs(), "abs($0)";
    Sign sign(a: f32) -> f32 = f32::from(a > 0.0) - f32::from(a < 0.0), "sign($0)" "$T(sign($0))" "sign($0)";
    Floor floor(a: f32) -> f32 = a.floor(), "floor($0)";
    Ceil ceil(a: f32) -> f32 = a.ceil(), "ceil($0)";
    Trunc trunc(a: f32) -> f32 = a.trunc(), "trunc($0)";
    RoundEven round_even(a: f32) -> f32 = a.round_ties_even(), "round($0)" "round($0)" "roundEven($0)";
    Fract fract(a: f32) -> f32 = a - a.floor(), "fract($0)" "frac($0)" "fract($0)";
    Saturate saturate(a: f32) -> f32 = if a > 0.0 { a.min(1.0) } else { 0.0 }, "saturate($0)" "saturate($0)" "clamp($0, 0.0, 1.0)";
    Step step(a: f32, b: f32) -> f32 = f32::from(b >= a), "step($0, $1)";
    Mix mix(a: f32, b: f32, t: f32) -> f32 = a * (1.0 - t) + b * t, "mix($0, $1, $2)" "lerp($0, $1, $2)" "mix($0, $1, $2)";
    Sqrt sqrt(a: f32) -> f32 = a.sqrt(), "sqrt($0)";
    Pow pow(a: f32, b: f32) -> f32 = a.powf(b), "pow($0, $1)";
    Exp exp(a: f32) -> f32 = a.exp(), "exp($0)";
    Exp2 exp2(a: f32) -> f32 = a.exp2(), "exp2($0)";
    Log log(a: f32) -> f32 = a.ln(), "log($0)";
    Log2 log2(a: f32) -> f32 = a.log2(), "log2($0)";
    Sin sin(a: f32) -> f32 = a.sin(), "sin($0)";
    Cos cos(a: f32) -> f32 = a.cos(), "cos($0)";
    Asin asin(a: f32) -> f32 = a.asin(), "asin($0)";
    Acos acos(a: f32) -> f32 = a.acos(), "acos($0)";
    Atan atan(a: f32) -> f32 = a.atan(), "atan($0)";
    Atan2 atan2(a: f32, b: f32) -> f32 = a.atan2(b), "atan2($0, $1)" "atan2($0, $1)" "atan($0, $1)";
    Sinh sinh(a: f32) -> f32 = a.sinh(), "sinh($0)";
    Cosh cosh(a: f32) -> f32 = a.cosh(), "cosh($0)";
    Tanh tanh(a: f32) -> f32 = a.tanh(), "tanh($0)";
    Less less(a: f32, b: f32) -> bool = a < b, "$0 < $1";
    AtMost at_most(a: f32, b: f32) -> bool = a <= b, "$0 <= $1";
    Equal equal(a: f32, b: f32) -> bool = a == b, "$0 == $1";
    Unequal unequal(a: f32, b: f32) -> bool = a != b, "$0 != $1";
    Select select(a: f32, b: f32, c: bool) -> f32 = if c { a } else { b }, "select($1, $0, $2)" "$2 ? $0 : $1" "$2 ? $0 : $1";
    Bits bits(a: f32) -> u32 = a.to_bits(), "bitcast<u32>($0)" "asuint($0)" "floatBitsToUint($0)";
    FromBits from_bits(a: u32) -> f32 = f32::from_bits(a), "bitcast<f32>($0)" "asfloat($0)" "uintBitsToFloat($0)";
    FloatToInt cast(a: f32) -> i32 = a as i32, "$T($0)";
    FloatToUint cast(a: f32) -> u32 = a as u32, "$T($0)";

    IntAdd add(a: i32, b: i32) -> i32 = a.wrapping_add(b), "$0 + $1";
    IntSubtract subtract(a: i32, b: i32) -> i32 = a.wrapping_sub(b), "$0 - $1";
    IntMultiply multiply(a: i32, b: i32) -> i32 = a.wrapping_mul(b), "$0 * $1";
    IntDivide divide(a: i32, b: i32) -> i32 = a.checked_div(b).unwrap_or(0), "$0 / $1";
    IntNegate negate(a: i32) -> i32 = a.wrapping_neg(), "-$0";
    IntMin min(a: i32, b: i32) -> i32 = a.min(b), "min($0, $1)";
    IntMax max(a: i32, b: i32) -> i32 = a.max(b), "max($0, $1)";
    IntAbs abs(a: i32) -> i32 = a.wrapping_abs(), "abs($0)";
    IntSign sign(a: i32) -> i32 = a.signum(), "sign($0)";
    IntLess less(a: i32, b: i32) -> bool = a < b, "$0 < $1";
    IntAtMost at_most(a: i32, b: i32) -> bool = a <= b, "$0 <= $1";
    IntEqual equal(a: i32, b: i32) -> bool = a == b, "$0 == $1";
    IntUnequal unequal(a: i32, b: i32) -> bool = a != b, "$0 != $1";
    IntSelect select(a: i32, b: i32, c: bool) -> i32 = if c { a } else { b }, "select($1, $0, $2)" "$2 ? $0 : $1" "$2 ? $0 : $1";
    IntAnd bit_and(a: i32, b: i32) -> i32 = a & b, "$0 & $1";
    IntOr bit_or(a: i32, b: i32) -> i32 = a | b, "$0 | $1";
    IntXor bit_xor(a: i32, b: i32) -> i32 = a ^ b, "$0 ^ $1";
    IntNot bit_not(a: i32) -> i32 = !a, "~$0";
    IntLeft shift_left(a: i32, b: u32) -> i32 = a.wrapping_shl(b), "$0 << $1" "$0 << $1" "$0 << int($1)";
    IntRight shift_right(a: i32, b: u32) -> i32 = a.wrapping_shr(b), "$0 >> $1" "$0 >> $1" "$0 >> int($1)";
    IntToFloat cast(a: i32) -> f32 = a as f32, "$T($0)";
    IntToUint cast(a: i32) -> u32 = a.cast_unsigned(), "$T($0)";

    UintAdd add(a: u32, b: u32) -> u32 = a.wrapping_add(b), "$0 + $1";
    UintSubtract subtract(a: u32, b: u32) -> u32 = a.wrapping_sub(b), "$0 - $1";
    UintMultiply multiply(a: u32, b: u32) -> u32 = a.wrapping_mul(b), "$0 * $1";
    UintDivide divide(a: u32, b: u32) -> u32 = a.checked_div(b).unwrap_or(0), "$0 / $1";
    UintNegate negate(a: u32) -> u32 = a.wrapping_neg(), "0u - $0";
    UintMin min(a: u32, b: u32) -> u32 = a.min(b), "min($0, $1)";
    UintMax max(a: u32, b: u32) -> u32 = a.max(b), "max($0, $1)";
    UintLess less(a: u32, b: u32) -> bool = a < b, "$0 < $1";
    UintAtMost at_most(a: u32, b: u32) -> bool = a <= b, "$0 <= $1";
    UintEqual equal(a: u32, b: u32) -> bool = a == b, "$0 == $1";
    UintUnequal unequal(a: u32, b: u32) -> bool = a != b, "$0 != $1";
    UintSelect select(a: u32, b: u32, c: bool) -> u32 = if c { a } else { b }, "select($1, $0, $2)" "$2 ? $0 : $1" "$2 ? $0 : $1";
    UintAnd bit_and(a: u32, b: u32) -> u32 = a & b, "$0 & $1";
    UintOr bit_or(a: u32, b: u32) -> u32 = a | b, "$0 | $1";
    UintXor bit_xor(a: u32, b: u32) -> u32 = a ^ b, "$0 ^ $1";
    UintNot bit_not(a: u32) -> u32 = !a, "~$0";
    UintLeft shift_left(a: u32, b: u32) -> u32 = a.wrapping_shl(b), "$0 << $1";
    UintRight shift_right(a: u32, b: u32) -> u32 = a.wrapping_shr(b), "$0 >> $1";
    UintToFloat cast(a: u32) -> f32 = a as f32, "$T($0)";
    UintToInt cast(a: u32) -> i32 = a.cast_signed(), "$T($0)";

    And and(a: bool, b: bool) -> bool = a && b, "$0 && $1";
    Or or(a: bool, b: bool) -> bool = a || b, "$0 || $1";
    Not not(a: bool) -> bool = !a, "!$0";
    BoolSelect select(a: bool, b: bool, c: bool) -> bool = if c { a } else { b }, "select($1, $0, $2)" "$2 ? $0 : $1" "$2 ? $0 : $1";
    BoolToUint cast(a: bool) -> u32 = a.into(), "$T($0)";
    BoolToInt cast(a: bool) -> i32 = a.into(), "$T($0)";
    BoolToFloat cast(a: bool) -> f32 = a.into(), "$T($0)";
}

impl Native {
    /// Its pattern in a target.
    pub(crate) fn spelling(self, target: Target) -> &'static str {
        let spellings = &self.signature().spellings;
        match target {
            Target::Wgsl => spellings.wgsl,
            Target::Hlsl => spellings.hlsl,
            Target::Glsl | Target::Godot => spellings.glsl,
        }
    }

    /// The conversion between two different scalar types.
    pub(crate) fn cast(from: Type, to: Type) -> Self {
        let fits =
            |signature: &Signature| signature.name == "cast" && signature.takes == [from] && signature.gives == to;
        *Self::ALL.iter().find(|native| fits(native.signature())).expect("every scalar casts to every number")
    }

    /// Whether it chooses between its first two arguments by the third. That condition is the only argument of any
    /// operation that stays a scalar when the others are vectors.
    pub(crate) fn is_select(self) -> bool {
        matches!(self, Self::Select | Self::IntSelect | Self::UintSelect | Self::BoolSelect)
    }
}

/// The operations of one name, by the type of their first argument.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Family([Native; Type::ALL.len()]);

impl Family {
    /// A type that has no operation of its own gets the first of the name.
    pub fn named(name: &str) -> Option<Self> {
        let members: Vec<Native> =
            Native::ALL.iter().copied().filter(|native| native.signature().name == name).collect();
        let first = *members.first()?;
        let member_for = |ty: Type| {
            let own = members.iter().find(|native| native.signature().takes[0] == ty.scalar());
            own.copied().unwrap_or(first)
        };
        Some(Self(Type::ALL.map(member_for)))
    }

    pub fn member(self, ty: Type) -> Native {
        self.0[ty as usize]
    }
}
