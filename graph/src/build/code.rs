//! Running the library's code, which makes instructions.

use super::Builder;
use crate::{
    Type,
    ir::{Function, Id, Op},
    language::{Body, Builtin, Default, Definition, Form, Rule, Socket, Step},
    native::Native,
    types::Value,
};

impl Builder<'_> {
    /// A socket's value with nothing given, as the type `ty` or else as it is.
    pub fn default(&mut self, socket: &Socket, ty: Option<Type>) -> Id {
        match socket.default {
            Default::Value(value) => self.value(value, ty.unwrap_or(value.ty())),
            Default::Call(index) => self.call(index, 0),
        }
    }

    /// Runs a definition's code on its inputs, which lie on the stack from `base` on, and leaves its outputs there.
    pub fn run(&mut self, definition: &Definition, base: usize) {
        let Body::Code { steps, locals } = &definition.body else { unreachable!("subgraphs are lowered node by node") };
        self.stack.resize(base + locals, 0);
        for step in steps {
            let result = match *step {
                Step::Literal(ty, bits) => self.constant(ty, [bits, 0, 0, 0]),
                Step::Get(local) => self.stack[base + local],
                Step::Set(local) => {
                    self.stack[base + local] = self.pop(1)[0];
                    continue;
                }
                Step::Call(index, count) => self.call(index, count),
                Step::Native(family, count) => {
                    let operands = self.pop(count);
                    self.native(family.member(self.ty(operands[0])), &operands[..count])
                }
                Step::Builtin(builtin, count) => {
                    let operands = self.pop(count);
                    self.builtin(builtin, &operands[..count])
                }
                Step::Vector(ty, count) => {
                    let operands = self.pop(count);
                    self.join(ty, &operands[..count])
                }
                Step::Swizzle(ty, lanes) => {
                    let [operand, ..] = self.pop(1);
                    self.swizzle(operand, ty, lanes)
                }
            };
            self.stack.push(result);
        }
        self.stack.drain(base..base + locals);
    }

    fn pop(&mut self, count: usize) -> [Id; 4] {
        let (base, mut operands) = (self.stack.len() - count, [0; 4]);
        operands[..count].copy_from_slice(&self.stack[base..]);
        self.stack.truncate(base);
        operands
    }

    /// Calls a definition by its name, and gives all its outputs.
    pub fn apply<const N: usize>(&mut self, name: &str, arguments: &[Id]) -> [Id; N] {
        let base = self.stack.len();
        self.stack.extend(arguments);
        self.enter(self.library.index(name), base);
        let outputs = std::array::from_fn(|index| self.stack[base + index]);
        self.stack.truncate(base);
        outputs
    }

    /// Calls a definition on the last values of the stack, and gives its first output.
    fn call(&mut self, index: usize, count: usize) -> Id {
        let base = self.stack.len() - count;
        self.enter(index, base);
        self.stack.truncate(base + 1);
        self.pop(1)[0]
    }

    fn enter(&mut self, index: usize, base: usize) {
        let (definition, instances) = (&self.library.definitions[index], self.library.instances[index]);
        let is_function = matches!(definition.form, Form::Function | Form::Each);
        let shared = self.stack[base..].iter().zip(&definition.inputs).filter(|(_, input)| input.rule == Rule::Shared);
        let allows =
            |ty: Type| if is_function { instances[ty as usize].is_some() } else { definition.types.contains(&ty) };
        let types = shared.map(|(&id, _)| self.ty(id));
        let is_plain = types.clone().all(|ty| ty == Type::Float) && allows(Type::Float);
        let ty = if is_plain { Type::Float } else { Definition::infer(types, allows) };
        for (place, input) in (base..).zip(&definition.inputs) {
            let wanted = if let Rule::Fixed(fixed) = input.rule { fixed } else { ty };
            if place == self.stack.len() {
                let default = self.default(input, Some(wanted));
                self.stack.push(default);
            }
            self.stack[place] = self.convert(self.stack[place], wanted);
        }
        if is_function {
            let (helper, operands) =
                (instances[ty as usize].expect("helpers are in order"), self.pop(definition.inputs.len()));
            let function = &self.library.helpers[usize::from(helper)].function;
            let gives = function.instructions[function.result as usize].ty;
            let result = self.push(Op::Call(helper), gives, &operands[..definition.inputs.len()]);
            return self.stack.push(result);
        }
        self.run(definition, base);
        if let Rule::Fixed(fixed) = definition.outputs[0].rule {
            self.stack[base] = self.convert(self.stack[base], fixed);
        }
    }

    fn builtin(&mut self, builtin: Builtin, operands: &[Id]) -> Id {
        match builtin {
            Builtin::Attribute(index) => self.attribute(index),
            Builtin::Read(op, ty) => self.push(op, ty, operands),
            Builtin::Sample => self.push(Op::Sample(self.texture), Type::Vec4, operands),
            Builtin::Slope(op) => self.push(op, self.ty(operands[0]), operands),
            Builtin::Dot if self.ty(operands[0]) == Type::Float => self.native(Native::Multiply, operands),
            Builtin::Dot => self.push(Op::Dot, Type::Float, operands),
            Builtin::IsSafeDivisor => {
                let is_safe = self.is_known(operands[0], |x| x.abs() >= 1e-30);
                self.constant(Type::Bool, [is_safe.into(), 0, 0, 0])
            }
        }
    }

    pub fn attribute(&mut self, index: usize) -> Id {
        let ty = if index == 0 { Type::Vec2 } else { Type::Vec3 };
        self.attributes[index].unwrap_or_else(|| self.push(Op::Attribute(index as u8), ty, &[]))
    }

    /// A vector of these values' components. One value is converted; several are cut or padded.
    pub fn join(&mut self, ty: Type, parts: &[Id]) -> Id {
        if let [only] = *parts {
            return self.convert(only, ty);
        }
        let (mut scalars, mut count) = ([0; 4], 0);
        for &part in parts {
            for lane in 0..self.ty(part).width().min(4 - count) {
                (scalars[count], count) = (self.component(part, lane), count + 1);
            }
        }
        for (lane, scalar) in scalars.iter_mut().enumerate().take(ty.width()).skip(count) {
            *scalar = self.number(f32::from(lane == 3), Type::Float);
        }
        self.vector(ty, &scalars[..ty.width()])
    }

    /// An `fn` at one type: its parameters' types, and its instructions.
    pub fn helper(mut self, definition: &Definition, ty: Type) -> (Vec<Type>, Function) {
        let types: Vec<_> =
            definition.inputs.iter().map(|it| if let Rule::Fixed(fixed) = it.rule { fixed } else { ty }).collect();
        let arguments: Vec<_> = (0..).zip(&types).map(|(index, &ty)| self.push(Op::Argument(index), ty, &[])).collect();
        self.function.result = if definition.form == Form::Each && ty.width() > 1 {
            let scalar = |lane| {
                let scalars: Vec<_> = arguments.iter().map(|&id| self.component(id, lane)).collect();
                self.apply::<1>(definition.name, &scalars)[0]
            };
            let scalars: Vec<_> = (0..ty.width()).map(scalar).collect();
            self.vector(ty, &scalars)
        } else {
            self.stack = arguments;
            self.run(definition, 0);
            self.stack[0]
        };
        (types, self.function)
    }

    /// A value that may be a uniform, and otherwise is a constant.
    pub fn setting(&mut self, value: Value, ty: Type, uniform: Option<u16>) -> Id {
        let Some(index) = uniform else { return self.value(value, ty) };
        let whole = self.push(Op::Uniform(index), Type::Vec4, &[]);
        self.convert(whole, ty)
    }
}
