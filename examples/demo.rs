//! Stands for your own program: plain wgpu that draws a frame with reversed-Z depth, and saves a picture.

use std::error::Error;

use wgpu::{CommandEncoder, Device, Queue, Texture, TextureFormat, TextureUsages as Usage};

pub const WIDTH: u32 = 512;
pub const HEIGHT: u32 = 320;
pub const FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;
const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;

const SHADER: &str = "
struct Corner { @builtin(position) at: vec4f, @location(0) colour: vec3f }

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Corner {
    let blade = f32(index / 3u);
    let angle = 0.52 * blade + 0.8 * f32(index % 3u);
    let reach = select(0.9 - 0.03 * blade, 0.0, index % 3u == 0u);
    let colour = 0.55 + 0.4 * cos(blade + reach + vec3(0.0, 2.0, 4.0));
    return Corner(vec4(reach * vec2(0.625 * cos(angle), sin(angle)), 0.2 + 0.04 * blade, 1.0), colour);
}

@fragment
fn fragment(corner: Corner) -> @location(0) vec4f { return vec4(corner.colour, 1.0); }";

pub fn open() -> Result<(Device, Queue), Box<dyn Error>> {
    let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()))?;
    Ok(pollster::block_on(adapter.request_device(&Default::default()))?)
}

pub fn texture(device: &Device, format: TextureFormat, usage: Usage) -> Texture {
    device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: WIDTH, height: HEIGHT, ..Default::default() },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    })
}

fn pipeline(device: &Device) -> wgpu::RenderPipeline {
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl(SHADER.into()),
    });
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers: &[] },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(FORMAT.into())],
        }),
        depth_stencil: Some(wgpu::DepthStencilState {
            format: DEPTH_FORMAT,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Greater),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        primitive: Default::default(),
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}

pub struct Frame {
    pub colour: Texture,
    pub depth: Texture,
}

pub fn draw(device: &Device, encoder: &mut CommandEncoder) -> Frame {
    let usage = Usage::RENDER_ATTACHMENT | Usage::TEXTURE_BINDING;
    let colour = texture(device, FORMAT, usage);
    let depth = texture(device, DEPTH_FORMAT, usage);
    let ops = wgpu::Operations {
        load: wgpu::LoadOp::Clear(wgpu::Color { r: 0.7, g: 0.8, b: 0.9, a: 1.0 }),
        ..Default::default()
    };
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: &colour.create_view(&Default::default()),
            depth_slice: None,
            resolve_target: None,
            ops,
        })],
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: &depth.create_view(&Default::default()),
            depth_ops: Some(Default::default()),
            stencil_ops: None,
        }),
        ..Default::default()
    });
    pass.set_pipeline(&pipeline(device));
    pass.draw(0..36, 0..1);
    Frame { colour, depth }
}

/// Submits the frame, and writes a texture to a TGA file.
pub fn save(
    device: &Device,
    queue: &Queue,
    mut encoder: CommandEncoder,
    texture: &Texture,
    path: &str,
) -> Result<(), Box<dyn Error>> {
    let buffer = &device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: (4 * WIDTH * HEIGHT).into(),
        usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
        mapped_at_creation: false,
    });
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * WIDTH), ..Default::default() };
    encoder.copy_texture_to_buffer(
        texture.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer, layout },
        texture.size(),
    );
    queue.submit([encoder.finish()]);
    buffer.map_async(wgpu::MapMode::Read, .., drop);
    device.poll(wgpu::PollType::wait_indefinitely())?;
    let file = tga(&buffer.get_mapped_range(..)?);
    Ok(std::fs::write(path, file)?)
}

fn tga(rgba: &[u8]) -> Vec<u8> {
    const TRUE_COLOUR: u8 = 2;
    const BITS_PER_PIXEL: u8 = 24;
    const TOP_ROW_FIRST: u8 = 0x20;

    let mut file = vec![0, 0, TRUE_COLOUR, 0, 0, 0, 0, 0, 0, 0, 0, 0];
    file.extend((WIDTH as u16).to_le_bytes());
    file.extend((HEIGHT as u16).to_le_bytes());
    file.extend([BITS_PER_PIXEL, TOP_ROW_FIRST]);
    for pixel in rgba.chunks(4) {
        file.extend([pixel[2], pixel[1], pixel[0]]);
    }
    file
}
