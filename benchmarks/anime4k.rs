//! Times the default looks beside the Restore networks of SegaraRai/anime4k-wgpu, by the wall clock on the same frame.
//!
//!     cargo bench --workspace --bench anime4k -- PEER/web-demo-src/anime4k/predefinedPipelines.json
//!
//! That file of the peer's has each network's passes and textures, and its `dump_predefined` writes it.

use std::{collections::HashMap, time::Instant};

use anyhow::{Context, Result};
use scumble_model::{Style, testing};
use scumble_runtime::{CnnEffect, offscreen::Gpu};
use serde_json::Value;
use wgpu::{CommandEncoder, Texture, TextureFormat, TextureUsages, util::DeviceExt};

const SIZE: [u32; 2] = [1920, 1080];
const FRAMES: usize = 200;
const LOOKS: [&str; 4] = ["ink", "depth", "bloom", "starry"];
const PEERS: [&str; 2] = ["RESTORE_CNN_S", "RESTORE_CNN_M"];
/// The side of the peer's workgroups. It divides the frame's, so the entry that checks nothing will do.
const PEER_TILE: u32 = 8;

fn main() -> Result<()> {
    let Some(path) = std::env::args().skip(1).find(|argument| argument.ends_with(".json")) else {
        println!("give the path of anime4k-wgpu's predefinedPipelines.json");
        return Ok(());
    };
    let peer: Value = serde_json::from_slice(&std::fs::read(&path).with_context(|| format!("cannot read {path}"))?)?;
    let gpu = Gpu::new()?;
    println!("{}, {}x{}\nnetwork          weights         µs   ns a weight", gpu.name(), SIZE[0], SIZE[1]);
    let frame = testing::frame(SIZE[0] as usize, SIZE[1] as usize, 0);
    let pixels = Vec::from_iter((0..frame.area()).flat_map(|index| frame.pixels.eight(index)));
    let colour = texture(&gpu, TextureFormat::Rgba8Unorm, &pixels);
    let depth =
        texture(&gpu, TextureFormat::R32Float, bytemuck::cast_slice(frame.depth.as_deref().unwrap_or_default()));
    let target = texture(&gpu, TextureFormat::Rgba8Unorm, &pixels);

    for name in PEERS {
        let passes = peer[name]["passes"].as_array().with_context(|| format!("{path} has no {name}"))?;
        // Each pass has its matrices as literals, and four biases.
        let weights = passes.iter().map(|pass| 16 * shader_of(pass).matches("mat4x4").count() + 4).sum();
        let dispatches = peer_dispatches(&gpu, passes, &colour);
        report(name, weights, microseconds(&gpu, |encoder| record(encoder, &dispatches))?);
    }
    for name in LOOKS {
        let style = Style::load(name)?;
        let mut effect = CnnEffect::new(gpu.device(), &style, target.format());
        let encode =
            |encoder: &mut _| effect.encode(encoder, &colour, Some(&depth), &target).expect("the textures suit");
        report(name, style.network().weight_count(), microseconds(&gpu, encode)?);
    }
    Ok(())
}

fn report(name: &str, weights: usize, microseconds: f64) {
    println!("{name:16}{weights:8}{microseconds:11.1}{:14.1}", 1e3 * microseconds / weights as f64);
}

fn shader_of(pass: &Value) -> &str {
    pass["shader"].as_str().expect("a pass has a shader")
}

fn texture(gpu: &Gpu, format: TextureFormat, bytes: &[u8]) -> Texture {
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: SIZE[0], height: SIZE[1], depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: TextureUsages::TEXTURE_BINDING | TextureUsages::STORAGE_BINDING | TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    };
    gpu.device().create_texture_with_data(gpu.queue(), &descriptor, Default::default(), bytes)
}

type Dispatch = (wgpu::ComputePipeline, wgpu::BindGroup);

/// The one texture that no pass writes is the frame.
fn peer_dispatches(gpu: &Gpu, passes: &[Value], colour: &Texture) -> Vec<Dispatch> {
    let device = gpu.device();
    let zeros = vec![0; (16 * SIZE[0] * SIZE[1]) as usize];
    let mut written: HashMap<&Value, Texture> = HashMap::new();
    let mut dispatches = Vec::new();
    for pass in passes {
        let [inputs, outputs] = ["input_textures", "output_textures"].map(|key| pass[key].as_array().expect("a list"));
        for output in outputs {
            written.entry(&output["physical_id"]).or_insert_with(|| texture(gpu, TextureFormat::Rgba32Float, &zeros));
        }
        let view = |used: &Value| written.get(&used["physical_id"]).unwrap_or(colour).create_view(&Default::default());
        let views = Vec::from_iter(inputs.iter().chain(outputs).map(|used| (used["binding"].as_u64(), view(used))));
        let entries = Vec::from_iter(views.iter().map(|(binding, view)| wgpu::BindGroupEntry {
            binding: binding.expect("a number") as u32,
            resource: wgpu::BindingResource::TextureView(view),
        }));
        let source = wgpu::ShaderSource::Wgsl(shader_of(pass).into());
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
            entry_point: Some("main_unchecked"),
            compilation_options: Default::default(),
            cache: None,
        });
        let layout = &pipeline.get_bind_group_layout(0);
        let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries });
        dispatches.push((pipeline, bindings));
    }
    dispatches
}

fn record(encoder: &mut CommandEncoder, dispatches: &[Dispatch]) {
    let mut pass = encoder.begin_compute_pass(&Default::default());
    for (pipeline, bindings) in dispatches {
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, bindings, &[]);
        pass.dispatch_workgroups(SIZE[0] / PEER_TILE, SIZE[1] / PEER_TILE, 1);
    }
}

/// The median time of a frame, over several submissions of many. Recording them is not timed.
fn microseconds(gpu: &Gpu, mut frame: impl FnMut(&mut CommandEncoder)) -> Result<f64> {
    let [frames, submissions] = if gpu.is_software() { [1, 1] } else { [FRAMES, 7] };
    let mut times = Vec::new();
    for _ in 0..submissions {
        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        (0..frames).for_each(|_| frame(&mut encoder));
        let commands = encoder.finish();
        let start = Instant::now();
        gpu.queue().submit([commands]);
        gpu.finish()?;
        times.push(start.elapsed());
    }
    times.sort();
    Ok(1e6 * times[submissions / 2].as_secs_f64() / frames as f64)
}
