//! The paint loss on the GPU: the look's stages, VGG-16, and the loss's own kernels between them.

mod vgg;

use burn::{
    backend::wgpu::CubeTensor,
    cubecl::{client::Client, server::Handle},
};
use scumble_features::{INPUT_DEVIATION, INPUT_MEAN};

use self::vgg::GpuVgg;
use super::{GRAM_FLOATS, Pull};
use crate::{
    fused::gpu::staged::{StagedNetwork, StepBuffers, crop_words},
    launch::{Program, empty},
    paint::{Batch, Crop, Easel},
    patches::Setup,
};

/// The vectors of Gram matrices whose squares one workgroup adds up.
const PIECE: usize = 1024;

/// What a crop is held to, as `aims.wgsl` has it.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Aim {
    factors: [f32; 4],
    brightness: [f32; 4],
    hue: [f32; 4],
    swatches: [u32; 4],
    swatch_in_batch: u32,
    first_texel: u32,
    stride: u32,
    unused: u32,
}

impl Aim {
    fn new(batch: &Batch, crop: &Crop) -> Self {
        let balance = batch.easel.balance;
        let Pull { brightness, hue } = balance.pulls[usize::from(crop.is_partnered)];
        let scaled = |[a, b, c]: [f32; 3], last: f32| [a, b, c, last].map(|weight| weight * batch.pixel_factor());
        let first_texel = crop.patch.texel(crop.part.x, crop.part.y);
        Self {
            factors: batch.own_factors(crop),
            brightness: scaled(brightness, 0.0),
            hue: scaled(hue, balance.overshoot),
            swatches: crop.swatches.map(|index| index as u32),
            swatch_in_batch: batch.swatch_in_batch(crop) as u32,
            first_texel: first_texel as u32,
            stride: (crop.patch.texel(crop.part.x, crop.part.y + 1) - first_texel) as u32,
            unused: 0,
        }
    }
}

/// Shaders, and their working memory.
pub(super) struct GpuCritic {
    network: StagedNetwork,
    vgg: GpuVgg,
    /// For the forward pass and for the backward one.
    guide: [Program; 2],
    /// By their `STEP`.
    grams: [Program; 5],
    shifts: Handle,
    swatches: Handle,
    results: Handle,
    picture: Handle,
    gaps: Handle,
    lengths: Handle,
    block_losses: Handle,
}

/// The size of the largest buffer that training would need.
pub(crate) fn largest_buffer(setup: &Setup, easel: &Easel) -> usize {
    let pictures = size_of_val(&setup.pool.texels[..]).max(size_of_val(easel.swatches.all_grams()));
    pictures.max(StagedNetwork::bytes(setup)).max(GpuVgg::bytes(setup.batch, easel.side))
}

fn upload<T: bytemuck::Pod>(client: &Client, values: &[T]) -> Handle {
    client.create_from_slice(bytemuck::cast_slice(values))
}

impl GpuCritic {
    fn new(setup: &Setup, easel: &Easel, client: &Client) -> Self {
        let Easel { side, .. } = *easel;
        let crops = setup.batch;
        let guide = |forward| {
            let input = format!("const INPUT_MEAN = {INPUT_MEAN};\nconst INPUT_DEVIATION = {INPUT_DEVIATION};\n");
            let wgsl = [include_str!("aims.wgsl"), include_str!("guide.wgsl"), &input].concat();
            Program::new(&wgsl, &[("SIDE", side), ("FORWARD", forward)])
        };
        let grams = |step| {
            let constants = [("SIDE", side), ("CROPS", crops), ("GRAM_VECTORS", GRAM_FLOATS / 4), ("STEP", step)];
            Program::new(concat!(include_str!("aims.wgsl"), include_str!("grams.wgsl")), &constants)
        };
        let floats = |count: usize| client.empty(4 * count);
        Self {
            network: StagedNetwork::new(setup, side, client),
            vgg: GpuVgg::new(&easel.critic.weights, crops, side, client),
            guide: [1, 0].map(guide),
            grams: std::array::from_fn(grams),
            shifts: upload(client, &easel.shifts),
            swatches: upload(client, easel.swatches.all_grams()),
            results: floats(4 * crops * side * side),
            picture: floats(4 * crops * side * side),
            gaps: floats((crops + 1) * GRAM_FLOATS),
            lengths: floats((crops + 1) * (GRAM_FLOATS / 4 / PIECE + 4)),
            block_losses: floats(crops * (side / 16).pow(2)),
        }
    }
}

/// Each crop's share of the loss, and each crop's gradient one after another.
pub(in crate::fused) fn parts(weights: &CubeTensor, batch: &Batch) -> [CubeTensor; 2] {
    let client = &weights.client;
    let setup = &*batch.draw.setup;
    let easel = &*batch.easel;
    let gpu = easel.critic.gpu.get_or_init(|| GpuCritic::new(setup, easel, client));
    let count = batch.crops.len();
    let losses = empty(weights, count);
    let gradients = empty(weights, count * setup.plan.weight_count());

    let crops = upload(client, &Vec::from_iter(batch.crops.iter().map(crop_words)));
    let mut aims = Vec::from_iter(batch.crops.iter().map(|crop| Aim::new(batch, crop)));
    aims.push(Aim { factors: batch.batch_factors(), ..Aim::default() });
    let aims = upload(client, &aims);

    let buffers =
        StepBuffers { weights: &weights.handle, gradients: &gradients.handle, crops: &crops, results: &gpu.results };
    let texels = &setup.pool.buffers(client).texels;
    let guide = |program: &Program| {
        let bindings = [&aims, &gpu.results, &gpu.picture, texels, &gpu.shifts, &gpu.block_losses];
        program.launch(client, [easel.side / 16, easel.side / 16, count], &bindings, &[]);
    };
    let grams = |program: &Program, workgroups: usize, rows: usize| {
        let bindings =
            [&aims, &gpu.vgg.chunks, &gpu.swatches, &gpu.gaps, &gpu.lengths, &gpu.block_losses, &losses.handle];
        program.launch(client, [workgroups, rows, 1], &bindings, &[]);
    };
    let [measure, add_squares, find_lengths, differentiate, add_up_losses] = &gpu.grams;
    let vectors = GRAM_FLOATS / 4;

    gpu.network.forward(client, batch, &buffers);
    guide(&gpu.guide[0]);
    gpu.vgg.forward(client, &gpu.picture);
    grams(measure, vectors / 64, count);
    grams(add_squares, vectors / PIECE, count + 1);
    grams(find_lengths, 1, count + 1);
    grams(differentiate, vectors / 64, count);
    gpu.vgg.backward(client, &gpu.gaps, &gpu.picture);
    guide(&gpu.guide[1]);
    grams(add_up_losses, 1, count);
    gpu.network.backward(client, batch, &buffers);
    [losses, gradients]
}
