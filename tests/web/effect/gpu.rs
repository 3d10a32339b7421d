//! Plain wgpu: the browser's device, and moving pictures to and from it.

use scumble_model::{Frame, Pixels};
use wasm_bindgen::JsError;
use wgpu::{Texture, TextureFormat, TextureUsages, util::DeviceExt};

use crate::{HEIGHT, WIDTH};

pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

impl Gpu {
    /// The device has WebGPU's default limits, and 16-bit floats if the adapter does.
    pub async fn open() -> Result<Self, JsError> {
        let adapter = wgpu::Instance::default().request_adapter(&Default::default()).await?;
        let required_features = adapter.features() & wgpu::Features::SHADER_F16;
        let descriptor = wgpu::DeviceDescriptor { required_features, ..Default::default() };
        let (device, queue) = adapter.request_device(&descriptor).await?;
        device.on_uncaptured_error(std::sync::Arc::new(|error| panic!("{error}")));
        Ok(Self { device, queue })
    }

    pub fn upload_colour(&self, frame: &Frame) -> Texture {
        let bytes: Vec<u8> = (0..frame.area()).flat_map(|index| frame.pixels.eight(index)).collect();
        self.upload(TextureFormat::Rgba8Unorm, &bytes)
    }

    /// The texture has the one depth format that WebGPU can copy into.
    pub fn upload_depth(&self, frame: &Frame) -> Texture {
        let steps = frame.depth.iter().flatten().map(|depth| (depth * f32::from(u16::MAX)).round() as u16);
        let bytes: Vec<u8> = steps.flat_map(u16::to_le_bytes).collect();
        self.upload(TextureFormat::Depth16Unorm, &bytes)
    }

    fn upload(&self, format: TextureFormat, bytes: &[u8]) -> Texture {
        let descriptor = describe(format, TextureUsages::TEXTURE_BINDING);
        self.device.create_texture_with_data(&self.queue, &descriptor, Default::default(), bytes)
    }

    /// A texture that can be downloaded.
    pub fn target(&self, format: TextureFormat, usage: TextureUsages) -> Texture {
        self.device.create_texture(&describe(format, usage | TextureUsages::COPY_SRC))
    }

    /// Reads a texture of 8-bit RGBA or BGRA.
    pub async fn download(&self, texture: &Texture) -> Result<Pixels, JsError> {
        let row_bytes = (4 * texture.width()).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: (row_bytes * texture.height()).into(),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes), ..Default::default() };
        let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
        self.queue.submit([encoder.finish()]);

        let (sender, mapped) = futures_channel::oneshot::channel();
        buffer.map_async(wgpu::MapMode::Read, .., |outcome| sender.send(outcome).expect("it is awaited below"));
        mapped.await??;

        let mut pixels: Vec<[u8; 4]> = Vec::new();
        for row in buffer.get_mapped_range(..)?.chunks(row_bytes as usize) {
            pixels.extend(&row.as_chunks().0[..WIDTH]);
        }
        if texture.format() == TextureFormat::Bgra8Unorm {
            pixels.iter_mut().for_each(|pixel| pixel.swap(0, 2));
        }
        Ok(Pixels::Eight(pixels))
    }
}

fn describe(format: TextureFormat, usage: TextureUsages) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: WIDTH as u32, height: HEIGHT as u32, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    }
}
