//! The built-in pictures: collages of random shapes, in all colours.
//!
//! Shapes whose sizes follow a power law, piled on each other, have the statistics of real scenes (the "dead leaves" of
//! Lee, Mumford and Huang 2001). They cost no bytes, and favour no scene.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use fastrand::Rng;

use super::colours::{Colour, from_opponent};
use crate::patches::hash;

/// The radii of shapes, in pixels.
const SMALLEST: f32 = 4.0;
const LARGEST: f32 = 130.0;

/// Shapes for each 256×256 pixels.
const FEWEST_SHAPES: f32 = 10.0;
const MOST_SHAPES: f32 = 80.0;

/// A square collage, row by row. A `vivid` one has any colours, and the others mostly the muted ones of a photograph.
pub(super) fn collage(side: usize, seed: u64, is_vivid: bool) -> Vec<Colour> {
    let mut rng = Rng::with_seed(seed);
    let palette = Palette::new(&mut rng, is_vivid);
    let extent = side as f32;
    let sky = Fill::new(&mut rng, &palette, [extent / 2.0; 2], extent / 2.0, Some(palette.key));
    let mut pixels =
        Vec::from_iter((0..side * side).map(|index| sky.at([(index % side) as f32, (index / side) as f32])));

    let horizon = between(&mut rng, -0.3, 0.7) * extent;
    let count = between(&mut rng, FEWEST_SHAPES, MOST_SHAPES) * (extent / 256.0).powi(2);
    let mut radii = Vec::from_iter((0..count as usize).map(|_| 1.0 / between(&mut rng, 1.0 / LARGEST, 1.0 / SMALLEST)));
    radii.sort_by(|a, b| b.total_cmp(a));
    for radius in radii {
        let centre = [rng.f32() * extent, between(&mut rng, horizon + radius / 2.0, extent + radius)];
        let shape = Shape::new(&mut rng, centre, radius);
        shape.draw(&Fill::new(&mut rng, &palette, centre, shape.length, None), &mut pixels, side);
    }
    pixels.into_iter().map(|colour| colour.map(|value| value.clamp(0.0, 1.0))).collect()
}

fn between(rng: &mut Rng, low: f32, high: f32) -> f32 {
    low + rng.f32() * (high - low)
}

/// From 0 to 1, and mostly small.
fn mostly_small(rng: &mut Rng) -> f32 {
    rng.f32().powi(2)
}

/// The colours of one collage.
struct Palette {
    /// As the two opponent channels. A vivid collage has none.
    hues: Vec<[f32; 2]>,
    /// How bright it is, from 0 to 1.
    key: f32,
}

impl Palette {
    fn new(rng: &mut Rng, is_vivid: bool) -> Self {
        let mut hue = || {
            let (sine, cosine) = (rng.f32() * TAU).sin_cos();
            let saturation = 0.45 * mostly_small(rng);
            [saturation * cosine, 0.7 * saturation * sine]
        };
        let hues = if is_vivid { Vec::new() } else { (0..4).map(|_| hue()).collect() };
        Self { hues, key: rng.f32() }
    }

    fn pick(&self, rng: &mut Rng, brightness: Option<f32>) -> Colour {
        let Some(hue) = rng.choice(&self.hues) else {
            // This reaches the faces and corners of the cube too.
            return [(); 3].map(|()| between(rng, -0.1, 1.1));
        };
        let brightness = brightness.unwrap_or_else(|| 0.1 + 0.65 * rng.f32() + 0.25 * self.key);
        let [warmth, greenness] = hue.map(|value| value + between(rng, -0.03, 0.03));
        from_opponent([brightness, warmth, greenness])
    }
}

/// A colour, shaded from one side and perhaps mottled.
struct Fill {
    colour: Colour,
    centre: [f32; 2],
    /// The change in brightness for a pixel across and for one down.
    slope: [f32; 2],
    mottle: f32,
    /// The size in pixels of the mottle's finest grain.
    grain: f32,
    seed: u32,
}

impl Fill {
    fn new(rng: &mut Rng, palette: &Palette, centre: [f32; 2], radius: f32, brightness: Option<f32>) -> Self {
        let (sine, cosine) = (rng.f32() * TAU).sin_cos();
        let steepness = 0.25 * mostly_small(rng) / radius;
        Self {
            colour: palette.pick(rng, brightness),
            centre,
            slope: [steepness * cosine, steepness * sine],
            mottle: if rng.f32() < 0.6 { 0.15 * mostly_small(rng) } else { 0.0 },
            grain: (1 << rng.u32(..5)) as f32,
            seed: rng.u32(..),
        }
    }

    fn at(&self, point: [f32; 2]) -> Colour {
        let mut shade = (point[0] - self.centre[0]) * self.slope[0] + (point[1] - self.centre[1]) * self.slope[1];
        if self.mottle > 0.0 {
            let octave = |size: f32| value_noise(point, size * self.grain, self.seed);
            shade += self.mottle * (0.7 * octave(1.0) + octave(2.0) + octave(4.0));
        }
        self.colour.map(|value| value + shade)
    }
}

/// From -1 to 1, blending random values that lie `spacing` pixels apart.
fn value_noise(point: [f32; 2], spacing: f32, seed: u32) -> f32 {
    let [x, y] = point.map(|at| at / spacing);
    let corner = |dx: u32, dy: u32| {
        let bits = hash(hash(seed ^ spacing.to_bits() ^ (x as u32 + dx)).wrapping_add(y as u32 + dy));
        bits as f32 / (u32::MAX / 2) as f32 - 1.0
    };
    let row = |dy: u32| corner(0, dy) + x.fract() * (corner(1, dy) - corner(0, dy));
    row(0) + y.fract() * (row(1) - row(0))
}

/// An ellipse or a rectangle.
struct Shape {
    centre: [f32; 2],
    /// The unit vector along it.
    axis: [f32; 2],
    /// From the centre to its end, and to its side.
    length: f32,
    width: f32,
    is_round: bool,
    /// In pixels: how far its outline wanders, and over how many it fades.
    roughness: f32,
    softness: f32,
}

impl Shape {
    fn new(rng: &mut Rng, centre: [f32; 2], radius: f32) -> Self {
        // Buildings and horizons make upright and level edges the commonest.
        let upright = f32::from(rng.u8(..2)) * FRAC_PI_2 + between(rng, -0.06, 0.06);
        let (sine, cosine) = if rng.f32() < 0.6 { rng.f32() * PI } else { upright }.sin_cos();
        let stretch = (2.3 * mostly_small(rng)).exp();
        let width = radius / stretch;
        Self {
            centre,
            axis: [cosine, sine],
            length: radius * stretch,
            width,
            is_round: rng.bool(),
            roughness: if rng.f32() < 0.3 { (0.15 * width).min(3.0) } else { 0.0 },
            softness: if rng.f32() < 0.75 { 1.0 } else { 1.0 + 0.7 * width * rng.f32() },
        }
    }

    /// About how far outside it a point lies.
    fn distance(&self, point: [f32; 2]) -> f32 {
        let [x, y] = [point[0] - self.centre[0], point[1] - self.centre[1]];
        let along = x * self.axis[0] + y * self.axis[1];
        let across = y * self.axis[0] - x * self.axis[1];
        if self.is_round {
            (((along / self.length).powi(2) + (across / self.width).powi(2)).sqrt() - 1.0) * self.width
        } else {
            (along.abs() - self.length).max(across.abs() - self.width)
        }
    }

    fn draw(&self, fill: &Fill, pixels: &mut [Colour], side: usize) {
        let fringe = self.softness + 3.0 * self.roughness;
        let span = |axis: usize| {
            let stretched_fringe = fringe * self.length / self.width;
            let reach = (self.length + stretched_fringe) * self.axis[axis].abs()
                + (self.width + fringe) * self.axis[1 - axis].abs();
            (self.centre[axis] - reach) as usize..side.min((self.centre[axis] + reach + 1.0) as usize)
        };
        for y in span(1) {
            for x in span(0) {
                let point = [x as f32, y as f32];
                let mut distance = self.distance(point);
                if self.roughness > 0.0 && distance.abs() < fringe {
                    distance += self.roughness
                        * (value_noise(point, 8.0, fill.seed) + 2.0 * value_noise(point, 16.0, fill.seed));
                }
                let cover = (0.5 - distance / self.softness).min(1.0);
                if cover > 0.0 {
                    for (value, new) in pixels[y * side + x].iter_mut().zip(fill.at(point)) {
                        *value += cover * (new - *value);
                    }
                }
            }
        }
    }
}
