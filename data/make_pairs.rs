//! Draws `data/pairs/`: frames of the built-in scene, and three looks on them.
//!
//!     cargo run --release --example make_pairs

use std::path::Path;

use scumble_model::{Frame, Sample, files::Batch, pictures};
use scumble_runtime::{
    offscreen::Gpu,
    scene::{Renderer, Scene},
};

const SIZE: [usize; 2] = [320, 180];
/// The scene loops in 24 seconds.
const TIMES: [(&str, &[f32]); 2] = [("train", &[1.5, 4.0, 8.0, 13.0, 17.0, 21.0]), ("val", &[0.0, 10.5])];

type Colour = [f32; 3];

/// A pixel of a frame, and its surroundings.
#[derive(Clone, Copy)]
struct Spot<'a>(&'a Frame, i32, i32);

impl Spot<'_> {
    fn index(self, dx: i32, dy: i32) -> usize {
        let Self(frame, x, y) = self;
        (y + dy).clamp(0, frame.height as i32 - 1) as usize * frame.width
            + (x + dx).clamp(0, frame.width as i32 - 1) as usize
    }

    fn colour(self, dx: i32, dy: i32) -> Colour {
        let [r, g, b, _] = self.0.pixels.unit(self.index(dx, dy));
        [r, g, b]
    }

    fn depth(self, dx: i32, dy: i32) -> f32 {
        self.0.depth.as_ref().map_or(0.0, |depth| depth[self.index(dx, dy)])
    }

    fn blurred(self, sigma: f32) -> f32 {
        let offsets = (-3..=3).flat_map(|dy| (-3..=3).map(move |dx| (dx, dy)));
        let weighted = offsets
            .map(|(dx, dy)| ((-((dx * dx + dy * dy) as f32) / (2.0 * sigma * sigma)).exp(), luma(self.colour(dx, dy))));
        let (sum, total) =
            weighted.fold((0.0, 0.0), |(sum, total), (weight, value)| (sum + weight * value, total + weight));
        sum / total
    }

    /// 1 on the dark side of an edge, from a difference of Gaussians.
    fn line(self) -> f32 {
        smoothstep(0.004, 0.035, self.blurred(1.3) - self.blurred(0.6))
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
    std::array::from_fn(|c| a[c] + (b[c] - a[c]) * share)
}

/// Ink lines over pale washes of colour on paper.
fn sketch(spot: Spot) -> Colour {
    let colour = spot.colour(0, 0);
    let wash = mix([luma(colour); 3], colour, 1.5).map(|value| value.max(0.0).powf(0.6));
    mix(
        mix(wash, [0.98, 0.95, 0.87], 0.2 + 0.5 * smoothstep(0.35, 0.75, luma(colour))),
        [0.13, 0.09, 0.14],
        spot.line(),
    )
}

/// A print in four inks.
fn poster(spot: Spot) -> Colour {
    let inks = [(0.28, [0.62, 0.13, 0.33]), (0.45, [0.97, 0.47, 0.24]), (0.66, [1.0, 0.91, 0.68])];
    let tone = spot.blurred(0.5);
    inks.into_iter()
        .fold([0.09, 0.08, 0.24], |under, (from, ink)| mix(under, ink, smoothstep(from - 0.04, from + 0.04, tone)))
}

/// Night, with mist in the distance and glowing silhouettes.
fn mist(spot: Spot) -> Colour {
    let (colour, depth) = (spot.colour(0, 0), spot.depth(0, 0));
    let night = mix(colour, [0.25, 0.5, 0.9].map(|tint| tint * luma(colour)), 0.7);
    let around = [(1, 0), (-1, 0), (0, 1), (0, -1)].map(|(dx, dy)| spot.depth(dx, dy)).iter().sum::<f32>() / 4.0;
    let rim = smoothstep(0.005, 0.06, (depth - around) / (depth + 0.02));
    mix(mix(night, [0.33, 0.42, 0.6], 0.8 * (-14.0 * depth).exp()), [0.6, 1.0, 0.95], rim)
}

fn main() -> anyhow::Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("data/pairs");
    let scene = Scene::builtin();
    let (mut renderer, mut batch) = (Renderer::new(&Gpu::new()?, &scene)?, Batch::default());
    for (set, time) in TIMES.into_iter().flat_map(|(set, times)| times.iter().map(move |&time| (set, time))) {
        renderer.draw(SIZE, time, scene.view(time))?;
        let mut frame = renderer.picture()?;
        // The looks must see the depth that is saved.
        frame.depth.iter_mut().flatten().for_each(|depth| *depth = u16::from_unit(*depth).to_unit());
        let path = |folder: &str| root.join(format!("{folder}/{set}/{:03}.png", (10.0 * time) as u32));
        for before in ["before", "before-with-depth"] {
            batch.add(&path(before), pictures::png_bytes(&frame))?;
        }
        pictures::add_depth(&mut batch, &path("before-with-depth"), &frame)?;
        for (name, look) in [("sketch", sketch as fn(Spot) -> Colour), ("poster", poster), ("mist", mist)] {
            let after = Frame::from_fn(SIZE[0], SIZE[1], |x, y| {
                let [r, g, b] = look(Spot(&frame, x as i32, y as i32));
                [r, g, b, 1.0].map(u8::from_unit)
            });
            batch.add(&path(name), pictures::png_bytes(&after))?;
        }
    }
    Ok(batch.commit()?)
}
