//! Drawing a graph on the CPU, as its shaders draw it on a quad.

use std::ops::Range;

use scumble_model::{Frame, Pixels, Sample};

use crate::{
    Graph, Options, Problem, Texture,
    interpret::{Register, Routine},
    ir::Op,
    library::LIBRARY,
    lower::lower,
};

/// Pixels worked on together: two rows, in 2×2 blocks.
const LANES: usize = 64;

/// A graph, ready to be drawn on the CPU.
///
/// The quad runs from (-1, 1, 0), where UV is (0, 0), to (1, -1, 0). It faces a camera at (0, 0, 5).
#[derive(Clone, Debug)]
pub struct Interpreter {
    routine: Routine,
    textures: Vec<Texture>,
    uniforms: Vec<[f32; 4]>,
}

impl Interpreter {
    /// Where previews are seen from.
    #[doc(hidden)]
    pub const CAMERA: [f32; 3] = [0.0, 0.0, 5.0];

    /// It fails where [`Graph::compile`] does.
    pub fn new(graph: &Graph, options: &Options) -> Result<Self, Problem> {
        let lowered = lower(graph, options)?;
        let uniforms = lowered.parameters.iter().map(|parameter| parameter.value).collect();
        Ok(Self { routine: Routine::new(&LIBRARY, &lowered.function, 0), textures: lowered.textures, uniforms })
    }

    /// What it reads, by slot.
    pub fn textures(&self) -> &[Texture] {
        &self.textures
    }

    /// Red, green, blue and alpha for each pixel, row by row and not clamped.
    ///
    /// `textures` has a picture for each slot; the scene's depth is that picture's. A slot with none is white.
    pub fn values(&self, [width, height]: [usize; 2], time: f32, textures: &[&Frame]) -> Vec<[f32; 4]> {
        let mut values = Vec::with_capacity(width * height);
        self.rows([width, height], 0..height, time, textures, |row| values.extend_from_slice(row));
        values
    }

    /// The same, clamped to 0..1, as an 8-bit picture.
    pub fn draw(&self, [width, height]: [usize; 2], time: f32, textures: &[&Frame]) -> Frame {
        let mut pixels = vec![[0; 4]; width * height];
        self.draw_band([width, height], 0, time, textures, &mut pixels);
        Frame { width, height, pixels: Pixels::Eight(pixels), depth: None }
    }

    /// Fills `pixels` with some of that picture's rows, from an even one on.
    #[doc(hidden)]
    pub fn draw_band(&self, size: [usize; 2], top: usize, time: f32, textures: &[&Frame], pixels: &mut [[u8; 4]]) {
        let (band, mut pixels) = (top..top + pixels.len() / size[0].max(1), pixels.iter_mut());
        self.rows(size, band, time, textures, |row| {
            row.iter().zip(&mut pixels).for_each(|(value, pixel)| *pixel = value.map(u8::from_unit));
        });
    }

    fn rows(
        &self,
        [width, height]: [usize; 2],
        band: Range<usize>,
        time: f32,
        textures: &[&Frame],
        mut take: impl FnMut(&[[f32; 4]]),
    ) {
        let mut room = vec![[[0; LANES]; 4]; self.routine.room];
        let mut rows = [0; 2].map(|_| vec![[0.0; 4]; width.next_multiple_of(LANES / 2)]);
        for top in band.clone().step_by(2) {
            for left in (0..width).step_by(LANES / 2) {
                let pixel = |lane: usize| [left + lane / 4 * 2 + lane % 2, top + lane / 2 % 2];
                let uv = |lane| {
                    [(pixel(lane)[0] as f32 + 0.5) / width as f32, (pixel(lane)[1] as f32 + 0.5) / height as f32]
                };
                let host = |op, argument: &Register<LANES>, result: &mut Register<LANES>| {
                    for lane in 0..LANES {
                        let ([u, v], at) = (uv(lane), [0, 1].map(|axis| f32::from_bits(argument[axis][lane])));
                        let texture = |slot: u8| textures.get(usize::from(slot));
                        let value = match op {
                            Op::Attribute(0) => [u, v, 0.0, 0.0],
                            Op::Attribute(1) => [2.0 * u - 1.0, 1.0 - 2.0 * v, 0.0, 0.0],
                            Op::Attribute(_) => [0.0, 0.0, 1.0, 0.0],
                            Op::Camera => [Self::CAMERA[0], Self::CAMERA[1], Self::CAMERA[2], 0.0],
                            Op::Time => [time; 4],
                            Op::Size => [width as f32, height as f32, 0.0, 0.0],
                            Op::Uniform(index) => self.uniforms[usize::from(index)],
                            Op::Sample(slot) => texture(slot).map_or([1.0; 4], |frame| sample(frame, at)),
                            Op::Load(slot) => texture(slot)
                                .map_or([1.0; 4], |frame| load(frame, &self.textures[usize::from(slot)], at)),
                            _ => unreachable!("the routine works out all else itself"),
                        };
                        result.iter_mut().zip(value).for_each(|(lanes, value)| lanes[lane] = value.to_bits());
                    }
                };
                let result = self.routine.run(&LIBRARY, &mut room, &host);
                for (lane, [x, y]) in (0..LANES).map(pixel).enumerate() {
                    rows[y - top][x] = result.each_ref().map(|lanes| f32::from_bits(lanes[lane]));
                }
            }
            rows.iter().take(band.end - top).for_each(|row| take(&row[..width]));
        }
    }
}

/// Bilinear, and repeating.
fn sample(frame: &Frame, at: [f32; 2]) -> [f32; 4] {
    let [(xs, across), (ys, down)] = [0, 1].map(|axis| {
        let side = frame.size()[axis];
        let place = (at[axis] - at[axis].floor()) * side as f32 + 0.5;
        ([(place as usize + side - 1) % side, place as usize % side], place.fract())
    });
    let mix = |[a, b]: [[f32; 4]; 2], share: f32| {
        std::array::from_fn(|channel| a[channel] + share * (b[channel] - a[channel]))
    };
    mix(ys.map(|y| mix(xs.map(|x| frame.pixels.unit(y * frame.width + x)), across)), down)
}

fn load(frame: &Frame, texture: &Texture, [x, y]: [f32; 2]) -> [f32; 4] {
    let index = (y as usize).min(frame.height - 1) * frame.width + (x as usize).min(frame.width - 1);
    match texture {
        Texture::SceneDepth => [frame.depth.as_ref().map_or(0.0, |depth| depth[index]), 0.0, 0.0, 1.0],
        _ => frame.pixels.unit(index),
    }
}
