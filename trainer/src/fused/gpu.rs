//! The fused operation on the GPU: one dispatch, and each workgroup a part.

use std::fmt::Write;

use burn::{
    backend::{
        Cube,
        wgpu::{CubeTensor, into_contiguous},
    },
    cubecl::{client::Client, server::Handle},
};
use scumble_model::{Activation, Layer, Network};

use super::{Kernels, texture};
use crate::{
    launch::{Program, empty, most_threads},
    patches::{Draw, Objective, Plan},
};

/// The most pixels whose loss a workgroup works out at a time.
const TILE: [usize; 2] = [32, 16];
/// The threads that share the sum for one block of weights.
const SLICES: usize = 16;
const MOST_PARTS: usize = 256;
const MOST_SCRATCH_BYTES: usize = 512 << 20;
/// The planes of the input and the position come first.
const FIRST_PLANE: usize = 2;

/// A plan's shaders and working memory.
#[derive(Debug)]
pub(crate) struct GpuPlan {
    network: Program,
    combine: Program,
    parts: usize,
    scratch: Handle,
    directions: Handle,
}

impl GpuPlan {
    fn of<'a>(draw: &'a Draw, client: &Client) -> &'a Self {
        let is_texture = draw.objective == Objective::Texture;
        draw.plan.gpu[usize::from(is_texture)].get_or_init(|| Self::new(&draw.plan, is_texture, client))
    }

    fn new(plan: &Plan, is_texture: bool, client: &Client) -> Self {
        let Plan { network, pool, patch, .. } = plan;
        // The texture loss compares windows from all over a patch.
        let tile = if is_texture { [*patch; 2] } else { TILE };
        let scales = if is_texture { &texture::SCALES[..] } else { &[] };
        let projections = scales.iter().map(|scale| scale.groups * texture::WINDOWS).max().unwrap_or(0);
        let [across, down] = tile.map(|side| patch.div_ceil(side));
        let plane: usize = tile.map(|side| (side + 2 * network.radius()).min(*patch)).iter().product();
        let groups = || network.layers().iter().map(|layer| layer.width / 4);
        let (planes, vectors) = (FIRST_PLANE + 2 * groups().sum::<usize>(), network.weight_count() / 4);
        let (tiles, part_bytes) =
            (plan.batch * across * down, 16 * (planes * plane + vectors * SLICES + 3 * projections));
        let room = MOST_SCRATCH_BYTES.min(client.properties().memory.max_page_size as usize);
        let parts = (room / part_bytes).clamp(1, tiles.min(MOST_PARTS));
        let sizes = [("PARTS", parts), ("VECTORS", vectors)];
        let constants = [
            ("THREADS", most_threads(client)),
            ("WINDOWS", pool.windows.len()),
            ("TEXELS", pool.texels.len()),
            ("PATCH", *patch),
            ("ACROSS", across),
            ("DOWN", down),
            ("TILES", tiles),
            ("PLANE", plane),
            ("PLANES", planes),
            ("SLICES", SLICES),
            ("PROJECTIONS", projections),
            ("TEXTURE_WINDOWS", texture::WINDOWS),
            ("BANK", texture::BANK),
            ("RADIUS", network.radius()),
            ("WIDEST", groups().max().unwrap_or(1)),
            ("READS_POSITION", network.reads_position().into()),
            ("LEARNS_ALPHA", plan.learns_alpha.into()),
            ("LEAKY", Activation::Leaky as usize),
            ("SILU", Activation::Silu as usize),
            ("GATE", Activation::Gate as usize),
        ];
        let wgsl = [include_str!("patches.wgsl"), include_str!("network.wgsl"), include_str!("texture.wgsl")];
        let wgsl = wgsl.concat() + &run_layers(network, scales);
        let directions: Vec<f32> = texture::DIRECTIONS.iter().flatten().copied().collect();
        Self {
            network: Program::new(&wgsl, &[&sizes[..], &constants].concat()),
            combine: Program::new(include_str!("combine.wgsl"), &sizes),
            parts,
            scratch: client.empty(parts * part_bytes),
            directions: client.create_from_slice(bytemuck::cast_slice(&directions)),
        }
    }
}

/// Each layer as a constant, and the function that runs them.
fn run_layers(network: &Network, scales: &[texture::Scale]) -> String {
    let (mut layers, mut forward, mut backward, mut weights) = <(String, String, String, String)>::default();
    let (mut source, mut sums, mut reach, mut jobs) = (0, FIRST_PLANE, network.radius(), 0);
    for (index, &Layer { width, dilation, reads_input, reads_position, activation }) in
        network.layers().iter().enumerate()
    {
        let (start, inputs, outputs) = (network.span(index).start / 4, network.inputs(index) / 4, width / 4);
        let (activation, activated) = (activation as usize, sums + outputs);
        reach -= dilation;
        _ = writeln!(
            layers,
            "const L{index} = Layer({start}, {inputs}, {outputs}, {dilation}, {reads_input}, {reads_position}, \
             {activation}, {reach}, {source}, {sums}, {activated});"
        );
        _ = writeln!(forward, "forward(L{index}, {}); storageBarrier();", index + 1 == network.layers().len());
        if index > 0 {
            backward.insert_str(0, &format!("backward(L{index}, L{}); storageBarrier();\n", index - 1));
        }
        _ = writeln!(weights, "weight_gradient(L{index}, {jobs});");
        jobs += network.rows(index).div_ceil(4) * outputs * SLICES;
        (source, sums) = (activated, activated + outputs);
    }
    let (last, mut bank) = (network.layers().len() - 1, 0);
    for (index, texture::Scale { side, spacing, groups, weight }) in scales.iter().enumerate() {
        let scale = format!("Scale({side}, {spacing}, {groups}, {weight:e}, {:e}, {bank})", texture::SLACK);
        _ = writeln!(forward, "add_texture_loss(L{last}, {scale}, {index});");
        bank += texture::DIRECTIONS[index].len() / 4;
    }
    format!("{layers}fn run_layers() {{\n{forward}{backward}{weights}}}\n")
}

impl Kernels for Cube {
    fn parts(weights: CubeTensor, draw: &Draw) -> [CubeTensor; 2] {
        let (weights, Plan { pool, network, noise, .. }) = (into_contiguous(weights), &*draw.plan);
        let client = &weights.client;
        let gpu = GpuPlan::of(draw, client);
        let bytes = [bytemuck::cast_slice(&pool.texels), bytemuck::cast_slice(&pool.windows)];
        let [texels, windows] = pool.uploaded.get_or_init(|| bytes.map(|bytes| client.create_from_slice(bytes)));
        let [losses, gradients] = [gpu.parts, gpu.parts * network.weight_count()].map(|floats| empty(&weights, floats));
        let buffers =
            [texels, windows, &weights.handle, &gpu.scratch, &gradients.handle, &losses.handle, &gpu.directions];
        let uniforms = [draw.key, draw.symmetric.into(), draw.scale().to_bits(), noise.to_bits()];
        gpu.network.launch(client, gpu.parts, &buffers, Some(uniforms));
        [losses, gradients]
    }

    fn combine(gradients: CubeTensor, factors: CubeTensor, draw: &Draw) -> CubeTensor {
        let (factors, count) = (into_contiguous(factors), draw.plan.network.weight_count());
        let gpu = GpuPlan::of(draw, &gradients.client);
        let total = empty(&gradients, count);
        gpu.combine.launch(
            &total.client,
            count.div_ceil(32),
            &[&gradients.handle, &factors.handle, &total.handle],
            None,
        );
        total
    }
}
