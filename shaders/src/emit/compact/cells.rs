//! A plan of cells as calls into `wgsl/frames/cells.wgsl`. The rounds that share a matrix share a function.

use scumble_model::{
    Style,
    plan::{Convolution, Given, Level, Plan, Precision, Source, Value},
};

use super::{
    access::Access,
    arithmetic,
    calls::{Calls, ROWS, Term},
    finish,
    functions::grain_function,
    level_tile,
};
use crate::{
    Effect, EffectPass,
    emit::{levels::SizeRule, list, substitute},
};

const CELLS_FRAME: &str = include_str!("../../../wgsl/frames/cells.wgsl");
const SCRATCH: &str = include_str!("../../../wgsl/frames/cells_scratch.wgsl");

/// The pixels of its level that a workgroup takes. With more, too few would run at once to hide each other's loads.
pub(crate) const TILE: [usize; 2] = [16, 8];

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

/// The steps of one round.
pub(crate) struct Round<'a> {
    pub level: Level,
    /// Whether its state comes from the coarser level.
    pub is_doubled: bool,
    sees: bool,
    /// The step that perceives.
    first: Value,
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
            first: value,
            hidden,
            update: plan.convolution(step.readers[1])?,
        })
    }

    pub fn is_half(&self, plan: &Plan, precision: Precision) -> bool {
        precision.is_half(plan, self.first)
    }
}

pub(crate) fn rounds(plan: &Plan) -> Vec<Round<'_>> {
    plan.steps().filter_map(|(value, _)| Round::starting_at(plan, value)).collect()
}

/// `effect.wgsl`, which has an entry for each round.
pub(super) fn effect(access: &Access, precision: Precision) -> Effect {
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
    let mut writer = Writer::new(style, &surroundings, precision);
    for cell in rounds.chunk_by(|a, b| a.hidden.matrix == b.hidden.matrix) {
        writer.cell(&cell[0]);
    }
    let mut passes = Vec::new();
    for (index, round) in rounds.iter().enumerate() {
        let entry = if round.level == Level::Full { "main".into() } else { format!("pass_{index}") };
        writer.entry(&entry, index, round, access.surround.has_grid());
        let SizeRule { add, divide } = SizeRule::of(round.level);
        let tile = TILE.map(|side| {
            if access.slack() > 0 { access.tile_with_slack(side * divide, add) } else { level_tile(round.level, side) }
        });
        passes.push(EffectPass { entry, tile });
    }
    // A grid's change goes where the last round would keep its state, which has four words for each four pixels.
    let change_place = format!("side = {}; return 4 * place(a / 2, 0) + a.x % 2 + a.y % 2 * 2;", rounds.len() - 1);
    access.complete(&mut writer.text, &mut passes, true, &change_place);
    let weight_bytes = writer.calls.weight_bytes;
    let wgsl = finish(writer.text, &[], &mut passes);
    Effect { wgsl, passes, scratch_bytes_per_pixel: scratch_bytes_per_pixel(access.slack()), weight_bytes }
}

/// Two rows of 16 bytes for each row of the first level, with its margin, over a frame of 64×64.
fn scratch_bytes_per_pixel(slack: usize) -> usize {
    let [_, rows] = Level::Halved(1).size([64 + slack; 2]);
    (2 * rows * (rows + 1) * 16).div_ceil(64 * 64)
}

/// One round, which has this index, as the entry `main`. If it is in 16-bit floats, the caller must enable those.
pub(crate) fn one_round(
    style: &Style,
    index: usize,
    round: &Round,
    surroundings: &Surroundings,
    precision: Precision,
) -> String {
    let precision = precision.if_offered(round.is_half(style.network().plan(), precision));
    let mut writer = Writer::new(style, surroundings, precision);
    writer.cell(round);
    writer.entry("main", index, round, false);
    finish(writer.text, &[], &mut [EffectPass { entry: "main".into(), tile: TILE }])
}

struct Writer<'a> {
    plan: &'a Plan,
    precision: Precision,
    text: String,
    calls: Calls<'a>,
}

impl<'a> Writer<'a> {
    /// With all but the cells and the entries.
    fn new(style: &'a Style, surroundings: &Surroundings, precision: Precision) -> Self {
        let Surroundings { declarations, begin, frame_size, colour, kept, keep, write, picture_pixel, seed } =
            *surroundings;
        let has_half = precision != Precision::Full;
        let text = arithmetic(style.network().plan(), has_half) + declarations + &grain_function(picture_pixel, seed);
        let mut writer = Self { plan: style.network().plan(), precision, text, calls: Calls::new(style, has_half) };
        let words = [
            ("BEGIN", begin),
            ("FRAME_SIZE", frame_size),
            ("COLOUR", colour),
            ("KEPT", kept),
            ("KEEP", keep),
            ("OUTPUT", &writer.output()),
            ("WRITE", write),
        ];
        writer.text += &substitute(CELLS_FRAME, &words);
        writer
    }

    /// Multiplies these inputs, a group each, by a convolution's matrix.
    fn convolve(&mut self, convolution: &Convolution, inputs: Vec<String>, gain: f32) -> Vec<String> {
        let terms = inputs.into_iter().enumerate().map(|(block, input)| Term::of_blocks(input, &[block], gain));
        self.calls.convolve(convolution, terms.collect(), &self.calls.biases(convolution))
    }

    /// What `perceive` leaves, with the hidden matrix's rows for it. A cell that is always blind has none for colour.
    fn seen(&self, hidden: &Convolution) -> Vec<Term> {
        let (&grain, others) = self.plan.matrix(hidden.matrix).live_rows.split_last().expect("a cell reads grain");
        let mut rows = Vec::from_iter(others.iter().copied().map(Some));
        rows.resize(12 * ROWS.len() - 1, None);
        rows.push(Some(grain));
        let term = |(name, rows): (&str, &[Option<usize>])| Term { input: name.into(), rows: rows.into(), gain: 1.0 };
        ROWS.into_iter().zip(rows.chunks(12)).map(term).collect()
    }

    /// The statements that leave the change to the picture in `c`.
    fn output(&mut self) -> String {
        let output = self.plan.convolution(self.plan.output()).expect("the last step is a convolution");
        self.convolve(output, ["a", "b", "under"].map(String::from).into(), 1.0);
        self.calls.end_with_change()
    }

    /// The function of the cell that has this round.
    fn cell(&mut self, Round { hidden, update, .. }: &Round) {
        let groups = self.plan.matrix(hidden.matrix).columns / 4;
        let biases = Vec::from_iter((0..groups).map(|group| format!("bias{group}")));
        self.calls.reserve_rows();
        let values = self.calls.convolve(hidden, self.seen(hidden), &biases);
        self.calls.release(ROWS.map(String::from));
        let changes = self.convolve(update, values, self.calls.gains(hidden.activation).outputs);
        let parameters = list(biases.iter().map(|name| format!("{name}: Word")));
        // A tile is reckoned for the smallest frames, so many workgroups of a level lie outside it.
        put!(self.text, "fn cell_{}({parameters}) {{\nif all(pixel <= last) {{", hidden.matrix.index());
        self.text += &self.calls.end_function();
        put!(self.text, "end_round({});\n}}\n}}", list(changes));
    }

    /// On a grid, many of its workgroups may lie outside the level.
    fn entry(&mut self, name: &str, index: usize, round: &Round, has_grid: bool) {
        let span = 1 << round.level.halvings();
        let arguments = list([span, index, round.is_doubled.into(), round.sees.into()]);
        put!(self.text, "@compute @workgroup_size({})", TILE[0] * TILE[1]);
        if has_grid {
            put!(self.text, "fn {name}(a: Group, b: Lane) {{\nif !is_within(a, {span}) {{ return; }}");
            put!(self.text, "perceive(Invocation(a.corner, b.lane), {arguments});");
        } else {
            put!(self.text, "fn {name}(a: Invocation) {{\nperceive(a, {arguments});");
        }
        if round.is_half(self.plan, self.precision) {
            put!(self.text, "is_half = true;");
        }
        let biases = self.calls.biases(round.hidden).join(",");
        self.calls.weight_bytes += biases.len() + "a();".len();
        put!(self.text, "cell_{}({biases});\n}}", round.hidden.matrix.index());
    }
}
