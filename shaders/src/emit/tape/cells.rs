//! A plan of cells as calls into `wgsl/frames/cells.wgsl`. The rounds that share a matrix share a function.

use scumble_model::{
    Style,
    plan::{Activation, Convolution, Level, Plan, QuantisedMatrix, Source, Value},
};

use super::{
    TAPE_FRAME, finish,
    functions::{activation_function, grain_function},
    level_tile,
    words::{SCALE_LEVELS, digits, put_call},
};
use crate::{Effect, EffectPass, emit::list};

const CELLS_FRAME: &str = include_str!("../../../wgsl/frames/cells.wgsl");

/// Two rows of 16 bytes for each row of the first level, with its margin, over a frame of 64×64.
const SCRATCH_BYTES_PER_PIXEL: usize = (2 * 34 * 35 * 16_usize).div_ceil(64 * 64);

/// The groups that `perceive` pushes: the state through four filters, and then colour and grain as one.
const PUSHED: usize = 9;

/// The steps of one round.
struct Round<'a> {
    level: Level,
    /// Whether its state comes from the coarser level.
    is_doubled: bool,
    sees: bool,
    hidden: &'a Convolution,
    update: &'a Convolution,
}

impl<'a> Round<'a> {
    /// The round that starts with this step, if one does.
    fn starting_at(plan: &'a Plan, value: Value) -> Option<Self> {
        let state = plan.perceived(value)?;
        let step = plan.step(value);
        let hidden = plan.convolution(step.readers[0])?;
        let is_picture =
            |&input: &Value| plan.resampling(input).is_some() || plan.source(input) == Some(Source::Colour);
        Some(Self {
            level: step.level,
            is_doubled: plan.resampling(state).is_some(),
            sees: hidden.reads.pointwise.iter().any(is_picture),
            hidden,
            update: plan.convolution(step.readers[1])?,
        })
    }
}

pub(crate) fn write(style: &Style) -> Effect {
    let plan = style.network().plan();
    let rounds = Vec::from_iter(plan.steps().filter_map(|(value, _)| Round::starting_at(plan, value)));
    let mut writer = Writer { style, text: TAPE_FRAME.to_owned(), weight_bytes: 0 };
    // What is called most is declared first, and so gets a name of one letter.
    writer.text.extend([Activation::Gate, Activation::Linear].map(activation_function));
    writer.text += CELLS_FRAME;
    writer.text += &grain_function();
    writer.output();
    for cell in rounds.chunk_by(|a, b| a.hidden.matrix == b.hidden.matrix) {
        writer.cell(&cell[0]);
    }
    let mut entries = Vec::new();
    for (index, round) in rounds.iter().enumerate() {
        let entry = if round.level == Level::Full { "main".into() } else { format!("pass_{index}") };
        writer.entry(&entry, index, round);
        entries.push(EffectPass { entry, tile: [level_tile(round.level); 2] });
    }
    // The hidden groups are read while the change is written after them.
    let tape_length = PUSHED + plan.most_groups() + 2;
    let wgsl = finish(writer.text, &[("TAPE", tape_length)], &mut entries);
    Effect {
        wgsl,
        passes: entries,
        scratch_bytes_per_pixel: SCRATCH_BYTES_PER_PIXEL,
        weight_bytes: writer.weight_bytes,
    }
}

struct Writer<'a> {
    style: &'a Style,
    text: String,
    weight_bytes: usize,
}

impl<'a> Writer<'a> {
    fn weights(&self, convolution: &Convolution) -> &'a QuantisedMatrix {
        &self.style.quantised()[convolution.matrix.index()]
    }

    fn groups(&self, convolution: &Convolution) -> usize {
        self.weights(convolution).scales.len() / 4
    }

    /// A convolution's biases, a word for each group.
    fn biases(&self, convolution: &Convolution) -> Vec<String> {
        let weights = self.weights(convolution);
        let word = |group| digits(weights.row(convolution.bias_row, group), weights.levels).to_string();
        (0..self.groups(convolution)).map(word).collect()
    }

    /// Calls that multiply the next groups on the tape by a matrix. Each group of outputs ends with a call of `ending`.
    fn multiply(&mut self, convolution: &Convolution, rows: &[Option<usize>], biases: &[String], ending: &str) {
        let weights = self.weights(convolution);
        put!(self.text, "levels = {};", weights.levels);
        for (group, bias) in biases.iter().enumerate() {
            let word = |row: &Option<usize>| row.map_or(0, |row| digits(weights.row(row, group), weights.levels));
            for block in rows.chunks(4) {
                self.weight_bytes += put_call(&mut self.text, "add", &Vec::from_iter(block.iter().map(word)));
            }
            let scales = digits(weights.scale_codes(group), SCALE_LEVELS);
            let rewind = if group + 1 < biases.len() { rows.len() / 4 } else { 0 };
            let bytes = put_call(&mut self.text, ending, &[bias.clone(), scales.to_string(), rewind.to_string()]);
            // A bias that is a parameter is counted where it is given.
            self.weight_bytes += bytes - if bias.starts_with(char::is_alphabetic) { bias.len() } else { 0 };
        }
    }

    /// Every row of a convolution's matrix that multiplies something.
    fn all_rows(&self, convolution: &Convolution) -> Vec<Option<usize>> {
        (0..self.style.network().plan().matrix(convolution.matrix).input_rows()).map(Some).collect()
    }

    /// The hidden matrix's rows, in the order of what `perceive` pushes. A cell that is always blind has none for colour.
    fn hidden_rows(&self, hidden: &Convolution) -> Vec<Option<usize>> {
        let live_rows = &self.style.network().plan().matrix(hidden.matrix).live_rows;
        let (&grain, others) = live_rows.split_last().expect("a cell reads grain");
        let mut rows = Vec::from_iter(others.iter().copied().map(Some));
        rows.resize(4 * PUSHED - 1, None);
        rows.push(Some(grain));
        rows
    }

    fn output(&mut self) {
        let plan = self.style.network().plan();
        let output = plan.convolution(plan.output()).expect("the last step is a convolution");
        put!(self.text, "fn output() -> Value {{");
        self.multiply(output, &self.all_rows(output), &self.biases(output), "linear");
        put!(self.text, "return take();\n}}");
    }

    /// The function of the cell that has this round.
    fn cell(&mut self, Round { hidden, update, .. }: &Round) {
        let biases = Vec::from_iter((0..self.groups(hidden)).map(|group| format!("bias{group}")));
        let parameters = list(biases.iter().map(|name| format!("{name}: Word")));
        put!(self.text, "fn cell_{}({parameters}) {{", hidden.matrix.index());
        self.multiply(hidden, &self.hidden_rows(hidden), &biases, Activation::Gate.name());
        self.multiply(update, &self.all_rows(update), &self.biases(update), Activation::Linear.name());
        put!(self.text, "end_round();\n}}");
    }

    fn entry(&mut self, name: &str, index: usize, round: &Round) {
        let arguments = [1 << round.level.halvings(), index, round.is_doubled.into(), round.sees.into()];
        put!(
            self.text,
            "@compute @workgroup_size(256)\nfn {name}(a: Invocation) {{\nperceive(a, {});",
            list(arguments)
        );
        let biases = self.biases(round.hidden);
        self.weight_bytes += put_call(&mut self.text, &format!("cell_{}", round.hidden.matrix.index()), &biases);
        put!(self.text, "}}");
    }
}
