//! Running the library's code, which makes instructions.
//!
//! A call's arguments lie at the top of the builder's stack, from an index called `base`. Its locals follow them while
//! it runs, and its outputs take their place when it ends.

use std::ops::Deref;

use super::Builder;
use crate::{
    Type,
    ir::{Function, Id, Op, Read},
    language::{Body, Builtin, DefaultValue, Definition, Form, Rule, Socket, Step},
    native::Native,
};

/// Division by less than this gives 0, as in the helper `quotient`.
const SMALLEST_DIVISOR: f32 = 1e-30;

/// Up to four values that were taken from the stack, held without allocating.
struct Popped {
    ids: [Id; 4],
    count: usize,
}

impl Deref for Popped {
    type Target = [Id];

    fn deref(&self) -> &[Id] {
        &self.ids[..self.count]
    }
}

impl Builder<'_> {
    /// A socket's value with nothing given, as the type `ty` or else as it is.
    pub fn default_value(&mut self, socket: &Socket, ty: Option<Type>) -> Id {
        match socket.default {
            DefaultValue::Value(value) => self.value(value, ty.unwrap_or(value.ty())),
            DefaultValue::Call(definition) => self.call(definition, 0),
        }
    }

    /// Runs a definition's code on inputs that already have their types.
    pub fn run(&mut self, definition: &Definition, base: usize) {
        let Body::Code { steps, locals } = &definition.body else { unreachable!("subgraphs are lowered node by node") };
        self.stack.resize(base + locals, 0);
        for step in steps {
            let result = match *step {
                Step::Literal { ty, bits } => self.scalar(ty, bits),
                Step::Get(local) => self.stack[base + local],
                Step::Set(local) => {
                    self.stack[base + local] = self.pop();
                    continue;
                }
                Step::Call { definition, arguments } => self.call(definition, arguments),
                Step::Native { family, arguments } => {
                    let operands = self.pop_many(arguments);
                    self.native(family.member(self.ty(operands[0])), &operands)
                }
                Step::Builtin { builtin, arguments } => {
                    let operands = self.pop_many(arguments);
                    self.builtin(builtin, &operands)
                }
                Step::Vector { ty, arguments } => {
                    let parts = self.pop_many(arguments);
                    self.join(ty, &parts)
                }
                Step::Swizzle { ty, components } => {
                    let operand = self.pop();
                    self.swizzle(operand, ty, components)
                }
                Step::Check(mistake) => {
                    if self.mistake.is_none() && self.makes(mistake) {
                        self.mistake = Some(mistake);
                    }
                    continue;
                }
            };
            self.stack.push(result);
        }
        self.stack.drain(base..base + locals);
    }

    fn pop(&mut self) -> Id {
        self.stack.pop().expect("an earlier step pushed it")
    }

    fn pop_many(&mut self, count: usize) -> Popped {
        let base = self.stack.len() - count;
        let mut ids = [0; 4];
        ids[..count].copy_from_slice(&self.stack[base..]);
        self.stack.truncate(base);
        Popped { ids, count }
    }

    /// Calls a definition by its name, and gives its first `N` outputs.
    pub fn apply<const N: usize>(&mut self, name: &str, arguments: &[Id]) -> [Id; N] {
        let base = self.stack.len();
        self.stack.extend(arguments);
        self.enter(self.library.index(name), base);
        let outputs = std::array::from_fn(|index| self.stack[base + index]);
        self.stack.truncate(base);
        outputs
    }

    /// Calls a definition on the last values of the stack, and gives its first output.
    fn call(&mut self, index: usize, arguments: usize) -> Id {
        let base = self.stack.len() - arguments;
        self.enter(index, base);
        let first_output = self.stack[base];
        self.stack.truncate(base);
        first_output
    }

    /// Calls the definition with this index on arguments of any types, of which the later ones may be missing.
    fn enter(&mut self, index: usize, base: usize) {
        let definition = &self.library.definitions[index];
        let working_type = self.working_type(index, base);
        for (position, input) in (base..).zip(&definition.inputs) {
            let wanted = input.rule.fixed().unwrap_or(working_type);
            if position == self.stack.len() {
                let default = self.default_value(input, Some(wanted));
                self.stack.push(default);
            }
            self.stack[position] = self.convert(self.stack[position], wanted);
        }
        if definition.form.is_function() {
            let helper = self.library.instance(index, working_type).expect("an fn comes after those that it calls");
            let operands = self.pop_many(definition.inputs.len());
            let result = self.push(Op::Call(helper), self.library.helper(helper).function.result_type(), &operands);
            self.stack.push(result);
        } else {
            self.run(definition, base);
            if let Rule::Fixed(ty) = definition.outputs[0].rule {
                self.stack[base] = self.convert(self.stack[base], ty);
            }
        }
    }

    /// The type that a call works at, from the types of its shared arguments.
    fn working_type(&self, index: usize, base: usize) -> Type {
        let definition = &self.library.definitions[index];
        let works_at = |ty: Type| {
            if definition.form.is_function() {
                self.library.instance(index, ty).is_some()
            } else {
                definition.types.contains(&ty)
            }
        };
        let arguments = self.stack[base..].iter().zip(&definition.inputs);
        let shared = arguments.filter(|(_, input)| input.rule == Rule::Shared).map(|(&id, _)| self.ty(id));
        // Most calls are on plain floats.
        if shared.clone().all(|ty| ty == Type::Float) && works_at(Type::Float) {
            return Type::Float;
        }
        let floats = Type::narrowest(shared.clone());
        // As in C, `uint` wins over `int`, and that over `bool`.
        let whole = shared.clone().max().unwrap_or(Type::Float);
        let has_floats = shared.clone().any(Type::is_float);
        let candidates = if has_floats { [floats, whole] } else { [whole, floats] };
        candidates.into_iter().find(|&ty| works_at(ty)).unwrap_or(Type::Int)
    }

    fn builtin(&mut self, builtin: Builtin, operands: &[Id]) -> Id {
        match builtin {
            Builtin::Attribute(attribute) => self.attribute(attribute),
            Builtin::Read(read, ty) => self.push(Op::Read(read), ty, operands),
            Builtin::Sample => self.push(Op::Read(Read::Sample(self.texture_slot)), Type::Vec4, operands),
            Builtin::Derivative(axis) => self.push(Op::Derivative(axis), self.ty(operands[0]), operands),
            Builtin::Dot if self.ty(operands[0]) == Type::Float => self.native(Native::Multiply, operands),
            Builtin::Dot => self.push(Op::Dot, Type::Float, operands),
            Builtin::HasNormals => self.scalar(Type::Bool, self.has_normals.into()),
            Builtin::IsSafeDivisor => {
                let is_safe = self.is_known(operands[0], |number| number.abs() >= SMALLEST_DIVISOR);
                self.scalar(Type::Bool, is_safe.into())
            }
        }
    }

    /// The instructions of an `fn` at one type.
    pub fn helper(mut self, definition: &Definition, ty: Type, parameters: &[Type]) -> Function {
        let mut arguments = Vec::new();
        for (index, &parameter) in (0..).zip(parameters) {
            arguments.push(self.push(Op::Argument(index), parameter, &[]));
        }
        self.function.result = if definition.form == Form::ComponentFunction && ty.is_vector() {
            self.apply_to_each_component(definition.name, ty, &arguments)
        } else {
            self.stack = arguments;
            self.run(definition, 0);
            self.stack[0]
        };
        self.function
    }

    fn apply_to_each_component(&mut self, name: &str, ty: Type, vectors: &[Id]) -> Id {
        let mut results = Vec::new();
        for component in 0..ty.width() {
            let scalars: Vec<Id> = vectors.iter().map(|&vector| self.component(vector, component)).collect();
            let [result] = self.apply(name, &scalars);
            results.push(result);
        }
        self.vector(ty, &results)
    }
}
