//! A function's instructions as statements.

use std::fmt::Write;

use super::Target;
use crate::{
    Type,
    ir::{Function, Id, Op},
    library::LIBRARY,
};

/// A value that is used once is written where it is used, up to this depth.
const DEEPEST: u8 = 4;

pub(super) struct Body<'a> {
    pub text: &'a mut String,
    pub target: Target,
    pub function: &'a Function,
    /// Those of a helper's arguments, or of the uniforms.
    pub names: &'a [String],
    pub is_screen: bool,
    /// For each value that has a variable, its number among those that are no node's output.
    pub variables: Vec<Option<u32>>,
}

/// Writes a pattern with `$T` replaced by a type, and `$0` to `$9` by whatever `argument` writes.
pub(super) fn fill<T: AsMut<String>>(out: &mut T, pattern: &str, ty: &str, mut argument: impl FnMut(&mut T, usize)) {
    let mut start = 0;
    for (place, pair) in pattern.as_bytes().windows(2).enumerate().filter(|(_, pair)| pair[0] == b'$') {
        out.as_mut().push_str(&pattern[start..place]);
        match pair[1] {
            b'T' => out.as_mut().push_str(ty),
            digit => argument(out, usize::from(digit - b'0')),
        }
        start = place + 2;
    }
    out.as_mut().push_str(&pattern[start..]);
}

impl AsMut<String> for Body<'_> {
    fn as_mut(&mut self) -> &mut String {
        self.text
    }
}

impl Body<'_> {
    /// Writes the live values, and a last statement that starts with `result`.
    pub fn write(mut self, uses: &[u32], result: &str) {
        let (function, mut count) = (self.function, 0);
        let mut depths = vec![0; uses.len()];
        self.variables.resize(uses.len(), None);
        for (id, instruction) in function.instructions.iter().enumerate().filter(|&(id, _)| uses[id] > 0) {
            let depth = 1 + instruction.operands().iter().map(|&id| depths[id as usize]).max().unwrap_or(0);
            let is_output = function.origins[id].output.is_some();
            let is_named = match instruction.op {
                Op::Constant => false,
                _ if is_output => true,
                // Inside `?:` or `&&` these would be in a branch, where a pixel's neighbours may not follow.
                Op::Sample(_) | Op::Slope(_) => true,
                _ if instruction.count == 0 => false,
                Op::Swizzle(_) if depth == 1 => false,
                _ => uses[id] > 1 || depth > DEEPEST,
            };
            if !is_named {
                depths[id] = if instruction.count == 0 { 0 } else { depth };
                continue;
            }
            self.variables[id] = Some(count);
            count += u32::from(!is_output);
            let pattern = self.target.syntax().variable;
            self.fill(pattern, instruction.ty, |body, _| body.value(id as Id, false));
            self.operation(id as Id, false);
            self.text.push_str(";\n");
        }
        self.text.push_str(result);
        self.value(function.result, false);
        self.text.push_str(";\n}\n");
    }

    fn fill(&mut self, pattern: &str, ty: Type, argument: impl FnMut(&mut Self, usize)) {
        fill(self, pattern, self.target.syntax().types[ty as usize], argument);
    }

    fn number(&mut self, number: u32) {
        self.text.push_str(itoa::Buffer::new().format(number));
    }

    /// `is_tight` says that an operator is next to it.
    fn value(&mut self, id: Id, is_tight: bool) {
        let (Some(variable), origin) = (self.variables[id as usize], self.function.origins[id as usize]) else {
            return self.operation(id, is_tight);
        };
        if let Some(node) = origin.node {
            self.text.push_str("_node");
            self.number(node);
            self.text.push('_');
        }
        self.text.push_str(if origin.output.is_some() { "out" } else { "t" });
        self.number(origin.output.map_or(variable, u32::from));
    }

    fn list(&mut self, name: &str, count: usize, mut item: impl FnMut(&mut Self, usize)) {
        self.text.push_str(name);
        for index in 0..count {
            self.text.push_str(if index == 0 { "(" } else { ", " });
            item(self, index);
        }
        self.text.push(')');
    }

    fn operation(&mut self, id: Id, is_tight: bool) {
        let (syntax, instruction) = (self.target.syntax(), self.function.instructions[id as usize]);
        let (ty, arguments, count) = (instruction.ty, instruction.arguments, usize::from(instruction.count));
        let loose = |body: &mut Self, index: usize| body.value(arguments[index], false);
        let texture =
            |slot: u8| move |body: &mut Self, index| if index == 0 { body.number(slot.into()) } else { loose(body, 0) };
        match instruction.op {
            Op::Constant if ty.width() == 1 => self.literal(ty, arguments[0]),
            Op::Constant
                if self.target != Target::Hlsl && arguments[..ty.width()].iter().all(|&bits| bits == arguments[0]) =>
            {
                self.fill(syntax.splat, ty, |body, _| body.literal(ty, arguments[0]));
            }
            Op::Constant => {
                self.list(syntax.types[ty as usize], ty.width(), |body, index| body.literal(ty, arguments[index]))
            }
            Op::Argument(index) => self.text.push_str(&self.names[usize::from(index)]),
            Op::Uniform(index) => {
                self.fill(syntax.uniform, ty, |body, _| body.text.push_str(&body.names[usize::from(index)]))
            }
            Op::Attribute(_) if self.is_screen => self.text.push_str("uv"),
            Op::Attribute(index) => self.text.push_str(syntax.attributes[usize::from(index)]),
            Op::Camera => self.text.push_str(syntax.camera),
            Op::Time => self.text.push_str(syntax.time),
            Op::Size => self.text.push_str("size"),
            Op::Native(native) => {
                let spellings = native.signature().spellings;
                let pattern = spellings[(self.target as usize).min(spellings.len() - 1)];
                let is_operator = !pattern.ends_with(')');
                self.text.extend((is_operator && is_tight).then_some('('));
                self.fill(pattern, ty, |body, index| body.value(arguments[index], is_operator));
                self.text.extend((is_operator && is_tight).then_some(')'));
            }
            Op::Dot => self.list("dot", count, loose),
            Op::Call(helper) => self.list(&LIBRARY.helpers[usize::from(helper)].name, count, loose),
            Op::Swizzle(lanes) => {
                self.value(arguments[0], true);
                self.text.push('.');
                self.text.extend(lanes[..ty.width()].iter().map(|&lane| ['x', 'y', 'z', 'w'][usize::from(lane)]));
            }
            Op::Vector if count == 1 => self.fill(syntax.splat, ty, loose),
            Op::Vector => self.list(syntax.types[ty as usize], count, loose),
            Op::Slope(axis) => self.fill(syntax.slopes[usize::from(axis)], ty, loose),
            Op::Sample(slot) => self.fill(syntax.sample, ty, texture(slot)),
            Op::Load(slot) => self.fill(syntax.load, ty, texture(slot)),
        }
    }

    fn literal(&mut self, ty: Type, bits: u32) {
        let suffix = self.target.syntax().int_suffix;
        _ = match ty {
            Type::Bool => write!(self.text, "{}", bits != 0),
            // Without its sign it is too large for a literal.
            Type::Int if bits.cast_signed() == i32::MIN => write!(self.text, "(-{}{suffix} - 1{suffix})", i32::MAX),
            Type::Int => write!(self.text, "{}{suffix}", bits.cast_signed()),
            Type::Uint => write!(self.text, "{bits}u"),
            _ => self.text.write_str(zmij::Buffer::new().format_finite(f32::from_bits(bits))),
        };
    }
}
