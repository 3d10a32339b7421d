//! A look that `build.rs` bakes in, so that the program holds its few kilobytes of WGSL and none of Scumble.
//! `cargo run --example baked` writes `baked.tga`.

#[path = "../demo.rs"]
mod demo;

use wgpu::{BindingResource, TextureUsages as Usage, util::DeviceExt};

const WGSL: &str = include_str!(concat!(env!("OUT_DIR"), "/effect.wgsl"));
const TILE: [u32; 2] = include!(concat!(env!("OUT_DIR"), "/tile.rs"));

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (device, queue) = demo::open()?;
    let mut encoder = device.create_command_encoder(&Default::default());
    let [colour, depth] = demo::draw(&device, &mut encoder);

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
    // Strength and depth scale.
    let contents = &[1.0, 1.0, 0.0, 0.0].map(f32::to_ne_bytes).concat();
    let controls = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: None,
        contents,
        usage: wgpu::BufferUsages::UNIFORM,
    });
    let target = demo::texture(&device, demo::FORMAT, Usage::STORAGE_BINDING | Usage::COPY_SRC);
    let views = [&colour, &depth, &target].map(|texture| texture.create_view(&Default::default()));
    let resources = views.iter().map(BindingResource::TextureView).chain([controls.as_entire_binding()]);
    let entries =
        &(0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect::<Vec<_>>();
    let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries,
    });

    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &bindings, &[]);
    pass.dispatch_workgroups(demo::SIZE[0].div_ceil(TILE[0]), demo::SIZE[1].div_ceil(TILE[1]), 1);
    drop(pass);

    demo::save(&device, &queue, encoder, &target, "baked.tga")
}
