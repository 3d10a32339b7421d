//! A plan of cells as calls into `wgsl/frames/cells.wgsl`. The rounds that share a matrix share a function.

use scumble_model::{
    Style,
    plan::{Activation, Convolution, Given, Level, Plan, QuantisedMatrix, Source, Value},
};

use super::{
    TAPE_FRAME,
    access::Access,
    finish,
    functions::{activation_function, grain_function},
    level_tile,
    words::{SCALE_LEVELS, digits, put_call},
};
use crate::{
    Effect, EffectPass,
    emit::{levels::SizeRule, list, substitute},
};

const CELLS_FRAME: &str = include_str!("../../../wgsl/frames/cells.wgsl");
const SCRATCH: &str = include_str!("../../../wgsl/frames/cells_scratch.wgsl");

/// The side of the square of its level that a workgroup takes.
pub(crate) const TILE: usize = 16;

/// How a shader of cells reads and writes, in the names of the frame.
pub(crate) struct Surroundings<'a> {
    /// What the others use, unless it is added after minifying.
    pub declarations: &'a str,
    /// Statements that start round `c`.
    pub begin: &'a str,
    pub frame_size: &'a str,
    /// In 0..1, at `pixel` of the frame.
    pub colour: &'a str,
    /// What the last round kept at its pixel `a`.
    pub kept: &'a str,
    /// Statements that keep `x` at `pixel`, and that write the result there from the change `c`.
    pub keep: &'a str,
    pub write: &'a str,
    /// The whole picture's column and row, for `pixel` of the level `a`.
    pub picture_pixel: &'static str,
    pub seed: &'static str,
}

/// The groups that `perceive` pushes: the state through four filters, and then colour and grain as one.
const PUSHED: usize = 9;

/// The steps of one round.
pub(crate) struct Round<'a> {
    pub level: Level,
    /// Whether its state comes from the coarser level.
    pub is_doubled: bool,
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

pub(crate) fn rounds(plan: &Plan) -> Vec<Round<'_>> {
    plan.steps().filter_map(|(value, _)| Round::starting_at(plan, value)).collect()
}

/// `effect.wgsl`, which has an entry for each round.
pub(super) fn effect(access: &Access) -> Effect {
    let style = &*access.surround.style;
    let [kept_type, kept, keep] = if access.surround.has_grid() {
        ["Word", "vec4i(read_four(place(a, 1)))", "write_four(place(pixel, 0), vec4u(x));"]
    } else {
        ["vec4i", "scratch[place(a, 1)]", "scratch[place(pixel, 0)] = x;"]
    };
    let scratch = substitute(SCRATCH, &[("KEPT_TYPE", kept_type), ("DIMENSIONS", access.dimensions())]);
    let surroundings = Surroundings {
        declarations: &(access.bindings() + &scratch),
        // The first keeps the binding in a layout that is derived from the shader.
        begin: &format!("_ = depth; side = c; {}", access.use_bindings()),
        frame_size: &format!("Pixel({})", access.dimensions()),
        colour: access.given(Given::Colour),
        kept,
        keep,
        write: &format!("{}{}", access.either("let x = under / 2 + 0.5;", ""), access.write()),
        picture_pixel: access.either("vec2u(pixel * a)", "cnn_pixel_at(pixel * a)"),
        seed: access.given(Given::Seed),
    };
    let rounds = rounds(style.network().plan());
    let mut writer = Writer::new(style, &surroundings);
    for cell in rounds.chunk_by(|a, b| a.hidden.matrix == b.hidden.matrix) {
        writer.cell(&cell[0]);
    }
    let mut passes = Vec::new();
    for (index, round) in rounds.iter().enumerate() {
        let entry = if round.level == Level::Full { "main".into() } else { format!("pass_{index}") };
        writer.entry(&entry, index, round, access.surround.has_grid());
        let SizeRule { add, divide } = SizeRule::of(round.level);
        let tile =
            if access.slack() > 0 { access.tile_with_slack(TILE * divide, add) } else { level_tile(round.level) };
        passes.push(EffectPass { entry, tile: [tile; 2] });
    }
    // A grid's change goes where the last round would keep its state, which has four words for each four pixels.
    let change_place = format!("side = {}; return 4 * place(a / 2, 0) + a.x % 2 + a.y % 2 * 2;", rounds.len() - 1);
    access.complete(&mut writer.text, &mut passes, true, &change_place);
    let weight_bytes = writer.weight_bytes;
    let wgsl = writer.finish(&mut passes);
    Effect { wgsl, passes, scratch_bytes_per_pixel: scratch_bytes_per_pixel(access.slack()), weight_bytes }
}

/// Two rows of 16 bytes for each row of the first level, with its margin, over a frame of 64×64.
fn scratch_bytes_per_pixel(slack: usize) -> usize {
    let [_, rows] = Level::Halved(1).size([64 + slack; 2]);
    (2 * rows * (rows + 1) * 16).div_ceil(64 * 64)
}

/// One round, which has this index, as the entry `main`.
pub(crate) fn one_round(style: &Style, index: usize, round: &Round, surroundings: &Surroundings) -> String {
    let mut writer = Writer::new(style, surroundings);
    writer.cell(round);
    writer.entry("main", index, round, false);
    writer.finish(&mut [EffectPass { entry: "main".into(), tile: [TILE; 2] }])
}

struct Writer<'a> {
    style: &'a Style,
    text: String,
    weight_bytes: usize,
}

impl<'a> Writer<'a> {
    /// With all but the cells and the entries.
    fn new(style: &'a Style, surroundings: &Surroundings) -> Self {
        let Surroundings { declarations, begin, frame_size, colour, kept, keep, write, picture_pixel, seed } =
            *surroundings;
        let words = [
            ("BEGIN", begin),
            ("FRAME_SIZE", frame_size),
            ("COLOUR", colour),
            ("KEPT", kept),
            ("KEEP", keep),
            ("WRITE", write),
        ];
        // What is called most is declared first, and so gets a name of one letter.
        let mut text = TAPE_FRAME.to_owned();
        text.extend([Activation::Gate, Activation::Linear].map(activation_function));
        text += declarations;
        text += &substitute(CELLS_FRAME, &words);
        text += &grain_function(picture_pixel, seed);
        let mut writer = Self { style, text, weight_bytes: 0 };
        writer.output();
        writer
    }

    fn finish(self, entries: &mut [EffectPass]) -> String {
        // The hidden groups are read while the change is written after them.
        let tape_length = PUSHED + self.style.network().plan().most_groups() + 2;
        finish(self.text, &[("TAPE", tape_length)], entries)
    }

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

    /// On a grid, many of its workgroups may lie outside the level.
    fn entry(&mut self, name: &str, index: usize, round: &Round, has_grid: bool) {
        let span = 1 << round.level.halvings();
        let arguments = list([span, index, round.is_doubled.into(), round.sees.into()]);
        put!(self.text, "@compute @workgroup_size(256)");
        if has_grid {
            put!(self.text, "fn {name}(a: Group, b: Lane) {{\nif !is_within(a, {span}) {{ return; }}");
            put!(self.text, "perceive(Invocation(a.corner, b.lane), {arguments});");
        } else {
            put!(self.text, "fn {name}(a: Invocation) {{\nperceive(a, {arguments});");
        }
        let biases = self.biases(round.hidden);
        self.weight_bytes += put_call(&mut self.text, &format!("cell_{}", round.hidden.matrix.index()), &biases);
        put!(self.text, "}}");
    }
}
