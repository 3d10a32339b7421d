//! A plan's passes as many dispatches, for a few large crops whose loss is worked out in between.

use burn::cubecl::{client::Client, server::Handle};
use scumble_model::plan::{Level, Plan, Value};

use super::{
    PASSES, VECTOR_BYTES,
    calls::{Call, Speller},
    generate::{common_functions, function},
    layout::Layout,
    scratch::Scratch,
};
use crate::{
    Loss,
    launch::Program,
    paint::{Batch, Crop},
    patches::{Setup, context_margin},
};

/// The threads of a workgroup.
const WORKGROUP: usize = 64;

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
    /// Where its numbers start in the table.
    first: usize,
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
        let mut writer = Writer { plan, layout: &layout, scratch: &scratch, side, has_motion, table: Vec::new() };

        let forward = writer.stages(&Call::forward(plan));
        let mut backward =
            vec![writer.stage(side * side, |speller| format!("begin_backward({});", speller.step(plan.output())))];
        backward.extend(writer.stages(&Call::backward(plan, &layout)));
        let jobs = plan.matrices().map(|(_, matrix)| scratch.gradient_jobs(matrix)).sum();
        backward.push(writer.stage(jobs, |speller| speller.call(Call::WeightGradients)));
        backward.push(writer.stage(plan.weight_count() / 4, |_| "add_up_gradient(part, moment() == 0);".into()));
        Self {
            forward,
            backward,
            table: client.create_from_slice(bytemuck::cast_slice(&writer.table)),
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
        for Stage { program, workgroups, first } in stages {
            let [noise, flicker_factor] = [setup.steady_noise, batch.flicker_factor()].map(f32::to_bits);
            let threads = (workgroups * WORKGROUP) as u32;
            let uniforms = [batch.draw.key, noise, threads, *first as u32, turn, flicker_factor, 0, 0];
            program.launch(client, [*workgroups, batch.crops.len(), 1], &bindings, &uniforms);
        }
    }
}

struct Writer<'a> {
    plan: &'a Plan,
    layout: &'a Layout,
    scratch: &'a Scratch,
    side: usize,
    has_motion: bool,
    table: Vec<i32>,
}

impl Writer<'_> {
    /// As few stages as give each call what it reads.
    fn stages(&mut self, calls: &[Call]) -> Vec<Stage> {
        let runs = Vec::from_iter(calls.chunk_by(|&before, &call| self.needs_no_barrier(before, call)));
        let stage = |run: &[Call]| {
            let spell =
                |speller: &mut Speller| Vec::from_iter(run.iter().map(|&call| speller.call(call))).join("\n    ");
            self.stage(self.pixels(run[0]), spell)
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

    /// About the most pixels that a call works on in one crop.
    fn pixels(&self, call: Call) -> usize {
        let margin = self.plan.near_radius() + context_margin(self.plan);
        let (level, reach) = match call {
            Call::Forward(value) | Call::Backward(value, _) => {
                (self.plan.step(value).level, self.plan.step(value).reach)
            }
            Call::Sources(Level::Full) | Call::WeightGradients => (Level::Full, self.plan.near_radius()),
            Call::Sources(level) => (level, margin),
        };
        level.size([self.side + 2 * reach.min(margin); 2]).into_iter().product()
    }

    /// A stage with about so many threads for each crop.
    fn stage(&mut self, threads: usize, body: impl FnOnce(&mut Speller) -> String) -> Stage {
        let mut speller = Speller::new(self.plan, self.layout, self.scratch);
        speller.table = Some(Vec::new());
        let run_stage = function("run_stage()", &[body(&mut speller)]);
        let first = self.table.len();
        self.table.extend(speller.table.into_iter().flatten());
        let constants = [
            ("WORKGROUP", WORKGROUP),
            ("SIDE", self.side),
            ("PART_VECTORS", self.scratch.vectors),
            ("PLANE_VECTORS", self.scratch.plane_vectors),
            ("VECTORS", self.plan.weight_count() / 4),
            ("SLICES", self.scratch.slices),
            ("MOST_GROUPS", self.plan.most_groups()),
            ("MOST_OPERANDS", self.layout.most_operands()),
            ("ANCHORS", 0),
            ("GUIDES", 0),
            ("HAS_MOTION", self.has_motion.into()),
            ("FLICKER_PLANE", self.layout.flicker),
        ];
        let functions = common_functions(self.plan, self.layout);
        let wgsl = format!("{PASSES}{}{functions}{run_stage}", include_str!("staged.wgsl"));
        Stage { program: Program::new(&wgsl, &constants), workgroups: threads.div_ceil(WORKGROUP), first }
    }
}
