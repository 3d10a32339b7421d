//! The HLSL, compiled by glslang and drawn as its manifest says.

use std::collections::HashMap;

use scumble_model::{Frame, Pixels};
use serde_json::Value;
use wgpu::{BindingType, TextureFormat, TextureUsages as Usage, util::DeviceExt};

use crate::{
    assert_matches, cases, input,
    support::{Folder, GPU, describe, glslang},
};

/// `glslang` moves `t0` to this binding.
const FIRST_TEXTURE: u32 = 4;

fn draw(folder: &Folder, baked: &str) -> Frame {
    let (device, [width, height]) = (GPU.device(), folder.picture("in.png").size());
    let usage = Usage::TEXTURE_BINDING | Usage::RENDER_ATTACHMENT | Usage::COPY_SRC | Usage::COPY_DST;
    let create = |format| device.create_texture(&describe([width, height], format, usage));
    let mut textures = HashMap::from([
        ("cnn_colour", create(TextureFormat::Rgba8Unorm)),
        ("cnn_depth", create(TextureFormat::R32Float)),
    ]);
    let (colour, depth) = input(folder);
    GPU.upload(&textures["cnn_colour"], colour.as_flattened());
    GPU.upload(&textures["cnn_depth"], bytemuck::cast_slice(&depth));
    let contents = bytemuck::bytes_of(&[1.0_f32, 1.0, 0.0, 0.0]);
    let controls = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: None,
        contents,
        usage: wgpu::BufferUsages::UNIFORM,
    });

    let manifest: Value = serde_json::from_str(&folder.text(&format!("{baked}/manifest.json"))).unwrap();
    let module = |files: &Value, stage| {
        glslang(&folder.text(&format!("{baked}/{}", files["hlsl"].as_str().unwrap())), true, stage)
    };
    let (vertex, mut encoder) =
        (module(&manifest["vertex"], "vert"), device.create_command_encoder(&Default::default()));
    for pass in manifest["passes"].as_array().unwrap() {
        let format = match pass["format"].as_str().unwrap() {
            "rgba8" => TextureFormat::Rgba8Unorm,
            "rgba16f" => TextureFormat::Rgba16Float,
            _ => TextureFormat::Rgba32Float,
        };
        let view = &textures
            .entry(pass["output"].as_str().unwrap())
            .or_insert_with(|| create(format))
            .create_view(&Default::default());
        let inputs: Vec<_> = pass["inputs"]
            .as_array()
            .unwrap()
            .iter()
            .map(|name| textures[name.as_str().unwrap()].create_view(&Default::default()))
            .collect();
        let uniform = BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let sample_type = wgpu::TextureSampleType::Float { filterable: false };
        let texture =
            BindingType::Texture { sample_type, view_dimension: wgpu::TextureViewDimension::D2, multisampled: false };
        let slots = (FIRST_TEXTURE..)
            .zip(&inputs)
            .map(|(binding, view)| (binding, texture, wgpu::BindingResource::TextureView(view)));
        let (types, entries): (Vec<_>, Vec<_>) = slots
            // wgpu closes any gaps between bindings, which a shader that is passed through knows nothing of.
            .chain((0..FIRST_TEXTURE).map(|binding| (binding, uniform, controls.as_entire_binding())))
            .map(|(binding, ty, resource)| {
                (
                    wgpu::BindGroupLayoutEntry { binding, visibility: wgpu::ShaderStages::FRAGMENT, ty, count: None },
                    wgpu::BindGroupEntry { binding, resource },
                )
            })
            .unzip();
        let layout =
            &device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &types });
        let (entry_point, whole) = (
            Some("main"),
            wgpu::PipelineLayoutDescriptor { bind_group_layouts: &[Some(layout)], ..Default::default() },
        );
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: Some(&device.create_pipeline_layout(&whole)),
            vertex: wgpu::VertexState {
                module: &vertex,
                entry_point,
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module: &module(&pass["files"], "frag"),
                entry_point,
                compilation_options: Default::default(),
                targets: &[Some(format.into())],
            }),
            // Direct3D's default.
            primitive: wgpu::PrimitiveState {
                front_face: wgpu::FrontFace::Cw,
                cull_mode: Some(wgpu::Face::Back),
                ..Default::default()
            },
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        let attachment =
            wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops: Default::default() };
        let mut drawing = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(attachment)],
            ..Default::default()
        });
        drawing.set_pipeline(&pipeline);
        drawing.set_bind_group(
            0,
            &device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries }),
            &[],
        );
        drawing.draw(0..3, 0..1);
    }
    Frame { width, height, pixels: Pixels::Eight(GPU.download(encoder, &textures["result"]).unwrap()), depth: None }
}

#[test]
fn the_hlsl_draws_the_look() {
    let (folder, styles) = cases(true);
    for style in styles {
        folder.run(&format!("bake {style} --to hlsl --out baked"));
        assert_matches(&folder, &style, "", &draw(&folder, "baked"));
    }
}
