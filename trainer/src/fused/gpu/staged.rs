//! A plan's passes as many dispatches, for a few large crops whose loss is worked out in between.

use std::ops::Range;

use burn::cubecl::{client::Client, server::Handle};
use scumble_model::plan::{Level, Plan, Value};

use super::{
    PASSES, VECTOR_BYTES, common_constants,
    generate::{common_functions, function, run_call},
    layout::Layout,
    scratch::Scratch,
    table::{Call, Table},
};
use crate::{
    Loss,
    launch::Program,
    paint::{Batch, Crop},
    patches::{Setup, context_margin},
};

/// The threads of a workgroup.
const WORKGROUP: usize = 64;
/// Those that a thread of a convolution takes at a time.
const PIXELS: usize = 4;

/// The turns of `flicker.wgsl`.
const FIRST_TURNS: [u32; 2] = [0, 1];
const OWN_TURN: u32 = 2;
const LAST_TURNS: [u32; 2] = [3, 4];

/// One dispatch.
#[derive(Debug)]
struct Stage {
    program: Program,
    /// For each crop.
    workgroups: usize,
    /// Those of the table that hold its calls.
    rows: Range<usize>,
}

/// The stages of a plan, and their working memory.
#[derive(Debug)]
pub(crate) struct StagedNetwork {
    forward: Vec<Stage>,
    backward: Vec<Stage>,
    table: Handle,
    scratch: Handle,
}

/// What the stages of one step read and write.
pub(crate) struct StepBuffers<'a> {
    pub weights: &'a Handle,
    pub gradients: &'a Handle,
    /// See [`crop_words`].
    pub crops: &'a Handle,
    pub results: &'a Handle,
}

/// A crop as `staged.wgsl` has it.
pub(crate) fn crop_words(Crop { patch, part, .. }: &Crop) -> [u32; 14] {
    let bounds = patch.bounds();
    let pairs = [patch.size, [bounds.tile.x, bounds.tile.y], bounds.context].concat();
    let stride = patch.texel(0, 1) - patch.texel(0, 0);
    let mut words = Vec::from_iter(pairs.into_iter().map(|number| number as u32));
    words.extend(patch.pixel(0, 0));
    words.extend([part.x, part.y, patch.texel(0, 0), stride].map(|number| number as u32));
    words.extend([patch.key, 0]);
    words.try_into().expect("they have been counted")
}

impl StagedNetwork {
    /// The size of its largest buffer.
    pub fn bytes(setup: &Setup) -> usize {
        setup.batch * VECTOR_BYTES * Scratch::new(&setup.plan, setup.patch, &setup.pool, Loss::Paint).vectors
    }

    /// `side` is that of a crop, without what its patch has round it.
    pub fn new(setup: &Setup, side: usize, client: &Client) -> Self {
        let plan = &*setup.plan;
        let layout = Layout::new(plan);
        let scratch = Scratch::new(plan, setup.patch, &setup.pool, Loss::Paint);
        let has_motion = setup.flicker_weight > 0.0;
        let table = Table::new(plan, &layout, &scratch);
        let mut constants = common_constants(plan, &layout, &scratch, &table, has_motion);
        constants.extend([
            ("WORKGROUP", WORKGROUP),
            ("SIDE", side),
            ("PIXELS", PIXELS),
            ("HAS_CREWS", 0),
            ("HELD_ROWS", 0),
            ("HOLDS_WEIGHTS", 0),
            ("TABLE_BINDING", 1),
            ("ANCHORS", 0),
            ("GUIDES", 0),
        ]);
        let mut writer = Writer { plan, layout: &layout, side, constants, table };

        let mut forward = vec![writer.stage(writer.pixels(Level::Full, usize::MAX), "", "fill_sources();")];
        forward.extend(writer.stages(&Call::forward(plan)));
        forward.push(writer.stage(side * side, "", "take_output();"));
        let mut backward = vec![writer.stage(side * side, "", "begin_backward();")];
        backward.extend(writer.stages(&Call::backward(plan, &layout)));
        backward.push(writer.stage(writer.table.gradient_jobs.len() * scratch.slices, "", "weight_gradients();"));
        backward.push(writer.stage(plan.weight_count() / 4, "", "add_up_gradient(moment() == 0);"));
        Self {
            forward,
            backward,
            table: client.create_from_slice(bytemuck::cast_slice(&writer.table.rows)),
            scratch: client.empty(Self::bytes(setup)),
        }
    }

    /// Leaves each crop's colours in `results`.
    pub fn forward(&self, client: &Client, batch: &Batch, buffers: &StepBuffers) {
        for turn in FIRST_TURNS.into_iter().filter(|_| batch.flicker_factor() > 0.0).chain([OWN_TURN]) {
            self.launch(&self.forward, turn, client, batch, buffers);
        }
    }

    /// Turns the gradient of `results` into each crop's gradient of the weights.
    pub fn backward(&self, client: &Client, batch: &Batch, buffers: &StepBuffers) {
        self.launch(&self.backward, OWN_TURN, client, batch, buffers);
        for turn in LAST_TURNS.into_iter().filter(|_| batch.flicker_factor() > 0.0) {
            self.launch(&self.forward, turn, client, batch, buffers);
            self.launch(&self.backward, turn, client, batch, buffers);
        }
    }

    fn launch(&self, stages: &[Stage], turn: u32, client: &Client, batch: &Batch, buffers: &StepBuffers) {
        let StepBuffers { weights, gradients, crops, results } = *buffers;
        let setup = &batch.draw.setup;
        let texels = &setup.pool.buffers(client).texels;
        let bindings = [texels, &self.table, weights, &self.scratch, gradients, crops, results];
        for Stage { program, workgroups, rows } in stages {
            let [noise, flicker_factor] = [setup.steady_noise, batch.flicker_factor()].map(f32::to_bits);
            let threads = (workgroups * WORKGROUP) as u32;
            let uniforms =
                [batch.draw.key, noise, threads, rows.start as u32, rows.end as u32, turn, flicker_factor, 0];
            program.launch(client, [*workgroups, batch.crops.len(), 1], &bindings, &uniforms);
        }
    }
}

struct Writer<'a> {
    plan: &'a Plan,
    layout: &'a Layout,
    side: usize,
    constants: Vec<(&'static str, usize)>,
    table: Table<'a>,
}

impl Writer<'_> {
    /// As few stages as give each call what it reads.
    fn stages(&mut self, calls: &[Call]) -> Vec<Stage> {
        let runs = Vec::from_iter(calls.chunk_by(|&before, &call| self.needs_no_barrier(before, call)));
        let stage = |run: &[Call]| {
            let step = self.plan.step(run[0].value());
            let threads = self.pixels(step.level, step.reach).div_ceil(PIXELS);
            let body = "for (var row = draw.first_row; row < draw.end_row; row += CALL_ROWS) { run_call(row); }";
            let stage = self.stage(threads, &run_call("run_call", run, self.plan, self.layout), body);
            Stage { rows: self.table.add_calls(run), ..stage }
        };
        runs.into_iter().map(stage).collect()
    }

    /// Whether each thread of a call reads only the pixels that it had in the one before.
    fn needs_no_barrier(&self, before: Call, call: Call) -> bool {
        let area = |value: Value| (self.plan.step(value).level, self.plan.step(value).reach);
        let is_pointwise = |value: Value| self.plan.convolution(value).is_some_and(|it| it.reads.windowed.is_empty());
        match [before, call] {
            [Call::Forward(before), Call::Forward(value)] => is_pointwise(value) && area(before) == area(value),
            [Call::Backward(before, _), Call::Backward(value, index)] => {
                let reader = self.layout.steps[value.index()].uses[index].reader;
                is_pointwise(reader) && area(before) == area(value) && area(reader) == area(value)
            }
            _ => false,
        }
    }

    /// About the most pixels of a level that lie within this reach of one crop.
    fn pixels(&self, level: Level, reach: usize) -> usize {
        let margin = self.plan.near_radius() + context_margin(self.plan);
        level.size([self.side + 2 * reach.min(margin); 2]).into_iter().product()
    }

    /// A stage with about so many threads for each crop. Those with the same text share a shader.
    fn stage(&self, threads: usize, functions: &str, body: &str) -> Stage {
        let own = functions.to_owned() + &function("run_stage()", &[body.into()]);
        let wgsl = format!("{PASSES}{}{}{own}", include_str!("staged.wgsl"), common_functions(self.plan, self.layout));
        Stage { program: Program::new(&wgsl, &self.constants), workgroups: threads.div_ceil(WORKGROUP), rows: 0..0 }
    }
}
