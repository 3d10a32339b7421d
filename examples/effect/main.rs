//! A look added to a plain wgpu program: `cargo run --example effect -- ink` writes `effect.tga`.

#[path = "../demo.rs"]
mod demo;

use scumble_runtime::{CnnEffect, Style};
use wgpu::TextureUsages as Usage;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (device, queue) = demo::open()?;

    // Once:
    let style = Style::load(std::env::args().nth(1).unwrap_or("ink".into()))?;
    let mut effect = CnnEffect::new(&device, &style, demo::FORMAT);
    let target =
        demo::texture(&device, demo::FORMAT, Usage::STORAGE_BINDING | Usage::RENDER_ATTACHMENT | Usage::COPY_SRC);

    // Each frame:
    let mut encoder = device.create_command_encoder(&Default::default());
    let frame = demo::draw(&device, &mut encoder);
    effect.encode(&mut encoder, &frame.colour, Some(&frame.depth), &target)?;

    demo::save(&device, &queue, encoder, &target, "effect.tga")
}
