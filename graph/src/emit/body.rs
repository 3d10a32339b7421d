//! A function's instructions as statements.

use super::{
    Target,
    access::Access,
    pattern::{Piece, pieces},
};
use crate::{
    Type,
    ir::{Attribute, Axis, Function, Id, Instruction, Op, Read, SCENE_NORMALS},
    library::LIBRARY,
    native::Native,
    types::Bits,
};

/// A value that is used once is written where it is used, in expressions up to this deep.
const MAX_EXPRESSION_DEPTH: u8 = 4;

/// Where an expression is written.
#[derive(Clone, Copy, PartialEq)]
enum Context {
    /// As a statement's value or a call's argument.
    Alone,
    /// Next to an operator, so that an operator of its own needs parentheses.
    BesideOperator,
}

/// How the name of a value's variable ends.
#[derive(Clone, Copy)]
enum Variable {
    /// `out0` is the first output of its node.
    Output(u8),
    /// `t0` is the function's first value that is no node's output.
    Temporary(u32),
}

pub(super) struct BodyWriter<'a> {
    text: &'a mut String,
    target: Target,
    function: &'a Function,
    /// Those of a helper's arguments, or of the uniforms.
    identifiers: &'a [String],
    access: &'a Access,
    /// For each value, its variable if it has one.
    variables: Vec<Option<Variable>>,
}

impl<'a> BodyWriter<'a> {
    pub fn new(
        text: &'a mut String,
        target: Target,
        access: &'a Access,
        function: &'a Function,
        identifiers: &'a [String],
    ) -> Self {
        let variables = vec![None; function.instructions.len()];
        Self { text, target, function, identifiers, access, variables }
    }

    /// Writes the live values, a statement for each result, and the closing brace. `$0` in a statement is its value.
    pub fn write(mut self, uses: &[u32], results: &[(impl AsRef<str>, Id)]) {
        let function = self.function;
        // How deep each value's expression is where it is used. A variable or a literal is 0.
        let mut depths = vec![0; uses.len()];
        let mut temporaries = 0;
        for (index, instruction) in function.instructions.iter().enumerate() {
            if uses[index] == 0 || instruction.op == Op::Constant {
                continue;
            }
            let deepest_operand = instruction.operands().iter().map(|&id| depths[id as usize]).max();
            let depth = deepest_operand.map_or(0, |deepest| deepest + 1);
            if let Some(output) = function.origins[index].output {
                self.declare(index as Id, Variable::Output(output));
            } else if needs_variable(instruction, uses[index], depth) {
                self.declare(index as Id, Variable::Temporary(temporaries));
                temporaries += 1;
            } else {
                depths[index] = depth;
            }
        }
        for (statement, id) in results {
            self.pattern(statement.as_ref(), Type::Float, |writer, _| writer.value(*id, Context::Alone));
        }
        self.text.push_str("}\n");
    }

    fn declare(&mut self, id: Id, variable: Variable) {
        self.variables[id as usize] = Some(variable);
        let ty = self.function.instruction(id).ty;
        self.pattern(self.target.syntax().variable, ty, |writer, _| writer.variable_name(id, variable));
        self.expression(id, Context::Alone);
        self.text.push_str(";\n");
    }

    fn variable_name(&mut self, id: Id, variable: Variable) {
        if let Some(node) = self.function.origins[id as usize].node {
            self.text.push_str("_node");
            self.integer(node);
            self.text.push('_');
        }
        match variable {
            Variable::Output(output) => {
                self.text.push_str("out");
                self.integer(output);
            }
            Variable::Temporary(number) => {
                self.text.push('t');
                self.integer(number);
            }
        }
    }

    /// Its variable, or its expression if it has none.
    fn value(&mut self, id: Id, context: Context) {
        match self.variables[id as usize] {
            Some(variable) => self.variable_name(id, variable),
            None => self.expression(id, context),
        }
    }

    fn expression(&mut self, id: Id, context: Context) {
        let syntax = self.target.syntax();
        let instruction = self.function.instruction(id);
        let ty = instruction.ty;
        let operands = instruction.operands();
        let operand = |writer: &mut Self, index: usize| writer.value(operands[index], Context::Alone);
        match instruction.op {
            Op::Constant => self.constant(ty, instruction.arguments),
            Op::Argument(index) => self.identifier(index.into()),
            Op::Read(read) => self.read(read, ty, operands),
            Op::Native(native) => self.native(native, ty, operands, context),
            Op::Dot => self.call("dot", operands.len(), operand),
            Op::Call(helper) => self.call(&LIBRARY.helper(helper).name, operands.len(), operand),
            Op::Swizzle(components) => self.swizzle(operands[0], &components[..ty.width()]),
            Op::Vector if operands.len() == 1 => self.pattern(syntax.splat, ty, operand),
            Op::Vector => self.call(self.target.type_name(ty), operands.len(), operand),
            Op::Derivative(Axis::X) => self.pattern(self.access.derivative_x, ty, operand),
            Op::Derivative(Axis::Y) => self.pattern(self.access.derivative_y, ty, operand),
        }
    }

    fn read(&mut self, read: Read, ty: Type, operands: &[Id]) {
        let access = self.access;
        let operand = |writer: &mut Self, index: usize| writer.value(operands[index], Context::Alone);
        match read {
            Read::Attribute(Attribute::Uv) => self.text.push_str(access.uv),
            Read::Attribute(Attribute::Position) => self.text.push_str(access.position),
            Read::Attribute(Attribute::Normal) => self.text.push_str(access.normal),
            Read::Attribute(Attribute::Color) => self.text.push_str(access.color),
            Read::Camera => self.text.push_str(access.camera),
            Read::Time => self.text.push_str(access.time),
            Read::Size => self.text.push_str(access.size),
            Read::ToSun => self.text.push_str(access.to_sun),
            Read::Sunlight => self.text.push_str(access.sunlight),
            Read::Shadow => self.pattern(access.shadow, ty, operand),
            Read::ViewRow(row) => self.pattern(access.view_row, ty, |writer, _| writer.integer(row)),
            Read::Uniform(index) => self.pattern(access.uniform, ty, |writer, _| writer.identifier(index.into())),
            Read::Sample(slot) => self.texture_read(access.sample, slot, operands[0]),
            Read::Load(slot) => self.texture_read(access.load, slot, operands[0]),
            Read::SceneNormal => self.texture_read(access.load, SCENE_NORMALS, operands[0]),
        }
    }

    fn texture_read(&mut self, pattern: &str, slot: u8, coordinates: Id) {
        self.pattern(pattern, Type::Vec4, |writer, argument| match argument {
            0 => writer.integer(slot),
            _ => writer.value(coordinates, Context::Alone),
        });
    }

    fn native(&mut self, native: Native, ty: Type, operands: &[Id], context: Context) {
        let pattern = native.spelling(self.target);
        let is_operator = !pattern.ends_with(')');
        let operand_context = if is_operator { Context::BesideOperator } else { Context::Alone };
        let needs_parentheses = is_operator && context == Context::BesideOperator;
        if needs_parentheses {
            self.text.push('(');
        }
        self.pattern(pattern, ty, |writer, index| writer.value(operands[index], operand_context));
        if needs_parentheses {
            self.text.push(')');
        }
    }

    fn swizzle(&mut self, vector: Id, components: &[u8]) {
        self.value(vector, Context::BesideOperator);
        self.text.push('.');
        for &component in components {
            self.text.push(['x', 'y', 'z', 'w'][usize::from(component)]);
        }
    }

    fn constant(&mut self, ty: Type, bits: Bits) {
        if !ty.is_vector() {
            return self.literal(ty, bits[0]);
        }
        let component = |writer: &mut Self, index: usize| writer.literal(Type::Float, bits[index]);
        let is_splat = bits[..ty.width()].iter().all(|&other| other == bits[0]);
        // HLSL splats with a cast, which reads worse than the numbers written out.
        if is_splat && self.target != Target::Hlsl {
            self.pattern(self.target.syntax().splat, ty, component);
        } else {
            self.call(self.target.type_name(ty), ty.width(), component);
        }
    }

    fn literal(&mut self, ty: Type, bits: u32) {
        let int_suffix = self.target.syntax().int_suffix;
        match ty {
            Type::Float | Type::Vec2 | Type::Vec3 | Type::Vec4 => {
                self.text.push_str(zmij::Buffer::new().format_finite(f32::from_bits(bits)));
            }
            Type::Bool => self.text.push_str(if bits == 0 { "false" } else { "true" }),
            // Without its sign it is too large for a literal.
            Type::Int if bits.cast_signed() == i32::MIN => {
                self.text.push_str(&format!("(-{}{int_suffix} - 1{int_suffix})", i32::MAX));
            }
            Type::Int => {
                self.integer(bits.cast_signed());
                self.text.push_str(int_suffix);
            }
            Type::Uint => {
                self.integer(bits);
                self.text.push('u');
            }
        }
    }

    /// Writes a pattern, with `argument` writing each of its arguments by number.
    fn pattern(&mut self, pattern: &str, ty: Type, argument: impl Fn(&mut Self, usize)) {
        for piece in pieces(pattern) {
            match piece {
                Piece::Text(text) => self.text.push_str(text),
                Piece::Type => self.text.push_str(self.target.type_name(ty)),
                Piece::Argument(index) => argument(self, index),
            }
        }
    }

    /// Writes `name(…)`, likewise.
    fn call(&mut self, name: &str, count: usize, argument: impl Fn(&mut Self, usize)) {
        self.text.push_str(name);
        self.text.push('(');
        for index in 0..count {
            if index > 0 {
                self.text.push_str(", ");
            }
            argument(self, index);
        }
        self.text.push(')');
    }

    fn identifier(&mut self, index: usize) {
        self.text.push_str(&self.identifiers[index]);
    }

    fn integer(&mut self, number: impl itoa::Integer) {
        self.text.push_str(itoa::Buffer::new().format(number));
    }
}

/// Whether a value that is no node's output gets a statement of its own.
fn needs_variable(instruction: &Instruction, uses: u32, depth: u8) -> bool {
    match instruction.op {
        // Inside `?:` or `&&` these would be in a branch, where a pixel's neighbours may not follow.
        Op::Read(Read::Sample(_)) | Op::Derivative(_) => true,
        // A name, or a swizzle of one, is as short as a variable would be.
        _ if depth == 0 => false,
        Op::Swizzle(_) if depth == 1 => false,
        _ => uses > 1 || depth > MAX_EXPRESSION_DEPTH,
    }
}
