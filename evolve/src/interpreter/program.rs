//! The operations that some values need, and those that must run again when one value changes.

use scumble_graph::flat::{Code, Flat, Native, Register, Step};

/// Where a value is in an evaluator's memory.
pub(crate) type Address = u32;

pub(super) const U: Address = 0;
pub(super) const V: Address = 1;
/// The first operation's result. Each later one has the next address.
pub(super) const FIRST_RESULT: usize = 2;
const UNUSED: Address = Address::MAX;

/// A step of a flat graph, with addresses for its registers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Op {
    pub code: Code,
    /// Those that the code doesn't take are addresses too, so that all three can be read without a check.
    pub operands: [Address; 3],
    /// Above all of the operands.
    pub result: Address,
    operand_count: u8,
    makes_edges: bool,
}

impl Op {
    pub fn used_operands(&self) -> &[Address] {
        &self.operands[..self.operand_count.into()]
    }
}

/// The part of a flat graph that some of its registers depend on.
#[derive(Clone, Debug)]
pub(crate) struct Program {
    /// The uniform ones, which are the same for every pixel, come first.
    pub ops: Vec<Op>,
    uniform_count: usize,
    /// One for each register that was asked for.
    pub outputs: Vec<Address>,
    /// By register.
    addresses: Vec<Address>,
}

/// One of [`Flat::numbers`] that a program reads.
#[derive(Clone, Copy)]
pub(crate) struct Number {
    pub index: usize,
    pub address: Address,
}

/// A copy of the operations that depend on some sources. It writes above the program's own addresses, so the sources
/// can be given other values again and again over one drawing.
#[derive(Clone, Debug)]
pub(crate) struct ForwardSlice {
    /// The first source's copy. The other sources follow it, and then the operations' results.
    pub(super) base: Address,
    pub ops: Vec<Op>,
    /// The program's outputs, as the slice sees them.
    pub outputs: Vec<Address>,
    pub edges: Vec<Edge>,
    /// By the program's address.
    addresses: Vec<Address>,
}

/// An operation in a slice that can put a hard edge into the picture.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    pub original: Address,
    pub copy: Address,
    /// Whether it is a Fract, which changes between its edges too.
    pub is_fract: bool,
}

/// For each step, whether any of the outputs depends on it.
fn needed_steps(steps: &[Step], outputs: &[Register]) -> Vec<bool> {
    let mut is_needed = vec![false; steps.len()];
    for &output in outputs {
        is_needed[output as usize] = true;
    }
    for (register, step) in steps.iter().enumerate().rev() {
        if is_needed[register] {
            for operand in step.operands {
                is_needed[operand as usize] = true;
            }
        }
    }
    is_needed
}

/// For each step, whether it differs from pixel to pixel, as U and V do.
fn varying_steps(steps: &[Step]) -> Vec<bool> {
    let mut varies = vec![true; steps.len()];
    for (register, step) in steps.iter().enumerate().skip(FIRST_RESULT) {
        let operands = &step.operands[..step.code.operands()];
        varies[register] = operands.iter().any(|&operand| varies[operand as usize]);
    }
    varies
}

impl Program {
    pub fn new(flat: &Flat, outputs: &[Register]) -> Self {
        let is_needed = needed_steps(&flat.steps, outputs);
        let varies = varying_steps(&flat.steps);
        let mut program = Self {
            ops: Vec::with_capacity(flat.steps.len()),
            uniform_count: 0,
            outputs: Vec::new(),
            addresses: vec![UNUSED; flat.steps.len()],
        };
        program.addresses[..FIRST_RESULT].copy_from_slice(&[U, V]);

        let needed = (FIRST_RESULT..flat.steps.len()).filter(|&register| is_needed[register]);
        for register in needed.clone().filter(|&register| !varies[register]) {
            program.push(register, &flat.steps[register], false);
        }
        program.uniform_count = program.ops.len();
        for register in needed.filter(|&register| varies[register]) {
            program.push(register, &flat.steps[register], true);
        }
        program.outputs = outputs.iter().map(|&output| program.addresses[output as usize]).collect();
        program
    }

    fn push(&mut self, register: usize, step: &Step, varies: bool) {
        let result = self.address_count() as Address;
        self.addresses[register] = result;
        self.ops.push(Op {
            code: step.code,
            operands: step.operands.map(|operand| self.addresses[operand as usize]),
            result,
            operand_count: step.code.operands() as u8,
            makes_edges: step.jumps && varies,
        });
    }

    pub fn address_count(&self) -> usize {
        FIRST_RESULT + self.ops.len()
    }

    pub(super) fn uniform_ops(&self) -> &[Op] {
        &self.ops[..self.uniform_count]
    }

    pub(super) fn varying_ops(&self) -> &[Op] {
        &self.ops[self.uniform_count..]
    }

    /// A register has none if the outputs don't depend on it.
    pub fn address(&self, register: Register) -> Option<Address> {
        let address = self.addresses[register as usize];
        (address != UNUSED).then_some(address)
    }

    /// Whether a value differs from pixel to pixel.
    pub fn varies(&self, address: Address) -> bool {
        let uniform = FIRST_RESULT..FIRST_RESULT + self.uniform_count;
        !uniform.contains(&(address as usize))
    }

    /// Whether it reads a texture or a slope, which can't be drawn on scattered pixels.
    pub fn reads_outside(&self) -> bool {
        self.ops.iter().any(|op| op.code == Code::Outside)
    }

    /// The numbers that it reads, in order.
    pub fn numbers(&self) -> impl Iterator<Item = Number> {
        self.uniform_ops().iter().filter_map(|op| match op.code {
            Code::Number(index) => Some(Number { index: index as usize, address: op.result }),
            _ => None,
        })
    }

    pub fn forward_slice(&self, sources: &[Address]) -> ForwardSlice {
        let base = self.address_count() as Address;
        let mut addresses: Vec<_> = (0..base).collect();
        let mut next_free = base;
        for &source in sources {
            addresses[source as usize] = next_free;
            next_free += 1;
        }

        let mut ops = Vec::new();
        let mut edges = Vec::new();
        for op in &self.ops {
            let operands = op.operands.map(|operand| addresses[operand as usize]);
            let copy = Op { operands, result: next_free, ..*op };
            let is_source = addresses[op.result as usize] >= base;
            let reads_slice = copy.used_operands().iter().any(|&operand| operand >= base);
            if is_source || !reads_slice {
                continue;
            }
            if op.makes_edges {
                let is_fract = op.code == Code::Native(Native::Fract);
                edges.push(Edge { original: op.result, copy: copy.result, is_fract });
            }
            addresses[op.result as usize] = copy.result;
            next_free += 1;
            ops.push(copy);
        }
        let outputs = self.outputs.iter().map(|&output| addresses[output as usize]).collect();
        ForwardSlice { base, ops, outputs, edges, addresses }
    }
}

impl ForwardSlice {
    /// Where the slice reads one of the program's values: from its own copy, if it has one.
    pub fn address(&self, original: Address) -> Address {
        self.addresses[original as usize]
    }

    /// Whether one of the program's outputs depends on the sources.
    pub fn affects(&self, output: usize) -> bool {
        self.outputs[output] >= self.base
    }
}
