//! A look that `build.rs` bakes in, so that the program holds its few kilobytes of WGSL and none of Scumble.
//! `cargo run --example baked` writes `baked.tga`.

#[path = "../demo.rs"]
mod demo;

use wgpu::{BindGroupEntry, BindingResource, TextureUsages as Usage, util::DeviceExt};

const WGSL: &str = include_str!(concat!(env!("OUT_DIR"), "/effect.wgsl"));
/// Each entry point with its tile. A look with levels has several, and needs a storage buffer.
const PASSES: &[(&str, [u32; 2])] = include!(concat!(env!("OUT_DIR"), "/passes.rs"));
const SCRATCH_BYTES_PER_PIXEL: u32 = include!(concat!(env!("OUT_DIR"), "/scratch.rs"));
const STRENGTH: f32 = 1.0;
const DEPTH_SCALE: f32 = 1.0;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (device, queue) = demo::open()?;
    let mut encoder = device.create_command_encoder(&Default::default());
    let frame = demo::draw(&device, &mut encoder);

    let source = wgpu::ShaderSource::Wgsl(WGSL.into());
    let module = device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let controls = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: None,
        contents: &[STRENGTH, DEPTH_SCALE, 0.0, 0.0].map(f32::to_ne_bytes).concat(),
        usage: wgpu::BufferUsages::UNIFORM,
    });
    let target = demo::texture(&device, demo::FORMAT, Usage::STORAGE_BINDING | Usage::COPY_SRC);
    let scratch = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: (SCRATCH_BYTES_PER_PIXEL * demo::WIDTH.next_multiple_of(64) * demo::HEIGHT.next_multiple_of(64)).into(),
        usage: wgpu::BufferUsages::STORAGE,
        mapped_at_creation: false,
    });
    let views = [&frame.colour, &frame.depth, &target].map(|texture| texture.create_view(&Default::default()));
    let mut resources: Vec<_> = views.iter().map(BindingResource::TextureView).collect();
    resources.push(controls.as_entire_binding());
    if scratch.size() > 0 {
        resources.push(scratch.as_entire_binding());
    }
    let entries: Vec<_> =
        (0..).zip(resources).map(|(binding, resource)| BindGroupEntry { binding, resource }).collect();

    let mut pass = encoder.begin_compute_pass(&Default::default());
    for &(entry, [columns, rows]) in PASSES {
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &module,
            entry_point: Some(entry),
            compilation_options: Default::default(),
            cache: None,
        });
        let layout = &pipeline.get_bind_group_layout(0);
        let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries });
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &bindings, &[]);
        pass.dispatch_workgroups(demo::WIDTH.div_ceil(columns), demo::HEIGHT.div_ceil(rows), 1);
    }
    drop(pass);

    demo::save(&device, &queue, encoder, &target, "baked.tga")
}
