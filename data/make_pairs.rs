//! Draws `data/pairs/`: frames of the built-in scene, and four looks on them.
//!
//!     cargo run --release --example make_pairs

use std::path::Path;

use anyhow::Result;
use scumble_pictures::{Frame, Sample, codecs, files::Batch};
use scumble_runtime::{
    offscreen::Gpu,
    scene::{Renderer, Scene},
};

const SIZE: [usize; 2] = [320, 180];
/// In seconds, of the 24 that the scene loops in.
const TRAIN_TIMES: [f32; 6] = [1.5, 4.0, 8.0, 13.0, 17.0, 21.0];
const VAL_TIMES: [f32; 2] = [0.0, 10.5];

/// sRGB-encoded.
type Colour = [f32; 3];

type Look = fn(Pixel) -> Colour;

/// A pixel of a frame, and its surroundings. Offsets from it are clamped to the frame.
#[derive(Clone, Copy)]
struct Pixel<'a> {
    frame: &'a Frame,
    normals: &'a Frame,
    x: i32,
    y: i32,
}

impl Pixel<'_> {
    fn index(self, dx: i32, dy: i32) -> usize {
        let x = (self.x + dx).clamp(0, self.frame.width as i32 - 1) as usize;
        let y = (self.y + dy).clamp(0, self.frame.height as i32 - 1) as usize;
        y * self.frame.width + x
    }

    fn colour(self, dx: i32, dy: i32) -> Colour {
        let [r, g, b, _] = self.frame.pixels.unit(self.index(dx, dy));
        [r, g, b]
    }

    fn depth(self, dx: i32, dy: i32) -> f32 {
        let depth = self.frame.depth.as_ref().expect("a rendered frame has depth");
        depth[self.index(dx, dy)]
    }

    fn normal(self, dx: i32, dy: i32) -> [f32; 3] {
        let [x, y, z, _] = self.normals.pixels.unit(self.index(dx, dy));
        [x, y, z].map(|value| 2.0 * value - 1.0)
    }

    /// Luma under a 7×7 Gaussian.
    fn blurred_luma(self, sigma: f32) -> f32 {
        let mut sum = 0.0;
        let mut total_weight = 0.0;
        for dy in -3..=3 {
            for dx in -3..=3 {
                let distance_squared = (dx * dx + dy * dy) as f32;
                let weight = (-distance_squared / (2.0 * sigma * sigma)).exp();
                sum += weight * luma(self.colour(dx, dy));
                total_weight += weight;
            }
        }
        sum / total_weight
    }

    /// 1 on the dark side of an edge, from a difference of Gaussians.
    fn edge(self) -> f32 {
        smoothstep(0.004, 0.035, self.blurred_luma(1.3) - self.blurred_luma(0.6))
    }
}

fn luma([r, g, b]: Colour) -> f32 {
    0.299 * r + 0.587 * g + 0.114 * b
}

fn smoothstep(from: f32, to: f32, x: f32) -> f32 {
    let t = ((x - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

fn mix(a: Colour, b: Colour, share: f32) -> Colour {
    std::array::from_fn(|channel| a[channel] + (b[channel] - a[channel]) * share)
}

/// Ink lines over pale washes of colour on paper.
fn sketch(pixel: Pixel) -> Colour {
    const PAPER: Colour = [0.98, 0.95, 0.87];
    const INK: Colour = [0.13, 0.09, 0.14];

    let colour = pixel.colour(0, 0);
    let saturated = mix([luma(colour); 3], colour, 1.5);
    let wash = saturated.map(|value| value.max(0.0).powf(0.6));
    let paper_showing = 0.2 + 0.5 * smoothstep(0.35, 0.75, luma(colour));
    mix(mix(wash, PAPER, paper_showing), INK, pixel.edge())
}

/// A print in four inks.
fn poster(pixel: Pixel) -> Colour {
    const NAVY: Colour = [0.09, 0.08, 0.24];
    const CRIMSON: Colour = [0.62, 0.13, 0.33];
    const ORANGE: Colour = [0.97, 0.47, 0.24];
    const CREAM: Colour = [1.0, 0.91, 0.68];

    let tone = pixel.blurred_luma(0.5);
    let mut colour = NAVY;
    for (threshold, ink) in [(0.28, CRIMSON), (0.45, ORANGE), (0.66, CREAM)] {
        colour = mix(colour, ink, smoothstep(threshold - 0.04, threshold + 0.04, tone));
    }
    colour
}

/// Night, with mist in the distance and glowing silhouettes.
fn mist(pixel: Pixel) -> Colour {
    const MOONLIGHT: Colour = [0.25, 0.5, 0.9];
    const MIST: Colour = [0.33, 0.42, 0.6];
    const GLOW: Colour = [0.6, 1.0, 0.95];

    let colour = pixel.colour(0, 0);
    let night = mix(colour, MOONLIGHT.map(|tint| tint * luma(colour)), 0.7);

    let depth = pixel.depth(0, 0);
    let misty = mix(night, MIST, 0.8 * (-14.0 * depth).exp());

    let depth_around = (pixel.depth(1, 0) + pixel.depth(-1, 0) + pixel.depth(0, 1) + pixel.depth(0, -1)) / 4.0;
    let silhouette = smoothstep(0.005, 0.06, (depth - depth_around) / (depth + 0.02));
    mix(misty, GLOW, silhouette)
}

/// A draughtsman's drawing: faces shaded by where they point, and a line along every crease.
fn crease(pixel: Pixel) -> Colour {
    const PAPER: Colour = [0.99, 0.97, 0.92];
    const INK: Colour = [0.1, 0.12, 0.22];

    let normal = pixel.normal(0, 0);
    let bend = |[dx, dy]: [i32; 2]| normal.iter().zip(pixel.normal(dx, dy)).map(|(a, b)| (a - b).powi(2)).sum::<f32>();
    let bends: f32 = [[1, 0], [-1, 0], [0, 1], [0, -1]].map(bend).iter().sum();
    // Only the sky's points away from the camera.
    let shade = 1.0 - 0.3 * smoothstep(-0.2, 0.9, normal[0] - normal[1]) * smoothstep(-1.0, -0.5, normal[2]);
    let wash = mix(pixel.colour(0, 0), PAPER, 0.55).map(|value| value * shade);
    mix(wash, INK, 0.9 * smoothstep(0.25, 1.3, bends.sqrt()))
}

fn apply(look: Look, frame: &Frame, normals: &Frame) -> Frame {
    Frame::from_fn(frame.width, frame.height, |x, y| {
        let [r, g, b] = look(Pixel { frame, normals, x: x as i32, y: y as i32 });
        [r, g, b, 1.0].map(u8::from_unit)
    })
}

/// Stages one frame in every folder. `name` is its path within each, such as `train/015.png`.
fn add_frame(batch: &mut Batch, name: &str, mut frame: Frame, normals: &Frame) -> Result<()> {
    // The looks must see the depth that is saved, which has 16 bits.
    for depth in frame.depth.iter_mut().flatten() {
        *depth = u16::from_unit(*depth).to_unit();
    }
    let path = |folder: &str| Path::new(env!("CARGO_MANIFEST_DIR")).join("data/pairs").join(folder).join(name);
    batch.add(&path("before"), codecs::png_bytes(&frame))?;
    for folder in ["before-with-depth", "before-with-guide"] {
        batch.add(&path(folder), codecs::png_bytes(&frame))?;
        codecs::add_depth(batch, &path(folder), &frame)?;
    }
    batch.add(&codecs::guide_beside(&path("before-with-guide")), codecs::png_bytes(normals))?;
    let looks: [(&str, Look); 4] = [("sketch", sketch), ("poster", poster), ("mist", mist), ("crease", crease)];
    for (folder, look) in looks {
        batch.add(&path(folder), codecs::png_bytes(&apply(look, &frame, normals)))?;
    }
    Ok(())
}

fn main() -> Result<()> {
    let mut scene = Scene::builtin();
    scene.keep_normals();
    let mut renderer = Renderer::new(&Gpu::new()?, &scene)?;
    let mut batch = Batch::default();
    for (set, times) in [("train", &TRAIN_TIMES[..]), ("val", &VAL_TIMES[..])] {
        for &time in times {
            renderer.draw(SIZE, time, scene.view(time))?;
            let tenths = (10.0 * time) as u32;
            let normals = renderer.normals()?.expect("the scene keeps them");
            add_frame(&mut batch, &format!("{set}/{tenths:03}.png"), renderer.picture()?, &normals)?;
        }
    }
    Ok(batch.commit()?)
}
