//! The fused operation on the GPU: one dispatch, and each workgroup a part.
//!
//! The passes are written once, in WGSL, for any step. `layout.rs` gives a plan's steps their places in working memory,
//! and `generate.rs` writes them out as constants, with the calls that run them.

mod generate;
mod layout;

use std::sync::OnceLock;

use burn::{
    backend::{
        Cube,
        wgpu::{CubeTensor, into_contiguous},
    },
    cubecl::{client::Client, server::Handle},
};

use scumble_model::plan::Plan;

use self::layout::Layout;
use super::{Kernels, texture};
use crate::{
    Loss,
    data::Pool,
    launch::{Program, empty, most_threads},
    patches::{Draw, Objective, Setup},
    recipe::Recipe,
};

/// The most pixels, across and down, whose loss a workgroup works out at a time.
const TILE: [usize; 2] = [32, 16];
/// The threads that share the sum for one block of weights.
const SLICES: usize = 16;
const MOST_PARTS: usize = 256;
const MOST_SCRATCH_BYTES: usize = 512 << 20;
const VECTOR_BYTES: usize = size_of::<[f32; 4]>();
/// The weights that a workgroup of `combine.wgsl` takes.
const COMBINED_WEIGHTS: usize = 32;

const PASSES: &str = concat!(
    include_str!("patches.wgsl"),
    include_str!("tile.wgsl"),
    include_str!("activations.wgsl"),
    include_str!("convolution.wgsl"),
    include_str!("texture.wgsl"),
    include_str!("main.wgsl"),
);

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
    combine: Program,
    /// The workgroups, each of which gives one part of the loss.
    parts: usize,
    scratch: Handle,
    directions: Handle,
}

/// The working memory of one workgroup.
struct Scratch {
    /// The pixels of one plane.
    plane: usize,
    /// The texture loss's projections of one kind.
    projections: usize,
    /// All of it.
    vectors: usize,
}

impl Scratch {
    /// `patch` is the longest side that a patch can have, and `scales` are those of the texture loss, if it is used.
    fn new(plan: &Plan, patch: usize, tile: [usize; 2], scales: &[texture::Scale]) -> Self {
        let [plane_width, plane_height] = tile.map(|side| (side + 2 * plan.radius()).min(patch));
        let plane = plane_width * plane_height;
        let projections = scales.iter().map(|scale| scale.groups * texture::WINDOWS).max().unwrap_or(0);
        let vectors = Layout::new(plan).planes * plane + plan.weight_count() / 4 * SLICES + 3 * projections;
        Self { plane, projections, vectors }
    }
}

/// The size of the buffer that a single workgroup would work in.
pub(crate) fn least_gpu_bytes(recipe: &Recipe, pool: &Pool) -> usize {
    let plan = recipe.network.plan();
    let patch = recipe.patch.min(pool.longest_side());
    let scratch = match recipe.loss {
        Loss::Pixel => Scratch::new(plan, patch, TILE, &[]),
        Loss::Texture => Scratch::new(plan, patch, [patch; 2], &texture::SCALES),
    };
    VECTOR_BYTES * scratch.vectors
}

impl GpuKernel {
    fn of<'a>(draw: &'a Draw, client: &Client) -> &'a Self {
        let setup = &*draw.setup;
        match draw.objective {
            Objective::Pixel => setup.gpu.pixel.get_or_init(|| Self::new(setup, TILE, &[], client)),
            Objective::Texture => {
                // This loss compares windows from all over a patch.
                let tile = [setup.patch; 2];
                setup.gpu.texture.get_or_init(|| Self::new(setup, tile, &texture::SCALES, client))
            }
            Objective::Curvature => unreachable!("curvature is measured on the CPU"),
        }
    }

    /// `scales` are those of the texture loss, if it is used.
    fn new(setup: &Setup, tile: [usize; 2], scales: &[texture::Scale], client: &Client) -> Self {
        let plan = &*setup.plan;
        let layout = Layout::new(plan);
        let [across, down] = tile.map(|side| setup.patch.div_ceil(side));
        let tiles = setup.batch * across * down;

        let vectors = plan.weight_count() / 4;
        let scratch = Scratch::new(plan, setup.patch.min(setup.pool.longest_side()), tile, scales);
        let part_bytes = VECTOR_BYTES * scratch.vectors;
        let room = MOST_SCRATCH_BYTES.min(client.properties().memory.max_page_size as usize);
        let parts = (room / part_bytes).clamp(1, tiles.min(MOST_PARTS));

        let constants = [
            ("THREADS", most_threads(client)),
            ("PARTS", parts),
            ("PART_VECTORS", scratch.vectors),
            ("WINDOWS", setup.pool.windows.len()),
            ("TEXELS", setup.pool.texels.len()),
            ("ANCHORS", setup.pool.anchors.len()),
            ("PATCH", setup.patch),
            ("ACROSS", across),
            ("DOWN", down),
            ("TILES", tiles),
            ("PLANE", scratch.plane),
            ("PLANES", layout.planes),
            ("VECTORS", vectors),
            ("SLICES", SLICES),
            ("RADIUS", plan.radius()),
            ("MOST_GROUPS", plan.most_groups()),
            ("MOST_OPERANDS", layout.most_operands()),
            ("LEARNS_ALPHA", setup.learns_alpha.into()),
            ("PROJECTIONS", scratch.projections),
            ("TEXTURE_WINDOWS", texture::WINDOWS),
            ("BANK", texture::BANK),
        ];
        let wgsl = format!("{PASSES}{}", generate::wgsl(plan, &layout, scales));
        let directions: Vec<f32> = texture::DIRECTIONS.iter().flatten().copied().collect();
        Self {
            network: Program::new(&wgsl, &constants),
            combine: Program::new(include_str!("combine.wgsl"), &[("PARTS", parts), ("VECTORS", vectors)]),
            parts,
            scratch: client.empty(parts * part_bytes),
            directions: client.create_from_slice(bytemuck::cast_slice(&directions)),
        }
    }
}

impl Kernels for Cube {
    fn parts(weights: CubeTensor, draw: &Draw) -> [CubeTensor; 2] {
        let weights = into_contiguous(weights);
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
            &kernel.directions,
            &pool.anchors,
        ];
        let uniforms = [draw.key, draw.symmetric.into(), draw.scale().to_bits(), draw.setup.steady_noise.to_bits()];
        kernel.network.launch(client, kernel.parts, &bindings, Some(uniforms));
        [losses, gradients]
    }

    fn combine(gradients: CubeTensor, factors: CubeTensor, draw: &Draw) -> CubeTensor {
        let factors = into_contiguous(factors);
        let client = &gradients.client;
        let count = draw.setup.plan.weight_count();
        let total = empty(&gradients, count);
        let bindings = [&gradients.handle, &factors.handle, &total.handle];
        GpuKernel::of(draw, client).combine.launch(client, count.div_ceil(COMBINED_WEIGHTS), &bindings, None);
        total
    }
}
