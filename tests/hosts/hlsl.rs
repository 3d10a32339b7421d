//! The HLSL, compiled by glslang and drawn as its manifest says.

use std::collections::HashMap;

use scumble_model::{Frame, Pixels};
use scumble_shaders::Target;
use serde_json::Value;
use wgpu::{BindingResource, BindingType, ShaderModule, TextureFormat, TextureUsages as Usage};

use crate::{
    STEERED_FLAGS, STEERED_STYLES, STEERED_VIEW, STEERED_WITH, assert_close, assert_matches, bake_branching, cases,
    colour_bytes, depth_bytes, guide, input, steering_pictures,
    support::{Folder, GPU, describe, glslang},
};

/// `glslang` moves `t0` to this binding.
const FIRST_TEXTURE: u32 = 4;

/// The controls at `b0`, the view at `b1`, and the inputs from `t0` on.
fn bind(inputs: &[wgpu::TextureView]) -> (wgpu::BindGroupLayout, wgpu::BindGroup) {
    let device = GPU.device();
    let buffers = [[1.0, 1.0, 0.0, 0.0], STEERED_VIEW].map(|numbers| GPU.filled(&numbers, wgpu::BufferUsages::UNIFORM));
    let uniform =
        BindingType::Buffer { ty: wgpu::BufferBindingType::Uniform, has_dynamic_offset: false, min_binding_size: None };
    let texture = BindingType::Texture {
        sample_type: wgpu::TextureSampleType::Float { filterable: false },
        view_dimension: wgpu::TextureViewDimension::D2,
        multisampled: false,
    };
    let mut types = Vec::new();
    let mut entries = Vec::new();
    let mut add = |binding, ty, resource| {
        types.push(wgpu::BindGroupLayoutEntry { binding, visibility: wgpu::ShaderStages::FRAGMENT, ty, count: None });
        entries.push(wgpu::BindGroupEntry { binding, resource });
    };
    // wgpu closes any gaps between bindings, which a shader that is passed through knows nothing of.
    for binding in 0..FIRST_TEXTURE {
        add(binding, uniform, buffers[usize::from(binding == 1)].as_entire_binding());
    }
    for (binding, view) in (FIRST_TEXTURE..).zip(inputs) {
        add(binding, texture, BindingResource::TextureView(view));
    }
    let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &types });
    let group =
        device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: &layout, entries: &entries });
    (layout, group)
}

fn pipeline(
    vertex: &ShaderModule,
    fragment: &ShaderModule,
    bindings: &wgpu::BindGroupLayout,
    targets: &[Option<wgpu::ColorTargetState>],
) -> wgpu::RenderPipeline {
    let layout = wgpu::PipelineLayoutDescriptor { bind_group_layouts: &[Some(bindings)], ..Default::default() };
    GPU.device().create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(&GPU.device().create_pipeline_layout(&layout)),
        vertex: wgpu::VertexState {
            module: vertex,
            entry_point: Some("main"),
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module: fragment,
            entry_point: Some("main"),
            compilation_options: Default::default(),
            targets,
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
    })
}

fn draw(folder: &Folder, baked: &str, further: &[(&str, Frame)]) -> Frame {
    let frame = input(folder);
    let usage = Usage::TEXTURE_BINDING | Usage::RENDER_ATTACHMENT | Usage::COPY_SRC | Usage::COPY_DST;
    let create = |size, format| GPU.device().create_texture(&describe(size, format, usage));
    let mut textures = HashMap::from([
        ("cnn_colour", create(frame.size(), TextureFormat::Rgba8Unorm)),
        ("cnn_depth", create(frame.size(), TextureFormat::R32Float)),
    ]);
    GPU.upload(&textures["cnn_colour"], &colour_bytes(&frame));
    GPU.upload(&textures["cnn_depth"], &depth_bytes(&frame));
    for (name, picture) in further.iter().chain([&("cnn_guide", guide(folder))]) {
        GPU.upload(
            textures.entry(name).or_insert(create(picture.size(), TextureFormat::Rgba8Unorm)),
            &colour_bytes(picture),
        );
    }

    let manifest: Value = serde_json::from_str(&folder.text(&format!("{baked}/manifest.json"))).unwrap();
    let compile = |files: &Value, stage| {
        let text = folder.text(&format!("{baked}/{}", files["hlsl"].as_str().unwrap()));
        glslang(&text, true, stage)
    };
    let vertex = compile(&manifest["vertex"], "vert");
    let mut encoder = GPU.device().create_command_encoder(&Default::default());
    for pass in manifest["passes"].as_array().unwrap() {
        let format = match pass["format"].as_str().unwrap() {
            "rgba8" => TextureFormat::Rgba8Unorm,
            "rgba16f" => TextureFormat::Rgba16Float,
            "rgba32f" => TextureFormat::Rgba32Float,
            other => panic!("the manifest has the format {other}"),
        };
        let rule = |name, in_version_1| pass["size"][name].as_u64().unwrap_or(in_version_1) as usize;
        let size = frame.size().map(|side| (side + rule("add", 0)) / rule("divide", 1));
        let mut outputs = Vec::new();
        for name in [&pass["output"]].into_iter().chain(pass["further_outputs"].as_array().into_iter().flatten()) {
            let output = textures.entry(name.as_str().unwrap()).or_insert_with(|| create(size, format));
            assert_eq!(output.format(), format, "{name} has two formats");
            outputs.push(output.create_view(&Default::default()));
        }
        let mut inputs = Vec::new();
        for name in pass["inputs"].as_array().unwrap() {
            inputs.push(textures[name.as_str().unwrap()].create_view(&Default::default()));
        }
        let (layout, bindings) = bind(&inputs);

        let attachment = |view| {
            Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops: Default::default(),
            })
        };
        let mut drawing = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &Vec::from_iter(outputs.iter().map(attachment)),
            ..Default::default()
        });
        drawing.set_pipeline(&pipeline(
            &vertex,
            &compile(&pass["files"], "frag"),
            &layout,
            &vec![Some(format.into()); outputs.len()],
        ));
        drawing.set_bind_group(0, &bindings, &[]);
        drawing.draw(0..3, 0..1);
    }
    frame.with_pixels(Pixels::Eight(GPU.download(encoder, &textures["result"]).unwrap()))
}

#[test]
fn the_hlsl_draws_the_look() {
    let (folder, styles) = cases(true);
    for style in styles {
        folder.run(&format!("bake {style} --to hlsl --out baked"));
        assert_matches(&folder, &style, "", &draw(&folder, "baked", &[]));
    }
    let expected = bake_branching(&folder, Target::Hlsl, "branching");
    assert_close("branching", &draw(&folder, "branching", &[]), &expected);
}

#[test]
fn the_hlsl_takes_a_scale_an_offset_a_mask_and_a_fade() {
    let (folder, _) = cases(true);
    let [mask, under] = steering_pictures(&folder);
    let further = [("cnn_mask", mask), ("cnn_under", under)];
    for style in STEERED_STYLES {
        folder.run(&format!("bake {style} --to hlsl --with {STEERED_WITH} --out baked"));
        assert_matches(&folder, style, STEERED_FLAGS, &draw(&folder, "baked", &further));
    }
}

#[test]
fn several_targets_at_once_take_fewer_draws() {
    let (folder, _) = cases(true);
    let draws = |baked: &str| folder.text(&format!("{baked}/manifest.json")).matches("\"output\"").count();
    for style in ["every", "levels", "cells"] {
        folder.run(&format!("bake {style} --to hlsl --out single"));
        folder.run(&format!("bake {style} --to hlsl --with mrt --out several"));
        assert!(draws("several") < draws("single"), "{style}");
        assert_matches(&folder, style, "", &draw(&folder, "several", &[]));
    }
}
