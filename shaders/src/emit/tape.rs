//! A pass as calls into `wgsl/frames/compact.wgsl`, whose arguments are the weights: the fewest bytes.

use std::collections::{BTreeMap, BTreeSet};

use scumble_model::{
    Style,
    plan::{Activation, Convolution, Formula, Given, Operation, Plan, Reads, Source, Value, surround, tokens},
};

use super::{formulas::Statement, minify::minify};
use crate::schedule::{self, Pass};

const FRAME: &str = include_str!("../../wgsl/frames/compact.wgsl");
/// The base in which scale codes are written.
const SCALE_LEVELS: u32 = 100;

/// A whole minified shader, with the compute entry `main`.
pub(crate) struct Tape {
    pub wgsl: String,
    /// The pixels that a workgroup writes.
    pub tile: [usize; 2],
    /// How much of the text is weights.
    pub weight_bytes: usize,
}

pub(crate) fn write(style: &Style, pass: &Pass) -> Tape {
    let plan = style.network().plan();
    let radius = schedule::lag(plan, &pass.steps);
    // Wider and taller strips spend a smaller share of their work on the halo, and leave fewer to run at once.
    let lanes = if radius > 12 { 256 } else { 128 };
    let columns = lanes - 2 * radius;
    let rows = (6 * radius).max(8);
    let program = Program::new(style, pass);

    // The minifier drops whichever of these functions are not called.
    let mut text = FRAME.to_owned();
    text.extend(Activation::ALL.map(activation_function));
    text.extend(Source::all().map(source_function));
    text.extend(program.dilations.iter().map(|&dilation| window_function(dilation)));
    put!(text, "fn network() -> Value {{\n{}}}", program.calls);

    let finished = substitute(surround::FINISH.result, &[("before", "x"), ("change", "c"), ("strength", "controls.x")]);
    put!(text, "const FINISHED = {finished};");
    let constants = [
        ("FIRST_LEVELS", style.quantised()[0].levels as usize),
        ("LANES", lanes),
        ("LAST_LANE", lanes - 1),
        ("COLUMNS", columns),
        ("ROWS", rows),
        ("RADIUS", radius),
        ("END_ROW", rows + radius),
        ("TAPE", program.tape_length),
        ("HISTORY", program.history_length),
        ("SAVED", program.saved_length),
    ];
    for (name, value) in constants {
        put!(text, "const {name} = {value};");
    }
    Tape { wgsl: minify(&text), tile: [columns, rows], weight_bytes: program.weight_bytes }
}

/// The body of the function `network`, and the room that it needs.
struct Program<'a> {
    style: &'a Style,
    plan: &'a Plan,
    calls: String,
    /// The value of the shader's `levels` so far.
    levels: u32,
    /// The values that can't wait on the tape for their readers, each with its first place in the array `saved`.
    saved: BTreeMap<Value, usize>,
    dilations: BTreeSet<usize>,
    tape_length: usize,
    history_length: usize,
    saved_length: usize,
    weight_bytes: usize,
}

impl<'a> Program<'a> {
    fn new(style: &'a Style, pass: &Pass) -> Self {
        let plan = style.network().plan();
        let mut program = Self {
            style,
            plan,
            calls: String::new(),
            levels: style.quantised()[0].levels,
            saved: BTreeMap::new(),
            dilations: BTreeSet::new(),
            tape_length: 0,
            history_length: 0,
            saved_length: 0,
            weight_bytes: 0,
        };
        if !plan.needs(Given::Depth) {
            // Keeps the binding in a layout that is derived from the shader.
            put!(program.calls, "_ = depth;");
        }
        for (index, &value) in pass.steps.iter().enumerate() {
            match &plan.step(value).operation {
                Operation::Source(_) => unreachable!("sources belong to no pass"),
                Operation::Convolve(convolution) => {
                    program.push_inputs(value, &convolution.reads);
                    program.multiply(value, convolution);
                }
            }
            if pass.steps.get(index + 1).is_some_and(|&next| !is_taken_at_once(plan, value, next)) {
                program.save(value);
            }
        }
        program
    }

    /// Puts a source or a saved value on the tape. Any other value is the result of the step before, and is there already.
    fn push(&mut self, value: Value) {
        if let Some(source) = self.plan.source(value) {
            put!(self.calls, "{}();", source.name());
        } else if let Some(&first) = self.saved.get(&value) {
            for place in first..first + self.plan.step(value).groups {
                put!(self.calls, "push(saved[{place}]);");
            }
        }
    }

    /// Takes the value that has just been computed off the tape.
    fn save(&mut self, value: Value) {
        self.saved.insert(value, self.saved_length);
        for _ in 0..self.plan.step(value).groups {
            put!(self.calls, "saved[{}] = take();", self.saved_length);
            self.saved_length += 1;
        }
    }

    /// Leaves all that a step reads on the tape.
    fn push_inputs(&mut self, step: Value, reads: &Reads) {
        if !reads.windowed.is_empty() {
            let mut groups = 0;
            for &value in &reads.windowed {
                self.push(value);
                groups += self.plan.step(value).groups;
            }
            put!(self.calls, "{}", format!("window_{}();", reads.dilation).repeat(groups));
            self.dilations.insert(reads.dilation);
            self.history_length += 2 * reads.dilation * groups;
            self.delay_saved_values(step, reads);
            put!(self.calls, "pixel.y -= {};", reads.dilation);
        }
        for &value in &reads.pointwise {
            self.push(value);
        }
    }

    /// A window's centre is some rows above the row that has just been read, so what is still needed moves up with it.
    fn delay_saved_values(&mut self, step: Value, reads: &Reads) {
        for (&value, &first) in &self.saved {
            if !reads.pointwise.contains(&value) && !schedule::is_read_after(self.plan, value, step) {
                continue;
            }
            for place in first..first + self.plan.step(value).groups {
                put!(self.calls, "saved[{place}] = {};", rows_above(&format!("saved[{place}]"), reads.dilation));
                self.history_length += reads.dilation;
            }
        }
    }

    fn multiply(&mut self, step: Value, convolution: &Convolution) {
        let weights = &self.style.quantised()[convolution.matrix.index()];
        if weights.levels != self.levels {
            put!(self.calls, "levels = {};", weights.levels);
            self.levels = weights.levels;
        }
        let blocks = self.tape_order(&convolution.reads);
        let groups = self.plan.step(step).groups;
        self.tape_length = self.tape_length.max(blocks.len() + groups);

        for group in 0..groups {
            let row = |row: usize| digits(weights.row(row, group), weights.levels);
            for block in &blocks {
                self.call_with_weights("add", &[0, 1, 2, 3].map(|channel| row(4 * block + channel)));
            }
            let biases = row(self.plan.matrix(convolution.matrix).bias_row());
            let scales = digits(weights.scale_codes(group), SCALE_LEVELS);
            let rewind = if group + 1 < groups { blocks.len() as u32 } else { 0 };
            if step == self.plan.output() {
                self.calls += "return ";
                self.call_with_weights("finish", &[biases, scales, rewind]);
            } else {
                self.call_with_weights(convolution.activation.name(), &[biases, scales, rewind]);
            }
        }
    }

    /// The indices of a convolution's blocks as they lie on the tape: each group's window column by column, and then
    /// the pointwise values.
    fn tape_order(&self, reads: &Reads) -> Vec<usize> {
        let windowed_groups: usize = reads.windowed.iter().map(|&value| self.plan.step(value).groups).sum();
        let mut order = Vec::new();
        for group in 0..windowed_groups {
            order.extend([0, 3, 6, 1, 4, 7, 2, 5, 8].map(|tap| tap * windowed_groups + group));
        }
        order.extend(9 * windowed_groups..self.plan.blocks(reads).len());
        order
    }

    /// Appends a call, and counts the bytes that it takes once its function's name is one letter.
    fn call_with_weights(&mut self, function: &str, arguments: &[u32]) {
        let arguments: Vec<String> = arguments.iter().map(u32::to_string).collect();
        let rest = format!("({});", arguments.join(","));
        self.weight_bytes += 1 + rest.len();
        put!(self.calls, "{function}{rest}");
    }
}

/// Whether a value is the first thing that the next step reads, and is read nowhere else.
fn is_taken_at_once(plan: &Plan, value: Value, next: Value) -> bool {
    let operands = plan.step(next).operation.operands();
    let is_only_first = operands[0].value == value && operands[1..].iter().all(|operand| operand.value != value);
    is_only_first && plan.step(value).readers == [next]
}

/// Four numbers as the digits of one, lowest first. Zeros stay zeros, so unused weights take little room.
fn digits(numbers: [i32; 4], base: u32) -> u32 {
    numbers.iter().rev().fold(0, |word, number| word * base + number.rem_euclid(base as i32) as u32)
}

/// What an expression was so many rows ago.
fn rows_above(value: &str, rows: usize) -> String {
    format!("{}{value}{}", "above(".repeat(rows), ")".repeat(rows))
}

/// `window_N()`, which takes a value from the tape and pushes its nine taps.
fn window_function(dilation: usize) -> String {
    let middle = rows_above("c", dilation);
    let top = rows_above("b", dilation);
    format!("fn window_{dilation}() {{ let c = below(); let b = {middle}; push_window({top}, b, c, {dilation}); }}\n")
}

/// A name that a formula uses, with its expression in the frame and a short name that is free to hold it.
struct Argument {
    name: &'static str,
    expression: &'static str,
    variable: &'static str,
}

impl Argument {
    /// Whether the expression is a single call, and so needs no brackets wherever it stands.
    fn is_one_call(&self) -> bool {
        let mut depth = 0;
        self.expression.chars().all(|c| {
            depth += i32::from(c == '(') - i32::from(c == ')');
            depth > 0 || c == ')' || c.is_ascii_alphanumeric()
        })
    }
}

fn activation_function(activation: Activation) -> String {
    let sums = Argument { name: "x", expression: "finish(a, b, c)", variable: "x" };
    format!(
        "fn {}(a: Word, b: Word, c: i32) {{ {} }}\n",
        activation.name(),
        push_formula(activation.formula(), &[sums])
    )
}

fn source_function(source: Source) -> String {
    let arguments = Given::ALL.map(|given| {
        let (expression, variable) = match given {
            Given::Colour => ("saturate(texel(colour))", "a"),
            Given::Depth => ("saturate(texel(depth).x * controls.y)", "b"),
            Given::Uv => ("vec2f(2 * pixel - last) / vec2f(last + 1)", "x"),
            Given::Pixel => ("vec2u(pixel)", "c"),
        };
        Argument { name: given.name(), expression, variable }
    });
    format!("fn {}() {{ {} }}\n", source.name(), push_formula(source.formula(), &arguments))
}

/// Statements that push a formula's result. An argument that is used once is written in its place.
fn push_formula(formula: Formula, arguments: &[Argument]) -> String {
    let mut text = String::new();
    let mut replacements = vec![("vec4f", "Value")];
    for argument in arguments {
        match formula.mentions(argument.name) {
            0 => {}
            1 if argument.is_one_call() => replacements.push((argument.name, argument.expression)),
            _ => {
                put!(text, "let {} = {};", argument.variable, argument.expression);
                replacements.push((argument.name, argument.variable));
            }
        }
    }
    for statement in Statement::all_of(formula) {
        put!(text, "let {} = {};", statement.name, substitute(statement.value, &replacements));
    }
    put!(text, "push({});", substitute(formula.result, &replacements));
    text
}

/// An expression with other text in place of some of its names.
fn substitute(expression: &str, replacements: &[(&str, &str)]) -> String {
    let mut text = String::new();
    for token in tokens(expression) {
        let is_member = text.ends_with('.');
        let replacement = replacements.iter().find(|&&(name, _)| name == token && !is_member);
        text += replacement.map_or(token, |&(_, other)| other);
    }
    text
}
