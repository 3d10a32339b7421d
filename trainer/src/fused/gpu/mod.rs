//! The fused operation on the GPU: one dispatch, and each workgroup a part.
//!
//! The passes are written once, in WGSL, for any step. `layout.rs` gives a plan's steps their places in working memory,
//! and `table.rs` lists the calls that run them. `staged.rs` spreads the same calls over many dispatches, for the paint loss.

mod generate;
mod layout;
mod scratch;
pub(super) mod staged;
mod table;

use std::sync::OnceLock;

use burn::{
    backend::{
        Cube,
        wgpu::{CubeTensor, into_contiguous},
    },
    cubecl::{client::Client, server::Handle},
};

use scumble_model::plan::Plan;

use self::{layout::Layout, scratch::Scratch, table::Table};
use super::{Kernels, Work, jitter, paint, texture};
use crate::{
    Loss,
    data::Pool,
    launch::{Program, empty, most_threads},
    patches::{Draw, Objective, Setup, UNPARTNERED_SHARE, context_margin},
    recipe::Recipe,
};

/// With more, each would have too few registers for its sums.
const MOST_THREADS: usize = 768;
const MOST_PARTS: usize = 256;
const MOST_SCRATCH_BYTES: usize = 1 << 30;
const VECTOR_BYTES: usize = size_of::<[f32; 4]>();
/// The weights that a workgroup of `combine.wgsl` takes.
const COMBINED_WEIGHTS: usize = 32;

const PASSES: &str = concat!(
    include_str!("patches.wgsl"),
    include_str!("motion.wgsl"),
    include_str!("flicker.wgsl"),
    include_str!("tile.wgsl"),
    include_str!("activations.wgsl"),
    include_str!("steps.wgsl"),
    include_str!("weights.wgsl"),
    include_str!("convolution.wgsl"),
    include_str!("resampling.wgsl"),
    include_str!("perception.wgsl"),
);
const MAIN: &str = concat!(include_str!("draw.wgsl"), include_str!("texture.wgsl"), include_str!("main.wgsl"));

/// A setup's kernel for each loss, made when it is first needed.
#[derive(Debug, Default)]
pub(crate) struct GpuKernels {
    pixel: OnceLock<GpuKernel>,
    texture: OnceLock<GpuKernel>,
}

/// Shaders, and their working memory.
#[derive(Debug)]
struct GpuKernel {
    network: Program,
    /// The workgroups, each of which gives one part of the loss.
    parts: usize,
    scratch: Handle,
    /// With the texture loss's directions at its end.
    table: Handle,
}

/// The size of the buffer that a single workgroup would work in.
pub(crate) fn least_gpu_bytes(recipe: &Recipe, pool: &Pool) -> usize {
    VECTOR_BYTES * Scratch::new(recipe.network.plan(), recipe.patch, pool, recipe.loss).vectors
}

impl GpuKernel {
    fn of<'a>(draw: &'a Draw, client: &Client) -> &'a Self {
        let setup = &*draw.setup;
        match draw.objective {
            Objective::Pixel => setup.gpu.pixel.get_or_init(|| Self::new(setup, Loss::Pixel, client)),
            Objective::Texture => setup.gpu.texture.get_or_init(|| Self::new(setup, Loss::Texture, client)),
            Objective::Curvature => unreachable!("curvature is measured on the CPU"),
        }
    }

    fn new(setup: &Setup, loss: Loss, client: &Client) -> Self {
        let plan = &*setup.plan;
        let layout = Layout::new(plan);
        let scratch = Scratch::new(plan, setup.patch, &setup.pool, loss);
        let [across, down] = scratch.tile.map(|side| setup.patch.div_ceil(side));
        let tiles = setup.batch * across * down;

        let part_bytes = VECTOR_BYTES * scratch.vectors;
        let room = MOST_SCRATCH_BYTES.min(client.properties().memory.max_page_size as usize);
        let parts = (room / part_bytes).clamp(1, tiles.min(MOST_PARTS));

        let has_motion = setup.flicker_weight > 0.0;
        let mut table = Table::new(plan, &layout, &scratch);
        let generated = generate::wgsl(plan, &layout, &mut table, scratch::scales(loss), has_motion);
        let threads = most_threads(client).min(MOST_THREADS);
        // The losses have a float there for each thread, and two numbers for each window.
        let has_room = |floats: usize| {
            4 * (floats + threads + 2 * texture::WINDOWS) <= client.properties().hardware.max_shared_memory_size
        };
        let holds_weights = has_room(plan.weight_count());
        let held_rows = if has_room(plan.weight_count() + 4 * table.rows.len()) { table.rows.len() } else { 0 };
        let mut constants = common_constants(plan, &layout, &scratch, &table, has_motion);
        constants.extend([
            ("THREADS", threads),
            // A tile has too few pixels to keep all threads busy with more to a job.
            ("PIXELS", 2),
            ("HAS_CREWS", 1),
            ("HELD_ROWS", held_rows),
            ("HOLDS_WEIGHTS", holds_weights.into()),
            ("TABLE_BINDING", 6),
            ("DIRECTIONS", table.rows.len()),
            ("PARTS", parts),
            ("WINDOWS", setup.pool.windows.len()),
            ("PAIRED_TEXELS", setup.pool.paired_texels().len()),
            ("UNPARTNERED_TEXELS", setup.unpartnered_texels()),
            ("UNPARTNERED_SHARE", UNPARTNERED_SHARE),
            ("ANCHORS", setup.pool.anchors.len()),
            ("GUIDES", size_of_val(&setup.pool.texels[..]) / size_of::<u32>()),
            ("PATCH", setup.patch),
            ("ACROSS", across),
            ("DOWN", down),
            ("TILES", tiles),
            ("RADIUS", plan.near_radius()),
            ("MARGIN", context_margin(plan)),
            ("LEARNS_ALPHA", setup.learns_alpha.into()),
            ("PROJECTIONS", scratch.projections),
            ("TEXTURE_WINDOWS", texture::WINDOWS),
            ("BANK", texture::BANK),
        ]);
        let wgsl = format!("{PASSES}{MAIN}{generated}");
        let directions: Vec<f32> = texture::DIRECTIONS.iter().flatten().copied().collect();
        table.rows.extend(bytemuck::cast_slice::<f32, [i32; 4]>(&directions));
        Self {
            network: Program::new(&wgsl, &constants),
            parts,
            scratch: client.empty(parts * part_bytes),
            table: client.create_from_slice(bytemuck::cast_slice(&table.rows)),
        }
    }
}

/// Those that the passes need of a plan, however its calls are dispatched.
fn common_constants(
    plan: &Plan,
    layout: &Layout,
    scratch: &Scratch,
    table: &Table,
    has_motion: bool,
) -> Vec<(&'static str, usize)> {
    vec![
        ("STEP_ROWS", Table::STEP_ROWS),
        ("CALL_ROWS", Table::CALL_ROWS),
        ("FIRST_GRADIENT_JOB", table.gradient_jobs.start),
        ("GRADIENT_JOBS", table.gradient_jobs.len()),
        ("OUTPUT", plan.output().index()),
        ("HAS_LEVELS", (plan.halvings() > 0).into()),
        ("PART_VECTORS", scratch.vectors),
        ("PLANE_VECTORS", scratch.plane_vectors),
        ("VECTORS", plan.weight_count() / 4),
        ("FIRST_SHAKEN", jitter::first_shaken(plan) / 4),
        ("SLICES", scratch.slices),
        ("HAS_MOTION", has_motion.into()),
        ("FLICKER_PLANE", layout.flicker),
    ]
}

impl Kernels for Cube {
    fn parts(weights: CubeTensor, work: &Work) -> [CubeTensor; 2] {
        let weights = into_contiguous(weights);
        let draw = match work {
            Work::Patches(draw) => draw,
            Work::Crops(batch) => return paint::gpu::parts(&weights, batch),
        };
        let client = &weights.client;
        let kernel = GpuKernel::of(draw, client);
        let pool = draw.setup.pool.buffers(client);
        let losses = empty(&weights, kernel.parts);
        let gradients = empty(&weights, kernel.parts * draw.setup.plan.weight_count());
        let bindings = [
            &pool.texels,
            &pool.windows,
            &weights.handle,
            &kernel.scratch,
            &gradients.handle,
            &losses.handle,
            &kernel.table,
            &pool.anchors,
        ];
        let scale = draw.scale();
        let flicker_factor = 3.0 * scale * draw.setup.flicker_weight;
        let floats = [scale, draw.setup.steady_noise, draw.trust.weight, draw.trust.slack, flicker_factor, draw.jitter]
            .map(f32::to_bits);
        let uniforms = [&[draw.key, draw.symmetric.into()][..], &floats].concat();
        kernel.network.launch(client, [kernel.parts, 1, 1], &bindings, &uniforms);
        [losses, gradients]
    }

    fn combine(gradients: CubeTensor, factors: CubeTensor) -> CubeTensor {
        let factors = into_contiguous(factors);
        let client = &gradients.client;
        let parts = factors.meta.num_elements();
        let count = gradients.meta.num_elements() / parts;
        let total = empty(&gradients, count);
        let bindings = [&gradients.handle, &factors.handle, &total.handle];
        let program = Program::new(include_str!("combine.wgsl"), &[("PARTS", parts), ("VECTORS", count / 4)]);
        program.launch(client, [count.div_ceil(COMBINED_WEIGHTS), 1, 1], &bindings, &[]);
        total
    }
}
