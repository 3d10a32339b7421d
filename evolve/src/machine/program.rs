//! The steps that some values need, and those that must run again when one value changes.

use scumble_graph::flat::{Code, Flat, Native, Register};

const UNUSED: u32 = u32::MAX;

/// A step with places in memory. It writes above all that it reads.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Op {
    pub code: Code,
    pub from: [u32; 3],
    pub to: u32,
    count: u8,
    jumps: bool,
}

impl Op {
    pub fn operands(&self) -> &[u32] {
        &self.from[..self.count.into()]
    }
}

/// U and V are at the places 0 and 1, and each op's result has the next.
#[derive(Clone, Debug)]
pub(crate) struct Program {
    /// Those that are the same for every pixel come first.
    pub ops: Vec<Op>,
    pub fixed: usize,
    pub roots: Vec<u32>,
    places: Vec<u32>,
}

/// What depends on some sources. It writes above the program's places, beginning with the sources.
#[derive(Clone, Debug)]
pub(crate) struct Variation {
    pub first: u32,
    pub ops: Vec<Op>,
    pub roots: Vec<u32>,
    /// For each hard edge: its place in the program, its place here, and whether it is a Fract.
    pub jumps: Vec<(u32, u32, bool)>,
}

impl Program {
    pub fn new(flat: &Flat, roots: &[Register]) -> Self {
        let (mut is_needed, mut varies) = (vec![false; flat.steps.len()], vec![true; 2]);
        roots.iter().for_each(|&root| is_needed[root as usize] = true);
        for (index, step) in flat.steps.iter().enumerate().rev() {
            if is_needed[index] {
                step.operands.iter().for_each(|&operand| is_needed[operand as usize] = true);
            }
        }
        for step in &flat.steps[2..] {
            varies.push(step.operands[..step.code.operands()].iter().any(|&operand| varies[operand as usize]));
        }
        let (mut places, mut ops, mut fixed) = (vec![UNUSED; flat.steps.len()], Vec::with_capacity(varies.len()), 0);
        places[..2].copy_from_slice(&[0, 1]);
        for turn in [false, true] {
            fixed = ops.len();
            for (index, step) in flat.steps.iter().enumerate().skip(2) {
                if is_needed[index] && varies[index] == turn {
                    places[index] = 2 + ops.len() as u32;
                    let from = step.operands.map(|operand| places[operand as usize]);
                    ops.push(Op {
                        code: step.code,
                        from,
                        to: places[index],
                        count: step.code.operands() as u8,
                        jumps: step.jumps && turn,
                    });
                }
            }
        }
        Self { ops, fixed, roots: roots.iter().map(|&root| places[root as usize]).collect(), places }
    }

    /// How many places it has.
    pub fn size(&self) -> usize {
        2 + self.ops.len()
    }

    pub fn place(&self, register: Register) -> Option<u32> {
        Some(self.places[register as usize]).filter(|&place| place != UNUSED)
    }

    /// Whether a place differs from pixel to pixel.
    pub fn varies(&self, place: u32) -> bool {
        !(2..2 + self.fixed as u32).contains(&place)
    }

    /// The numbers that it reads, with their places.
    pub fn numbers(&self) -> impl Iterator<Item = (usize, u32)> {
        let number = |op: &Op| if let Code::Number(index) = op.code { Some((index as usize, op.to)) } else { None };
        self.ops[..self.fixed].iter().filter_map(number)
    }

    /// Also gives where each of the program's places is read from while varying.
    pub fn vary(&self, sources: &[u32]) -> (Variation, Vec<u32>) {
        let first = self.size() as u32;
        let (mut moved, mut ops, mut jumps) = ((0..first).collect::<Vec<_>>(), Vec::new(), Vec::new());
        sources.iter().zip(first..).for_each(|(&source, place)| moved[source as usize] = place);
        for op in &self.ops {
            let from = op.from.map(|place| moved[place as usize]);
            if from[..op.count.into()].iter().any(|&place| place >= first) && moved[op.to as usize] < first {
                let to = first + (sources.len() + ops.len()) as u32;
                jumps.extend(op.jumps.then_some((op.to, to, op.code == Code::Native(Native::Fract))));
                moved[op.to as usize] = to;
                ops.push(Op { from, to, ..*op });
            }
        }
        (Variation { first, ops, roots: self.roots.iter().map(|&root| moved[root as usize]).collect(), jumps }, moved)
    }
}
