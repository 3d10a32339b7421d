//! Timing every way of running a style. A GPU is timed by its own clock.

use std::{
    ops::Range,
    time::{Duration, Instant},
};

use scumble_cpu::Kernel;
use scumble_model::{Controls, Guided, Pixels, Style, testing};
use scumble_shaders::{BakeOptions, Effect, wgpu::binding};
use wgpu::{BindingResource, BufferUsages, CommandEncoder, ComputePipeline, QuerySet, Texture, TextureFormat};

use super::{Gpu, GpuError};
use crate::{
    CnnEffect, EffectOptions, Path,
    effect::{Frame, Image},
    textures,
};

/// How long each path runs. The first half only brings the card up to speed.
const DURATION: Duration = Duration::from_millis(400);
const QUERIES: u32 = 2048;

/// One way of running.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Timing {
    /// `fused`, `ping-pong`, `fragment`, `effect.wgsl`, or `effect.wgsl f16` where that differs.
    pub name: &'static str,
    /// The median time of a frame.
    pub microseconds: f64,
    /// From the style to pipelines that are ready.
    pub compile: Duration,
}

/// What [`bench()`] measured.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Timings {
    /// Each path, into an `Rgba8Unorm` target.
    pub paths: Vec<Timing>,
    /// The microseconds of a compute pass that only copies the frame.
    pub copy: f64,
    /// The microseconds that an sRGB texture as the target adds to the compute paths, which can't write one.
    pub blit: f64,
}

/// Times a style on frames of this size.
pub fn bench(gpu: &Gpu, style: &Style, size: [usize; 2]) -> Result<Timings, GpuError> {
    let bench = Bench::new(gpu, size)?;
    let mut paths = vec![
        bench.time_path("fused", Path::Fused, style)?,
        bench.time_path("ping-pong", Path::PingPong, style)?,
        bench.time_path("fragment", Path::Fragment, style)?,
        bench.time_shipped(Effect::FILE, style, BakeOptions::default())?,
    ];
    if style.notes.half_precision && gpu.device().features().contains(wgpu::Features::SHADER_F16) {
        let mut options = BakeOptions::default();
        options.f16 = true;
        paths.push(bench.time_shipped("effect.wgsl f16", style, options)?);
    }
    let copy = bench.hosted(&[(gpu.compute_pipeline(include_str!("copy.wgsl")), [16, 16])], &[0, 2], 0)?;
    Ok(Timings { paths, copy, blit: bench.time_blit(size)? })
}

/// The median microseconds of a frame on the CPU by the wall clock, from 8-bit pixels to 8-bit pixels on all cores.
pub fn cpu_microseconds(style: &Style, [width, height]: [usize; 2]) -> f64 {
    let kernel = Kernel::new(style.network().plan(), &style.weights());
    let frame = testing::frame(width, height, 0);
    let guide = style.uses_guide().then(|| testing::guide(&frame));
    let picture = Guided { frame: &frame, guide: guide.as_ref() };
    let start = Instant::now();
    let mut times = Vec::new();
    while times.len() < 3 || start.elapsed() < Duration::from_millis(600) {
        let begun = Instant::now();
        std::hint::black_box(kernel.apply(picture, frame.whole(), Controls::default()));
        times.push(begun.elapsed());
    }
    times.sort();
    1e6 * times[times.len() / 2].as_secs_f64()
}

struct Bench<'a> {
    gpu: &'a Gpu,
    colour: Texture,
    depth: Texture,
    guide: Texture,
    target: Texture,
    queries: QuerySet,
}

impl<'a> Bench<'a> {
    fn new(gpu: &'a Gpu, size: [usize; 2]) -> Result<Self, GpuError> {
        if !gpu.device().features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            return Err(GpuError::NoTimestamps);
        }
        let colour = gpu.texture(size, TextureFormat::Rgba8Unorm)?;
        let depth = gpu.texture(size, TextureFormat::R32Float)?;
        let target = gpu.texture(size, TextureFormat::Rgba8Unorm)?;
        // A card compresses flat textures, which would flatter every path.
        let frame = testing::frame(size[0], size[1], 0);
        if let (Pixels::Eight(pixels), Some(values)) = (&frame.pixels, &frame.depth) {
            gpu.upload(&colour, pixels.as_flattened());
            gpu.upload(&depth, bytemuck::cast_slice(values));
        }
        let guide = gpu.texture_of(&testing::guide(&frame))?;
        let queries = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: QUERIES };
        Ok(Self { gpu, colour, depth, guide, target, queries: gpu.device().create_query_set(&queries) })
    }

    fn time_path(&self, name: &'static str, path: Path, style: &Style) -> Result<Timing, GpuError> {
        let start = Instant::now();
        let options = EffectOptions { path, ..Default::default() };
        let mut effect = CnnEffect::with_options(self.gpu.device(), style, self.target.format(), options);
        let compile = start.elapsed();
        let microseconds = self.median(|encoder, first| {
            let passes = self.record(&mut effect, &self.target, encoder, first)?;
            Ok(0..passes)
        })?;
        Ok(Timing { name, microseconds, compile })
    }

    fn time_shipped(&self, name: &'static str, style: &Style, options: BakeOptions) -> Result<Timing, GpuError> {
        let start = Instant::now();
        let effect = Effect::with_options(style, options);
        let module = self.gpu.shader_module(&effect.wgsl);
        let mut passes = Vec::new();
        for pass in &effect.passes {
            passes.push((self.gpu.entry_pipeline(&module, Some(&pass.entry)), pass.tile));
        }
        let compile = start.elapsed();
        let scratch_bytes = effect.scratch_bytes([self.colour.width() as usize, self.colour.height() as usize]);
        let mut bindings = Vec::from_iter(0..if scratch_bytes > 0 { 5 } else { 4 });
        bindings.extend(style.uses_guide().then_some(binding::GUIDE));
        let microseconds = self.hosted(&passes, &bindings, scratch_bytes)?;
        Ok(Timing { name, microseconds, compile })
    }

    fn time_blit(&self, size: [usize; 2]) -> Result<f64, GpuError> {
        let surface = self.gpu.texture(size, TextureFormat::Bgra8UnormSrgb)?;
        let identity = Style::builtin("identity").expect("it is built in");
        let options = EffectOptions { path: Path::Fused, ..Default::default() };
        let mut effect = CnnEffect::with_options(self.gpu.device(), &identity, surface.format(), options);
        self.median(|encoder, first| {
            let passes_before = self.record(&mut effect, &surface, encoder, first)?;
            Ok(passes_before..passes_before + 1)
        })
    }

    fn record(
        &self,
        effect: &mut CnnEffect,
        target: &Texture,
        encoder: &mut CommandEncoder,
        first: u32,
    ) -> Result<u32, GpuError> {
        let guide = Some(Image::Texture(&self.guide));
        let frame = Frame { guide, ..Frame::new(&self.colour, Some(&self.depth), target) };
        Ok(effect.record(encoder, frame, Some((&self.queries, first)))?)
    }

    /// Times passes, each with its tile, that have these of the bindings of `effect.wgsl`.
    fn hosted(
        &self,
        passes: &[(ComputePipeline, [usize; 2])],
        bindings: &[u32],
        scratch_bytes: usize,
    ) -> Result<f64, GpuError> {
        if scratch_bytes as u64 > self.gpu.device().limits().max_storage_buffer_binding_size {
            return Err(GpuError::Failed(format!("it has no buffers of {scratch_bytes} bytes; choose a smaller size")));
        }
        let scratch = self.gpu.buffer(scratch_bytes, BufferUsages::STORAGE);
        let controls = self.gpu.buffer(16, BufferUsages::UNIFORM | BufferUsages::COPY_DST);
        self.gpu.queue().write_buffer(&controls, 0, bytemuck::bytes_of(&[1.0_f32, 1.0, 0.0, 0.0]));
        let views = [&self.colour, &self.depth, &self.target].map(|texture| textures::layer(texture, 0));
        let guide = textures::layer(&self.guide, 0);
        let resource = |binding: u32| match binding {
            binding::GUIDE => BindingResource::TextureView(&guide),
            3 => controls.as_entire_binding(),
            4 => scratch.as_entire_binding(),
            _ => BindingResource::TextureView(&views[binding as usize]),
        };
        let mut groups = Vec::new();
        for (pipeline, _) in passes {
            let resources = bindings.iter().map(|&binding| (binding, resource(binding)));
            groups.push(textures::bind(self.gpu.device(), &pipeline.get_bind_group_layout(0), resources));
        }
        self.median(|encoder, first| {
            let timestamp_writes = Some(wgpu::ComputePassTimestampWrites {
                query_set: &self.queries,
                beginning_of_pass_write_index: Some(first),
                end_of_pass_write_index: Some(first + 1),
            });
            let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
            for ((pipeline, [columns, rows]), group) in passes.iter().zip(&groups) {
                pass.set_pipeline(pipeline);
                pass.set_bind_group(0, group, &[]);
                let across = self.colour.width().div_ceil(*columns as u32);
                pass.dispatch_workgroups(across, self.colour.height().div_ceil(*rows as u32), 1);
            }
            Ok(0..1)
        })
    }

    /// The median microseconds of a frame. `frame` records one, with two timestamps a pass from the given index on,
    /// and says which passes count. The last pass must be among them.
    fn median(
        &self,
        mut frame: impl FnMut(&mut CommandEncoder, u32) -> Result<Range<u32>, GpuError>,
    ) -> Result<f64, GpuError> {
        let gpu = self.gpu;
        let start = Instant::now();
        let mut ticks = Vec::new();
        while start.elapsed() < DURATION || ticks.len() < 6 {
            let mut encoder = gpu.encoder();
            let mut spans = Vec::new();
            let mut used = 0;
            // Submissions grow, so that a fast card is kept busy and a slow one isn't waited for.
            while spans.len() <= ticks.len() / 4 && used < QUERIES / 4 {
                let passes = frame(&mut encoder, used)?;
                spans.push([used + 2 * passes.start, used + 2 * passes.end - 1]);
                used += 2 * passes.end;
            }
            let stamps = gpu.timestamps(encoder, &self.queries, used)?;
            ticks.extend(spans.iter().map(|&[from, to]| stamps[to as usize].saturating_sub(stamps[from as usize])));
        }
        let mut warm = ticks.split_off(ticks.len() / 2);
        warm.sort_unstable();
        Ok(warm[warm.len() / 2] as f64 * f64::from(gpu.queue().get_timestamp_period()) / 1000.0)
    }
}
