//! Drawing a graph on the CPU, as its shaders draw it on a quad.

mod maps;
mod routine;
mod sampling;

use std::ops::Range;

use scumble_pictures::{Frame, Pixels, Sample};

pub use self::maps::{Map, Maps};
use self::routine::Register;
pub(crate) use self::routine::{Routine, fold};
use crate::{
    Graph, Options, Parameter, Problem, Texture,
    ir::{Attribute, Function, Read},
    library::LIBRARY,
    lower::lower,
};

/// The pixels that are worked on together are a tile, two rows high.
const LANES: usize = 64;
const TILE_WIDTH: usize = LANES / 2;

const WHITE: [f32; 4] = [1.0; 4];

/// A graph, ready to be drawn on the CPU.
///
/// The quad runs from (-1, 1, 0), where UV is (0, 0), to (1, -1, 0). It faces [`Interpreter::CAMERA`], is
/// white in its vertex colours, and lies in no shadow.
#[derive(Clone, Debug)]
pub struct Interpreter {
    pub(crate) routine: Routine,
    textures: Vec<Texture>,
    uniforms: Vec<[f32; 4]>,
}

/// What one drawing is given.
#[derive(Clone, Copy)]
pub(crate) struct Drawing<'a> {
    pub size: [usize; 2],
    pub time: f32,
    /// By texture slot.
    pub pictures: &'a [&'a Frame],
    /// How many pixels beyond the top and the left of the quad the drawing starts.
    pub margin: usize,
}

/// A tile, by its top left pixel.
#[derive(Clone, Copy)]
struct Tile {
    left: usize,
    top: usize,
}

impl Tile {
    /// A lane's column and row. Each four lanes are a 2×2 block.
    fn pixel(self, lane: usize) -> [usize; 2] {
        let block = lane / 4;
        [self.left + 2 * block + lane % 2, self.top + lane / 2 % 2]
    }
}

impl Interpreter {
    /// Where the quad is seen from.
    pub const CAMERA: [f32; 3] = [0.0, 0.0, 5.0];

    /// The sun of previews, which is their key lamp: the way to it, and its linear light.
    #[doc(hidden)]
    pub const TO_SUN: [f32; 3] = [-0.476_731_3, 0.667_423_8, 0.572_077_6];
    #[doc(hidden)]
    pub const SUNLIGHT: [f32; 3] = [1.05, 0.98, 0.88];

    /// The rows of the view-projection that a screen graph's picture is taken to have: from [`Interpreter::CAMERA`],
    /// 45° high, with a near/z of 0.4 at the origin.
    #[doc(hidden)]
    pub fn screen_view([width, height]: [usize; 2]) -> [[f32; 4]; 4] {
        let focal_length = 1.0 / 22.5_f32.to_radians().tan();
        let distance = Self::CAMERA[2];
        [
            [focal_length * height as f32 / width as f32, 0.0, 0.0, 0.0],
            [0.0, focal_length, 0.0, 0.0],
            [0.0, 0.0, 0.0, 0.4 * distance],
            [0.0, 0.0, -1.0, distance],
        ]
    }

    /// It fails where [`Graph::compile`] does.
    pub fn new(graph: &Graph, options: &Options) -> Result<Self, Problem> {
        // A picture has no normals but those of its depth.
        let lowered = lower(graph, &Options { scene_normals: false, ..options.clone() })?;
        Ok(Self::of(&lowered.function, lowered.textures, &lowered.parameters))
    }

    fn of(function: &Function, textures: Vec<Texture>, parameters: &[Parameter]) -> Self {
        let uniforms = parameters.iter().map(|parameter| parameter.value).collect();
        Self { routine: Routine::new(&LIBRARY, function, 0), textures, uniforms }
    }

    /// What it reads, by slot.
    pub fn textures(&self) -> &[Texture] {
        &self.textures
    }

    /// Red, green, blue and alpha for each pixel, row by row and not clamped.
    ///
    /// `textures` has a picture for each slot; the scene's depth is that picture's. A slot with none is white.
    pub fn values(&self, [width, height]: [usize; 2], time: f32, textures: &[&Frame]) -> Vec<[f32; 4]> {
        let drawing = Drawing { size: [width, height], time, pictures: textures, margin: 0 };
        let mut values = Vec::with_capacity(width * height);
        self.run_rows(drawing, 0..height, |row| values.extend_from_slice(row));
        values
    }

    /// The same, clamped to 0..1, as an 8-bit picture.
    pub fn draw(&self, [width, height]: [usize; 2], time: f32, textures: &[&Frame]) -> Frame {
        let mut pixels = vec![[0; 4]; width * height];
        self.fill_rows(Drawing { size: [width, height], time, pictures: textures, margin: 0 }, 0, &mut pixels);
        Frame { width, height, pixels: Pixels::Eight(pixels), depth: None }
    }

    /// Fills `pixels` with whole rows of that picture, from an even one on.
    pub(crate) fn fill_rows(&self, drawing: Drawing, top: usize, pixels: &mut [[u8; 4]]) {
        let [width, _] = drawing.size;
        let row_count = pixels.len() / width.max(1);
        let mut pixels = pixels.iter_mut();
        self.run_rows(drawing, top..top + row_count, |row| {
            for (value, pixel) in row.iter().zip(&mut pixels) {
                *pixel = value.map(u8::from_unit);
            }
        });
    }

    /// Hands each of these rows to `take`, from the top down.
    fn run_rows(&self, drawing: Drawing, rows: Range<usize>, mut take: impl FnMut(&[[f32; 4]])) {
        let width = drawing.size[0] + drawing.margin;
        let mut registers = vec![[[0; LANES]; 4]; self.routine.total_registers];
        let blank_row = vec![[0.0; 4]; width.next_multiple_of(TILE_WIDTH)];
        let mut row_pair = [blank_row.clone(), blank_row];
        for top in rows.clone().step_by(2) {
            for left in (0..width).step_by(TILE_WIDTH) {
                let tile = Tile { left, top };
                let colors = self.routine.run(&LIBRARY, &mut registers, &|read, operand, result| {
                    self.read(drawing, tile, read, operand, result);
                });
                for lane in 0..LANES {
                    let [x, y] = tile.pixel(lane);
                    row_pair[y - top][x] = colors.each_ref().map(|lanes| f32::from_bits(lanes[lane]));
                }
            }
            for row in row_pair.iter().take(rows.end - top) {
                take(&row[..width]);
            }
        }
    }

    /// Gives each pixel of a tile what a shader would read from outside.
    fn read(&self, drawing: Drawing, tile: Tile, read: Read, operand: &Register<LANES>, result: &mut Register<LANES>) {
        let [width, height] = drawing.size.map(|side| side as f32);
        let padded = |[x, y, z]: [f32; 3]| [x, y, z, 0.0];
        let first_centre = 0.5 - drawing.margin as f32;
        for lane in 0..LANES {
            let [x, y] = tile.pixel(lane);
            let u = (x as f32 + first_centre) / width;
            let v = (y as f32 + first_centre) / height;
            let coordinates = [f32::from_bits(operand[0][lane]), f32::from_bits(operand[1][lane])];
            let value = match read {
                Read::Attribute(Attribute::Uv) => [u, v, 0.0, 0.0],
                Read::Attribute(Attribute::Position) => [2.0 * u - 1.0, 1.0 - 2.0 * v, 0.0, 0.0],
                Read::Attribute(Attribute::Normal) => [0.0, 0.0, 1.0, 0.0],
                Read::Attribute(Attribute::Color) | Read::Shadow => WHITE,
                Read::Camera => padded(Self::CAMERA),
                Read::ToSun => padded(Self::TO_SUN),
                Read::Sunlight => padded(Self::SUNLIGHT),
                Read::ViewRow(row) => Self::screen_view(drawing.size)[usize::from(row)],
                Read::SceneNormal => unreachable!("normals are worked out from depth"),
                Read::Time => [drawing.time; 4],
                Read::Size => [width, height, 0.0, 0.0],
                Read::Uniform(index) => self.uniforms[usize::from(index)],
                Read::Sample(slot) => match drawing.pictures.get(usize::from(slot)) {
                    Some(picture) => sampling::sample(picture, coordinates),
                    None => WHITE,
                },
                Read::Load(slot) => match drawing.pictures.get(usize::from(slot)) {
                    Some(picture) => sampling::load(picture, &self.textures[usize::from(slot)], coordinates),
                    None => WHITE,
                },
            };
            for (lanes, component) in result.iter_mut().zip(value) {
                lanes[lane] = component.to_bits();
            }
        }
    }
}
