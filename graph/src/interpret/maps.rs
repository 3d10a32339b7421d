//! Baking a material's channels into pictures, on the interpreter's quad.
//!
//! That quad's right, up and normal are x, y and z, so a normal in the world is already one in tangent space, as glTF
//! has it.

use std::{path::Path, thread};

use scumble_pictures::{Frame, Pixels, Sample};

use super::{Drawing, Interpreter};
use crate::{
    Graph, Options, Problem, Purpose, Texture, Transparency,
    fault::Fault,
    ir::{Attribute, Id, Op, Read},
    lower::{Channel, Channels, Colours, lower_channels},
};

/// So many rows are worked out at once, which bounds the memory for floats. It is even, as slopes need.
const BAND_HEIGHT: usize = 16;

/// Those that can have a map. Alpha and Clip go into the albedo or the colour.
const MAPPED: [Channel; 7] = [
    Channel::Albedo,
    Channel::Normal,
    Channel::Roughness,
    Channel::Metalness,
    Channel::Occlusion,
    Channel::Emissive,
    Channel::Color,
];

/// The maps of a material, ready to be drawn.
#[derive(Clone, Debug)]
pub struct Maps {
    /// A surface has albedo, normal, roughness, metalness and emissive, and ao if it has any. An unlit graph has colour.
    pub maps: Vec<Map>,
    /// What they read, by slot.
    pub textures: Vec<Texture>,
    /// What the graph follows and a picture can't, in words.
    pub frozen: Vec<&'static str>,
}

/// One picture of a material.
#[derive(Clone, Debug)]
pub struct Map {
    channel: Channel,
    value: Interpreter,
    /// For the colour of a material that isn't opaque.
    alpha: Option<Interpreter>,
    clip: Option<Interpreter>,
}

impl Maps {
    /// It fails for a screen graph, and where [`Graph::compile`] does.
    pub fn new(graph: &Graph) -> Result<Self, Problem> {
        if graph.purpose() == Purpose::Screen {
            return Err(Problem::new(Fault::BakingScreen));
        }
        let channels = lower_channels(graph, &Options::default(), Colours::Encoded)?;
        let interpreter = |result: Id| {
            let mut function = channels.function.clone();
            function.result = result;
            Interpreter::of(&function, channels.textures.clone(), &channels.parameters)
        };
        let has_occlusion = graph.output().source("AO").is_some() || graph.output().value("AO") != Some(&[1.0]);
        let mut maps = Vec::new();
        for &(channel, id) in &channels.pixel {
            if !MAPPED.contains(&channel) || (channel == Channel::Occlusion && !has_occlusion) {
                continue;
            }
            let has_alpha =
                matches!(channel, Channel::Albedo | Channel::Color) && channels.transparency != Transparency::Opaque;
            let [alpha, clip] =
                [Channel::Alpha, Channel::Clip].map(|it| channels.get(it).filter(|_| has_alpha).map(interpreter));
            maps.push(Map { channel, value: interpreter(id), alpha, clip });
        }
        Ok(Self { maps, frozen: frozen(&channels), textures: channels.textures })
    }

    /// The file names of the maps in a folder that baking these would leave as they are, such as an earlier graph's.
    pub fn others_in(&self, folder: &Path) -> Vec<String> {
        let others = MAPPED.into_iter().filter(|&channel| self.maps.iter().all(|map| map.channel != channel));
        others.map(file_name).filter(|name| folder.join(name).exists()).collect()
    }
}

fn file_name(channel: Channel) -> String {
    format!("{}.png", if channel == Channel::Color { "colour" } else { channel.name() })
}

fn frozen(channels: &Channels) -> Vec<&'static str> {
    let function = &channels.function;
    let reads = function.reads(&function.uses_for(channels.pixel.iter().map(|(_, id)| *id)));
    let word = |read| match read {
        Read::Time => Some("the time"),
        Read::Camera => Some("the camera"),
        _ if read.is_of_sun() => Some("the sun"),
        Read::Attribute(Attribute::Color) => Some("vertex colours"),
        _ => None,
    };
    let mut words: Vec<_> = reads.into_iter().filter_map(word).collect();
    words.extend(channels.offset.map(|_| "a vertex offset"));
    words.sort_unstable();
    words.dedup();
    words
}

impl Map {
    /// What it is saved as.
    pub fn file_name(&self) -> String {
        file_name(self.channel)
    }

    /// `pictures` has one for each texture slot. Colours come out sRGB-encoded, and the rest as plain numbers.
    pub fn draw(&self, size: [usize; 2], time: f32, pictures: &[&Frame], has_sixteen_bits: bool) -> Frame {
        let drawing = Drawing { size, time, pictures, margin: 0 };
        let pixels =
            if has_sixteen_bits { Pixels::Sixteen(self.pixels(drawing)) } else { Pixels::Eight(self.pixels(drawing)) };
        Frame { width: size[0], height: size[1], pixels, depth: None }
    }

    /// Each core takes a run of bands.
    fn pixels<S: Sample + Default + Send>(&self, drawing: Drawing) -> Vec<[S; 4]> {
        let [width, height] = drawing.size;
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let rows_per_core = height.div_ceil(cores).next_multiple_of(BAND_HEIGHT);
        let mut pixels = vec![[S::default(); 4]; width * height];
        thread::scope(|scope| {
            for (core, rows) in pixels.chunks_mut(rows_per_core * width).enumerate() {
                scope.spawn(move || {
                    for (band, rows) in rows.chunks_mut(BAND_HEIGHT * width).enumerate() {
                        self.fill_band(drawing, core * rows_per_core + band * BAND_HEIGHT, rows);
                    }
                });
            }
        });
        pixels
    }

    fn fill_band<S: Sample>(&self, drawing: Drawing, top: usize, pixels: &mut [[S; 4]]) {
        let band = |interpreter: &Interpreter| centred_band(interpreter, drawing, top, pixels.len() / drawing.size[0]);
        let values = band(&self.value);
        let [alphas, clips] = [&self.alpha, &self.clip].map(|it| it.as_ref().map(band));
        for (index, (pixel, [x, y, z, _])) in pixels.iter_mut().zip(values).enumerate() {
            let alpha = alphas.as_ref().map_or(1.0, |alphas| alphas[index][0]);
            let alpha = clips.as_ref().map_or(alpha, |clips| f32::from(alpha >= clips[index][0]));
            let [r, g, b] = match self.channel {
                Channel::Normal => packed_normal([x, y, z]),
                Channel::Roughness | Channel::Metalness | Channel::Occlusion => [x; 3],
                _ => [x, y, z],
            };
            *pixel = [r, g, b, alpha].map(S::from_unit);
        }
    }
}

fn packed_normal(normal: [f32; 3]) -> [f32; 3] {
    let length = normal.iter().map(|it| it * it).sum::<f32>().sqrt();
    if length > 0.0 { normal.map(|it| 0.5 + 0.5 * it / length) } else { [0.5, 0.5, 1.0] }
}

/// Some rows, with slopes that are centred on each pixel.
///
/// A GPU takes slopes within blocks of 2×2 pixels, which would show in a normal map, and would miss any edge between two
/// blocks. So the rows are drawn again with the blocks moved by a pixel, and the two are averaged.
fn centred_band(interpreter: &Interpreter, drawing: Drawing, top: usize, rows: usize) -> Vec<[f32; 4]> {
    let mut values = Vec::new();
    interpreter.run_rows(drawing, top..top + rows, |row| values.extend_from_slice(row));
    if interpreter.routine.has(|op| matches!(op, Op::Derivative(_))) {
        let mut moved = Vec::new();
        interpreter
            .run_rows(Drawing { margin: 1, ..drawing }, top..top + rows + 1, |row| moved.extend_from_slice(&row[1..]));
        for (value, other) in values.iter_mut().zip(&moved[drawing.size[0]..]) {
            *value = std::array::from_fn(|channel| 0.5 * (value[channel] + other[channel]));
        }
    }
    values
}
