//! A look that `build.rs` bakes in, so that the program holds its few kilobytes of WGSL and none of Scumble.
//! `cargo run --example baked` writes `baked.tga`.

#[path = "../demo.rs"]
mod demo;

use wgpu::{BindGroupEntry, BindingResource, TextureUsages as Usage, util::DeviceExt};

const WGSL: &str = include_str!(concat!(env!("OUT_DIR"), "/effect.wgsl"));
const TILE: [u32; 2] = include!(concat!(env!("OUT_DIR"), "/tile.rs"));
const STRENGTH: f32 = 1.0;
const DEPTH_SCALE: f32 = 1.0;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (device, queue) = demo::open()?;
    let mut encoder = device.create_command_encoder(&Default::default());
    let frame = demo::draw(&device, &mut encoder);

    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(WGSL.into()),
        }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let controls = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: None,
        contents: &[STRENGTH, DEPTH_SCALE, 0.0, 0.0].map(f32::to_ne_bytes).concat(),
        usage: wgpu::BufferUsages::UNIFORM,
    });
    let target = demo::texture(&device, demo::FORMAT, Usage::STORAGE_BINDING | Usage::COPY_SRC);
    let view = |texture: &wgpu::Texture| texture.create_view(&Default::default());
    let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &[
            BindGroupEntry { binding: 0, resource: BindingResource::TextureView(&view(&frame.colour)) },
            BindGroupEntry { binding: 1, resource: BindingResource::TextureView(&view(&frame.depth)) },
            BindGroupEntry { binding: 2, resource: BindingResource::TextureView(&view(&target)) },
            BindGroupEntry { binding: 3, resource: controls.as_entire_binding() },
        ],
    });

    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &bindings, &[]);
    pass.dispatch_workgroups(demo::WIDTH.div_ceil(TILE[0]), demo::HEIGHT.div_ceil(TILE[1]), 1);
    drop(pass);

    demo::save(&device, &queue, encoder, &target, "baked.tga")
}
