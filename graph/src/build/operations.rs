//! Vectors, conversions and arithmetic, each in its simplest form.

use super::Builder;
use crate::{
    Type,
    ir::{Id, Op},
    native::Native,
    types::PADDING,
};

/// The floats nearest to each whole type's ends. Targets convert those beyond them differently.
const INT_RANGE: [f32; 2] = [-2_147_483_648.0, 2_147_483_520.0];
const UINT_RANGE: [f32; 2] = [0.0, 4_294_967_040.0];

impl Builder<'_> {
    /// From one float for each component, or one for all.
    pub(super) fn vector(&mut self, ty: Type, scalars: &[Id]) -> Id {
        match scalars {
            [only] if ty == Type::Float => *only,
            [first, rest @ ..] if rest.iter().all(|id| id == first) => self.push(Op::Vector, ty, &[*first]),
            _ => self.push(Op::Vector, ty, scalars),
        }
    }

    /// A vector of these values' components. One value is converted; several are cut or padded.
    pub(super) fn join(&mut self, ty: Type, parts: &[Id]) -> Id {
        if let [only] = *parts {
            return self.convert(only, ty);
        }
        let mut scalars = [0; 4];
        let mut filled = 0;
        for &part in parts {
            let taken = self.ty(part).width().min(4 - filled);
            for component in 0..taken {
                scalars[filled] = self.component(part, component);
                filled += 1;
            }
        }
        while filled < ty.width() {
            scalars[filled] = self.float(PADDING[filled] as f32);
            filled += 1;
        }
        self.vector(ty, &scalars[..ty.width()])
    }

    pub(super) fn component(&mut self, id: Id, component: usize) -> Id {
        self.swizzle(id, Type::Float, [component as u8, 0, 0, 0])
    }

    /// Components of any value, as if it were a `vec4`. Only as many count as `ty` is wide.
    pub(super) fn swizzle(&mut self, id: Id, ty: Type, components: [u8; 4]) -> Id {
        let source = *self.function.instruction(id);
        let width = source.ty.width() as u8;
        let wanted = &components[..ty.width()];
        if width == 1 {
            return self.convert(id, ty);
        }
        if wanted.iter().any(|&component| component >= width) {
            return self.swizzle_with_padding(id, ty, components);
        }
        if wanted.iter().copied().eq(0..width) {
            return id;
        }
        match source.op {
            Op::Vector if ty == Type::Float => match source.operands() {
                [repeated] => *repeated,
                scalars => scalars[usize::from(wanted[0])],
            },
            Op::Swizzle(inner) => {
                let composed = components.map(|component| inner[usize::from(component)]);
                self.swizzle(source.operands()[0], ty, composed)
            }
            _ => {
                // Unused entries are zeroed, so that equal swizzles are shared.
                let mut canonical = [0; 4];
                canonical[..wanted.len()].copy_from_slice(wanted);
                self.push(Op::Swizzle(canonical), ty, &[id])
            }
        }
    }

    /// A swizzle that reaches past the end of a vector.
    fn swizzle_with_padding(&mut self, id: Id, ty: Type, components: [u8; 4]) -> Id {
        if ty == Type::Float {
            return self.float(PADDING[usize::from(components[0])] as f32);
        }
        let scalars = components.map(|component| self.component(id, component.into()));
        self.vector(ty, &scalars[..ty.width()])
    }

    /// Splats, cuts or pads. Floats become whole numbers towards 0, and any number above 0 is true.
    #[inline]
    pub fn convert(&mut self, id: Id, to: Type) -> Id {
        if self.ty(id) == to { id } else { self.change_type(id, to) }
    }

    fn change_type(&mut self, id: Id, to: Type) -> Id {
        let from = self.ty(id);
        if from.is_vector() && to.is_float() {
            return self.swizzle(id, to, [0, 1, 2, 3]);
        }
        if to.is_vector() {
            let float = self.convert(id, Type::Float);
            return self.vector(to, &[float]);
        }
        if to == Type::Bool {
            let float = self.convert(id, Type::Float);
            let zero = self.float(0.0);
            return self.push(Op::Native(Native::Less), to, &[zero, float]);
        }
        let scalar = if from.is_float() {
            let float = self.convert(id, Type::Float);
            self.clamp(float, if to == Type::Int { INT_RANGE } else { UINT_RANGE })
        } else {
            id
        };
        self.push(Op::Native(Native::cast(from.scalar(), to)), to, &[scalar])
    }

    fn clamp(&mut self, float: Id, [least, most]: [f32; 2]) -> Id {
        let least = self.float(least);
        let raised = self.push(Op::Native(Native::Max), Type::Float, &[float, least]);
        let most = self.float(most);
        self.push(Op::Native(Native::Min), Type::Float, &[raised, most])
    }

    /// Converts the arguments, and applies an operation at the narrowest vector among them.
    pub(super) fn native(&mut self, native: Native, arguments: &[Id]) -> Id {
        let signature = native.signature();
        let taken_as_floats = arguments.iter().zip(signature.takes).filter(|(_, ty)| ty.is_float());
        let floats = Type::narrowest(taken_as_floats.map(|(&id, _)| self.ty(id)));
        let widened = |ty: Type| if ty.is_float() { floats } else { ty };

        let mut operands = [0; 3];
        for (index, (&argument, &ty)) in arguments.iter().zip(signature.takes).enumerate() {
            operands[index] = self.convert(argument, widened(ty));
        }
        if let Some(operand) = self.unchanged_operand(native, operands) {
            return operand;
        }
        if signature.gives == Type::Bool && floats.is_vector() {
            return self.compare_vectors(native, operands[0], operands[1]);
        }
        self.push(Op::Native(native), widened(signature.gives), &operands[..arguments.len()])
    }

    /// The operand that is also the result, as in `x + 0`, `x * 1` or a choice whose condition is known.
    fn unchanged_operand(&self, native: Native, [a, b, condition]: [Id; 3]) -> Option<Id> {
        let is_zero = |id| self.is_known(id, |number| number == 0.0);
        let is_one = |id| self.is_known(id, |number| number == 1.0);
        match native {
            Native::Add | Native::Subtract if is_zero(b) => Some(a),
            Native::Multiply | Native::Divide if is_one(b) => Some(a),
            Native::Add if is_zero(a) => Some(b),
            Native::Multiply if is_one(a) => Some(b),
            _ if native.is_select() => match self.constant_bits(condition) {
                Some([0, ..]) => Some(b),
                Some(_) => Some(a),
                None => (a == b).then_some(a),
            },
            _ => None,
        }
    }

    /// A comparison of vectors holds if it does for each component.
    fn compare_vectors(&mut self, comparison: Native, a: Id, b: Id) -> Id {
        let mut all_hold = self.compare_component(comparison, a, b, 0);
        for component in 1..self.ty(a).width() {
            let holds = self.compare_component(comparison, a, b, component);
            all_hold = self.native(Native::And, &[all_hold, holds]);
        }
        all_hold
    }

    fn compare_component(&mut self, comparison: Native, a: Id, b: Id, component: usize) -> Id {
        let left = self.component(a, component);
        let right = self.component(b, component);
        self.native(comparison, &[left, right])
    }
}
