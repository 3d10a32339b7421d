//! `CnnEffect` on a browser's WebGPU, held to the CPU reference. `tests/browser/effect.mjs` calls it.

mod gpu;

use scumble_model::{Frame, Pixels, reference};
use scumble_runtime::{CnnEffect, Controls, EffectOptions, Path, Style};
use wasm_bindgen::prelude::*;
use wgpu::{TextureFormat, TextureUsages};

use crate::gpu::Gpu;

/// Wider than a fused strip, and a whole number of no path's tiles.
const WIDTH: usize = 261;
const HEIGHT: usize = 19;
/// In 255ths.
const TOLERANCE: u8 = 2;

struct Case {
    path: Path,
    target_format: TextureFormat,
    target_usage: TextureUsages,
}

impl Case {
    const ALL: [Self; 4] = [
        Self::on_storage(Path::Fused),
        Self::on_storage(Path::PingPong),
        Self::on_canvas(Path::Fragment),
        // Compute shaders can't write a canvas, so this one ends with a blit.
        Self::on_canvas(Path::PingPong),
    ];

    const fn on_storage(path: Path) -> Self {
        Self { path, target_format: TextureFormat::Rgba8Unorm, target_usage: TextureUsages::STORAGE_BINDING }
    }

    /// The target is a texture such as most browsers give for a canvas.
    const fn on_canvas(path: Path) -> Self {
        Self { path, target_format: TextureFormat::Bgra8Unorm, target_usage: TextureUsages::RENDER_ATTACHMENT }
    }
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = console)]
    fn log(line: &str);
}

/// Runs a built-in look in every case, and logs each one's largest error. It fails at the first case that is wrong.
#[wasm_bindgen]
pub async fn check(look: String) -> Result<(), JsError> {
    // A panic's message is otherwise lost.
    std::panic::set_hook(Box::new(|panic| log(&panic.to_string())));

    let style = Style::load(&look)?;
    let frame = frame();
    let expected = reference::apply(&style, &frame, Controls::default());
    assert!(largest_difference(&expected, &frame.pixels) > 10 * TOLERANCE, "{look} hardly changes the picture");

    let gpu = Gpu::open().await?;
    for case in Case::ALL {
        let name = format!("{look}, {:?}, into {:?}", case.path, case.target_format);
        let validation = gpu.device.push_error_scope(wgpu::ErrorFilter::Validation);
        let result = apply(&gpu, &style, &frame, &case).await;
        if let Some(error) = validation.pop().await {
            return Err(JsError::new(&format!("{name}: {error}")));
        }
        let difference = largest_difference(&result?, &expected);
        let outcome = format!("{name}: up to {difference}/255 from the reference");
        if difference > TOLERANCE {
            return Err(JsError::new(&outcome));
        }
        log(&outcome);
    }
    Ok(())
}

async fn apply(gpu: &Gpu, style: &Style, frame: &Frame, case: &Case) -> Result<Pixels, JsError> {
    let mut options = EffectOptions::default();
    options.path = case.path;
    let mut effect = CnnEffect::with_options(&gpu.device, style, case.target_format, options);
    assert_eq!(effect.path(), case.path);

    let colour = gpu.upload_colour(frame);
    let depth = gpu.upload_depth(frame);
    let target = gpu.target(case.target_format, case.target_usage);
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    effect.encode(&mut encoder, &colour, Some(&depth), &target)?;
    gpu.queue.submit([encoder.finish()]);
    gpu.download(&target).await
}

/// Ramps of colour, with blocks that are nearer and redder than the rest.
fn frame() -> Frame {
    let is_block = |x: usize, y: usize| (x / 11 + y / 7).is_multiple_of(3);
    let mut frame = Frame::from_fn(WIDTH, HEIGHT, |x, y| {
        let red = if is_block(x, y) { 220 } else { 40 };
        [red, (x * 255 / WIDTH) as u8, (y * 255 / HEIGHT) as u8, 255]
    });
    let mut depth = Vec::new();
    for y in 0..HEIGHT {
        for x in 0..WIDTH {
            // A depth texture of 16 bits holds these exactly.
            let steps = if is_block(x, y) { 9000 + 5 * x } else { 1500 + 40 * y };
            depth.push(steps as f32 / f32::from(u16::MAX));
        }
    }
    frame.depth = Some(depth);
    frame
}

fn largest_difference(first: &Pixels, second: &Pixels) -> u8 {
    let channels = (0..WIDTH * HEIGHT).flat_map(|index| first.eight(index).into_iter().zip(second.eight(index)));
    channels.map(|(first, second)| first.abs_diff(second)).max().expect("the picture has pixels")
}
